"""The position that an assault is fought over: the designer's, or else one that is worth defending."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.level import Level
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import as_vec3
from defilade.systems.cover.places import points_as_candidates
from defilade.systems.cover.terms import SOLID
from defilade.systems.settings import Settings
from defilade.systems.squad.ring import cast_ring
from defilade.systems.world.ground import ground_at
from defilade.systems.world.line_of_sight import LineOfSight, every_pair

_CANDIDATES = 64
_KEPT = 3
_DISTINCT = 8.0  # metres between two positions
_FAR_ENOUGH = 0.6  # of the walk to the furthest marked position
_ENDS = (0.45, 0.85)  # of the longest walk: neither on the attackers' doorstep, nor in the last corner
_BASE = 12.0  # metres round the attackers' start
_SIDES = 8
_A_BASE = 4  # spawn markers; a whole team's base is tucked away, so the position lies before it
_BEFORE_THE_BASE = 24.0  # metres
_COVER_NEARBY = 4.0  # metres
_PLENTY = 10  # cover spots


@saved_as("Position")
@dataclass(slots=True)
class Position:
    centre: Vec3 = (0.0, 0.0, 0.0)
    posts: tuple[Vec3, ...] = ()  # where the designer wants guards

    def told_to(self, team: str) -> "Position":
        return self if team == DEFENDERS else Position(self.centre)


def marked_positions(level: Level, start: int) -> list[Position]:
    """From hold markers, or else sites, or else a few blue spawns. `start` is the attackers' cell."""
    holds: dict[str, tuple[Vec3, ...]] = {}
    sites, spawns = [], _blue_spawns(level)
    for marker in level.markers:
        ground = ground_at(level, marker.position) if marker.team != ATTACKERS else None
        if ground and marker.kind == "hold":
            site = str(marker.options.get("site", "")).casefold()
            holds[site] = (*holds.get(site, ()), ground)
        elif ground and marker.kind == "site":
            sites.append(Position(ground))
    found = [Position(_middle(posts), posts) for posts in holds.values()] or sites
    found = found or ([Position(_middle(spawns))] if 0 < len(spawns) < _A_BASE else [])
    walks = [level.tactical.distance(start, level.tactical.cell_at(each.centre)) for each in found]
    longest = max((walk for walk in walks if walk < math.inf), default=0.0)
    return [each for each, walk in zip(found, walks, strict=True) if _FAR_ENOUGH * longest <= walk < math.inf]


def found_positions(level: Level, start: int, settings: Settings) -> list[Position]:
    """A few places with cover and a field of fire on most sides, and little view of the attackers' start."""
    tactical = level.tactical
    cells = _at_a_fair_distance(level, start, settings)
    places = [as_vec3(point) for point in tactical.positions[cells[:: max(1, len(cells) // _CANDIDATES)]]]
    base = tactical.positions[tactical.cells_near(tactical.positions[start], _BASE)]
    base = base[:: max(1, len(base) // _CANDIDATES)] + np.array([0, 0, tactical.body.height])
    kept: list[Position] = []
    for verdict in position_to_defend.run(PositionSearch(level, settings, places, base)).explain():
        place = verdict.position
        if len(kept) < _KEPT and all(math.dist(place, other.centre) > _DISTINCT for other in kept):
            kept.append(Position(place))
    return kept


@dataclass(slots=True)
class PositionSearch:
    level: Level
    settings: Settings
    places: list[Vec3]
    base: Floats  # heads in the attackers' start


def fire_on_all_sides(search: PositionSearch, places: Candidates) -> list[float]:
    tuning, shares = search.settings.squad, []
    for place in map(as_vec3, places.positions):
        ring = cast_ring(search.level, tuning, place)
        clear = np.linalg.norm(ring.points - place, axis=1) > tuning.ring_radius / 2
        shares.append(len(np.unique(ring.bearings[ring.posts & clear] % 360 // (360 / _SIDES))) / _SIDES)
    return shares


def cover_nearby(search: PositionSearch, places: Candidates) -> Floats:
    cover = search.level.cover
    spots = [(cover.weight[cover.near(place, _COVER_NEARBY)] >= SOLID).sum() for place in places.positions]
    return np.asarray(np.minimum(np.array(spots) / _PLENTY, 1.0))


def hidden_from_the_start(search: PositionSearch, places: Candidates) -> Floats:
    heads = places.positions + np.array([0, 0, search.level.tactical.body.height])
    hidden = LineOfSight(search.level).hidden(*every_pair(heads, search.base))
    return np.asarray(hidden.reshape(len(heads), -1).mean(axis=1))


position_to_defend: PositionQuery[PositionSearch] = PositionQuery(
    lambda search: points_as_candidates(search.places),
    prefer={fire_on_all_sides: 2, cover_nearby: 1, hidden_from_the_start: 2},
    name="a position to defend",
)


def _blue_spawns(level: Level) -> list[Vec3]:
    places = (m.position for m in level.markers if m.kind == "spawn" and m.team == DEFENDERS)
    return [ground for place in places if (ground := ground_at(level, place))]


def _at_a_fair_distance(level: Level, start: int, settings: Settings) -> Ints:
    walks = np.where(level.tactical.usable, level.tactical.distances_from(start), np.inf)
    reached = np.isfinite(walks).nonzero()[0]
    if not len(reached):
        return np.array([start])
    longest, (least, most) = walks[reached].max(), settings.assault.approach
    furthest = min(most, _ENDS[1] * longest)
    nearest = min(max(least, _ENDS[0] * longest), 0.7 * furthest)
    fair = reached[(walks[reached] >= nearest) & (walks[reached] <= furthest)]
    fair = fair if len(fair) else reached
    if spawns := _blue_spawns(level):
        near = fair[np.linalg.norm(level.tactical.positions[fair] - spawns[0], axis=1) < _BEFORE_THE_BASE]
        return near if len(near) else fair
    return fair


def _middle(places: Sequence[Vec3]) -> Vec3:
    """The one that is nearest to the rest."""
    return min(places, key=lambda place: sum(math.dist(place, other) for other in places))
