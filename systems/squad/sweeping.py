"""Searching in pairs: one pair goes where the target was last known to be, and the others where it may be."""

import math

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, SUCCESS, Action, Status, condition
from defilade.engine.vectors import as_vec3, between, raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.squad.belief import cross_off
from defilade.systems.squad.orders import ORDER, Search
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Sweep

_FIRST_REACH = 8.0  # metres round the place
_WIDENING = 1.5  # metres more for each place that has been checked
_WIDEST = 45.0  # metres
_TRIES = 5
_OUT_OF_SIGHT = 6.0  # metres of distance from checked places that a hidden one is worth
_BESIDE = 1.8  # metres between the two of a pair
_IN_STEP = 1.5  # metres ahead at which one of a pair slows down
_THERE = 2.0  # metres
_LOOK_ROUND = 0.8  # seconds
_CAUTION = 10.0  # metres from a place within which a pair slows down and watches it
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
    leader, tuning = pair[0], squad.side.settings.patrol
    orders = [order for bot in pair if isinstance(order := bot.blackboard[ORDER], Search)]
    if len(orders) < len(pair) or squad.now - sweep.paused.get(leader.id, math.inf) >= _LOOK_ROUND:
        sweep.paused.pop(leader.id, None)
        _send(squad, pair, _next_place(squad, sweep))
        return
    left = [bot.distance_to(order.goal) for bot, order in zip(pair, orders, strict=True)]
    for bot, order, metres in zip(pair, orders, left, strict=True):
        order.pace = tuning.search_pace if metres < _CAUTION else 1.0
        if bot.steering.remaining < max(mate.steering.remaining for mate in pair) - _IN_STEP:
            order.pace /= 2
    if min(left) < _THERE or leader.blocked:
        sweep.paused.setdefault(leader.id, squad.now)


def _send(squad: Squad, pair: list[Bot], place: Vec3) -> None:
    across = yaw_towards(pair[0].position, place) + 90
    for bot, offset in zip(pair, (0.0, _BESIDE, -_BESIDE), strict=False):
        beside = stepped(place, across, offset)
        goal = between(place, beside, squad.level.navmesh.raycast(place, beside) * 0.9)
        squad.order(bot, Search(goal, reason="searching with the squad"))


def _next_place(squad: Squad, sweep: Sweep) -> Vec3:
    """Far from those already checked, and best out of sight of the first."""
    tactical, random, bot = squad.level.tactical, squad.side.random, squad.members[0]
    best, most = squad.ground(sweep.centre), -1.0
    eye = raised(best, bot.standing_eye_height)
    reach = min(_FIRST_REACH + _WIDENING * len(sweep.checked), _WIDEST)
    cells = tactical.cells_near(best, reach) if sweep.checked else ()
    for _ in range(_TRIES if len(cells) else 0):
        cell = cells[random.below(len(cells))]
        place = as_vec3(tactical.positions[cell])
        worth = min(math.dist(place, checked) for checked in sweep.checked)
        worth += _OUT_OF_SIGHT * (not bot.has_line(eye, raised(place, bot.shape.crouch_height)))
        if tactical.usable[cell] and worth > most:
            best, most = place, worth
    sweep.checked = [*sweep.checked[-_MOST_CHECKED:], best]
    return best


search_in_pairs = Action(run_search, "search_in_pairs", on_stop=end_search)
