"""Finds each distinct way from the attackers' start into a site."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.tactical import TacticalMap
from defilade.systems.retake.planning.plan import Way
from defilade.systems.retake.planning.walks import metres_left, path_to, search, views, weighted
from defilade.systems.settings.retake import PlanSettings

_SITE_SHARE = 0.25  # of a level's cells that a site may take
_START_SHARE = 0.6  # of the walk from the attackers' start that may lie within the site
_EXPOSED_RANGE = 30.0  # metres from the bomb within which being in its view counts
_EXPOSURE_COST = 1.0  # a metre, on top
_CROWDING_COST = 0.6  # a metre, on top, along an earlier way
_CROWDING_RANGE = 6.0  # metres
_SKIRT = 4.0  # metres round a site that a way to another entrance keeps out of, if it can
_SKIRTING_COST = 1.5
_ABREAST = 12.0  # metres
_ABREAST_STEPS = 6
_ABREAST_SHARE = 0.8


class SiteGround:
    """The cells of a site: the bomb's region, but neither very little nor very much."""

    def __init__(self, level: Level, bomb: Vec3, start: int, settings: PlanSettings) -> None:
        self.level, self.tactical, self.bomb, self.start = level, level.tactical, bomb, start
        tactical = level.tactical
        self.cell = tactical.cell_at(bomb)
        self.metres = metres = tactical.distances_to(self.cell)
        limit = min(
            float(np.quantile(metres[tactical.usable], _SITE_SHARE, method="lower")),
            metres[start] * _START_SHARE,
        )
        least, most = (min(radius, limit) for radius in settings.site_radius)
        same_region = tactical.region_of == tactical.region_of[self.cell]
        self.inside: Flags = (metres <= least) | (same_region & (metres <= most))


def find_paths(ground: SiteGround, settings: PlanSettings) -> list[Ints]:
    """The cells of each way, shortest first. There is always one."""
    tactical = ground.tactical
    costs = _approach_costs(ground)
    outside = weighted(tactical, np.where(ground.inside, np.inf, 1.0))
    steps_in = tactical.graph @ ground.inside.astype(np.float64) > 0
    whole = np.where(steps_in & ~ground.inside, search(outside, ground.start)[0] + ground.metres, np.inf)
    longest = whole.min() + settings.detour
    paths: list[Ints] = []
    approaches: list[list[int]] = []  # each path, as far as its entrance
    while len(paths) < settings.ways and whole.min() < longest:
        door = int(whole.argmin())
        before = search(weighted(tactical, costs), ground.start)[1]
        approach = path_to(before, door)
        whole[search(outside, door, settings.ways_apart)[0] < np.inf] = np.inf
        if any(_side_by_side(ground, approach, earlier) for earlier in approaches):
            continue
        approaches.append(approach)
        paths.append(np.array(approach[:-1] + _downhill(ground, door)))
        nearness = 1 - search(outside, paths[-1], _CROWDING_RANGE)[0] / _CROWDING_RANGE
        costs += _CROWDING_COST * np.maximum(nearness, 0)
    return paths or [np.array(_downhill(ground, ground.start))]


def way_through(ground: SiteGround, stops: Sequence[int]) -> Way:
    """From the attackers' start, by these cells in turn, to the bomb."""
    costs = np.where(ground.inside, 1 + _CROWDING_COST + _SKIRTING_COST, 1.0)
    graph, cells, steps = weighted(ground.tactical, costs), [ground.start], []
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


def reversed_graph(tactical: TacticalMap) -> csr_array:
    return csr_array(tactical.graph.T)


def _approach_costs(ground: SiteGround) -> Floats:
    tactical = ground.tactical
    costs = np.ones(len(tactical))
    near = tactical.cells_near(ground.bomb, _EXPOSED_RANGE)
    costs[near] += _EXPOSURE_COST * views(ground.level, ground.bomb, tactical.positions[near])[0]
    costs += _SKIRTING_COST * (search(tactical.graph, np.flatnonzero(ground.inside), _SKIRT)[0] < np.inf)
    costs[ground.inside] = np.inf
    return costs


def _side_by_side(ground: SiteGround, one: list[int], other: list[int]) -> bool:
    """Whether two approaches end abreast with nothing between them, as through one wide opening."""
    steps = min(len(one), len(other), _ABREAST_STEPS)
    here, there = (ground.tactical.positions[cells[-steps:]] for cells in (one, other))
    near = np.linalg.norm(here - there, axis=1) < _ABREAST
    return bool((near & (ground.level.navmesh.raycast_many(here, there) >= 1)).mean() >= _ABREAST_SHARE)


def _downhill(ground: SiteGround, cell: int) -> list[int]:
    """The shortest walk from a cell to the bomb."""
    graph, cells = ground.tactical.graph, [cell]
    while cells[-1] != ground.cell and np.isfinite(ground.metres[cells[-1]]):
        edges = slice(*graph.indptr[cells[-1] : cells[-1] + 2])
        onward = graph.indices[edges]
        cells.append(int(onward[(ground.metres[onward] + graph.data[edges]).argmin()]))
    return cells
