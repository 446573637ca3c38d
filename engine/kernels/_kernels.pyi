from defilade.engine.arrays import Flags, Floats, Ints, Vec3

def follow_marks(
    now: float,
    alive: Flags,
    aiming: Flags,
    restrained: Flags,
    position: Floats,
    velocity: Floats,
    eye_height: Floats,
    lag: Floats,
    mark: Floats,
    mark_velocity: Floats,
    mark_time: Floats,
    lead: Floats,
    error: Floats,
    recoil: Floats,
    recoil_control: Floats,
    gains: Floats,
    look: Floats,
    last_wanted: Floats,
    turn_rate: Floats,
    /,
) -> None: ...
def measure_misses(
    now: float,
    rows: list[int],
    position: Floats,
    eye_height: Floats,
    lag: Floats,
    mark: Floats,
    mark_velocity: Floats,
    mark_time: Floats,
    lead: Floats,
    error: Floats,
    recoil: Floats,
    recoil_control: Floats,
    look: Floats,
    /,
) -> list[tuple[Vec3, Vec3, float, float, float]]: ...
def set_paces(now: float, planted_until: Floats, frozen: Flags, wished: Floats, pace: Floats, /) -> None: ...
def veer_moves(
    veer: Floats, steered: Flags, airborne: Flags, frozen: Flags, move: Floats, jump: Flags, /
) -> None: ...
def face_looks(
    steepest: float, alive: Flags, controlled: Flags, look: Floats, yaw: Floats, pitch: Floats, /
) -> None: ...
def set_eye_heights(
    by_shape: Floats, has_legs: Flags, shape: Ints, crouched: Flags, eye_height: Floats, /
) -> None: ...
def heal(
    points: float,
    since: float,
    alive: Flags,
    mends: Flags,
    hurt_at: Floats,
    maximum: Floats,
    health: Floats,
    /,
) -> None: ...
def drain(amount: float, values: Floats, /) -> None: ...
def rows_near_boxes(feet: Floats, boxes: Floats, reach: float, rise: float, /) -> list[int]: ...
def rows_flagged(flags: Flags, /) -> list[int]: ...
def rows_unlike(numbers: Ints, usual: int, /) -> list[int]: ...
def rows_within(values: Floats, low: float, high: float, flags: Flags, wanted: bool, /) -> list[int]: ...
def release_triggers(
    soon: float,
    alive: Flags,
    aiming: Flags,
    engaged: Flags,
    next_pull: Floats,
    ready_at: Floats,
    loaded: Ints,
    restrained: Flags,
    fire: Flags,
    /,
) -> list[int]: ...
def settle_weapons(
    fade: float,
    soon: float,
    no_change: int,
    ready_at: Floats,
    reloading: Flags,
    fire: Flags,
    reload: Flags,
    weapon: Ints,
    recoil: Floats,
    /,
) -> list[int]: ...
def bodies_along(
    lines: Floats, width: float, sizes: Floats, alive: Flags, feet: Floats, eye_height: Floats, shape: Ints, /
) -> list[list[tuple[int, float, float, float, float]]]: ...
def spread_times(
    times: Floats,
    starts: Ints,
    offsets: Ints,
    targets: Ints,
    seconds: Floats,
    barred: Flags,
    not_before: float,
    settled: float,
    until: float,
    /,
) -> None: ...
