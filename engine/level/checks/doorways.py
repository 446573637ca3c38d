"""Openings that look like a way through, but are too narrow for a body."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.errors import Problem
from defilade.engine.level.checks.territory import NOWHERE, Territory, place
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_SPACING = 0.2  # metres between probes along a wall
_FAN = np.radians([0, -12, 12, -25, 25, -40, 40])  # the ground's edge bulges at a gap, so probes fan out
_THICKEST_WALL = 1.2  # metres
_STATIONS = 16  # along a probe, at which the width is measured
_SLIT = 0.25  # metres; anything narrower was never meant as a way
_SAME_GAP = 1.0  # metres
_ROOM = 6.0  # m² behind a gap that are worth a warning with no marker there
_HIGHEST_LINTEL = 3.2  # metres
_DETOUR = 8.0  # metres
_MOST_REPORTED = 8


@dataclass(frozen=True, slots=True, eq=False)
class _Probes:
    """Clear lines from one piece of ground to another, along which no body can walk."""

    start: Floats  # (n, 3), on the floor
    end: Floats
    zones: Ints  # (n, 2)


@dataclass(frozen=True, slots=True, eq=False)
class _Gap:
    start: Floats
    end: Floats
    middle: Floats  # on the floor, where it is narrowest
    width: float
    sides: tuple[int, int]  # parts
    zones: tuple[int, int]


def doorway_problems(territory: Territory) -> Iterator[Problem]:
    """A gap counts if it alone keeps bots from some ground, or if a lintel shows that it is a door."""
    needed = 2 * (territory.body.radius + territory.level.settings.bake.cell_size)
    shut_off: dict[int, _Gap] = {}
    doors: list[_Gap] = []
    for gap in _gaps(territory, _probes(territory), needed):
        near, far = gap.zones
        if not territory.onward(near)[far]:
            lost = near if far == territory.main else far
            if territory.marked[lost] or territory.size[lost] >= _ROOM:
                shut_off.setdefault(lost, gap)
        elif _is_door(territory, gap):
            doors.append(gap)
    worst_first = sorted(shut_off, key=lambda zone: (not territory.marked[zone], -territory.size[zone]))
    found = [(shut_off[zone], f", which shuts off {territory.describe(zone)}") for zone in worst_first]
    for gap, loss in [*found, *((door, "") for door in doors)][:_MOST_REPORTED]:
        left, right = (territory.path_of(part) for part in gap.sides)
        where = f'in "{left}"' if left == right else f'between "{left}" and "{right}"'
        point, at = place(gap.middle)
        yield Problem(
            "warning",
            f"The doorway {where} at {at} is {gap.width:.2f} m wide: too narrow to "
            f"pass{loss}. Widen it to {needed:.2f} m or more.",
            left,
            point,
        )


def _probes(territory: Territory) -> _Probes:
    body, physics = territory.body, territory.physics
    rim = territory.rim(territory.played, _SPACING)
    waist, head = territory.waist, UP * body.crouch_height
    found = []
    for angle in _FAN:
        heading = rim.outward * np.cos(angle) + np.cross(UP, rim.outward) * np.sin(angle)
        ends = rim.point + heading * (2 * body.radius + _THICKEST_WALL)
        rows = np.flatnonzero(~physics.blocked(rim.point + waist, ends + waist, Layer.MOVEMENT))
        rows = rows[~physics.blocked(rim.point[rows] + head, ends[rows] + head, Layer.MOVEMENT)]
        landings, zones = territory.locate(ends[rows], body.radius / 2, body.step)
        landed = zones != NOWHERE
        found.append(
            (rim.point[rows][landed], landings[landed], np.column_stack([rim.zone[rows], zones])[landed])
        )
    return _Probes(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _gaps(territory: Territory, probes: _Probes, needed: float) -> list[_Gap]:
    """One for each opening between two solids, widest first."""
    physics, waist = territory.physics, territory.waist
    spans = probes.end - probes.start
    left = np.cross(UP, spans)
    left *= needed / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-9)
    widths, middles = np.full(len(spans), np.inf), probes.start.copy()
    sides = np.zeros((len(spans), 2), np.int64)
    for share in np.linspace(0, 1, _STATIONS + 2)[1:-1]:
        points = probes.start + spans * share
        a, b = (physics.cast(points + waist, points + waist + way, Layer.MOVEMENT) for way in (left, -left))
        width = np.where((a.part >= 0) & (b.part >= 0), (a.fraction + b.fraction) * needed, np.inf)
        tighter = width < widths
        widths[tighter] = width[tighter]
        middles[tighter] = (points + left * (a.fraction - b.fraction)[:, None] / 2)[tighter]
        sides[tighter] = np.column_stack([a.part, b.part])[tighter]
    rows = np.flatnonzero(widths < needed)
    step = UP * territory.body.step
    rows = rows[physics.blocked(middles[rows] + waist, middles[rows] - step, Layer.MOVEMENT)]
    gaps = []
    for row in _one_each(middles, widths, rows):
        (a_side, b_side), (near, far) = sides[row].tolist(), probes.zones[row].tolist()
        ends = probes.start[row], probes.end[row]
        gaps.append(_Gap(*ends, middles[row], float(widths[row]), (a_side, b_side), (near, far)))
    return sorted((gap for gap in gaps if gap.width >= _SLIT), key=lambda gap: -gap.width)


def _one_each(middles: Floats, widths: Floats, rows: Ints) -> Iterator[int]:
    """Of the probes through one gap, the squarest measures it narrowest."""
    taken: set[tuple[int, int, int]] = set()
    cells = np.floor(middles / (_SAME_GAP / 2)).astype(np.int64)
    for row in rows[np.argsort(widths[rows], kind="stable")].tolist():
        x, y, z = cells[row].tolist()
        if (x, y, z) not in taken:
            taken.update((x + i, y + j, z + k) for i, j, k in product((-1, 0, 1), repeat=3))
            yield row


def _is_door(territory: Territory, gap: _Gap) -> bool:
    """It has a lintel lower than the ceiling on either side, and going round is a long way."""
    feet = np.array([gap.middle, gap.start, gap.end]) + territory.waist
    clear = territory.physics.cast(feet, feet + UP * _HIGHEST_LINTEL, Layer.MOVEMENT).fraction
    headroom = clear * _HIGHEST_LINTEL + territory.waist[2]
    if not territory.body.height <= headroom[0] < min(_HIGHEST_LINTEL, headroom[1:].min() - _SLIT):
        return False
    return bool(territory.ground.paths(gap.start[None], gap.end[None]).length[0] > _DETOUR)
