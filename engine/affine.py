"""Moves, turns and scalings in plain floats: NumPy is several times slower for one."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from defilade.engine.arrays import Floats, Vec3

Affine: TypeAlias = tuple[float, ...]  # the top three rows of a 4x4 matrix, one after another
Placement: TypeAlias = tuple[float, ...]  # of a mesh, from how it was built: an offset, or an `Affine`

IDENTITY: Affine = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
IN_PLACE: Vec3 = (0.0, 0.0, 0.0)
_ROUNDING = 1e-5


def times(outer: Affine, inner: Affine) -> Affine:
    """`inner`, and then `outer`."""
    if outer is IDENTITY:
        return inner
    a, b, c, x, d, e, f, y, g, h, i, z = outer
    j, k, m, u, n, o, p, v, q, r, s, w = inner
    return (
        a * j + b * n + c * q, a * k + b * o + c * r, a * m + b * p + c * s, a * u + b * v + c * w + x,
        d * j + e * n + f * q, d * k + e * o + f * r, d * m + e * p + f * s, d * u + e * v + f * w + y,
        g * j + h * n + i * q, g * k + h * o + i * r, g * m + h * p + i * s, g * u + h * v + i * w + z,
    )  # fmt: skip


def determinant(affine: Affine) -> float:
    a, b, c, _, d, e, f, _, g, h, i, _ = affine
    return a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g)


def inverse(affine: Affine) -> Affine:
    """For one that flattens things, the nearest that there is to an inverse."""
    if affine is IDENTITY:
        return affine
    a, b, c, x, d, e, f, y, g, h, i, z = affine
    if size := a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g):
        j, k, m = (e * i - f * h) / size, (c * h - b * i) / size, (b * f - c * e) / size
        n, o, p = (f * g - d * i) / size, (a * i - c * g) / size, (c * d - a * f) / size
        q, r, s = (d * h - e * g) / size, (b * g - a * h) / size, (a * e - b * d) / size
    else:
        j, k, m, n, o, p, q, r, s = np.linalg.pinv(matrix_from(affine)[:3, :3]).ravel().tolist()
    u, v, w = j * x + k * y + m * z, n * x + o * y + p * z, q * x + r * y + s * z
    return j, k, m, -u, n, o, p, -v, q, r, s, -w


def placed_point(placement: Placement, point: Vec3) -> Vec3:
    u, v, w = point
    if len(placement) == 3:
        return u + placement[0], v + placement[1], w + placement[2]
    a, b, c, x, d, e, f, y, g, h, i, z = placement
    return a * u + b * v + c * w + x, d * u + e * v + f * w + y, g * u + h * v + i * w + z


def placed_points(placement: Placement, points: NDArray[Any]) -> NDArray[Any]:
    """An array of any shape that ends in 3. It keeps its precision."""
    numbers = np.array(placement, points.dtype)
    if len(placement) == 3:
        return np.asarray(points + numbers)
    rows = numbers.reshape(3, 4)
    return np.asarray(points @ rows[:, :3].T + rows[:, 3])


def as_affine(placement: Placement) -> Affine:
    if len(placement) != 3:
        return placement
    x, y, z = placement
    return 1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z


def as_placement(given: ArrayLike) -> Placement:
    """Plain floats from an offset, an `Affine` or a 4x4 matrix."""
    numbers = np.asarray(given, np.float64).ravel()
    if len(numbers) not in (3, 12, 16) or not np.isfinite(numbers).all():
        raise ValueError(f"A mesh cannot be placed by {given!r}. Give a finite offset or 4x4 matrix.")
    return tuple(numbers[:12].tolist())


def matrix_from(placement: Placement) -> Floats:
    return np.array((*as_affine(placement), 0.0, 0.0, 0.0, 1.0)).reshape(4, 4)


def is_mirror(placement: Placement) -> bool:
    """Whether it turns faces inside out."""
    return len(placement) != 3 and determinant(placement) < 0


def is_upright(placement: Placement) -> bool:
    """Whether it only moves a thing, and turns it about Z."""
    a, b, c, _, d, e, f, _, g, h, i, _ = as_affine(placement)
    return abs(a - e) + abs(b + d) + abs(a * a + b * b - 1) + abs(i - 1) + math.hypot(c, f, g, h) < _ROUNDING
