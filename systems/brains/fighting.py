"""Fighting in the open, and going after an enemy that is out of sight."""

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Status, action
from defilade.engine.vectors import between, stepped, yaw_towards
from defilade.systems.bot import Bot

_STRAFE = Key("strafing side", 1.0)  # 1 is to the left
_SIDESTEP = (2.0, 4.0)  # metres
_NO_ROOM = 0.8  # metres
_OUT_OF_RANGE = 1.8  # times the weapon's best range, beyond which a bot closes in between shots
_STEP_ASIDE = 0.6  # seconds for which a bot moves after a teammate has spoilt its shot
_CAUTION = 12.0  # metres from where an enemy was, within which a bot walks quietly
_REPLAN = 2.0  # metres that a goal must move before the path to it is planned again
_SWITCH = 0.3  # the chance of doubling back at the end of a sidestep


@action
def fight(bot: Bot) -> Status:
    """Stand to shoot; between bursts, sidestep when shot at and close in when out of range."""
    contact = bot.threat
    if contact is None or not contact.visible:
        return FAILURE
    pressed = (bot.under_fire or bot.weapon.reloading) and bot.may("strafing")
    if pressed or bot.now - bot.aim.obstructed_at < _STEP_ASIDE:
        strafe(bot, contact.position)
        return RUNNING
    if bot.distance_to(contact.position) > bot.gun.best_range * _OUT_OF_RANGE:
        approach(bot, contact.position)
    else:
        bot.stop()
    bot.carry_on()
    return RUNNING


def strafe(bot: Bot, enemy: Vec3) -> None:
    position, goal = bot.position, bot.mind.destination
    going = goal is not None and _NO_ROOM / 2 < bot.distance_to(goal) <= _SIDESTEP[1] and not bot.blocked
    if goal is not None and going and bot.mind.state == "fight":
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
            return
    bot.stop()


def approach(bot: Bot, place: Vec3, pace: float = 1.0) -> bool:
    """Walk towards a place that may be inexact or moving. Return False once there, or as near as can be."""
    ground = bot.level.navmesh.nearest(place, 4.0, 2.0)
    if ground is None:
        tactical = bot.level.tactical
        x, y, z = tactical.positions[tactical.cell_at(place)].tolist()
        ground = (x, y, z)
    goal = bot.mind.destination
    if goal is None or sum((a - b) ** 2 for a, b in zip(goal, ground, strict=True)) > _REPLAN**2:
        goal = ground
    bot.walk_to(goal, pace)
    return not bot.blocked and bot.distance_to(goal) > _REPLAN / 2


@action
def hunt(bot: Bot) -> Status:
    """Close on where the enemy is believed to be, slowing down for the last stretch."""
    contact = bot.threat
    if contact is None or not bot.may("searching"):
        return FAILURE
    if bot.weapon.reloading:
        bot.stop()
    else:
        near = bot.distance_to(contact.position) < _CAUTION
        approach(bot, contact.position, bot.settings.patrol.search_pace if near else 1.0)
    bot.because(f"an enemy known by {contact.source}")
    return RUNNING
