"""The throws that suit each way into a site, from the level's geometry. It only reads the plan."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from defilade.components.grenades import Effect
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3, raised, turn
from defilade.systems.combat.lineups import Purpose, find_lineup
from defilade.systems.retake.planning.plan import Approach, Site
from defilade.systems.retake.planning.walks import views
from defilade.systems.settings.squad import UtilitySettings
from defilade.systems.world.line_of_sight import LineOfSight

_HELD_WITHIN = 32.0  # metres of walking from the bomb
_MOST_PLACES = 400
_BEFORE, _BEYOND = 22.0, 5.0  # metres of a way, either side of its entrance, that are looked at
_OFF_THE_WAY = 5.0  # metres from the way up to the entrance, within which ground is the attackers'
_SAME_FRONT = 3.0  # metres of the way
_SAME_BEARING = 14.0  # degrees
_FEWEST_PLACES = 3  # that make a throw worth its while
_MOST_SMOKES = 2
_LEAST_RANGE = 4.0  # metres
_STAND_BACK = (1.0, 20.0)  # metres before the front from which a listed throw is made
_MOST_TRIED = 6  # places to throw from


@dataclass(frozen=True, slots=True, eq=False)
class WayThrow:
    """Against those who would first see the way at one place, from one direction."""

    effect: Effect
    target: Vec3  # the most typical of their places
    front: Vec3
    remaining: float  # metres from `front` to the bomb
    cells: Ints  # all of their places
    purpose: str


_kept: WeakKeyDictionary[Level, dict[tuple[Approach, float], tuple[WayThrow, ...]]] = WeakKeyDictionary()


def way_throws(level: Level, site: Site, order: Approach, long_sightline: float) -> tuple[WayThrow, ...]:
    """Smoke for its longest-watched crossings, and a flash for its entry. Worked out when first asked for."""
    level = level.as_built or level
    kept = _kept.setdefault(level, {})
    if (order, long_sightline) not in kept:
        kept[order, long_sightline] = _derive(level, site, order, long_sightline)
    return kept[order, long_sightline]


def _derive(level: Level, site: Site, order: Approach, long_sightline: float) -> tuple[WayThrow, ...]:
    way, tactical = order.way, level.tactical
    before = way.remaining - way.remaining[way.entry]
    steps = np.flatnonzero((before <= _BEFORE) & (before >= -_BEYOND))
    theirs = (way.metres_off > _OFF_THE_WAY) | (way.step_near > way.entry)
    cells = np.flatnonzero((site.metres_to_bomb < _HELD_WITHIN) & theirs & tactical.usable)
    cells = cells[:: 1 + len(cells) // _MOST_PLACES]
    seen = views(level, tactical.positions[cells], way.points[steps])
    cells, first = cells[seen.any(axis=1)], steps[seen.argmax(axis=1)][seen.any(axis=1)]
    offsets = tactical.positions[cells] - way.points[first]
    metres, bearings = np.linalg.norm(offsets, axis=1), np.degrees(np.arctan2(offsets[:, 0], offsets[:, 1]))
    together = np.abs(before[first, None] - before[first]) < _SAME_FRONT
    in_line = together & (np.abs(turn(bearings[:, None], bearings)) < _SAME_BEARING)
    far = metres >= long_sightline
    near = ~far & (metres > _LEAST_RANGE)
    wanted: list[tuple[Effect, Flags, Flags, str]] = [
        *[("smoke", far, in_line, f"to cross a long sightline on {order.name}")] * _MOST_SMOKES,  # type: ignore[list-item]
        ("flash", near, together, f"just before entering by {order.name}"),
    ]
    throws = []
    for effect, left, alike, purpose in wanted:
        if len(group := _largest_group(left, alike)) >= _FEWEST_PLACES:
            left[group] = False
            middle = group[_most_central(tactical.positions[cells[group]])]
            target, step = as_vec3(tactical.positions[cells[middle]]), first.item(middle)
            throws.append(
                WayThrow(effect, target, way.point(step), way.remaining.item(step), cells[group], purpose)
            )
    return tuple(throws)


def _largest_group(left: Flags, alike: Flags) -> Ints:
    groups = alike[left] & left
    return np.flatnonzero(groups[groups.sum(axis=1).argmax()]) if len(groups) else np.zeros(0, np.int64)


def _most_central(points: Floats) -> int:
    return int(np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin())


def listed_throws(
    level: Level, site: Site, order: Approach, utility: UtilitySettings
) -> list[dict[str, Any]]:
    """For JSON: each throw of an order that can be made from somewhere on its way, and how."""
    way, throws = order.way, way_throws(level, site, order, utility.long_sightline)
    outside, inside = way.points[: way.entry + 1][::-1], way.points[way.entry :]
    wanted: list[tuple[str, Vec3, Vec3 | None, Floats, str]] = []
    for each in throws:
        back = way.remaining - each.remaining
        places = way.points[(back > _STAND_BACK[0]) & (back < _STAND_BACK[1])][::-1]
        wanted.append((each.effect, each.target, each.front, places, each.purpose))
        if each.effect == "flash":
            wanted.append(("fire", each.target, None, places, f"on an enemy known to hold {order.name}"))
    within_reach = outside[np.linalg.norm(outside - site.position, axis=1) < _HELD_WITHIN]
    wanted.append(("fire", site.position, None, within_reach, "on a defuse"))
    wanted += [(kind, way.entrance, None, inside, f"to bar {order.name}") for kind in ("fire", "smoke")]
    listed, sight = [], LineOfSight(level)
    for kind, target, front, places, purpose in wanted:
        places = places[~views(level, places, target)[:, 0]] if front else places
        for feet in map(as_vec3, places[:: max(math.ceil(len(places) / _MOST_TRIED), 1)]):
            eye, aim = raised(feet, level.settings.body.eye_height), getattr(utility, kind)
            is_clear = front is not None or math.dist(feet, target) > aim.reach + aim.radius
            if arc := is_clear and find_lineup(level, sight, eye, Purpose(aim, target, front, (feet,))):
                how = {
                    "yaw": round(turn(0.0, arc.yaw), 3),
                    "pitch": arc.pitch,
                    "strength": round(arc.strength, 4),
                }
                listed.append(
                    {
                        "kind": kind,
                        "from": _plain(feet),
                        "to": _plain(arc.points[-1]),
                        **how,
                        "purpose": purpose,
                    }
                )
                break
    return listed


def _plain(point: Vec3) -> list[float]:
    return [round(value, 3) + 0.0 for value in point]
