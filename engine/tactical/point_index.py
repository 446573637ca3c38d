"""Finds the points near a place; quicker to build and to ask than a tree, for a few queries at a time."""

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.kernels import nearest_points, points_near

__all__ = ["PointIndex"]


class PointIndex:
    def __init__(self, points: Floats, included: Flags) -> None:
        ids = np.flatnonzero(included)
        self._ids = ids[np.argsort(points[ids, 1], kind="stable")]
        self._x, self._y, self._z = np.ascontiguousarray(points[self._ids].T)

    def near(self, point: Vec3 | Floats, radius: float) -> Ints:
        """Return the ids within `radius` metres, in rising order."""
        found = np.empty_like(self._ids)
        return found[: points_near(self._x, self._y, self._z, self._ids, point, radius, found)].copy()

    def nearest(self, points: Floats, count: int) -> Ints:
        """Return a row for each point: the ids of the `count` nearest, or of all there are, nearest first."""
        found = np.empty((len(points), min(count, len(self._ids))), np.int64)
        nearest_points(self._x, self._y, self._z, self._ids, points, found)
        return found
