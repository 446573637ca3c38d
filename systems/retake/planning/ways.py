"""The ground of a site, and the walks into it: from the attackers' start, or from anywhere."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.systems.retake.planning.boundary import find_boundary
from defilade.systems.retake.planning.plan import Approach, Site, Walk, Way
from defilade.systems.retake.planning.walks import (
    metres_left,
    path_to,
    reversed_graph,
    search,
    spread_out,
    views,
    weighted,
)
from defilade.systems.settings.retake import PlanSettings

_EXPOSED_RANGE = 30.0  # metres from the bomb within which being in its view counts
_EXPOSURE_COST = 1.0  # a metre, on top
_OVERLOOKED_COST = 0.7  # a metre, on top, in view of the whole site
_CRAWLING_COST = 6.0  # a metre, on top, through a vent
_LOOKOUTS = 10
_PACKING = 0.9  # of the spacing at which that many would cover the site evenly
_SKIRT = 4.0  # metres round a site that a way to another entrance keeps out of, if it can
_SKIRTING_COST = 1.5
_PERCH_COST = 4.0  # a metre over sills, crates and the tops of walls
_CROWDING = 1.2  # times as much that a metre costs along another order's way, so that ways part early
_CROWDING_RANGE = 6.0  # metres
_CROSSING_COST = 200.0  # a metre of the site, which is crossed only where there is no way round
_MARKED_CROSSING_COST = 3.0  # the same between a designer's stops
_START_RANGE = (7.0, 26.0)  # metres before the entrance at which first entries may wait
_SEEN_FROM_A_HOLD = 100.0  # metres further back that a start is worth, to be hidden from one more hold


class SiteGround:
    """The cells `inside` a site, and those of its `edge`, which are just outside it."""

    def __init__(self, level: Level, bomb: Vec3, start: int, settings: PlanSettings) -> None:
        self.level, self.tactical, self.bomb, self.start = level, level.tactical, bomb, start
        self.cell = self.tactical.cell_at(bomb)
        self.metres = self.tactical.distances_to(self.cell)
        self.inside, self.edge = find_boundary(self.tactical, self.cell, start, settings)

    @cached_property
    def lookouts(self) -> Floats:
        """Places spread over the site."""
        places = self.tactical.positions[self.inside]
        apart = np.sqrt(self.tactical.areas[self.inside].sum() / _LOOKOUTS) * _PACKING
        return places[spread_out(places, -self.metres[self.inside], apart, 2 * _LOOKOUTS)]

    @cached_property
    def exposure(self) -> Floats:
        """The share of the lookouts that see each cell."""
        tactical = self.tactical
        near = tactical.cells_near(self.bomb, tactical.settings.sight_range)
        shares = np.zeros(len(tactical))
        shares[near] = views(self.level, self.lookouts, tactical.positions[near]).mean(axis=0)
        return shares

    @cached_property
    def _low(self) -> Flags:
        """The cells with no room to stand."""
        body, feet = self.level.settings.body, self.tactical.positions
        knees, heads = (feet + np.array([0, 0, rise]) for rise in (body.step, body.height))
        return self.level.physics.blocked(knees, heads, Layer.MOVEMENT)

    @cached_property
    def costs(self) -> Floats:
        """Of a metre in each cell, on the way to an entrance."""
        tactical = self.tactical
        costs = np.where(tactical.usable, 1.0, _PERCH_COST)
        near = tactical.cells_near(self.bomb, _EXPOSED_RANGE)
        costs[near] += _EXPOSURE_COST * views(self.level, self.bomb, tactical.positions[near])[0]
        costs += _SKIRTING_COST * (search(tactical.graph, np.flatnonzero(self.inside), _SKIRT)[0] < np.inf)
        costs[self.inside] = _CROSSING_COST
        return costs

    @cached_property
    def inwards(self) -> tuple[Floats, Ints]:
        """From each cell of the site and its edge: the metres to the bomb within it, and the next cell."""
        costs = np.where(self.inside, 1.0, _CROSSING_COST)
        return search(weighted(self.tactical.graph, costs).T.tocsr(), self.cell)[:2]

    def towards(self, cells: Ints, scale: Floats) -> Ints:
        """From each cell, the next on its way round the site to any of `cells`; negative at the end."""
        costs = (self.costs + _OVERLOOKED_COST * np.sqrt(self.exposure) + _CRAWLING_COST * self._low) * scale
        return search(weighted(self.tactical.graph, costs).T.tocsr(), cells)[1]


def ways_by(ground: SiteGround, doors: Iterable[int]) -> list[Way]:
    """From the attackers' start, round the site, and in by each door; the shortest first."""
    ways, crowding = [], np.ones(len(ground.tactical))
    for door in doors:
        approach = path_to(ground.towards(np.array([door]), crowding), ground.start)[::-1]
        ways.append(as_way(ground, np.array(approach[:-1] + path_to(ground.inwards[1], door)[::-1])))
        crowding[ways[-1].metres_off < _CROWDING_RANGE] = _CROWDING
    return sorted(ways, key=lambda way: way.length)


def way_through(ground: SiteGround, stops: Sequence[int]) -> Way:
    """From the attackers' start, by these cells in turn, to the bomb."""
    costs = np.where(ground.inside, _MARKED_CROSSING_COST, 1.0)
    graph, cells, steps = weighted(ground.tactical.graph, costs), [ground.start], []
    for here, there in pairwise([ground.start, *stops, ground.cell]):
        cells += path_to(search(graph, here)[1], there)[1:]
        steps.append(len(cells) - 1)
    return as_way(ground, np.array(cells), steps[:-1])


def as_way(ground: SiteGround, cells: Ints, stops: Sequence[int] = ()) -> Way:
    tactical = ground.tactical
    points = tactical.positions[cells]
    points[-1] = ground.bomb
    entry = int(np.flatnonzero(~ground.inside[cells]).max(initial=0))
    metres_off, _, source = search(reversed_graph(tactical), cells)
    step_of = np.zeros(len(tactical), np.int64)
    step_of[cells[::-1]] = np.arange(len(cells))[::-1]
    step_near = step_of[np.maximum(source, 0)]
    return Way(cells, points, metres_left(points), entry, step_near, metres_off, (*stops, len(cells) - 1))


def joining(ground: SiteGround, way: Way) -> tuple[Ints, Floats]:
    """From every cell, the next on its walk to join a way, and the metres from there to the bomb by it.

    A derived way is joined at its door, and a designer's wherever it is nearest.
    """
    tactical = ground.tactical
    is_marked = len(way.stops) > 1
    astray = np.where(way.metres_off > 0, _CROWDING, 1.0)
    onward = ground.towards(way.cells[0 if is_marked else way.entry : way.entry + 1], astray)
    cells = np.flatnonzero(onward >= 0)
    ends = onward[cells].astype(np.int32), cells.astype(np.int32)
    legs = np.linalg.norm(tactical.positions[cells] - tactical.positions[onward[cells]], axis=1)
    roots = way.cells[onward[way.cells] < 0]
    metres, _, root = search(csr_array((legs, ends), shape=tactical.graph.shape), roots)
    metres += way.remaining[_steps_at(way, np.maximum(root, 0))]
    if not is_marked:
        metres[ground.inside], onward[ground.inside] = (each[ground.inside] for each in ground.inwards)
    return onward, metres


def walk_from(level: Level, site: Site, order: Approach, cell: int) -> Walk:
    """From a cell, round the site, and in by an order's entrance. From within the site, it has no entry."""
    way, cells = order.way, path_to(order.onward, cell)[::-1]
    if cells[-1] not in way.cells:  # there is no walk from there, so the bot makes for the way as it can
        cells.append(way.cells.item(way.entry))
    joined = int(_steps_at(way, np.array(cells[-1])))
    shift = len(cells) - 1 - joined
    steps = np.append(np.array(cells[:-1], np.int64), way.cells[joined:])
    points = np.concatenate([level.tactical.positions[steps[:-1]], [site.position]])
    stops = tuple(stop + shift for stop in way.stops if stop >= joined)
    walk = Walk(steps, points, metres_left(points), way.entry + shift if joined <= way.entry else -1, stops)
    holds = [hold for each in site.orders for hold in (each.aggressive, each.passive)]
    return Walk(
        steps,
        points,
        walk.remaining,
        walk.entry,
        stops,
        start_of(level, walk, [site.position, *holds], site.exposure),
    )


def start_of(level: Level, way: Way | Walk, holds: Sequence[Vec3], exposure: Floats) -> int:
    """The step at which to wait: short of the entrance, and hidden from as many of the holds as can be."""
    before = way.remaining - way.remaining[max(way.entry, 0)]
    steps = np.flatnonzero((before >= _START_RANGE[0]) & (before <= _START_RANGE[1]))
    if not len(steps):
        return 0
    # A bot stops only roughly on its step, so the next must be hidden too.
    seen = views(level, way.points[steps], holds) | views(level, way.points[steps + 1], holds)
    risk = seen.sum(axis=1) + np.maximum(exposure[way.cells[steps]], exposure[way.cells[steps + 1]])
    return int(steps[(before[steps] + _SEEN_FROM_A_HOLD * risk).argmin()])


def _steps_at(way: Way, cells: Ints) -> Ints:
    """The step at which a way passes each cell. A designer's may pass twice, and is joined at the first."""
    if len(way.stops) > 1:
        return way.step_near[cells]
    return np.where(cells == way.cells[-1], len(way.cells) - 1, way.entry)
