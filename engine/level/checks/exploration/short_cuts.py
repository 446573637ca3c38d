"""Ways between two places on the bots' ground that only the player can take."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import dijkstra

from defilade.engine.arrays import Floats, Ints
from defilade.engine.errors import Problem
from defilade.engine.level.checks.exploration.comparison import Comparison
from defilade.engine.level.checks.exploration.explorer import ALIKE
from defilade.engine.level.checks.exploration.places import GroundProblem
from defilade.engine.level.checks.exploration.routes import clusters, traced
from defilade.engine.level.checks.territory import place
from defilade.engine.navigation import PathStatus
from defilade.engine.navigation.areas import BUILT_IN_COSTS

_DETOURS = 3.0  # times the bake's `link_detour` that a short cut must save
_LONGEST = 10.0  # metres, over ground that is the player's alone
_SAME_CUT = 5.0  # metres between the middles of two
_STARTS_AT_ONCE = 200  # bounds memory


def short_cuts(comparison: Comparison) -> Iterator[GroundProblem]:
    """The one that saves most comes first."""
    territory, reach, routes = comparison.territory, comparison.reach, comparison.routes
    pairs, lengths = _crossings(comparison)
    navmesh = territory.level.navmesh
    starts, ends = (comparison.bots.nearest(points)[0] for points in reach.point[pairs.T])
    walks = navmesh.paths(starts, ends, dict.fromkeys([*BUILT_IN_COSTS, *navmesh.areas.names], 1.0))
    saved = np.where(walks.status == PathStatus.COMPLETE, walks.length, 0) - lengths
    rows = np.flatnonzero(saved > _DETOURS * territory.level.settings.bake.link_detour)
    rows = rows[np.argsort(-saved[rows], kind="stable")]
    for cluster in sorted(clusters((starts + ends)[rows] / 2, _SAME_CUT), key=min):
        row = rows[cluster.min()]
        first, last = pairs[row].tolist()
        route = [first, last]
        if (first, last) not in reach.footings.moves:
            route = traced(
                dijkstra(routes.graph(routes.ways), indices=first, return_predecessors=True)[1], last
            )
        path = territory.object_between(starts[row], ends[row]) or territory.object_under(
            reach.point[route[len(route) // 2 - 1]]
        )
        point, at = place(starts[row])
        message = (
            f'Only the player has a short cut at "{path}", from {at} to {place(ends[row])[1]} by '
            f"{routes.hardest_move(route).manner}: {lengths[row]:.0f} m, where bots go "
            f"{walks.length[row]:.0f} m. Add a link marker between those points, or block the way."
        )
        yield Problem("warning", message, path, point), (starts + ends)[[row]] / 2


def _crossings(comparison: Comparison) -> tuple[Ints, Floats]:
    """Pairs of footings on the bots' ground, the shortest of those alike, and the metres between them."""
    reach, routes = comparison.reach, comparison.routes
    shared, points = routes.shared, reach.point
    direct = reach.moves[shared[reach.moves].all(axis=1)]
    pairs, lengths = [direct], [np.linalg.norm(points[direct[:, 1]] - points[direct[:, 0]], axis=1)]
    graph, entries = routes.graph(routes.ways), np.unique(routes.ways[shared[routes.ways[:, 0]], 0])
    for first in range(0, len(entries), _STARTS_AT_ONCE):
        batch = entries[first : first + _STARTS_AT_ONCE]
        metres = dijkstra(graph, indices=batch, limit=_LONGEST)
        rows, ends = (np.isfinite(metres) & shared).nonzero()
        pairs.append(np.column_stack([batch[rows], ends]))
        lengths.append(metres[rows, ends])
    order = np.argsort(np.concatenate(lengths), kind="stable")
    every = np.concatenate(pairs)[order]
    keys = np.column_stack([(points[every] // ALIKE).reshape(-1, 6), reach.island[every]])
    kept = np.unique(keys, axis=0, return_index=True)[1]
    return every[kept], np.concatenate(lengths)[order][kept]
