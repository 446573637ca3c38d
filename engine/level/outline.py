"""The convex outline of some polygons, as seen from above."""

import numpy as np
from scipy.spatial import ConvexHull

from defilade.engine.arrays import Flags, Floats


class Outline:
    def __init__(self, corners: Floats) -> None:
        hull = ConvexHull(corners.reshape(-1, 3)[:, :2], qhull_options="QJ")
        self._lines = hull.equations  # rows (a, b, c), with ax + by + c <= 0 inside
        self.length = float(hull.area)  # metres round it

    def holds(self, points: Floats, by: float = 0.0) -> Flags:
        """Whether each point is inside, by at least that many metres."""
        return np.asarray((points[:, :2] @ self._lines[:, :2].T + self._lines[:, 2] <= -by).all(axis=1))
