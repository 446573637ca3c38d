"""Pieces that position queries of every kind are made from."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.behaviour import Candidates, costly
from defilade.engine.kernels import distances_to, intrusions
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.streams import Stream
from defilade.engine.tactical import TacticalMap
from defilade.systems.bot import Bot
from defilade.systems.world.ground import nearest_ground

_COMPLETE = int(PathStatus.COMPLETE)
_SPOKES = np.exp(1j * np.linspace(0, 2 * np.pi, 16, endpoint=False))


class ForABot(Protocol):
    """The context of any query that uses the terms here."""

    @property
    def bot(self) -> Bot: ...


def cells_as_candidates(tactical: TacticalMap, cells: Ints) -> Candidates:
    return Candidates(cells, tactical.positions.take(cells, axis=0))


def points_as_candidates(points: ArrayLike) -> Candidates:
    """Each one's id is its place in the list."""
    positions = np.array(points, np.float64).reshape(-1, 3)
    return Candidates(np.arange(len(positions)), positions)


def ring_round(level: Level, middle: Vec3, radii: Sequence[float]) -> Candidates:
    """Ground at those distances from a place, that a straight walk from it would reach."""
    start, spokes = nearest_ground(level, middle), np.unique(np.outer(radii, _SPOKES).round(3))
    ends = start + np.column_stack((spokes.real, spokes.imag, np.zeros(len(spokes))))
    ends = ends[level.navmesh.raycast_many(np.broadcast_to(start, ends.shape).copy(), ends) >= 1]
    ground, found = level.navmesh.nearest_many(ends)
    return points_as_candidates(ground[found])


def drawn_from(tactical: TacticalMap, cells: Ints, count: int, random: Stream) -> Candidates:
    """That many of the cells, by chance."""
    return cells_as_candidates(
        tactical, cells[[random.below(len(cells)) for _ in range(count if len(cells) else 0)]]
    )


def chances(random: Stream, count: int) -> Floats:
    """That many numbers from 0 to 1, for one draw of the stream."""
    return np.random.Generator(np.random.PCG64(random.below(2**31))).random(count)


def distances(places: Candidates, point: Vec3 | Floats, flat: bool = False) -> Floats:
    distances_to(places.positions, point, flat, metres := np.empty(len(places.positions)))
    return metres


def to_nearest(places: Candidates, others: ArrayLike, most: float = np.inf) -> Floats:
    """For each place, the metres to the nearest of the others, up to `most`."""
    return np.asarray(cdist(places.positions, np.reshape(others, (-1, 3))).min(axis=1, initial=most))


def crowding(places: Candidates, others: Floats, radius: float) -> Floats:
    """For each place, the metres by which each of the others is nearer than `radius`, summed."""
    intrusions(places.positions, others, radius, metres := np.empty(len(places.positions)))
    return metres


def path_lengths(
    level: Level, starts: ArrayLike, ends: ArrayLike, area_costs: Mapping[str, float] | None = None
) -> Floats:
    """Metres of walking; infinite where there is no way. Either side may be one point."""
    first, last = np.asarray(starts).reshape(-1, 3), np.asarray(ends).reshape(-1, 3)
    if len(first) == 1:
        first = first.repeat(len(last), 0)
    elif len(last) == 1:
        last = last.repeat(len(first), 0)
    paths = level.navmesh.paths(first, last, area_costs)
    paths.length[paths.status != _COMPLETE] = np.inf
    return paths.length


def by_chance(search: ForABot, places: Candidates) -> Floats:
    return chances(search.bot.random, len(places))


def near(search: ForABot, places: Candidates) -> Floats:
    return -distances(places, search.bot.position)


@costly
def reachable(search: ForABot, places: Candidates) -> Flags:
    """It notes each place's `walk`, and its `detour`: what that adds to the straight line."""
    bot, notes = search.bot, places.notes
    notes["walk"] = path_lengths(bot.level, bot.position, places.positions, bot.kind.area_costs)
    notes["detour"] = notes["walk"] - distances(places, bot.position)
    return np.asarray(np.isfinite(notes["walk"]))


@costly
def direct(search: ForABot, places: Candidates) -> Floats:
    """Less for each metre of detour. It needs `reachable` among the tests."""
    return np.asarray(-places.notes["detour"])
