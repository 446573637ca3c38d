"""Searching in pairs: one pair goes where the target was last known to be, and the others where it may be."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import Search
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    SUCCESS,
    Action,
    Candidates,
    PositionQuery,
    Status,
    condition,
)
from defilade.engine.vectors import raised, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.fighting import cautious_pace
from defilade.systems.cover.places import drawn_from, to_nearest
from defilade.systems.squad.marching import abreast
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Sweep
from defilade.systems.squad.targeting import cross_off

_FIRST_REACH = 8.0  # metres round the place
_WIDENING = 1.5  # metres more for each place that has been checked
_WIDEST = 45.0  # metres
_TRIES = 5
_BESIDE = 1.8  # metres between the two of a pair
_IN_STEP = 1.5  # metres ahead at which one of a pair slows down
_AT_PLACE = 2.0  # metres
_LOOK_ROUND = 0.8  # seconds
_MOST_CHECKED = 32  # places that are kept in mind


@condition
def has_somewhere_to_search(squad: Squad) -> bool:
    if len(squad.members) < 2 or not squad.may("searching"):
        return False
    target = squad.target
    return squad.objective is not None if target is None else not target.briefed


def run_search(squad: Squad) -> Status:
    state, target = squad.state, squad.target
    centre = target.position if target else squad.objective
    if centre is None:
        return FAILURE
    if state.sweep is None or math.dist(state.sweep.centre, centre) > squad.tuning.area:
        walk = math.dist(squad.centre, centre) / squad.members[0].shape.run_speed
        state.sweep = Sweep(centre, squad.now + walk + squad.tuning.search_time)
        squad.dismiss()
    for pair in _pairs(squad):
        _lead(squad, state.sweep, pair)
    if target and squad.now >= state.sweep.until:
        cross_off(squad)
        return SUCCESS
    return RUNNING


def end_search(squad: Squad) -> None:
    squad.state.sweep = None
    squad.dismiss()


def _pairs(squad: Squad) -> list[list[Bot]]:
    """An odd one out goes with the last pair."""
    members = squad.members
    if not squad.may("searching_in_pairs"):
        return [[bot] for bot in members]
    pairs = [members[start : start + 2] for start in range(0, len(members) - 1, 2)]
    pairs[-1] += members[2 * len(pairs) :]
    return pairs


def _lead(squad: Squad, sweep: Sweep, pair: list[Bot]) -> None:
    leader = pair[0]
    orders = [order for bot in pair if isinstance(order := bot.order, Search)]
    if len(orders) < len(pair) or squad.now - sweep.paused.get(leader.id, math.inf) >= _LOOK_ROUND:
        sweep.paused.pop(leader.id, None)
        _send(squad, pair, _next_place(squad, sweep, leader))
        return
    left = [bot.distance_to(order.goal) for bot, order in zip(pair, orders, strict=True)]
    last = max(bot.steering.remaining for bot in pair)
    for bot, order in zip(pair, orders, strict=True):
        pace = cautious_pace(bot.settings, bot.distance_to(order.goal))
        order.pace = pace / 2 if bot.steering.remaining < last - _IN_STEP else 1.0
    if min(left) < _AT_PLACE or leader.blocked:
        sweep.paused.setdefault(leader.id, squad.now)


def _send(squad: Squad, pair: list[Bot], place: Vec3) -> None:
    ahead = yaw_towards(pair[0].position, place)
    for bot, offset in zip(pair, (0.0, _BESIDE, -_BESIDE), strict=False):
        goal = abreast(squad, place, ahead, offset)
        squad.order(bot, Search(goal, reason="searching with the squad", label="search_in_pairs"))


def _next_place(squad: Squad, sweep: Sweep, leader: Bot) -> Vec3:
    """The middle first, and then ever further round it."""
    centre = squad.ground(sweep.centre)
    found = sweep.checked and leader.ask(place_to_search, SweepSearch(leader, centre, sweep.checked)).position
    sweep.checked = [*sweep.checked[-_MOST_CHECKED:], found or centre]
    return sweep.checked[-1]


@dataclass(slots=True)
class SweepSearch:
    bot: Bot
    centre: Vec3
    checked: list[Vec3]


def ground_round_the_place(search: SweepSearch) -> Candidates:
    tactical, reach = search.bot.level.tactical, min(_FIRST_REACH + _WIDENING * len(search.checked), _WIDEST)
    cells = tactical.cells_near(search.centre, reach)
    return drawn_from(tactical, cells[tactical.usable[cells]], _TRIES, search.bot.side.random)


def far_from_those_checked(search: SweepSearch, places: Candidates) -> Floats:
    return to_nearest(places, search.checked)


def hidden_from_the_middle(search: SweepSearch, places: Candidates) -> Flags:
    bot = search.bot
    heads = places.positions + np.array([0, 0, bot.shape.crouch_height])
    return bot.sight.hidden(raised(search.centre, bot.standing_eye_height), heads)


# The weights are in metres.
place_to_search = PositionQuery(
    ground_round_the_place,
    prefer={far_from_those_checked: 1, hidden_from_the_middle: 6},
    name="a place to search",
)
search_in_pairs = Action(run_search, "search_in_pairs", on_stop=end_search)
