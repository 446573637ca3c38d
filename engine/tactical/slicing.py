"""Slices triangles and segments along the lines of a unit grid."""

from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.tactical.batches import ranges
from defilade.engine.triangles import face_normals

__all__ = ["Pieces", "slice_segments", "slice_triangles"]

TINY = 1e-12
LEAST_AREA = 1e-9  # of a triangle, seen from above


class Pieces(NamedTuple):
    """Convex bits of triangles, each within one square. Lengths across are in squares."""

    triangle: Ints
    column: Ints
    row: Ints
    area: Floats  # by Simpson's rule, so not exact; which squares are touched and crossed is
    centre: Floats  # (n, 3), always inside the piece
    low: Floats  # (n, 3), a corner of its bounding box
    high: Floats
    east: Floats  # how much of the square's east side the triangle runs across
    north: Floats


class _Strips(NamedTuple):
    """Trapezia within one row. At `t` from 0 to 1 up one, its left side is at `left + t * left_run`."""

    triangle: Ints
    row: Ints
    bottom: Floats
    top: Floats
    left: Floats
    left_run: Floats
    right: Floats
    right_run: Floats


def slice_triangles(triangles: Floats) -> Pieces:
    normal = face_normals(triangles)
    strips = _strips(triangles, np.flatnonzero(np.abs(normal[:, 2]) > LEAST_AREA))
    first = np.floor(strips.left + np.minimum(strips.left_run, 0)).astype(np.int64)
    last = np.floor(strips.right + np.maximum(strips.right_run, 0)).astype(np.int64)
    strip, column = ranges(first, last - first + 1)
    s = _Strips(*(field[strip] for field in strips))  # type: ignore[arg-type]
    height = s.top - s.bottom

    start, end = _reaching(s, column + 1, column)
    t = np.stack([start, (start + end) / 2, end])
    left = np.maximum(s.left + t * s.left_run, column)
    right = np.maximum(np.minimum(s.right + t * s.right_run, column + 1), left)
    x, y = (left + right) / 2, s.bottom + t * height
    simpson = (right - left + TINY) * [[1 / 6], [4 / 6], [1 / 6]]
    width = simpson.sum(axis=0)
    x_mid, y_mid = (x * simpson).sum(axis=0) / width, (y * simpson).sum(axis=0) / width

    corner, up = triangles[s.triangle, 0], normal[s.triangle]
    z = corner[:, 2] - ((x_mid - corner[:, 0]) * up[:, 0] + (y_mid - corner[:, 1]) * up[:, 1]) / up[:, 2]
    x_low, x_high = left.min(axis=0), right.max(axis=0)
    rise = (np.abs(up[:, 0]) * (x_high - x_low) + np.abs(up[:, 1]) * (y[2] - y[0])) / np.abs(2 * up[:, 2])
    rise = np.minimum(rise, np.ptp(triangles[:, :, 2], axis=1)[s.triangle])
    east_start, east_end = _reaching(s, column + 1, column + 1)
    return Pieces(
        s.triangle,
        column,
        s.row,
        area=width * (end - start) * height + TINY,
        centre=np.column_stack([x_mid, y_mid, z]),
        low=np.column_stack([x_low, y[0], z - rise]),
        high=np.column_stack([x_high, y[2], z + rise]),
        east=(east_end - east_start) * height,
        north=np.where((s.top == s.row + 1) & (end == 1), right[2] - left[2], 0.0),
    )


def _strips(triangles: Floats, chosen: Ints) -> _Strips:
    corners = triangles[chosen]
    low, middle, high = np.take_along_axis(corners, corners[:, :, 1:2].argsort(axis=1), axis=1).swapaxes(0, 1)
    # Each triangle is a lower and an upper half, which share its longest side.
    starts, ends = np.concatenate([low, middle]), np.concatenate([middle, high])
    first = np.floor(starts[:, 1]).astype(np.int64)
    counts = (np.floor(ends[:, 1]).astype(np.int64) - first + 1) * (ends[:, 1] > starts[:, 1])
    half, row = ranges(first, counts)
    whole = half % max(len(chosen), 1)
    y = np.stack([np.maximum(starts[half, 1], row), np.minimum(ends[half, 1], row + 1)])
    short, long = _x_at(starts[half], ends[half], y), _x_at(low[whole], high[whole], y)
    left, right = np.minimum(short, long), np.maximum(short, long)
    return _Strips(chosen[whole], row, y[0], y[1], left[0], left[1] - left[0], right[0], right[1] - right[0])


def _x_at(starts: Floats, ends: Floats, y: Floats) -> Floats:
    return starts[:, 0] + (y - starts[:, 1]) * ((ends[:, 0] - starts[:, 0]) / (ends[:, 1] - starts[:, 1]))


def _reaching(s: _Strips, left_of: Ints, right_of: Ints) -> tuple[Floats, Floats]:
    """The range of `t` in which the left side is left of one line, and the right side right of another."""
    start, end = np.zeros(len(s.row)), np.ones(len(s.row))
    for room, run in ((left_of - s.left, s.left_run), (s.right - right_of, -s.right_run)):
        limit = room / np.where(run == 0, TINY, run)
        start = np.where(run < 0, np.maximum(start, limit), start)
        end = np.where(run >= 0, np.minimum(end, limit), end)
    start = np.minimum(start, 1)
    return start, np.maximum(end, start)


def slice_segments(starts: Floats, ends: Floats) -> tuple[Ints, Floats]:
    """Return, for each square that a segment crosses, the segment and its middle within that square."""
    source = np.arange(len(starts))
    for axis in (0, 1):
        first = np.floor(np.minimum(starts[:, axis], ends[:, axis])).astype(np.int64)
        last = np.floor(np.maximum(starts[:, axis], ends[:, axis])).astype(np.int64)
        segment, line = ranges(first, last - first + 1)
        origin, span = starts[segment], (ends - starts)[segment]
        run = np.where(span[:, axis] == 0, TINY, span[:, axis])
        starts, ends = (
            origin + span * np.clip((line + side - origin[:, axis]) / run, 0, 1)[:, None] for side in (0, 1)
        )
        source = source[segment]
    return source, (starts + ends) / 2
