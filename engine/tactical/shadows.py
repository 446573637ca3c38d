"""A baked table of what walls hide for certain, which lets the sight system skip rays.

Each cell has a ring of sectors. A sector holds the distance beyond which a wall covers the whole of it,
with a margin for where in their cells the two bodies stand. Only fixed walls count, so props never spoil it;
when one of those is moved after all, the cells near it lose their rings.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.tactical.batches import find_rows, lengths, ranges
from defilade.engine.tactical.cells import Cells
from defilade.engine.tactical.occluders import Occluders

__all__ = ["NO_WALL", "KnownShadows", "Shadows", "bake_shadows", "needed_height", "shaded_by"]

SECTORS = 64
NO_WALL = 255  # in place of a distance, which is in whole metres
SAME_LEVEL = 0.2  # metres of height between two cells, or within one, that the table allows for
KNEE = 0.2  # metres; a gap under a wall that is lower than this shows nothing
MARGIN = 0.75  # of a cell's size: about how far from its centre a body's middle can be
FARTHEST_WALL = 25.0  # metres
WALL_REACH = 2.0  # times its length; from farther off, a wall hides too little to be worth baking
WALLS_AT_ONCE = 256


class Shadows:
    def __init__(self, depths: NDArray[np.uint8], positions: Floats) -> None:
        self._depths = depths.ravel()
        self._squared = np.append(np.arange(NO_WALL) ** 2, np.inf).astype(np.float32)
        self._x, self._y, self._z = np.ascontiguousarray(positions.T, np.float32)
        self._valid = depths.min(axis=1) < NO_WALL
        self._z[~self._valid] = np.nan  # such a cell may be uneven, so it is level with none

    def rule_out(self, a: Ints, b: Ints) -> Flags:
        x, y = self._x[b] - self._x[a], self._y[b] - self._y[a]
        sector = (np.arctan2(y, x) * np.float32(SECTORS / (2 * np.pi)) + np.float32(SECTORS)).astype(np.int64)
        ahead = self._depths[a * SECTORS + (sector & (SECTORS - 1))]
        behind = self._depths[b * SECTORS + ((sector + SECTORS // 2) & (SECTORS - 1))]
        hidden: Flags = x * x + y * y > self._squared.take(np.minimum(ahead, behind))
        hidden &= np.abs(self._z[b] - self._z[a]) <= SAME_LEVEL
        return hidden


class KnownShadows(NamedTuple):
    """Of an earlier version of the level."""

    cells: Cells
    walls: Occluders
    depths: NDArray[np.uint8]


def needed_height(body: BodyShape) -> float:
    """Of the lowest wall that can hide one standing body from another."""
    return body.height + SAME_LEVEL - KNEE


def bake_shadows(
    cells: Cells, walls: Occluders, body: BodyShape, known: KnownShadows | None = None
) -> NDArray[np.uint8]:
    depths = np.full((len(cells.patch), SECTORS), NO_WALL, np.uint8)
    heights = cells.patches.high[:, 2] - cells.patches.low[:, 2]
    uneven = np.bincount(cells.of_patch, heights > SAME_LEVEL, len(cells.patch)) > 0
    margin = MARGIN * cells.grid.size + body.radius
    # A cell that has taken in a sliver of its neighbour can reach farther than the margin allows for.
    centres = cells.positions[cells.of_patch]
    corners = np.maximum(cells.patches.high - centres, centres - cells.patches.low)[:, :2]
    sprawling = np.bincount(cells.of_patch, lengths(corners) > margin, len(cells.patch)) > 0
    viewers = np.flatnonzero(cells.open & ~uneven & ~sprawling)
    if known and known.cells.grid.size == cells.grid.size:
        twins = _unaffected(cells.positions[viewers], walls, known, margin)
        depths[viewers[twins >= 0]] = known.depths[twins[twins >= 0]]
        viewers = viewers[twins < 0]
    tree = cKDTree(cells.positions[viewers, :2])
    middles, reach = _reaches(walls.outline, margin)
    wide = np.flatnonzero(reach)
    wide = wide[np.argsort(reach[wide], kind="stable")]
    for batch in np.array_split(wide, len(wide) // WALLS_AT_ONCE + 1):
        near = cKDTree(middles[batch]).sparse_distance_matrix(
            tree, reach[batch].max(initial=0), output_type="ndarray"
        )
        wall, cell = batch[near["i"]], viewers[near["j"]]
        floor = cells.positions[cell, 2]
        covers = (walls.bottom[wall] <= floor + KNEE) & (walls.top[wall] >= floor + body.height + SAME_LEVEL)
        covers &= near["v"] <= reach[wall]
        wall, cell = wall[covers], cell[covers]
        corners = walls.outline.take(wall, axis=0) - cells.positions.take(cell, axis=0)[:, None, :2]
        first, count, depth = _shade(corners, margin)
        shadow, sector = ranges(first, count)
        np.minimum.at(depths.reshape(-1), cell[shadow] * SECTORS + (sector & (SECTORS - 1)), depth[shadow])
    return depths


def shaded_by(cells: Cells, low: Floats, high: Floats, body: BodyShape) -> Flags:
    """The cells whose rings may rest on a wall within this box."""
    gaps = lengths((cells.positions - cells.positions.clip(low, high))[:, :2])
    return np.asarray(gaps <= 2 * FARTHEST_WALL + MARGIN * cells.grid.size + body.radius)


def _reaches(outline: Floats, margin: float) -> tuple[Floats, Floats]:
    """The middle of each wall, and the metres from there within which it is baked; 0 if too narrow."""
    span = lengths(outline[:, 2] - outline[:, 0])
    reach = np.minimum(WALL_REACH * (span - 2 * margin) + margin, FARTHEST_WALL) + span / 2
    return (outline[:, 0] + outline[:, 2]) / 2, np.where(span > 2 * margin, reach, 0)


def _unaffected(positions: Floats, walls: Occluders, known: KnownShadows, margin: float) -> Ints:
    """For each position, the known cell that stood exactly there among the same walls, or -1."""
    shaded = np.flatnonzero(known.depths.min(axis=1) < NO_WALL)  # any other may not have been a viewer
    twins = np.append(shaded, -1)[find_rows(known.cells.positions[shaded], positions)]
    old, new = (np.c_[w.outline.reshape(-1, 6), w.bottom, w.top] for w in (known.walls, walls))
    edited = np.concatenate([old[find_rows(new, old) < 0], new[find_rows(old, new) < 0]])
    if len(edited) > WALLS_AT_ONCE:
        return np.full_like(twins, -1)
    for middle, reach in zip(*_reaches(edited[:, :6].reshape(-1, 3, 2), margin), strict=True):
        twins[lengths(positions[:, :2] - middle) <= reach + margin] = -1
    return twins


def _shade(corners: Floats, margin: float) -> tuple[Ints, Ints, NDArray[np.uint8]]:
    """For walls as seen from the origin: the first sector wholly covered, how many are, and from how far."""
    x, y = np.ascontiguousarray(corners.T, np.float32)
    distance, angle = np.sqrt(x * x + y * y), np.arctan2(y, x)
    turn = angle[::2] - angle[1]
    angle[::2] = angle[1] + turn - np.float32(2 * np.pi) * np.rint(turn / np.float32(2 * np.pi))
    slack = np.arcsin(margin / np.maximum(distance, margin))
    first = np.ceil((angle + slack).min(axis=0) * (SECTORS / (2 * np.pi))).astype(np.int64)
    last = np.floor((angle - slack).max(axis=0) * (SECTORS / (2 * np.pi))).astype(np.int64)
    # A cell beside a wall's end may wrap round it, and one that is past the end sees along both faces.
    clear = np.minimum(distance[0], distance[2]) > margin
    depth = np.minimum(np.ceil(distance.max(axis=0) + margin), NO_WALL).astype(np.uint8)
    return first, np.maximum(last - first, 0) * clear, depth
