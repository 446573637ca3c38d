"""Finds the points within a radius; quicker to build and to ask than a tree, for one query at a time."""

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, Vec3

__all__ = ["PointIndex"]


class PointIndex:
    def __init__(self, points: Floats, included: Flags) -> None:
        ids = np.flatnonzero(included)
        self._ids = ids[np.argsort(points[ids, 1], kind="stable")]
        self._x, self._y, self._z = np.ascontiguousarray(points[self._ids].T)

    def near(self, point: Vec3 | Floats, radius: float) -> Ints:
        """Return the ids within `radius` metres, in rising order."""
        x, y, z = point
        band = slice(self._y.searchsorted(y - radius), self._y.searchsorted(y + radius, "right"))
        inside = (np.abs(self._x[band] - x) <= radius).nonzero()[0]
        inside += band.start
        squared = (self._x[inside] - x) ** 2 + (self._y[inside] - y) ** 2 + (self._z[inside] - z) ** 2
        ids: Ints = self._ids[inside[squared <= radius * radius]]
        ids.sort()
        return ids
