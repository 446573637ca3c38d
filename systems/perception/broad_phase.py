"""Finds the pairs that are near enough for a closer test, and says which lie in a field of view."""

import numpy as np

from defilade.components import Transform, Vision
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.systems.arena import Arena

_FEW = 2000  # pairs; up to so many, sorting out teams first costs more than it saves
_SLACK = 1.0  # metres, for single precision


def pairs_within(
    arena: Arena, observers: Ints, others: Ints, places: Floats, reach: float
) -> tuple[Ints, Ints]:
    """Rows of different teams, in order of observer within a team. It may keep pairs that are out of reach.

    `places` says where each row of the table is to be sensed.
    """
    team = arena.bodies.team
    if len(observers) * len(others) <= _FEW:
        first, second = (team[observers, None] != team[others]).nonzero()
        return observers[first], others[second]
    ours, theirs = (np.ascontiguousarray(at[:, :2].T, np.float32) for at in (arena.bodies.position, places))
    found = []
    for side in arena.sides:
        rows, columns = observers[team[observers] == side.index], others[team[others] != side.index]
        across, along = (there[columns] - here[rows, None] for here, there in zip(ours, theirs, strict=True))
        across *= across
        along *= along
        across += along
        near = (across < np.float32(reach + _SLACK) ** 2).ravel().nonzero()[0]
        first, second = np.divmod(near, len(columns) or 1)
        found.append((rows[first], columns[second]))
    observer, other = (np.concatenate(rows) for rows in zip(*found, strict=True))
    return observer, other


def in_field_of_view(
    arena: Arena, rows: Ints, offsets: Floats, distance: Floats, margin: float = 0.0
) -> Flags:
    """Whether each offset, `distance` long on the level, is `margin` degrees inside a row's view."""
    yaw = np.radians(arena.table[Transform.yaw])
    edge = np.cos(np.radians(arena.table[Vision.field_of_view] / 2 - margin))
    ahead = np.cos(yaw)[rows] * offsets[:, 1] - np.sin(yaw)[rows] * offsets[:, 0]
    return np.asarray(ahead >= edge[rows] * distance)
