"""The square grid, seen from above, on which cells are cut."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.tactical.batches import ranges

__all__ = ["Grid"]

OFFSET = 0.013719  # metres; an odd amount, so that no grid line runs along an edge of the navmesh
MARGIN = 2  # squares round the ground, so that the outermost ones are always empty
MOST_SQUARES = 400_000  # of ground; beyond this, squares grow so that memory does not


@dataclass(frozen=True, slots=True)
class Grid:
    """Squares are numbered row by row, from the corner `(x, y)`."""

    x: float
    y: float
    size: float
    columns: int
    rows: int

    @classmethod
    def round(cls, points: Floats, size: float, area: float) -> "Grid":
        size = max(size, math.sqrt(area / MOST_SQUARES))
        low = (np.floor(points[:, :2].min(axis=0) / size) - MARGIN) * size + OFFSET
        columns, rows = np.ceil((points[:, :2].max(axis=0) - low) / size).astype(int) + MARGIN
        return cls(float(low[0]), float(low[1]), size, int(columns), int(rows))

    def __len__(self) -> int:
        return self.columns * self.rows

    def scaled(self, points: Floats) -> Floats:
        """Measure X and Y in squares from the corner. Z stays in metres."""
        return (points - (self.x, self.y, 0.0)) / (self.size, self.size, 1.0)

    def unscaled(self, points: Floats) -> Floats:
        return points * (self.size, self.size, 1.0) + (self.x, self.y, 0.0)

    def square_at(self, points: Floats) -> Ints:
        """Points outside the grid get a square of its empty rim."""
        column = np.fmin(np.fmax((points[..., 0] - self.x) / self.size, 0), self.columns - 1)
        row = np.fmin(np.fmax((points[..., 1] - self.y) / self.size, 0), self.rows - 1)
        return row.astype(np.int64) * self.columns + column.astype(np.int64)

    def squares_under(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Return pairs of a box and a square that it overlaps."""
        first_row, first_column = np.divmod(self.square_at(low), self.columns)
        last_row, last_column = np.divmod(self.square_at(high), self.columns)
        box, row = ranges(first_row, last_row - first_row + 1)
        strip, square = ranges(row * self.columns + first_column[box], (last_column - first_column + 1)[box])
        return box[strip], square

    def any_under(self, flagged: Flags, low: Floats, high: Floats) -> Flags:
        """Whether each box overlaps a flagged square."""
        sums = np.zeros((self.rows + 1, self.columns + 1), np.int32)
        sums[1:, 1:] = flagged.reshape(self.rows, self.columns).cumsum(axis=0).cumsum(axis=1)
        south, west = np.divmod(self.square_at(low), self.columns)
        north, east = np.divmod(self.square_at(high), self.columns)
        count: Ints = (
            sums[north + 1, east + 1] - sums[south, east + 1] - sums[north + 1, west] + sums[south, west]
        )
        return count > 0
