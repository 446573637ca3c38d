from defilade.engine.arrays import Flags, Floats, Ints

def follow_marks(
    now: float,
    turning: Flags,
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
