"""Names for the shapes of data that cross the engine. Positions are metres, Z up."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vec3: TypeAlias = tuple[float, float, float]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


def box_round(points: NDArray[np.floating[Any]]) -> Floats:
    """(2, 3): the least and greatest corners. NumPy finds these many times faster along rows."""
    axes = np.ascontiguousarray(points.T)
    return np.array([axes.min(axis=1), axes.max(axis=1)], np.float64)


def lengthened(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """A copy with that many rows, the new ones zero. `np.resize` takes ten times as long."""
    longer = np.zeros((rows, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
