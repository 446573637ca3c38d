"""How the player gets from the bots' ground to ground that is the player's alone."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.level.checks.exploration.footings import CELL, NO_ISLAND
from defilade.engine.level.checks.exploration.reach import Reach
from defilade.engine.navigation.polygons import adjacency

_LEAST_LENGTH = 0.01  # metres; a graph takes a length of 0 for no edge
_LONG_JUMP = 0.6  # seconds of running; a longer jump is harder than a high one
_LEAP = 3 * CELL  # metres across between two footings that no walk covers


class Move(NamedTuple):
    start: int  # footings
    end: int
    manner: str  # such as "jumping 1.5 m up"


class Routes:
    def __init__(self, reach: Reach, shared: Flags, body: BodyShape) -> None:
        """`shared` says for each footing whether bots get there too."""
        self._reach, self._body, self.shared = reach, body, shared
        self.ways: Ints = np.unique(reach.ways[~shared[reach.ways].all(axis=1)], axis=0)  # (n, 2)
        self.effort: Floats  # metres from the bots' ground to each footing
        self.effort, self._before, _ = dijkstra(
            self.graph(self.ways), indices=np.flatnonzero(shared), min_only=True, return_predecessors=True
        )

    def graph(self, ways: Ints) -> "csr_array[np.float64, tuple[int, int]]":
        starts, ends = self._reach.point[ways.T]
        lengths = np.maximum(np.linalg.norm(ends - starts, axis=1), _LEAST_LENGTH)
        return csr_array((lengths, tuple(ways.T)), shape=(len(self.shared), len(self.shared)))

    def to(self, footing: int) -> list[int]:
        """The footings on the shortest way there, from the last that bots share."""
        return traced(self._before, footing)

    def hardest_move(self, route: list[int]) -> Move:
        """A long jump, or else the highest, or else the deepest drop, or else the first step."""
        points, island = self._reach.point, self._reach.island
        moves = [
            (a, b)
            for a, b in pairwise(route)
            if island[a] != island[b] or island[a] == NO_ISLAND or self.shared[a]
        ]
        if not moves:
            return Move(route[0], route[-1], "walking")
        spans = np.array([points[b] - points[a] for a, b in moves])
        rises, lengths = spans[:, 2], np.linalg.norm(spans[:, :2], axis=1)
        up, far, down = int(rises.argmax()), int(lengths.argmax()), int(rises.argmin())
        if lengths[far] > self._body.run_speed * _LONG_JUMP or (
            lengths[far] > _LEAP and rises[up] <= self._body.step
        ):
            return Move(
                *moves[far], f"jumping {lengths[far]:.1f} m across" + _and_height(rises[far], self._body.step)
            )
        if rises[up] > self._body.step:
            return Move(*moves[up], f"jumping {rises[up]:.1f} m up")
        if rises[down] < -self._body.step:
            return Move(*moves[down], f"dropping {-rises[down]:.1f} m")
        return Move(*moves[0], "walking where it is too narrow, low or rough for the navmesh")


def traced(before: NDArray[np.int32], footing: int) -> list[int]:
    """The way to a footing, given the one before each."""
    route = [footing]
    while before[route[-1]] >= 0:
        route.append(int(before[route[-1]]))
    return route[::-1]


def clusters(points: Floats, gap: float) -> list[Ints]:
    """The rows of each set of points that are chained together by steps no longer than `gap`."""
    if not len(points):
        return []
    pairs = cKDTree(points).query_pairs(gap, output_type="ndarray").astype(np.int64)
    labels = connected_components(adjacency(len(points), *pairs.T), directed=False)[1]
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _and_height(rise: float, step: float) -> str:
    return f" and {abs(rise):.1f} m {'up' if rise > 0 else 'down'}" if abs(rise) > step else ""
