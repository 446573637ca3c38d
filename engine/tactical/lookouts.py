"""What is baked about each cell's view: the places that rays start from, and how far it sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.navigation import NavMesh
from defilade.engine.navigation.mesh import RAY_REACH
from defilade.engine.physics import Layer, Physics
from defilade.engine.tactical.batches import compass, raised
from defilade.engine.tactical.cells import Cells
from defilade.engine.tactical.reuse import Reuse

__all__ = [
    "SECTORS",
    "SECTOR_ANGLE",
    "Lookouts",
    "bake_lookouts",
    "crossing_box",
    "sample_cells",
    "sightlines_from",
]

SECTORS = 16
SECTOR_ANGLE = 360 / SECTORS  # degrees
CORNERS = np.array([(-1, 1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0)])  # opposite ones are side by side
CORNER_OFFSET = 0.42  # of a cell's size, along each axis
LEVEL_GROUND = 0.02  # metres of height within a cell
EYES_AT_ONCE = 4096


class Lookouts(NamedTuple):
    samples: NDArray[np.float32]  # (n, 5, 3): feet at the centre, then at each of CORNERS
    sightlines: NDArray[np.float32]  # (n, SECTORS) metres


def bake_lookouts(
    cells: Cells, navmesh: NavMesh, physics: Physics, eye_height: float, limit: float, reuse: Reuse
) -> Lookouts:
    centres, size = cells.positions, cells.grid.size
    (samples,) = reuse.rows(
        f"samples of {size} m cells",
        lambda centres, rough: (_samples(centres, rough, size, navmesh),),
        (centres, _is_rough(cells, cells.patch)),
        reuse.near_edits(centres, walks=size + 2 * RAY_REACH),
    )
    crossed, eyes = np.zeros(len(centres), np.bool_), raised(centres, eye_height)
    for low, high in reuse.meshes:
        crossed |= crossing_box(eyes, np.broadcast_to(np.float32(limit), (len(eyes), SECTORS)), low, high)
    (sightlines,) = reuse.rows(
        "sightlines", lambda feet: (sightlines_from(feet, eye_height, physics, limit),), (centres,), crossed
    )
    return Lookouts(samples, sightlines)


def sample_cells(cells: Cells, chosen: Ints, navmesh: NavMesh) -> NDArray[np.float32]:
    """The centre of each cell, and as near to each corner as one can walk straight from it."""
    return _samples(cells.positions[chosen], _is_rough(cells, cells.patch[chosen]), cells.grid.size, navmesh)


def _is_rough(cells: Cells, patch: Ints) -> Flags:
    patches = cells.patches
    uneven = patches.high[patch, 2] - patches.low[patch, 2] > LEVEL_GROUND
    return np.asarray(uneven | (patches.area[patch] < 0.999 * cells.grid.size**2))


def _samples(centres: Floats, rough: Flags, size: float, navmesh: NavMesh) -> NDArray[np.float32]:
    corners = centres[:, None] + CORNERS * CORNER_OFFSET * size
    starts, ends = np.repeat(centres[rough], len(CORNERS), axis=0), corners[rough].reshape(-1, 3)
    reached = starts + (ends - starts) * navmesh.raycast_many(starts, ends)[:, None]
    reached, found = navmesh.nearest_many(reached, 0.1, 1.0)
    corners[rough] = np.where(found[:, None], reached, starts).reshape(-1, len(CORNERS), 3)
    return np.concatenate([centres[:, None], corners], axis=1).astype(np.float32)


def sightlines_from(feet: Floats, eye_height: float, physics: Physics, limit: float) -> NDArray[np.float32]:
    spans = (compass(SECTORS) * limit).astype(np.float32)
    lines = np.empty((len(feet), SECTORS), np.float32)
    for first in range(0, len(feet), EYES_AT_ONCE):
        eyes = raised(feet[first : first + EYES_AT_ONCE], eye_height).astype(np.float32)
        ends = (eyes[:, None] + spans).reshape(-1, 3)
        hits = physics.cast(np.repeat(eyes, SECTORS, axis=0), ends, Layer.SIGHT)
        lines[first : first + EYES_AT_ONCE] = hits.fraction.reshape(-1, SECTORS) * limit
    return lines


def crossing_box(eyes: Floats, lines: NDArray[np.float32], low: Floats, high: Floats) -> Flags:
    """Whether any of each eye's sightlines reaches a box, and so may have changed with what is in it."""
    crossing: Flags = (eyes[:, 2] >= low[2]) & (eyes[:, 2] <= high[2])
    gap = np.maximum(low[:2] - eyes[:, :2], eyes[:, :2] - high[:2])
    crossing &= np.maximum(gap[:, 0], gap[:, 1]) <= lines.max()
    near = np.flatnonzero(crossing)
    enter, leave = np.zeros((len(near), SECTORS)), lines[near].astype(np.float64)
    for axis, run in enumerate(compass(SECTORS).T[:2] + 1e-12):
        first, second = ((side[axis] - eyes[near, axis, None]) / run for side in (low, high))
        enter, leave = (
            np.maximum(enter, np.minimum(first, second)),
            np.minimum(leave, np.maximum(first, second)),
        )
    crossing[near] = (enter <= leave).any(axis=1)
    return crossing
