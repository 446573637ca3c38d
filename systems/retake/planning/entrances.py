"""Divides the edge of a site into entrances, each with one cell that attackers make for: its door."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from defilade.engine.arrays import Floats, Ints
from defilade.systems.retake.planning.walks import path_to, search, spread_out, weighted
from defilade.systems.retake.planning.ways import SiteGround
from defilade.systems.settings.retake import PlanSettings

_WIDE = 2.0  # times `ways_apart`; a wider opening has a door at about each such distance
_ROOMY = 4  # cells, beyond which a wider opening is no better
_ROOM_WORTH = 3.0  # metres of walking that each of them is worth, so that a door beats the window beside it
_ABREAST = 12.0  # metres
_ABREAST_STEPS = 6
_ABREAST_SHARE = 0.8
_ACROSS_THE_SITE = 4.0  # times as far that a metre inside the site counts, between two parts of its edge


def find_doors(ground: SiteGround, settings: PlanSettings) -> dict[int, float]:
    """Each entrance's door, and the cost of the way by it from the attackers' start, the cheapest first."""
    tactical = ground.tactical
    cost, before, _ = search(weighted(tactical.graph, ground.costs), ground.start)
    whole = cost + ground.inwards[0]
    offers = _offers(ground, whole, _WIDE * settings.ways_apart)
    outside = weighted(tactical.graph, np.where(ground.inside, np.inf, 1.0))
    between = np.array([search(outside, door, settings.ways_apart)[0][offers] for door in offers])
    kept: dict[int, list[int]] = {}  # the approach to each
    for index, door in enumerate(offers):
        approach = path_to(before, door)
        if kept and not tactical.usable[approach[-2:]].any():
            continue  # along the top of a wall
        if len(kept) < settings.ways and not any(
            max(between[index, other], between[other, index]) < np.inf
            or _side_by_side(ground, approach, earlier)
            for other, earlier in kept.items()
        ):
            kept[index] = approach
    doors = sorted((offers[index] for index in kept), key=whole.item) or [ground.start]
    return {door: whole.item(door) for door in doors}


def share_edge(ground: SiteGround, doors: Sequence[int]) -> list[Ints]:
    """Give every cell of the site's edge to the nearest door, so that the entrances seal the site."""
    graph = weighted(ground.tactical.graph, np.where(ground.inside, _ACROSS_THE_SITE, 1.0))
    nearest = dijkstra(graph, directed=False, indices=doors)[:, ground.edge].argmin(axis=0)
    return [ground.edge[nearest == list(doors).index(door)] for door in doors]


def _offers(ground: SiteGround, whole: Floats, wide: float) -> list[int]:
    """The middle of each opening in the edge, or several cells along a wide one; the best first."""
    edge, tactical = ground.edge, ground.tactical
    count, opening = connected_components(tactical.graph[edge][:, edge], directed=False)
    ranks: dict[int, float] = {}
    for cells in (edge[opening == index] for index in range(count)):
        points = tactical.positions[cells]
        if np.linalg.norm(np.ptp(points, axis=0)) > wide:
            doors = cells[spread_out(points, -whole[cells], wide, len(cells))]
        else:
            off_centre = np.linalg.norm(points - points.mean(axis=0), axis=1)
            doors = cells[[(off_centre + wide * ~tactical.usable[cells]).argmin()]]
        ranks |= {door: whole[door] - _ROOM_WORTH * min(len(cells), _ROOMY) for door in doors.tolist()}
    return sorted(ranks, key=ranks.__getitem__)


def _side_by_side(ground: SiteGround, one: list[int], other: list[int]) -> bool:
    """Whether two approaches end abreast or in file with nothing between them, as in one corridor."""
    steps = min(len(one), len(other), _ABREAST_STEPS)
    here, there = (ground.tactical.positions[cells[-steps:]] for cells in (one, other))
    near = np.linalg.norm(here - there, axis=1) < _ABREAST
    return bool((near & (ground.level.navmesh.raycast_many(here, there) >= 1)).mean() >= _ABREAST_SHARE)
