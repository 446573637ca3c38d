from collections.abc import Callable, Sequence
from typing import Any, Final, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints, Vec3

class SideBySide:
    def __init__(self, columns: list[NDArray[Any]], /) -> None: ...
    def copy_to(self, values: Floats, /) -> None: ...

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
def label_components(first: Ints, second: Ints, labels: Ints, /) -> None: ...
def grid_steps(joins: Ints, eastward: Flags, cell_of_patch: Ints, /) -> Ints: ...
def bar_nodes(
    times: Floats, was_barred: Flags, barred: Flags, offsets: Ints, sources: Ints, settled: float, /
) -> list[int]: ...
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

# Rays, perception and knowledge. The comment above each loop, in native/, gives its rule.

_Held: TypeAlias = tuple[int, int, int]  # a contact's owner, shelf and enemy
_Question: TypeAlias = Callable[[Floats, Floats], Flags]  # about rays, from their starts and ends

class _LineOfSight(Protocol):
    has_shields: bool
    def clearness(self, starts: Floats, ends: Floats, /) -> Floats: ...
    def hidden(self, starts: Floats, ends: Floats, /) -> Flags: ...
    def hittable(self, starts: Floats, ends: Floats, /) -> Flags: ...
    def shielded(self, starts: Floats, ends: Floats, /) -> Flags: ...

class Boxes:
    def __init__(self, lows: NDArray[np.float32], highs: NDArray[np.float32], /) -> None: ...
    def meet(self, start: Vec3, end: Vec3, margin: float, /) -> bool: ...
    def meet_any(
        self, origins: NDArray[np.float32], spans: NDArray[np.float32], skipped: Flags | None
    ) -> bool: ...

class BodyTable:
    def __init__(self, hostility: Sequence[Sequence[bool]], /, **columns: NDArray[Any]) -> None: ...

class ContactTable:
    def __init__(self, sources: tuple[str, ...], /, **columns: NDArray[Any]) -> None: ...

class Sighting:
    observer: Final[int]  # a row
    entity: Final[int]
    hostile: Final[bool]
    position: Final[Vec3]
    eye: Final[Vec3]
    shown: Final[float]  # the share of the body's points that are in view
    hittable: Final[bool]
    head_is_marked: Final[bool]  # it is among the parts that `aim_point` is the middle of
    aim_point: Vec3

def shares_left(
    origins: NDArray[np.float32],
    spans: NDArray[np.float32],
    stops: Floats,
    past: float,
    most: int,
    cast: Callable[[NDArray[np.float32], NDArray[np.float32]], object],
    /,
) -> Floats: ...
def stopped_by_clouds(
    starts: Floats,
    ends: Floats,
    clouds: Sequence[tuple[float, float, float, float]],
    depth: float,
    along: Sequence[float],
    shielded: _Question,
    /,
) -> Floats: ...
def in_field_of_view(bodies: BodyTable, rows: Ints, places: Floats, /) -> Flags: ...
def bodies_within(bodies: BodyTable, rows: Ints, place: Vec3, radius: float, /) -> list[int]: ...
def rank_nearest(bodies: BodyTable, team: int, dead_too: bool) -> None: ...
def pairs_in_view(bodies: BodyTable, observers: Ints, now: float, touch_range: float, /) -> Ints: ...
def glimpsed_pairs(
    bodies: BodyTable,
    pairs: Ints,
    heights: Floats,
    sides: Floats,
    close_range: float,
    least_team: int,
    hidden: _Question,
    /,
) -> Ints: ...
def make_out(
    bodies: BodyTable,
    pairs: Ints,
    sight: _LineOfSight,
    heights: Floats,
    sides: Floats,
    arm: float,
    best_first: Sequence[int],
    most_tracked: int,
    /,
) -> list[Sighting]: ...
def watch_cells(
    bodies: BodyTable,
    looker: int,
    cells: Ints,
    places: Floats,
    height: float,
    edge: float,
    width: float,
    avoided: Sequence[Vec3],
    clearance: float,
    clearness: Callable[[Floats, Floats], Floats],
    watched: Flags,
) -> None: ...
def sound_footsteps(
    bodies: BodyTable, quiet_speeds: Sequence[float], reach: float, since: float, now: float, /
) -> None: ...
def listen(
    bodies: BodyTable,
    contacts: ContactTable,
    listeners: Ints,
    now: float,
    since: float,
    rested: float,
    startling: float,
    muffling: float,
    shielded: _Question,
) -> list[tuple[int, int, bool]]: ...
def refresh_contacts(
    bodies: BodyTable,
    contacts: ContactTable,
    sightings: Sequence[Sighting],
    source: int,
    now: float,
    expires: float,
    /,
) -> list[Sighting]: ...
def age_contacts(
    bodies: BodyTable, contacts: ContactTable, observers: Ints, now: float, stale: float, /
) -> list[_Held]: ...
def contacts_of_the_dead(bodies: BodyTable, contacts: ContactTable, since: float, /) -> list[_Held]: ...
def notice_bodies(bodies: BodyTable, contacts: ContactTable, observers: Ints, reach: float, /) -> None: ...
def contacts_with_news(
    bodies: BodyTable, contacts: ContactTable, observers: Ints, now: float, rested: float, hearsay: int, /
) -> list[_Held]: ...
def nearest_behind(
    bodies: BodyTable,
    contacts: ContactTable,
    observers: Ints,
    heeding: Sequence[bool],
    eye_heights: Floats,
    since: float,
    reach: float,
    nearer: float,
    margin: float,
    hidden: _Question,
) -> list[tuple[int, int]]: ...
def evidence_of(contacts: ContactTable, row: int, /) -> tuple[Any, ...]: ...
def believe(contacts: ContactTable, row: int, clue: tuple[Any, ...], /) -> None: ...
def agrees_with_sharper(news: Vec3, news_error: float, belief: Vec3, error: float, /) -> bool: ...
def revise_contact(
    contacts: ContactTable,
    row: int,
    clue: tuple[Any, ...],
    has_range: bool,
    run_speed: float,
    too_vague: float,
    expires: float,
    /,
) -> bool: ...
def revise_report(
    contacts: ContactTable,
    row: int,
    clue: tuple[Any, ...],
    has_range: bool,
    run_speed: float,
    too_vague: float,
    flat_out: float,
    been_away: float,
    same_spot: float,
    full_health: float,
    /,
) -> None: ...
def unhealed(damage: float, age: float, heal_delay: float, heal_rate: float, /) -> float: ...
def wound_factor(harm: float, least_left: float, power: float, /) -> float: ...
def score_targets(
    bodies: BodyTable,
    contacts: ContactTable,
    observers: Ints,
    targets: Sequence[int],
    focuses: Sequence[int],
    focusing: Sequence[bool],
    now: float,
    heal_delay: float,
    heal_rate: float,
    under_fire: float,
    per_second_old: float,
    hearsay: float,
    loyalty: float,
    focus: float,
    shared: float,
    helpers: int,
    least_left: float,
    finishing: float,
    out_of_sight: float,
) -> list[int]: ...
def news_codes(
    rows: Ints, tick: int, hurt_at: Floats, hurt_since: float, shot_at: Floats, shot_since: float,
    suppression: Floats, pinning: float, reloading: Flags, in_view: Flags, progress: Ints, /,
) -> list[int]: ...  # fmt: skip
def check_claims(
    rows: Ints, spot: Ints, place: Floats, threat: Floats, arrived: Flags, peeking: Flags, feet: Floats,
    eye_height: Floats, crouched: Flags, shape: Ints, crowns: Floats, chest: float, settled: float,
    are_hidden: Callable[[Floats, Floats], Flags], hidden: Flags, in_view: Flags, /,
) -> None: ...  # fmt: skip
def points_near(
    x: Floats, y: Floats, z: Floats, ids: Ints, centre: Vec3 | Floats, radius: float, found: Ints, /
) -> int: ...
def nearest_points(x: Floats, y: Floats, z: Floats, ids: Ints, centres: Floats, found: Ints, /) -> None: ...
def distances_to(points: Floats, to: Vec3 | Floats, flat: bool, metres: Floats, /) -> None: ...
def intrusions(points: Floats, others: Floats, radius: float, metres: Floats, /) -> None: ...
def cosines_towards(points: Floats, normals: Floats, targets: Floats, cosines: Floats, /) -> None: ...
def rays_to_bodies(
    eyes: Floats, feet: Floats, heights: Floats, sides: Floats, starts: Floats, ends: Floats, /
) -> None: ...
