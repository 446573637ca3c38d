"""Which hold a defender takes, and when it gives that up for another."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from defilade.components import NEVER, Bomb
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key, PositionQuery, action
from defilade.engine.vectors import as_vec3
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_too_far, is_wounded
from defilade.systems.knowledge.expecting import reports_to_act_on
from defilade.systems.retake.angle_queries import (
    HOLDS,
    STYLES,
    AngleChoice,
    another_hold,
    any_hold,
    fallback_hold,
    next_hold,
)
from defilade.systems.retake.assigning import first_free
from defilade.systems.retake.assignments import ASSIGNMENT, Assignment, assigned_site, personality_of
from defilade.systems.retake.briefing import Briefing, cell_of
from defilade.systems.retake.planning.angles import BOMB
from defilade.systems.retake.planning.plan import Approach, Site
from defilade.systems.retake.signals import OrderGiven
from defilade.systems.side import Side

_LIKES = {
    "pusher": ("forward", "at an odd angle", "in a crossfire", "from cover"),
    "baiter": ("off the site", "at long range on the bomb", "in a crossfire", "from cover"),
}
_MOST_MINDED = 40  # teammates' holds
_LIKELY = 0.4  # beside the likeliest way in
_PLANTED = 1.5  # times as long at one hold, once there is a bomb to keep
_LULL = 0.7  # seconds after a fight at which a bot moves
_NEARBY = 25.0  # metres within which enemies and teammates are counted
_OUTNUMBERED = 2  # more enemies than friends
_LAST_SECONDS = 8.0  # beyond a defuse, within which only the bomb matters
_FOUGHT = Key[tuple[float, Vec3] | None]("@last fought", None)  # when, and from where
_MOVING_OFF = 2.0  # seconds for which a move away from a fight comes before waiting for the enemy
_MOVED_OFF = Key("@moved off", NEVER)


@action
def assign_defenders(side: Side) -> None:
    for bot in side.living:
        if not bot.soldier.player:
            settle(bot)


def settle(bot: Bot) -> Assignment:
    """The bot's hold, which it now takes if it has none. One that was put on an order by name holds that."""
    held, site = bot.blackboard[ASSIGNMENT], assigned_site(bot)
    if held is None:
        return take_hold(bot, site)
    held.place = held.place or _planned_place(bot, site, site.orders[held.order])
    return held


def take_hold(bot: Bot, site: Site, in_the_middle: bool = False) -> Assignment:
    """One that the designer has marked; or else one in a style that suits the bot, drawn afresh each time."""
    marked = {place: index for index, order in enumerate(site.orders) for place in order.marked}
    if not in_the_middle and marked and (place := first_free(bot, sorted(marked, key=bot.distance_to))):
        return _assign(bot, site, marked[place], place)
    if bot.may("varying_holds") or in_the_middle:
        style, briefing = bot.random.choice(_LIKES[personality_of(bot)]), bot.side.briefing(Briefing)
        angles = briefing.angles(None if in_the_middle else site, bot.side)
        choice = AngleChoice(bot, angles, _held(bot))
        if (
            held := _take(choice, any_hold, "from the middle")
            if in_the_middle
            else _take(choice, HOLDS[style], style)
        ):
            return held
    index = _thinnest_order(bot, site)
    return _assign(bot, site, index, _planned_place(bot, site, site.orders[index]))


def _thinnest_order(bot: Bot, site: Site) -> int:
    """The nearest of the likeliest orders that have the fewest holders. A lone bot goes by its number."""
    briefing = bot.side.briefing(Briefing)
    likelihood = briefing.angles(site, bot.side).likelihood
    likeliest = np.flatnonzero(
        likelihood >= min(_LIKELY, np.sort(likelihood)[-len(bot.side.bots) :][0])
    ).tolist()
    if not bot.side.options.teamwork:
        return int(likeliest[bot.soldier.number % len(likeliest)])
    holders = Counter(held.order for held in _held(bot) if held.site in ("", site.name))
    walks = briefing.tactical.distances_from(cell_of(bot))
    cells = [briefing.tactical.cell_at(_own_hold(bot, order)) for order in site.orders]
    return int(min(likeliest, key=lambda index: (holders[index], walks[cells[index]])))


def _own_hold(bot: Bot, order: Approach) -> Vec3:
    return order.aggressive if personality_of(bot) == "pusher" else order.passive


def _planned_place(bot: Bot, site: Site, order: Approach) -> Vec3:
    own = _own_hold(bot, order)
    if not bot.may("doubling_up"):
        return own
    return first_free(bot, (own, *order.spares, order.passive, order.aggressive, *site.posts)) or own


def _assign(bot: Bot, site: Site, order: int, place: Vec3 | None) -> Assignment:
    before = bot.blackboard[ASSIGNMENT]
    held = bot.blackboard[ASSIGNMENT] = Assignment(order, place, entered=True, site=site.name)
    if before is None or (before.site, before.order) != (site.name, order):
        bot.emit(OrderGiven(bot.id, site.orders[order].name, personality_of(bot)))
    return held


def note_a_fight(bot: Bot) -> None:
    """Call it on each think of a defender."""
    if _is_fighting(bot):
        bot.blackboard[_FOUGHT] = bot.now, bot.position


def has_fought(bot: Bot) -> bool:
    """And the fight has just ended."""
    fought = bot.blackboard[_FOUGHT]
    return fought is not None and bot.now - fought[0] > _LULL and not _is_fighting(bot)


def is_moving_off(bot: Bot) -> bool:
    return bot.now < bot.blackboard[_MOVED_OFF] + _MOVING_OFF and not _is_fighting(bot)


def _is_fighting(bot: Bot) -> bool:
    contact = bot.threat
    is_near = contact is not None and contact.visible and not is_too_far(bot, contact.position)
    return is_near or bot.now - bot.nerves.shot_at < _LULL


def reconsider_hold(bot: Bot, assignment: Assignment) -> Assignment:
    """Call it on each think. A defender moves in the lull after a fight, and when time is on its side."""
    board, contact, now = bot.blackboard, bot.threat, bot.now
    if _is_fighting(bot):
        return assignment
    fought, bomb, is_known = board[_FOUGHT], bot.side.objective(Bomb), has_fought(bot)
    is_late = (
        bomb.planted and bomb.clock < bomb.defuse_time + _LAST_SECONDS and not assignment.has_fallen_back
    )
    is_late = is_late and bot.may("playing_for_time")
    if (
        not assignment.is_at_its_hold
        and assignment.watch
        and bot.distance_to(assignment.place or bot.position) < 1
    ):
        assignment.moves_at = now + bot.random.uniform(*bot.settings.habits.stay) * (
            _PLANTED if bomb.planted else 1
        )
    is_stale = now > assignment.moves_at and not (assignment.has_fallen_back or contact)
    if not (is_known or is_late or is_stale) or not bot.side.afford("holds", 1):
        return assignment
    board[_FOUGHT] = None
    briefing = bot.side.briefing(Briefing)
    site = assigned_site(bot)
    known = {each.enemy: each.eye for each in (*reports_to_act_on(bot.side), *bot.threats)}
    enemies = tuple(eye for eye in known.values() if bot.distance_to(eye) < 2 * _NEARBY)
    angles = briefing.angles(None if assignment.in_the_middle else site, bot.side)
    if not (is_known or is_late):
        assignment.moves_at = math.inf
        choice = AngleChoice(
            bot, angles, [*_held(bot), replace(assignment, place=None)], bot.position, enemies
        )
        return _take(choice, next_hold, "for a while, as it has gone unwatched") or assignment
    choice = AngleChoice(bot, angles, _held(bot), fought and fought[1], enemies)
    if (cause := "the clock" if is_late else _cause_to_fall_back(bot, enemies)) and bot.may(
        "playing_for_time"
    ):
        board[_MOVED_OFF] = now
        return (
            _take(choice, fallback_hold, f"to play for time, because of {cause}", falls_back=True)
            or assignment
        )
    if is_known and bot.may("moving_when_seen"):
        board[_MOVED_OFF] = now
        return _take(choice, another_hold, "from a new place, as the last is known") or assignment
    return assignment


def _cause_to_fall_back(bot: Bot, enemies: tuple[Vec3, ...]) -> str:
    friends = 1 + sum(bot.distance_to(mate.position) < _NEARBY for mate in bot.teammates)
    if sum(math.dist(eye, bot.eye) < _NEARBY for eye in enemies) - friends >= _OUTNUMBERED:
        return "the enemy's numbers"
    return "its wounds" if is_wounded(bot) else ""


def _held(bot: Bot) -> list[Assignment]:
    mates = (mate for mate in bot.side.living if mate is not bot and bot.side.options.teamwork)
    return [held for mate in mates if (held := mate.blackboard[ASSIGNMENT]) and held.place][-_MOST_MINDED:]


def _take(
    choice: AngleChoice, query: PositionQuery[AngleChoice], how: str, falls_back: bool = False
) -> Assignment | None:
    bot, angles = choice.bot, choice.angles
    result = bot.ask(query, choice)
    if result.id is None:
        return None
    if how in STYLES and not STYLES[how](choice, result.candidates)[result.id]:
        how = ""
    index = angles.lane.item(result.id)
    nearest = min(angles.lanes, key=lambda each: math.dist(each.walk.entrance, angles.place[result.id]))
    lane = nearest if index == BOMB else angles.lanes[index]
    held = _assign(bot, lane.site, lane.order, result.position)
    held.watch, held.has_fallen_back = as_vec3(angles.watched[result.id]), falls_back
    held.in_the_middle = lane.site is not angles.lanes[0].site or lane.site is not angles.lanes[-1].site
    held.reason = (
        f"holding {'the site' if index == BOMB else lane.site.orders[lane.order].name} {how}".strip()
    )
    return held
