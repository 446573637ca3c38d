"""Stepping out to fight an enemy whose place is known: to trade a teammate's death, or after a glimpse."""

import math
from dataclasses import dataclass

from defilade.components import NEVER, Contact, Urgency
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Sequence, Status, action, condition
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import flat_distance
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import declines, is_wounded
from defilade.systems.brains.peeking import sidestep
from defilade.systems.cover.crossfire import AngleSearch, in_the_open
from defilade.systems.knowledge.expecting import reports_to_act_on

_READY = 0.25  # of a magazine
_PLACED = 6.0  # metres of error within which a killer is worth going for
_SHARP = 1.0  # and any other enemy
_FRESH = 1.5  # seconds
_STANDING = 2.0  # m/s; a faster enemy is coming, and is better waited for
_OUT = 0.45  # metres from the end of a swing at which the bot may stop
_RETRY = 0.4  # seconds
_AGAIN = 1.5  # seconds after a swing


@saved_as("Swing")
@dataclass(frozen=True, slots=True)
class Swing:
    enemy: int
    eye: Vec3
    place: Vec3
    until: float
    why: str


_SWING = Key[Swing | None]("@swing", None)
_NEXT_SWING = Key("@next swing", NEVER)


@condition
def has_an_enemy_to_swing_on(bot: Bot) -> bool:
    board, weapon, order = bot.blackboard, bot.weapon, bot.order
    if board[_SWING] or bot.now < board[_NEXT_SWING]:
        return board[_SWING] is not None
    contact = bot.threat
    is_free = bot.has_legs and not bot.orders.pinned and not (order and order.urgency is Urgency.DESPERATE)
    if (contact and contact.visible) or not is_free or not (contact or bot.side.has_radio):
        return False
    contact = None if declines(bot, contact) else contact
    if not weapon.reloading and weapon.loaded >= bot.gun.magazine * _READY:
        board[_SWING] = _trade(bot) or _after_a_glimpse(bot, contact)
    return board[_SWING] is not None


@action
def swing(bot: Bot) -> Status:
    """It runs on until it is wide of the corner, and then leaves the enemy to `fight`."""
    plan, contact = bot.blackboard[_SWING], bot.threat
    assert plan is not None
    left, wide = flat_distance(bot.position, plan.place), bot.settings.habits.swing_width
    is_met = contact is not None and contact.visible and (contact.enemy != plan.enemy or left > 2 * wide)
    if is_met or left < _OUT or bot.now > plan.until or bot.blocked:
        bot.blackboard[_SWING], bot.blackboard[_NEXT_SWING] = None, bot.now + _AGAIN
        bot.mind.intent.peeking_at = plan.eye
        return FAILURE
    bot.walk_to(plan.place)
    bot.watch(plan.eye)
    bot.mind.intent.peeking_at = plan.eye
    bot.because(plan.why)
    bot.alert()
    return RUNNING


def _trade(bot: Bot) -> Swing | None:
    """The killer has just given its place away, and is aiming somewhere else."""
    tuning, now = bot.settings.habits, bot.now
    if not (bot.side.has_radio and bot.may("trading")):
        return None
    for mate in filter(None, map(bot.side.bot, bot.company.nearest.tolist())):
        died_at = mate.health.died_at
        if (
            mate.alive
            or now - died_at > tuning.trade_time
            or bot.distance_to(mate.position) > tuning.trade_range
        ):
            continue
        known = (*bot.threats, *reports_to_act_on(bot.side))
        suspects = [each for each in known if each.time > died_at - _FRESH and each.error < _PLACED]
        killer = min(
            suspects, key=lambda each: (math.dist(each.position, mate.position), each.error), default=None
        )
        if killer and not declines(bot, killer) and bot.side.afford("angles", 1):
            bot.blackboard[_NEXT_SWING] = now + _RETRY
            place = _wide_of_the_corner(bot, killer)
            if place is None and not (bot.order and bot.order.tense):  # there are other enemies to mind
                place = bot.ask(in_the_open, AngleSearch(bot, killer)).position
            until = died_at + tuning.trade_time + _FRESH
            if place and bot.distance_to(place) < (until - now) * bot.shape.run_speed:
                return Swing(killer.enemy, killer.eye, place, until, f"to trade {mate.name}'s death")
    return None


def _after_a_glimpse(bot: Bot, contact: Contact | None) -> Swing | None:
    if contact is None or contact.error > _SHARP or bot.now - contact.time > _FRESH or is_wounded(bot):
        return None
    if math.hypot(*contact.velocity) > _STANDING or not (
        bot.may("swinging_wide") and bot.side.afford("angles", 1)
    ):
        return None
    bot.blackboard[_NEXT_SWING] = bot.now + _RETRY
    place, why = _wide_of_the_corner(bot, contact), "an enemy is placed, and will be aiming at the corner"
    return place and Swing(contact.enemy, contact.eye, place, bot.now + _FRESH, why)


def _wide_of_the_corner(bot: Bot, enemy: Contact) -> Vec3 | None:
    tuning = bot.settings.habits
    if bot.has_line(bot.eye, enemy.eye):
        return None
    return sidestep(bot, enemy.eye, tuning.swing_reach, tuning.swing_width * bot.may("swinging_wide"))


swing_out = Sequence(has_an_enemy_to_swing_on, swing, name="swing out")
