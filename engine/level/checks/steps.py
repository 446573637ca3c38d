"""Steps, stairs and ramps that lead up to ground which bots cannot reach, or must hop up to."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.errors import Problem
from defilade.engine.level.checks.territory import NOWHERE, Rim, Territory, place
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_SPACING = 0.5  # metres between descents along an edge
_STRIDE = 0.1  # metres between soundings of a descent
_LONGEST_FLIGHT = 10.0  # metres, in plan
_HIGHEST_STEP = 4.0  # metres; more is a wall, whatever is on top
_NEAR_MISS = 0.5  # metres above a body's best jump that still look like a step
_TERRACE = 30.0  # m² on top that are worth a warning with no marker there
_WING, _WING_STEP = 0.2, 3.0  # a zone this share of the main one is worth it up to so many metres
_STEEPEST_RAMP = 70.0  # degrees
_STAIRS = 3  # risers
_MOST_REPORTED = 8


@dataclass(frozen=True, slots=True, eq=False)
class _Descents:
    """Straight ways down from the edges of high ground. One row each."""

    landing: Ints  # the zone that it arrives in
    riser: Floats  # metres: its tallest fall from one footing to the next
    run: Floats  # metres that this fall takes in plan
    brink: Floats  # (n, 3): its top
    part: Ints  # the one that it is a face of
    risers: Ints  # falls higher than a step


def step_problems(whole: Territory) -> Iterator[Problem]:
    territory = Territory(whole.level, by_ledges=False)
    hopped = np.bincount(territory.zone_of_polygon, _reached_by_all(whole)[whole.zone_of_polygon]) > 0
    walked = np.any([territory.onward(zone) for zone in np.flatnonzero(territory.played).tolist()], axis=0)
    wanted = territory.marked | (territory.roomy >= _TERRACE)
    rim = territory.rim(wanted & ~_reached_by_all(territory), _SPACING)
    descents = _descend(territory, rim)
    rows = np.flatnonzero((descents.landing != NOWHERE) & walked[descents.landing])
    best: dict[int, int] = {}  # the easiest way up to each zone
    for row in rows[np.argsort(descents.riser[rows].round(2), kind="stable")].tolist():
        if not territory.onward(int(descents.landing[row]))[rim.zone[row]]:
            best.setdefault(int(rim.zone[row]), row)
    problems = []
    for zone in sorted(best, key=lambda zone: (not territory.marked[zone], -territory.size[zone])):
        if fault := _fault(territory, zone, descents, best[zone], hopped[zone]):
            path = territory.path_of(int(descents.part[best[zone]]))
            point, at = place(descents.brink[best[zone]])
            message = f'"{path}" at {at} {fault}'
            problems.append(Problem("warning", message, path, point))
    yield from problems[:_MOST_REPORTED]


def _reached_by_all(territory: Territory) -> Flags:
    onward = [territory.onward(zone) for zone in np.flatnonzero(territory.played).tolist()]
    return np.asarray(np.all(onward, axis=0))


def _fault(territory: Territory, zone: int, descents: _Descents, row: int, hopped: bool) -> str:
    body, riser = territory.body, float(descents.riser[row])
    loss = f"which keeps bots from {territory.describe(zone)}"
    is_wing = territory.size[zone] >= _WING * territory.size[territory.main] and territory.played[zone]
    is_wanted = territory.marked[zone] or is_wing
    jump, can_jump = body.highest_ledge, territory.level.settings.bake.links
    if riser <= body.step:
        return ""
    lower = f"Lower each step to {body.step:g} m or less."
    if hopped:
        is_stairs = descents.risers[row] >= _STAIRS and riser <= body.step + _NEAR_MISS
        hops = "too high to walk up, so bots must jump from tread to tread, and may fall"
        return f"has steps {riser:.2f} m high: {hops}. {lower}" if is_stairs else ""
    slope = math.degrees(math.atan2(riser, descents.run[row]))
    if slope <= _STEEPEST_RAMP:
        cure = f"Flatten it to under {body.slope:g}°."
        return f"slopes at {slope:.0f}°: too steep to climb, {loss}. {cure}" if is_wanted else ""
    if descents.risers[row] >= _STAIRS and riser <= (jump if is_wanted else body.step + _NEAR_MISS):
        return f"has steps {riser:.2f} m high: too high to climb, {loss}. {lower}"
    near_miss = body.jump_height + body.tuck + _NEAR_MISS
    highest = _HIGHEST_STEP if territory.marked[zone] else _WING_STEP if is_wing else near_miss
    if riser > highest or (can_jump and riser <= jump and not is_wanted):
        return ""
    reach = f"Bots step up {body.step:g} m" + (f" and jump {jump:.1f} m" if can_jump else "")
    return f"has a step of {riser:.2f} m: too high to pass, {loss}. {reach}; lower it, or add stairs."


def _descend(territory: Territory, rim: Rim) -> _Descents:
    """Sound the floor outwards from each point until it meets other ground, a wall or a sheer drop."""
    body, physics, count = territory.body, territory.physics, len(rim.zone)
    feet, footing, lift = rim.point.copy(), rim.point.copy(), UP * body.step
    under = physics.cast(feet + lift, feet - lift, Layer.MOVEMENT).part
    found = _Descents(
        np.full(count, NOWHERE), np.zeros(count), np.zeros(count), feet.copy(), under.copy(), under * 0
    )
    rows = np.flatnonzero(under >= 0)
    for _ in range(round(_LONGEST_FLIGHT / _STRIDE)):
        if not len(rows):
            break
        ahead = feet[rows] + rim.outward[rows] * _STRIDE + lift
        hits = physics.cast(ahead, ahead - lift - UP * _HIGHEST_STEP, Layer.MOVEMENT)
        going = (hits.part >= 0) & ~physics.blocked(feet[rows] + lift, ahead, Layer.MOVEMENT)
        feet[rows] = ahead - UP * (hits.fraction * (body.step + _HIGHEST_STEP))[:, None]
        stands = going & (hits.normal[:, 2] >= math.cos(math.radians(body.slope)))
        standing = rows[stands]
        _note_falls(found, standing, footing[standing], feet[standing], under[standing], body.step)
        footing[standing], under[rows] = feet[standing], hits.part
        _, zones = territory.locate(feet[standing], _STRIDE, body.step / 2)
        # A tread may have a sliver of ground of its own, which is not yet the bottom.
        arrived = (zones != NOWHERE) & (zones != rim.zone[standing])
        arrived &= (territory.played[zones] & (territory.roomy[zones] > 0)) | (
            territory.size[zones] >= _TERRACE
        )
        found.landing[standing[arrived]] = zones[arrived]
        rows = rows[going & (found.landing[rows] == NOWHERE)]
    return found


def _note_falls(
    found: _Descents, rows: Ints, tops: Floats, bottoms: Floats, parts: Ints, step: float
) -> None:
    falls = tops[:, 2] - bottoms[:, 2]
    found.risers[rows] += falls > step
    taller = falls > found.riser[rows]
    rows = rows[taller]
    found.riser[rows], found.brink[rows], found.part[rows] = falls[taller], tops[taller], parts[taller]
    found.run[rows] = np.linalg.norm((tops - bottoms)[taller, :2], axis=1) - _STRIDE
