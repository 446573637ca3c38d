"""Finds the fixed, opaque, upright walls that cast shadows for certain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Floats
from defilade.engine.importing.model import Part
from defilade.engine.tactical.batches import lengths

__all__ = ["Occluders", "find_occluders", "is_fixed_and_opaque"]

PRECISION = 1e-3  # metres within which corners count as the same
NARROWEST = 0.4  # metres


class Occluders(NamedTuple):
    """Pairs of upright rectangles that meet at a corner. A lone rectangle has its middle as the corner."""

    outline: Floats  # (n, 3, 2): one end, the corner, the other end
    bottom: Floats
    top: Floats


def find_occluders(parts: Sequence[Part], least_height: float) -> Occluders:
    fixed = [part.vertices.take(part.faces, axis=0) for part in parts if is_fixed_and_opaque(part)]
    ends, bottom, top = _rectangles(np.concatenate([np.zeros((0, 3, 3)), *fixed]), least_height)
    tips = ends.reshape(-1, 2)
    first, second = cKDTree(tips).query_pairs(PRECISION, output_type="ndarray").T
    a, b = first // 2, second // 2
    corners = Occluders(
        np.stack([tips[first ^ 1], tips[first], tips[second ^ 1]], axis=1),
        np.maximum(bottom[a], bottom[b]),
        np.minimum(top[a], top[b]),
    )
    lone = Occluders(np.stack([ends[:, 0], ends.mean(axis=1), ends[:, 1]], axis=1), bottom, top)
    both = Occluders._make(np.concatenate(pair) for pair in zip(corners, lone, strict=True))
    return Occluders._make(field[both.top - both.bottom >= least_height] for field in both)


def is_fixed_and_opaque(part: Part) -> bool:
    surface = part.surface
    return surface.concealment >= 1 and not (surface.navigation_only or surface.is_prop or surface.moves)


def _rectangles(triangles: Floats, least_height: float) -> tuple[Floats, Floats, Floats]:
    """Match upright right-angled triangles that are the two halves of one rectangle."""
    triangles = triangles[np.ptp(np.ascontiguousarray(triangles[:, :, 2].T), axis=0) >= least_height]
    halves = []
    for square, above, beside in ((0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)):
        up, across = (triangles[:, corner] - triangles[:, square] for corner in (above, beside))
        right = (lengths(up[:, :2]) < PRECISION) & (np.abs(across[:, 2]) < PRECISION)
        right &= lengths(across) >= NARROWEST
        corner = triangles[right, square]
        halves.append(np.hstack([corner, corner + up[right] + across[right]]))
    # A half is known by its square corner and the corner opposite. The other half has the two swapped.
    diagonals = np.concatenate(halves)
    lower, upper = diagonals[diagonals[:, 2] < diagonals[:, 5]], diagonals[diagonals[:, 2] > diagonals[:, 5]]
    gap = cKDTree(np.roll(upper, 3, axis=1)).query(lower, distance_upper_bound=4 * PRECISION)[0]
    whole = np.unique(lower[np.isfinite(gap)], axis=0).reshape(-1, 2, 3)
    return whole[:, :, :2], whole[:, 0, 2], whole[:, 1, 2]
