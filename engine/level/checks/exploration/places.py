"""Places that only the player reaches, places that the player cannot leave, and ways out of the level."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from defilade.engine.arrays import Flags, Floats
from defilade.engine.errors import Problem
from defilade.engine.level.checks.exploration.comparison import Comparison
from defilade.engine.level.checks.exploration.reach import Exit, Way
from defilade.engine.level.checks.exploration.routes import clusters
from defilade.engine.level.checks.territory import Territory, place
from defilade.engine.navigation.links.flight import UP
from defilade.engine.navigation.polygons import adjacency
from defilade.engine.physics import Layer

_LEAST_AREA = 4.0  # m² that are worth a warning, not counting perches
_PERCH = 0.8  # metres to either side of a perch at which the ground has fallen away
_ACROSS = np.array([(np.cos(a), np.sin(a), 0.0) for a in np.arange(4) * np.pi / 4])
_SAME_EXIT = 5.0  # metres
_LEAVING = {
    Way.FALL: ("falling out of the world", "Wall it off"),
    Way.GROUND: ("getting over its boundary", "Raise the boundary"),
    Way.BOUNDS: ("crossing the edge of the ground that is baked", "Wall it off or widen the bounds marker"),
}

GroundProblem = tuple[Problem, Floats]  # with the ground that it is about, (n, 3)


def missed_places(comparison: Comparison) -> Iterator[GroundProblem]:
    """Largest first."""
    territory, samples, routes, points = (
        comparison.territory,
        comparison.samples,
        comparison.routes,
        comparison.reach.point,
    )
    for rows in comparison.missed:
        ground, cell = samples.point[rows], samples.spacing**2
        if len(rows) * cell < _LEAST_AREA or (~_is_perch(territory, ground)).sum() * cell < _LEAST_AREA:
            continue
        path = territory.path_of(int(np.bincount(samples.part[rows]).argmax()))
        point, at = place(ground[np.linalg.norm(ground - ground.mean(axis=0), axis=1).argmin()])
        footings = np.unique(samples.footing[rows])
        footings = footings[np.argsort(routes.effort[footings], kind="stable")]
        route = routes.to(int(footings[np.argmin(routes.shared[footings])]))
        if comparison.outlying[route].any():
            continue
        move = routes.hardest_move(route)
        message = (
            f'The player reaches {len(rows) * cell:,.0f} m² of "{path}" at {at}, and bots do not. '
            f"It takes {move.manner} from {place(points[move.start])[1]}. "
            "Add a link marker or a ramp, or put it out of the player's reach."
        )
        yield Problem("warning", message, path, point), ground


def traps(comparison: Comparison) -> Iterator[GroundProblem]:
    """Largest first. An exploration that was stopped cannot tell."""
    territory, reach, routes, samples = (
        comparison.territory,
        comparison.reach,
        comparison.routes,
        comparison.samples,
    )
    if not reach.finished:
        return
    inner = reach.ways[reach.trapped[reach.ways].all(axis=1)]
    labels = connected_components(adjacency(len(reach.point), *inner.T), directed=False)[1]
    areas = np.bincount(labels[samples.footing], minlength=len(labels)) * samples.spacing**2
    for label in sorted(np.unique(labels[reach.trapped]).tolist(), key=lambda label: -areas[label]):
        footings = np.flatnonzero(labels == label)
        route = routes.to(int(footings[routes.effort[footings].argmin()]))
        if not areas[label] or comparison.outlying[route].any():
            continue
        move, (point, at) = routes.hardest_move(route[-2:]), place(reach.point[route[-1]])
        floor = samples.part[labels[samples.footing] == label]
        path = territory.path_of(int(np.bincount(floor).argmax()))
        size = f"{areas[label]:,.0f} m² of" if areas[label] >= _LEAST_AREA else "a hole in"
        message = (
            f'The player can get to {size} "{path}" at {at}, by {move.manner}, but not back. '
            "Add a way out, such as a ramp or a ladder, or close it off."
        )
        yield Problem("warning", message, path, point), reach.point[footings]


def ways_out(comparison: Comparison) -> Iterator[GroundProblem]:
    """Easiest first. Falls from a level that has no boundary are taken to be meant."""
    reach, routes = comparison.reach, comparison.routes
    exits = [e for e in reach.exits if comparison.has_boundary or e.way is not Way.FALL]
    exits.sort(key=lambda e: (routes.effort[e.start], e.jumped))
    points = reach.point[[e.footing for e in exits]]
    points[[e.way is Way.BOUNDS for e in exits]] = reach.point.max(axis=0) + 2 * _SAME_EXIT  # all are one
    named: set[int] = set()
    for rows in sorted(clusters(points, _SAME_EXIT), key=min):
        way_out = exits[rows.min()]
        route = routes.to(way_out.start)
        # Exits that the player gets to by one climb have one cure.
        if named.isdisjoint(route):
            yield _way_out(comparison, way_out, route), reach.point[[way_out.footing]]
        named.update(route)


def _way_out(comparison: Comparison, way_out: Exit, route: list[int]) -> Problem:
    territory, points = comparison.territory, comparison.reach.point
    (point, at), (manner, cure) = place(points[way_out.footing]), _LEAVING[way_out.way]
    path = territory.object_under(points[way_out.footing])
    if way_out.jumped and way_out.way is not Way.BOUNDS:
        path = territory.object_between(points[way_out.footing], np.array(way_out.target)) or path
    message = f'The player can leave the level at "{path}", {at}, by {manner}'
    if len(route) > 1:
        move = comparison.routes.hardest_move(route)
        message += f", after {move.manner} from {place(points[move.start])[1]}"
        cure += ", or take away that way up"
    return Problem("warning", f"{message}. {cure}.", path, point)


def _is_perch(territory: Territory, points: Floats) -> Flags:
    """Whether each point is on top of something narrow, such as a wall or a crate."""
    waists = (points + territory.waist)[:, None]
    falls = []
    for side in (_ACROSS, -_ACROSS):
        starts, ends = (array.reshape(-1, 3) for array in np.broadcast_arrays(waists, waists + side * _PERCH))
        below = ends - territory.waist - UP * territory.body.step
        held = territory.physics.blocked(starts, ends, Layer.MOVEMENT) | territory.physics.blocked(
            ends, below, Layer.MOVEMENT
        )
        falls.append(~held.reshape(len(points), -1))
    return np.asarray((falls[0] & falls[1]).any(axis=1))
