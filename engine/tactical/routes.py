"""Routes over the cell graph that pay for being seen, and for following a teammate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.physics import Layer
from defilade.engine.tactical.batches import along, lengths, raised, ranges
from defilade.engine.tactical.waypoints import straighten

if TYPE_CHECKING:
    from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["Hazards", "Route", "find_route"]

LEAST_DETOUR = 24.0  # metres
DETOUR_SHARE = 0.4  # of the straight distance, on top of that
WIDENING = 3.0  # of the detour, each time that no route is found
KEEP_OUT_COST = 50.0  # a metre, on top; finite, so that a route can still lead out of such a place


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    points: tuple[Vec3, ...]  # to walk to in turn; the start is left out, and the last is the goal
    cells: Ints  # from the start's to the goal's
    length: float  # metres
    exposure: float  # metres of it that a threat sees
    exposed: Flags  # for each of `cells`


@dataclass(frozen=True, slots=True, eq=False)
class Hazards:
    """What a route should stay away from. A metre costs 1, plus the costs here."""

    threats: ArrayLike
    avoid: Sequence[ArrayLike]
    keep_out: Sequence[tuple[Vec3, float]]
    exposure_cost: float
    crowding_cost: float
    spread: float

    def __post_init__(self) -> None:
        if not (
            0 <= self.exposure_cost < math.inf and 0 <= self.crowding_cost < math.inf and self.spread > 0
        ):
            raise ValueError("A route's costs must be finite and at least 0, and its spread above 0.")

    def exposed(self, tactical: "TacticalMap", feet: Floats) -> Flags:
        heads, seen = raised(feet, tactical.body.eye_height), np.zeros(len(feet), np.bool_)
        for eye in np.asarray(self.threats, np.float64).reshape(-1, 3):
            unsure = (~seen & (lengths(heads - eye) <= tactical.settings.sight_range)).nonzero()[0]
            seen[unsure] = ~tactical.physics.blocked(eye, heads.take(unsure, axis=0), Layer.SIGHT)
        return seen

    def costs(self, feet: Floats, exposed: Flags) -> Floats:
        costs = 1 + self.exposure_cost * exposed.astype(np.float64)
        for polyline in self.avoid:
            line = np.asarray(polyline, np.float64).reshape(-1, 3)
            if len(line):
                samples = np.concatenate([line, along(line[:-1], line[1:], self.spread / 3)[1]])
                gaps = np.sqrt(cdist(samples, feet, "sqeuclidean").min(axis=0))
                costs += self.crowding_cost * np.maximum(1 - gaps / self.spread, 0)
        for centre, radius in self.keep_out:
            costs += KEEP_OUT_COST * (lengths(feet - centre) < radius)
        return costs


def find_route(
    tactical: "TacticalMap",
    start: Vec3,
    goal: Vec3,
    hazards: Hazards,
    forbidden: ArrayLike,
    detour: float | None,
) -> Route | None:
    """Search only an ellipse round the two ends, and widen it while it holds no route."""
    first, last = tactical.cell_at(start), tactical.cell_at(goal)
    ends = tactical.positions[[first, last]]
    straight = float(lengths(ends[1] - ends[0]))
    detour = LEAST_DETOUR + DETOUR_SHARE * straight if detour is None else max(detour, 2 * tactical.cell_size)
    allowed = np.ones(len(tactical), np.bool_)
    barred = np.asarray(forbidden)
    if barred.size:
        allowed[barred] = False
        allowed[[first, last]] = True
    while True:
        cells = tactical.cells_near(ends.mean(axis=0), (straight + detour) / 2)
        cells = cells[allowed[cells]]
        feet = tactical.positions.take(cells, axis=0)
        inside = lengths(feet - ends[0]) + lengths(feet - ends[1]) <= straight + detour
        window = _Window(tactical, cells[inside], feet[inside], hazards, allowed)
        path, enclosed = window.search(first, last)
        if len(path):
            return window.route(path, start, goal)
        if enclosed or not tactical.reaches(first, last):
            return None
        detour *= WIDENING


class _Window:
    """Some of the cells, numbered afresh from 0. One more number stands for all the others."""

    def __init__(self, tactical: "TacticalMap", cells: Ints, feet: Floats, hazards: Hazards, allowed: Flags):
        self._tactical, self._cells, self._feet = tactical, cells, feet
        self._local = np.full(len(tactical) + 1, len(cells), np.int32)  # the last entry serves a cell of -1
        self._local[cells] = np.arange(len(cells))
        self._exposed = hazards.exposed(tactical, feet)
        self._allowed = allowed
        self._costs = np.append(hazards.costs(feet, self._exposed), np.inf)

    def search(self, first: int, last: int) -> tuple[Ints, bool]:
        """The cheapest path, which is empty if there is none; then, whether no wider window can help."""
        graph, cells, count = self._tactical.graph, self._cells, len(self._cells)
        begins = graph.indptr[cells].astype(np.int64)
        degrees = graph.indptr[cells + 1] - begins
        source, edge = ranges(begins, degrees)
        onward = graph.indices.take(edge)
        target = self._local.take(onward)
        weights = graph.data.take(edge) * (self._costs.take(source) + self._costs.take(target))
        offsets = np.concatenate([[0], degrees.cumsum(), [len(edge)]]).astype(np.int32)
        local = csr_array((weights, target, offsets), shape=(count + 1, count + 1))
        (spent,), (before,) = dijkstra(local, indices=self._local[[first]], return_predecessors=True)
        path = [int(self._local[last])]
        if math.isinf(spent[path[0]]):
            ways_out = np.isfinite(spent[source]) & (target == count) & self._allowed[onward]
            return np.zeros(0, np.int64), not ways_out.any()
        while (step := before.item(path[-1])) >= 0:
            path.append(step)
        return np.array(path[::-1]), False

    def route(self, path: Ints, start: Vec3, goal: Vec3) -> Route:
        navmesh = self._tactical.navmesh
        line = self._feet[path if len(path) > 1 else path[[0, 0]]]
        ends, found = navmesh.nearest_many([start, goal])
        line[[0, -1]] = np.where(found[:, None], ends, line[[0, -1]])
        points = straighten(line, navmesh, self._cost_at, self._tactical.cell_size)

        leg, samples = along(points[:-1], points[1:], self._tactical.cell_size / 2)
        legs = lengths(points[1:] - points[:-1])
        seen = np.append(self._exposed, False)[self._local[self._tactical.cells_at(samples)]]
        exposure = float((legs / np.bincount(leg))[leg[seen]].sum())
        waypoints = tuple((x, y, z) for x, y, z in points[1:].tolist())
        return Route(waypoints, self._cells[path], float(legs.sum()), exposure, self._exposed[path])

    def _cost_at(self, points: Floats) -> Floats:
        """NaN where the quick test finds no cell."""
        cells = self._tactical.locator.cells_under(points)
        return np.where(cells < 0, np.nan, self._costs[self._local[cells]])
