"""What the built-in position queries would put first, found for many bots in one batch.

Each list has its query's kind of candidates, its main tests, and its main terms at the query's own weights.
The rest of what the query would weigh is observed, and left to the policy.
"""

from weakref import WeakKeyDictionary

import numpy as np

from defilade.components import NO_SPOT, Body, Team
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.behaviour import Candidates
from defilade.engine.tactical import CoverSpots, TacticalMap
from defilade.engine.tactical.point_index import PointIndex
from defilade.systems.brains.membership import BASE
from defilade.systems.cover import crossfire, retreat, terms
from defilade.systems.cover.claims import are_free
from defilade.systems.cover.places import near, path_lengths
from defilade.systems.cover.queries import firing_cover
from defilade.systems.policies.layout import SPOTS
from defilade.systems.policies.viewpoints import Viewpoints, flat
from defilade.systems.world.anatomy import CHEST, CROUCHED_CHEST, HEIGHTS

_NEAREST = 48  # spots, or cells, that are ranked
_CELL_STRIDE = 4  # one cell in so many is a candidate
_WALKED = 3  # of the best candidates, to which a path is planned

_indexes: WeakKeyDictionary[CoverSpots | TacticalMap, PointIndex] = WeakKeyDictionary()


def nearest_spots(view: Viewpoints) -> Ints:
    cover = view.arena.level.cover
    if cover not in _indexes:
        _indexes[cover] = PointIndex(cover.position, cover.active & (cover.weight >= terms.LAST_RESORT))
    return _indexes[cover].nearest(view.feet, _NEAREST)


def cover_to_fight_from(view: Viewpoints, spots: Ints, threats: Floats) -> Ints:
    """For each bot, the best of `spots` first, and NO_SPOT for any that fails a test."""
    cover, tuning = view.arena.level.cover, view.arena.settings.cover
    positions, teams = cover.position.take(spots, axis=0), view.own(Team.index)
    runs = _lengths(positions - view.feet[:, None])
    passed = terms.facing_cosines(cover, spots, positions, threats) > terms.FACING
    passed &= abs(flat(threats)[:, None] - flat(positions)) > tuning.too_close
    for team in set(teams.tolist()):
        own = teams == team
        free = are_free(view.arena.sides[team], Candidates(spots[own].ravel(), positions[own].reshape(-1, 3)))
        passed[own] &= free.reshape(passed[own].shape)
    weights = firing_cover.prefer
    costs = (
        weights[terms.short_run] / terms.RUN_SCALE * runs - weights[terms.protection] * cover.weight[spots]
    )
    best = np.where(passed, costs, np.inf).argsort(axis=1, kind="stable")[:, :SPOTS]
    return np.where(passed, spots, NO_SPOT)[view.each[:, None], best]


def angles(view: Viewpoints, who: Ints, spots: Ints, enemies: Floats) -> Floats:
    """For each of those bots, a place with a shot past its enemy's cover: from cover, and in the open."""
    arena, cover, weights = view.arena, view.arena.level.cover, crossfire.in_the_open.prefer
    fire = cover.fire.take(spots, axis=0)
    facing = terms.facing_cosines(cover, spots, cover.position.take(spots, axis=0), enemies)
    fire[(facing <= terms.SQUARELY) | (cover.weight[spots] < terms.SOLID)] = np.nan
    places = np.concatenate([fire.reshape(len(who), -1, 3), _ground(view, who)], axis=1)
    runs = _lengths(places - view.feet[who, None])
    ranges: Floats = np.abs(flat(places) - flat(enemies)[:, None])
    rises = np.zeros((len(who), 3))
    rises[:, 2] = arena.eye_heights[view.own(Body.shape)[who], 0]
    passed = runs < crossfire.REACH
    whose = passed.nonzero()[0]
    chests = enemies + np.array([0, 0, CROUCHED_CHEST])
    passed[passed] = arena.clear_sight.has_shots(chests[whose], places[passed] + rises[whose])
    costs = weights[near] * runs + weights[crossfire.in_range] * crossfire.out_of_range(ranges)
    from_cover = np.arange(places.shape[1]) < fire[0].size // 3
    both = np.stack([passed & from_cover, passed & ~from_cover], axis=1)
    return _best(view, who, places, np.where(both, costs[:, None], np.inf), crossfire.LONGEST_RUN)


def ways_back(view: Viewpoints, who: Ints, eyes: Floats) -> Floats:
    """For each of those bots, a place that is further from those eyes, and hidden from them."""
    arena, places, weights = view.arena, _ground(view, who), retreat.place_to_fall_back_to.prefer
    gains = np.fmin.reduce(abs(flat(places)[:, None] - flat(eyes)[..., None]), axis=1)
    gains -= np.fmin.reduce(abs(flat(view.feet)[who, None] - flat(eyes)), axis=1)[:, None]
    passed = gains > retreat.GAIN
    whose, enemy, place = (passed[:, None] & ~np.isnan(eyes[..., :1])).nonzero()
    chests = places[whose, place]
    chests[:, 2] += arena.eye_heights[view.own(Body.shape)[who[whose]], 0] * HEIGHTS[CHEST]
    seen: Flags = ~arena.clear_sight.hidden(eyes[whose, enemy], chests)
    passed[whose[seen], place[seen]] = False
    bases = np.array([view.bots[each].blackboard[BASE] or (np.nan,) * 3 for each in who.tolist()], np.float64)
    costs = weights[retreat.towards_its_base] * np.fmax(abs(flat(places) - flat(bases)[:, None]), 0)
    costs -= weights[retreat.away_from_enemies] * gains
    return _best(view, who, places, np.where(passed, costs, np.inf)[:, None], 2 * retreat.REACH)[:, 0]


def _ground(view: Viewpoints, who: Ints) -> Floats:
    tactical = view.arena.level.tactical
    if tactical not in _indexes:
        sparse = tactical.usable & ((tactical.usable.cumsum() - 1) % _CELL_STRIDE == 0)
        _indexes[tactical] = PointIndex(tactical.positions, sparse)
    return tactical.positions.take(_indexes[tactical].nearest(view.feet[who], _NEAREST), axis=0)


def _lengths(offsets: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", offsets, offsets)))


def _best(view: Viewpoints, who: Ints, places: Floats, costs: Floats, longest: float) -> Floats:
    """`costs` has a row for each bot and list. Return each one's least, with its detour counted, or NaN."""
    chosen = np.full((*costs.shape[:2], 3), np.nan)
    best = costs.argsort(axis=2, kind="stable")[..., :_WALKED]
    costs = np.take_along_axis(costs, best, axis=2)
    whose, _, _ = tried = (costs < np.inf).nonzero()
    if len(whose):
        starts, ends = view.feet[who[whose]], places[whose, best[tried]]
        walks = path_lengths(view.arena.level, starts, ends)
        costs[tried] += np.where(walks < longest, walks - _lengths(ends - starts), np.inf)
        whose, _ = found = (costs.min(axis=2) < np.inf).nonzero()
        chosen[found] = places[whose, best[found][np.arange(len(whose)), costs[found].argmin(axis=1)]]
    return chosen
