"""Sums on arrays of triangles, whose corners have the shape (n, 3, 3)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags


def face_normals(corners: NDArray[Any]) -> NDArray[Any]:
    """Out of each triangle's front, and twice as long as its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def are_steep(normals: NDArray[Any], slope: float) -> Flags:
    """Whether each face leans over `slope` degrees from level, whichever way it faces."""
    return np.asarray(np.abs(normals[:, 2]) < np.linalg.norm(normals, axis=1) * math.cos(math.radians(slope)))
