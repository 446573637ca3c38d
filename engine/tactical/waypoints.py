"""Turns a path of cells into a few straight legs that do not cut back through what it went round."""

from collections.abc import Callable

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.navigation import NavMesh
from defilade.engine.tactical.batches import along, lengths, ranges, units

__all__ = ["MOST_WAYPOINTS", "straighten"]

MOST_WAYPOINTS = 24  # as many as a body can be given
STRAIGHT_ON = 0.995  # cosine of the least turn that makes a corner
LOOK_AHEAD = 4  # corners that one leg may span
WAYPOINT_COST = 0.6  # metres; a waypoint must save this much to be kept
UNKNOWN_COST = 1e3  # a metre, of ground whose cost cannot be told


def straighten(
    line: Floats, navmesh: NavMesh, cost_at: Callable[[Floats], Floats], cell_size: float
) -> Floats:
    """Return the cheapest chain of the line's corners, both ends included."""
    headings = units(line[1:] - line[:-1])
    turns = np.einsum("ij,ij->i", headings[1:], headings[:-1]) < STRAIGHT_ON
    corners: Floats = line[np.concatenate([[True], turns, [True]])]
    if len(corners) == 2:
        return corners

    index = np.arange(len(corners) - 1)
    start, end = ranges(index + 1, np.minimum(LOOK_AHEAD, len(corners) - 1 - index))
    costs = _leg_costs(corners, start, end, navmesh, cost_at, cell_size)
    best, before = [0.0] + [np.inf] * (len(corners) - 1), list(range(-1, len(corners) - 1))
    for a, b, cost in zip(start.tolist(), end.tolist(), costs.tolist(), strict=True):
        if best[a] + cost + WAYPOINT_COST < best[b]:
            best[b], before[b] = best[a] + cost + WAYPOINT_COST, a
    chain = [len(corners) - 1]
    while chain[-1]:
        chain.append(before[chain[-1]])
    return _fewer(corners[chain[::-1]])


def _leg_costs(
    corners: Floats,
    start: Ints,
    end: Ints,
    navmesh: NavMesh,
    cost_at: Callable[[Floats], Floats],
    cell_size: float,
) -> Floats:
    """A leg to the next corner follows the path, even round a post. Any other must be walkable straight."""
    starts, ends, follows = corners[start], corners[end], end == start + 1
    usable = (follows | (navmesh.raycast_many(starts, ends) >= 1)).nonzero()[0]
    leg, samples = along(starts[usable], ends[usable], cell_size / 2)
    rates = np.minimum(cost_at(samples), UNKNOWN_COST)
    known = ~np.isnan(rates)
    told = np.bincount(leg, known)
    rate = np.bincount(leg[known], rates[known], len(usable)) / np.maximum(told, 1)
    # Over a rise or a dip a straight line leaves the ground, and what it crosses is not known.
    rate[(told < np.bincount(leg) / 2) & ~follows[usable]] = UNKNOWN_COST
    costs = np.full(len(start), np.inf)
    costs[usable] = np.maximum(rate, 1) * lengths(ends[usable] - starts[usable])
    return costs


def _fewer(points: Floats) -> Floats:
    """Drop the waypoints that bend the line least, until there are few enough."""
    while len(points) > MOST_WAYPOINTS + 1:
        legs = lengths(points[1:] - points[:-1])
        bend = legs[1:] + legs[:-1] - lengths(points[2:] - points[:-2])
        points = np.delete(points, bend.argmin() + 1, axis=0)
    return points
