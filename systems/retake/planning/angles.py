"""What can be seen of the enemy's ways in from each place that might be held."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial.distance import cdist

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.level import Level
from defilade.engine.vectors import turn
from defilade.systems.retake.planning.plan import Site, Walk
from defilade.systems.retake.planning.walks import views
from defilade.systems.retake.planning.ways import walk_from

BOMB = -1  # in place of a lane, for an angle on the bomb itself
_MOST_PLACES = 500
_KEPT = 32  # sets of angles for a level
_MIDDLE = 12.0  # metres further from a site than the most central place
_STRIDE = 2  # steps of a lane between two that are looked at
_IN_THE_WAY = 1.2  # metres from a lane
_TOO_NEAR = 3.5  # metres from what is watched
_ASIDE = 55.0  # degrees off what is watched, beyond which another lane is a flank


@dataclass(frozen=True, slots=True)
class Lane:
    """The walk by which the enemy would come to one entrance."""

    site: Site
    order: int
    walk: Walk


@dataclass(frozen=True, slots=True, eq=False)
class Angles:
    """A row for each pair of a place and a lane that it sees."""

    lanes: tuple[Lane, ...]
    likelihood: Floats  # of each lane, from 0 to 1
    lane: Ints
    cell: Ints
    place: Floats
    watched: Floats  # the feet of an enemy as it first comes into view
    early: Floats  # metres before the entrance at which that is
    walked: Floats  # and metres that the enemy has walked by then
    turn: Floats  # degrees that it must turn from its way to face the place
    flanks: Floats  # the likelihood of the other lanes that see the place from the side
    covered: Floats  # the weight of the cover there, or 0
    in_the_way: Flags


_known: WeakKeyDictionary[Level, dict[object, Angles]] = WeakKeyDictionary()


def angles_round(level: Level, sites: tuple[Site, ...], origin: int, reach: float, detour: float) -> Angles:
    """For an enemy that sets out from the cell `origin`: round one site, or midway between several."""
    known, key = _known.setdefault(level, {}), (sites, origin, reach, detour)
    if key not in known:
        lanes = [
            Lane(s, i, walk_from(level, s, order, origin)) for s in sites for i, order in enumerate(s.orders)
        ]
        walks, tactical = np.array([site.metres_to_bomb for site in sites]), level.tactical
        furthest = np.where(tactical.usable, walks.max(axis=0), np.inf)
        if len(sites) > 1:
            cells, lead_in = furthest <= furthest.min() + _MIDDLE, np.inf
        else:
            cells, lead_in = furthest <= max(reach, furthest.min()), reach
        if len(known) >= _KEPT:
            del known[next(iter(known))]
        known[key] = _find_angles(level, np.flatnonzero(cells), lanes, lead_in, detour)
    return known[key]


def _find_angles(level: Level, cells: Ints, lanes: Sequence[Lane], lead_in: float, detour: float) -> Angles:
    """From those cells and their cover, on the last `lead_in` metres before each entrance and on the bomb."""
    cells, places, covered = _places(level, cells)
    lengths = np.array([lane.walk.length for lane in lanes])
    shortest = [min(other.walk.length for other in lanes if other.site is lane.site) for lane in lanes]
    likelihood = np.exp((shortest - lengths) / detour)
    sights = [_first_sight(level, places, lane.walk, lead_in) for lane in lanes]
    seen, watched, early, walked, heading = (np.array(each) for each in zip(*sights, strict=True))
    offsets = watched - places
    bearings = np.degrees(np.arctan2(-offsets[..., 0], offsets[..., 1]))
    aside = np.abs(turn(bearings[:, None], bearings[None])) > _ASIDE
    flanks = (aside * (seen * likelihood[:, None])).sum(axis=1)
    turns = np.abs(turn(heading, bearings + 180))

    # The bomb is one more thing to watch, in the last row.
    bomb, none = lanes[0].site.position, np.zeros(len(places))
    flanks = np.vstack([flanks, likelihood @ seen])
    seen = np.vstack([seen, views(level, places, bomb)[:, 0]])
    watched = np.concatenate([watched, np.tile(bomb, (1, len(places), 1))])
    early, turns, walked = (
        np.vstack([early, none]),
        np.vstack([turns, none]),
        np.vstack([walked, none + lengths.min()]),
    )
    lane, row = pairs = (seen & (np.linalg.norm(watched - places, axis=2) > _TOO_NEAR)).nonzero()
    in_the_way = cdist(places, np.concatenate([each.walk.points for each in lanes])).min(axis=1) < _IN_THE_WAY
    return Angles(
        tuple(lanes),
        likelihood,
        np.where(lane < len(lanes), lane, BOMB),
        cells[row],
        places[row],
        watched[pairs],
        early[pairs],
        walked[pairs],
        turns[pairs],
        flanks[pairs],
        covered[row],
        in_the_way[row],
    )


def _places(level: Level, cells: Ints) -> tuple[Ints, Floats, Floats]:
    """The cells' middles, and wherever their cover is fired from: over its top, or round either side."""
    cover = level.cover
    spots = np.flatnonzero(cover.active & np.isin(cover.cell, cells) & (cover.weight > 0))
    which, sides = np.isfinite(cover.fire[spots, :, 0]).nonzero()
    stride, every = 1 + 2 * len(which) // _MOST_PLACES, 1 + 2 * len(cells) // _MOST_PLACES
    spots, sides, cells = spots[which][::stride], sides[::stride], cells[::every]
    return (
        np.concatenate([cells, cover.cell[spots]]),
        np.concatenate([level.tactical.positions[cells], cover.fire[spots, sides]]),
        np.concatenate([np.zeros(len(cells)), cover.weight[spots]]),
    )


def _first_sight(
    level: Level, places: Floats, walk: Walk, lead_in: float
) -> tuple[Flags, Floats, Floats, Floats, Floats]:
    """For each place: whether it sees the walk, and where it first does, as `Angles` records that."""
    entry = max(walk.entry, 0)
    before = walk.remaining - walk.remaining[entry]
    steps = np.flatnonzero((before >= 0) & (before <= lead_in))[::-_STRIDE][::-1]
    seen = views(level, places, walk.points[steps])
    first = steps[seen.argmax(axis=1)]
    ways = walk.points[np.minimum(first + _STRIDE, len(walk.points) - 1)] - walk.points[first]
    heading = np.degrees(np.arctan2(-ways[:, 0], ways[:, 1]))
    return (
        np.asarray(seen.any(axis=1)),
        walk.points[first],
        before[first],
        walk.length - walk.remaining[first],
        heading,
    )
