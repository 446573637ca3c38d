"""The team tree's rules for who takes which order, who enters first, and who defuses."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from defilade.components import NEVER, NOBODY, Bomb
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, action
from defilade.systems.bot import Bot
from defilade.systems.cover.places import points_as_candidates, to_nearest
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.retake.assignments import (
    ASSIGNMENT,
    Assignment,
    assign_approach,
    locate,
    metres_to_start,
    personality_of,
)
from defilade.systems.retake.briefing import cell_of, site_of
from defilade.systems.retake.clock import HURRYING, fits_the_clock, metres_to_bomb
from defilade.systems.side import Side

DEFUSER = Key("@defuser", NOBODY)
ENEMY_SEEN = Key("@an enemy has been seen", False)
ALL_AT_START = Key("@first entries are ready", False)
_WAITING_SINCE = Key("@first at its start since", math.inf)
LAST_FROM_START = Key("@metres that the last first entry has to go", 0.0)
HANGS_BACK = Key("@waits short of a crowded start", False)  # on a bot's blackboard

_TOGETHER = 12.0  # metres within which attackers count as one party, which is to split
_CROWDING = 12.0  # metres further away that an order counts as, for each of the party already on it
_LUCK = 9.0  # metres further away, at most, by the round's draw, so that a party does not always go one way
_LENGTH = 0.25  # metres further away that an order counts as, for each metre of its way
_AT_START = 2.5  # metres short of an order's start that count as there
_ENGAGED = 15.0  # metres short of it within which a bot that meets an enemy has begun the attack
_BUSY = 10.0  # metres further from the bomb that a bot counts as while it sees an enemy
_KEEPS_THE_JOB = 3.0  # metres nearer that the present defuser counts as
_SAME_PLACE = 1.0  # metres


def assigned(side: Side) -> list[tuple[Bot, Assignment]]:
    """The living bots that are on an order. Nobody plans round a player."""
    return [
        (bot, assignment)
        for bot in side.living
        if (assignment := bot.blackboard[ASSIGNMENT]) and not bot.soldier.player
    ]


def _without_orders(side: Side) -> list[Bot]:
    return [bot for bot in side.living if bot.blackboard[ASSIGNMENT] is None and not bot.soldier.player]


def walks_to_orders(bot: Bot) -> list[float]:
    """Metres to the bomb by each order; infinite for a long detour, and for one that the clock rules out.

    The shortest is always left.
    """
    cell, orders = cell_of(bot), site_of(bot.side).orders
    walks = [order.metres.item(cell) for order in orders]
    shortest = min(walks)
    longest = shortest + bot.settings.retake.plan.detour
    return [
        metres if metres == shortest or (metres <= longest and fits_the_clock(bot, order)) else math.inf
        for metres, order in zip(walks, orders, strict=True)
    ]


def _least(values: Sequence[float]) -> int:
    return values.index(min(values))


@action
def assign_attackers(side: Side) -> None:
    """Each takes the order that is shortest from where it stands, but a party spreads over the ways."""
    waiting = sorted(_without_orders(side), key=lambda bot: personality_of(bot) != "pusher")
    luck = [side.random.uniform(0, _LUCK) for _ in site_of(side).orders] if waiting else []
    for bot in waiting:
        walks, on_orders = walks_to_orders(bot), assigned(side)
        party = Counter(
            assignment.order for mate, assignment in on_orders if mate.distance_to(bot.position) < _TOGETHER
        )
        others = [mate for mate in waiting if mate is not bot and mate.distance_to(bot.position) < _TOGETHER]
        if (party or others) and side.may("splitting_up"):
            walks = [_LENGTH * metres + luck[i] + _CROWDING * party[i] for i, metres in enumerate(walks)]
            is_last = all(mate.blackboard[ASSIGNMENT] for mate in others)
            if is_last and len(party) == 1 and sum(map(math.isfinite, walks)) > 1:
                walks[next(iter(party))] = math.inf
        assign_approach(bot, _least(walks))


def first_free(bot: Bot, places: Sequence[Vec3]) -> Vec3 | None:
    """The first of `places` that no teammate has taken."""
    return bot.ask(planned_place, PlaceSearch(bot.side, places)).position


@dataclass(slots=True)
class PlaceSearch:
    side: Side
    places: Sequence[Vec3]


def planned_places(search: PlaceSearch) -> Candidates:
    return points_as_candidates(search.places)


def untaken(search: PlaceSearch, places: Candidates) -> Flags:
    return to_nearest(places, [each.place for _, each in assigned(search.side) if each.place]) > _SAME_PLACE


def ranked_high(search: PlaceSearch, places: Candidates) -> Floats:
    return -places.ids.astype(np.float64)


planned_place = PositionQuery(planned_places, [untaken], {ranked_high: 1}, name="a place in the plan")


def forget_the_plan(side: Side, keep_holds: bool) -> None:
    """The team's job has changed, as it does at a plant."""
    del side.blackboard[DEFUSER], side.blackboard[ENEMY_SEEN], side.blackboard[ALL_AT_START]
    del side.blackboard[_WAITING_SINCE]
    for bot in side.bots:
        held = bot.blackboard[ASSIGNMENT]
        if not (keep_holds and held and held.site == site_of(side).name):
            del bot.blackboard[ASSIGNMENT]
        del bot.blackboard[HURRYING], bot.blackboard[HANGS_BACK]
        bot.alert()


@action
def note_first_sighting(side: Side) -> None:
    if any(report.seen_at > NEVER for report in team_reports(side).values()):
        side.blackboard[ENEMY_SEEN] = True


@action
def line_up(side: Side) -> None:
    """On each order pushers enter first; each baiter keeps behind the last of them."""
    first, last = math.inf, 0.0
    files: dict[int, list[tuple[Bot, Assignment]]] = {}
    for bot, assignment in assigned(side):
        locate(bot, assignment)
        files.setdefault(assignment.order, []).append((bot, assignment))
    for file in files.values():
        file.sort(key=lambda member: member[1].remaining)
        for (_, ahead), (behind, _) in pairwise(file):
            ahead.follower = behind.id
        file[-1][1].follower = NOBODY
        pushers = [member for member in file if personality_of(member[0]) == "pusher"]
        baiters = sorted(
            (member for member in file if personality_of(member[0]) == "baiter"), key=lambda m: m[1].rank
        )
        leader = pushers[-1][0] if pushers else baiters[0][0]
        for rank, (bot, assignment) in enumerate(pushers + baiters):
            assignment.rank, assignment.leader = (
                rank,
                leader.id if rank >= len(pushers) and bot is not leader else NOBODY,
            )
        metres = _metres_to_go(*(pushers + baiters)[0])
        first, last = min(first, metres), max(last, metres)
    side.blackboard[LAST_FROM_START] = last
    board = side.blackboard
    if first <= _AT_START:
        board[_WAITING_SINCE] = min(board[_WAITING_SINCE], side.now)
    is_late = side.now - board[_WAITING_SINCE] > side.settings.retake.longest_wait
    board[ALL_AT_START] = board[ALL_AT_START] or last <= _AT_START or is_late


def _metres_to_go(bot: Bot, assignment: Assignment) -> float:
    """One that has run into a fight near the site will not be waited for."""
    metres = metres_to_start(bot, assignment)
    is_engaged = bot.threat and bot.threat.visible and metres < _ENGAGED
    return 0.0 if is_engaged or bot.blackboard[HANGS_BACK] else metres


@action
def choose_defuser(side: Side) -> None:
    """Whoever is at it; else the nearest that has entered the site and is not in a fight."""
    bomb, before = side.objective(Bomb), side.blackboard[DEFUSER]

    def cost(bot: Bot) -> float:
        busy = bool(bot.threat and bot.threat.visible)
        return metres_to_bomb(bot) + _BUSY * busy - _KEEPS_THE_JOB * (bot.id == before)

    nearest = min((bot for bot, assignment in assigned(side) if assignment.entered), key=cost, default=None)
    side.blackboard[DEFUSER] = bomb.defuser if bomb.defuser != NOBODY or not nearest else nearest.id
