"""The places where the player has stood, and the moves between them, as a graph."""

import math
from collections import defaultdict

from defilade.engine.arrays import Vec3

CELL = 0.5  # metres; the side of a cell of the grid that footings and samples share
NO_ISLAND = -1


class Footings:
    """One footing stands for a cell of one floor. Those on an island of the navmesh are a walk apart."""

    def __init__(self, step: float) -> None:
        self.points: list[Vec3] = []
        self.islands: list[int] = []
        self.moves: set[tuple[int, int]] = set()  # from and to
        self._step = max(step, CELL / 2)
        self._columns: dict[tuple[int, int, int], list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self.points)

    def find(self, point: Vec3, island: int = NO_ISLAND) -> int | None:
        column = self._columns.get(_column(point, island), ())
        return next((n for n in column if abs(self.points[n][2] - point[2]) <= self._step), None)

    def at(self, point: Vec3, island: int) -> int:
        """The footing for a point, which is added if there is none."""
        if (found := self.find(point, island)) is None:
            found = len(self)
            self._columns[_column(point, island)].append(found)
            self.points.append(point)
            self.islands.append(island)
        return found


def _column(point: Vec3, island: int) -> tuple[int, int, int]:
    return math.floor(point[0] / CELL), math.floor(point[1] / CELL), island
