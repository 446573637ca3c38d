"""The position that an assault is fought over: the designer's, or else one that is worth defending."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised
from defilade.systems.cover.terms import SOLID
from defilade.systems.settings import Settings
from defilade.systems.squad.ring import cast_ring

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


@dataclass(slots=True)
class Position:
    """Both teams are told the centre. Only the defenders use the posts."""

    centre: Vec3 = (0.0, 0.0, 0.0)
    posts: tuple[Vec3, ...] = ()  # where the designer wants guards


def marked_positions(level: Level, start: int) -> list[Position]:
    """From hold markers, or else sites, or else a few blue spawns. `start` is the attackers' cell."""
    holds: dict[str, tuple[Vec3, ...]] = {}
    sites, spawns = [], _blue_spawns(level)
    for marker in level.markers:
        ground = level.navmesh.nearest(marker.position, 3.0, 2.0) if marker.team != "red" else None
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
    for place in sorted(places, key=lambda place: -_worth(level, settings, place, base)):
        if len(kept) < _KEPT and all(math.dist(place, other.centre) > _DISTINCT for other in kept):
            kept.append(Position(place))
    return kept


def _worth(level: Level, settings: Settings, place: Vec3, base: Floats) -> float:
    ring, cover = cast_ring(level, settings.squad, place), level.cover
    clear = np.linalg.norm(ring.points - place, axis=1) > settings.squad.ring_radius / 2
    sides = len(np.unique(ring.bearings[ring.posts & clear] % 360 // (360 / _SIDES))) / _SIDES
    shelter = np.count_nonzero(cover.weight[cover.near(place, _COVER_NEARBY)] >= SOLID) / _PLENTY
    hidden = level.physics.blocked(raised(place, level.tactical.body.height), base, Layer.SIGHT).mean()
    return float(2 * sides + min(shelter, 1.0) + 2 * hidden)


def _blue_spawns(level: Level) -> list[Vec3]:
    places = (m.position for m in level.markers if m.kind == "spawn" and m.team == "blue")
    return [ground for place in places if (ground := level.navmesh.nearest(place, 3.0, 2.0))]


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
