"""Walks and lines of sight over a level's cells, for planning."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.level import Level
from defilade.engine.tactical import TacticalMap
from defilade.engine.tactical.cells import Graph
from defilade.systems.world.line_of_sight import LineOfSight, every_pair


def reversed_graph(tactical: TacticalMap) -> Graph:
    return csr_array(tactical.graph.T)


def weighted(graph: Graph, costs: Floats) -> Graph:
    """The graph, with each step multiplied by the cost of the cell that it enters."""
    return csr_array((graph.data * costs[graph.indices], graph.indices, graph.indptr), shape=graph.shape)


def search(graph: Graph, cells: ArrayLike, limit: float = np.inf) -> tuple[Floats, Ints, Ints]:
    """For every cell: its cost from the nearest of `cells`, the cell before it, and that nearest one."""
    cost, before, source = dijkstra(
        graph, indices=np.unique(cells), limit=limit, min_only=True, return_predecessors=True
    )
    return cost, before.astype(np.int64), source.astype(np.int64)


def path_to(before: Ints, cell: int) -> list[int]:
    path = [cell]
    while (step := before.item(path[-1])) >= 0:
        path.append(step)
    return path[::-1]


def metres_left(points: Floats) -> Floats:
    """From each point of a line to its end."""
    legs = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return np.append(legs[::-1].cumsum()[::-1], 0.0)


def views(level: Level, viewers: ArrayLike, targets: ArrayLike) -> Flags:
    """Whether someone standing at each viewer sees the head of someone standing at each target."""
    rise = (0.0, 0.0, level.settings.body.eye_height)
    eyes, heads = (np.reshape(feet, (-1, 3)) + rise for feet in (viewers, targets))
    if not len(eyes) or not len(heads):
        return np.zeros((len(eyes), len(heads)), np.bool_)
    return ~LineOfSight(level).hidden(*every_pair(eyes, heads)).reshape(len(eyes), len(heads))


def spread_out(points: Floats, merit: Floats, apart: float, most: int) -> list[int]:
    """The best points, each at least `apart` metres from any better one. A merit of -inf rules one out."""
    merit, chosen = merit.astype(np.float64), list[int]()
    while len(chosen) < most and merit.max(initial=-np.inf) > -np.inf:
        chosen.append(int(merit.argmax()))
        merit[np.linalg.norm(points - points[chosen[-1]], axis=1) <= apart] = -np.inf
    return chosen
