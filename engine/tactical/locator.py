"""Finds the cell under a point."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree

from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.navigation import NavMesh, PathStatus
from defilade.engine.tactical.batches import best_in_groups, lengths, raised, ranges
from defilade.engine.tactical.cells import Cells

__all__ = ["Locator"]

SLACK = (0.03, 0.03, 0.45)  # metres that feet may be outside a patch's box and still stand on it
SNAP_REACH, SNAP_RISE = 3.0, 2.0  # metres searched for ground round a point that is not on any
SINK = 0.3  # metres; a point between two floors is more likely above the lower than below the upper
FEW = 12  # points; so few are quicker one at a time


class Locator:
    """A point inside just one patch's box is settled at once. For the rest, the navmesh decides."""

    def __init__(self, cells: Cells, navmesh: NavMesh) -> None:
        self._cells, self._navmesh, self._grid = cells, navmesh, cells.grid
        counts = np.bincount(cells.patches.square, minlength=len(cells.grid))
        self._first = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
        self._low, self._high = cells.patches.low - SLACK, cells.patches.high + SLACK
        boxes = np.hstack([self._low, self._high]).ravel()
        # Indexing a memoryview is several times quicker than indexing an array.
        self._views = self._first.data, boxes.data, np.ascontiguousarray(cells.of_patch).data

    def cell_at(self, point: Vec3 | Floats) -> int:
        x, y, z = point.tolist() if isinstance(point, np.ndarray) else point
        grid, (first, box, cell_of) = self._grid, self._views
        column, row = (x - grid.x) / grid.size, (y - grid.y) / grid.size
        if 0 <= column < grid.columns and 0 <= row < grid.rows:
            square, found, count = int(row) * grid.columns + int(column), 0, 0
            for patch in range(first[square], first[square + 1]):
                at = 6 * patch
                if (
                    box[at + 2] <= z <= box[at + 5]
                    and box[at] <= x <= box[at + 3]
                    and box[at + 1] <= y <= box[at + 4]
                ):
                    found, count = patch, count + 1
            if count == 1:
                return cell_of[found]
        return int(self._by_navmesh(np.array([[x, y, z]], np.float64))[0])

    def cells_at(self, points: ArrayLike) -> Ints:
        places = np.asarray(points, np.float64).reshape(-1, 3)
        if len(places) <= FEW:
            return np.array([self.cell_at((x, y, z)) for x, y, z in places.tolist()], np.int64)
        cells = self.cells_under(places)
        if len(unsure := (cells < 0).nonzero()[0]):
            cells[unsure] = self._by_navmesh(places[unsure])
        return cells

    def cells_under(self, points: Floats) -> Ints:
        """The quick test alone: -1 where a point is off the ground, or the boxes cannot tell."""
        point, patch = self._candidates(points)
        places = points.take(point, axis=0)
        within = (places >= self._low.take(patch, axis=0)) & (places <= self._high.take(patch, axis=0))
        inside = within[:, 0] & within[:, 1] & within[:, 2]
        point = point[inside]
        cells = np.full(len(points), -1)
        cells[point] = self._cells.of_patch[patch[inside]]
        cells[point[1:][point[1:] == point[:-1]]] = -1
        return cells

    def _candidates(self, points: Floats) -> tuple[Ints, Ints]:
        square = self._grid.square_at(points)
        first = self._first[square].astype(np.int64)
        return ranges(first, self._first[square + 1] - first)

    def _by_navmesh(self, points: Floats) -> Ints:
        if not np.isfinite(points).all():
            raise ValueError("A point must have three finite coordinates to lie in a cell.")
        snapped, found = self._navmesh.nearest_many(raised(points, -SINK), SNAP_REACH, SNAP_RISE)
        cells = np.where(found, self.cells_under(snapped), -1)
        if len(unsure := (found & (cells < 0)).nonzero()[0]):
            cells[unsure] = self._by_walking(snapped[unsure])
        if len(lost := (cells < 0).nonzero()[0]):
            cells[lost] = self._cells.of_patch[self._tree.query(points[lost])[1]]
        return cells

    def _by_walking(self, points: Floats) -> Ints:
        """Of the patches in each point's square, take the one that is the shortest walk away."""
        point, patch = self._candidates(points)
        starts, ends = points[point], self._cells.patches.position[patch]
        paths = self._navmesh.paths(starts, ends)
        walks = np.where(paths.status == PathStatus.COMPLETE, paths.length, 1e9 + lengths(ends - starts))
        best = best_in_groups(point, -walks)
        cells = np.full(len(points), -1)
        cells[point[best]] = self._cells.of_patch[patch[best]]
        return cells

    @cached_property
    def _tree(self) -> "cKDTree[None, None]":
        return cKDTree(self._cells.patches.position)
