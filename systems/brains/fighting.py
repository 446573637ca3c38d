"""Fighting in the open, and going after an enemy that is out of sight."""

import math

from defilade.components import NEVER, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Status, action
from defilade.engine.vectors import between, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import can_hit, declines
from defilade.systems.cover.choosing import OUT_OF_RANGE
from defilade.systems.settings import Settings
from defilade.systems.world.ground import nearest_ground

_STRAFE = Key("@strafing side", 1.0)  # 1 is to the left
_SIDESTEP_TO = Key[Vec3 | None]("@sidestepping to", None)
_SEALED_OFF = Key[tuple[tuple[int, float], ...]]("@sealed off", ())  # enemies, and until when
_SIDESTEP = (2.0, 4.0)  # metres
_NO_ROOM = 0.8  # metres
_STEP_ASIDE = 0.6  # seconds for which a bot moves after a teammate has spoilt its shot
_GIVE_UP = 30.0  # seconds for which a bot leaves an enemy that it can neither hit nor get to
_REPLAN = 2.0  # metres that a goal must move before the path to it is planned again
_SWITCH = 0.3  # the chance of doubling back at the end of a sidestep


@action
def fight(bot: Bot) -> Status:
    """Stand to shoot; between bursts, sidestep when shot at and close in when out of range."""
    contact = bot.threat
    if contact is None or not contact.visible or declines(bot, contact):
        return FAILURE
    if not can_hit(bot, contact):
        return _go_round(bot, contact)
    pressed = (bot.under_fire or bot.weapon.reloading) and bot.may("strafing")
    if pressed or bot.now - bot.aim.obstructed_at < _STEP_ASIDE:
        strafe(bot, contact.position)
        return RUNNING
    if bot.distance_to(contact.position) > bot.gun.best_range * OUT_OF_RANGE:
        approach(bot, contact.position)
    else:
        bot.stop()
    bot.carry_on()
    return RUNNING


def strafe(bot: Bot, enemy: Vec3) -> None:
    position, goal = bot.position, bot.mind.destination
    going = goal is not None and _NO_ROOM / 2 < bot.distance_to(goal) <= _SIDESTEP[1] and not bot.blocked
    if goal is not None and going and goal == bot.blackboard[_SIDESTEP_TO]:
        bot.walk_to(goal)
        return
    side = bot.blackboard[_STRAFE] * (-1 if bot.random.random() < _SWITCH else 1)
    length = bot.random.uniform(*_SIDESTEP)
    for way in (side, -side):
        end = stepped(position, yaw_towards(position, enemy) + 90 * way, length)
        free = bot.level.navmesh.raycast(position, end)
        if free * length > _NO_ROOM:
            bot.blackboard[_STRAFE] = way
            bot.walk_to(between(position, end, free * 0.95))
            bot.blackboard[_SIDESTEP_TO] = bot.mind.destination
            return
    bot.stop()


def steady_goal(bot: Bot, place: Vec3) -> Vec3:
    """The ground at a place that may be inexact or moving; or the bot's goal, if that is near enough."""
    ground, goal = nearest_ground(bot.level, place), bot.mind.destination
    return ground if goal is None or math.dist(goal, ground) > _REPLAN else goal


def is_as_near_as_can_be(bot: Bot, goal: Vec3) -> bool:
    return (bot.blocked and bot.mind.destination == goal) or bot.distance_to(goal) <= _REPLAN / 2


def approach(bot: Bot, place: Vec3, pace: float = 1.0) -> bool:
    """Walk towards a place that may be inexact or moving. Return False once there, or as near as can be."""
    goal = steady_goal(bot, place)
    bot.walk_to(goal, pace)
    return not is_as_near_as_can_be(bot, goal)


def cautious_pace(settings: Settings, metres: float, pace: float = 1.0) -> float:
    """That pace, or a quiet one for the last stretch to where an enemy may be."""
    tuning = settings.patrol
    return min(pace, tuning.search_pace) if metres < tuning.caution else pace


def close_on(bot: Bot, enemy: Vec3, pace: float = 1.0) -> bool:
    """As `approach`, towards where an enemy may be: cautiously, and not while reloading."""
    if bot.weapon.reloading:
        bot.stop()
        return True
    return approach(bot, enemy, cautious_pace(bot.settings, bot.distance_to(enemy), pace))


@action
def hunt(bot: Bot) -> Status:
    """Close on where the enemy is believed to be, slowing down for the last stretch."""
    contact = bot.threat
    if contact is None or not bot.may("searching") or not bot.has_legs or is_out_of_reach(bot, contact):
        return FAILURE
    close_on(bot, contact.position)
    bot.mind.intent.wary = True
    bot.because(f"an enemy known by {contact.source}")
    return RUNNING


def is_out_of_reach(bot: Bot, contact: Contact) -> bool:
    """It has lately found no way round the glass to this enemy."""
    return not contact.hittable and bot.now < dict(bot.blackboard[_SEALED_OFF]).get(contact.enemy, NEVER)


def _go_round(bot: Bot, contact: Contact) -> Status:
    """To an enemy that can be seen and not hit. The path goes round whatever is between them."""
    if is_out_of_reach(bot, contact):
        return FAILURE
    if not (bot.has_legs and approach(bot, contact.position)):
        others = (each for each in bot.blackboard[_SEALED_OFF] if each[1] > bot.now)
        bot.blackboard[_SEALED_OFF] = (*others, (contact.enemy, bot.now + _GIVE_UP))
        return FAILURE
    bot.because("no line of fire to an enemy in sight")
    return RUNNING
