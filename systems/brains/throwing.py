"""Carries out a `Throw`: the bot warns its team, stands, aims along the arc, and lets go."""

import math

from defilade.components import NEVER, Throw
from defilade.components.memory import Danger
from defilade.components.orders import Arc
from defilade.engine.behaviour import FAILURE, RUNNING, SUCCESS, Sequence, Status, action, condition
from defilade.engine.settings import named
from defilade.engine.vectors import direction, turn
from defilade.systems.bot import Bot
from defilade.systems.combat.arcs import find_arc, is_effective_and_safe
from defilade.systems.combat.flight import foresee, launch_velocity
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.knowledge.radio import warn_teammates
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.signals import GrenadeWarned

_STEADY = 1.0  # degrees off the arc within which a bot lets go
_STILL = 0.2  # m/s
_PATIENCE = 1.5  # seconds past the warning's end, after which a throw is given up
_FAR = 30.0  # metres at which the way of the throw is looked along


@condition
def has_a_grenade_to_throw(bot: Bot) -> bool:
    return bot.orders.throw is not None


@action
def throw_grenade(bot: Bot) -> Status:
    order = bot.orders.throw
    if order is None:
        return FAILURE
    bot.claim.used_at, bot.claim.hidden = bot.now, False  # it keeps its cover, but stands up in it
    if _throw(bot, order) is not RUNNING:
        bot.orders.throw = None
        if order.warned_at == NEVER:
            return FAILURE
    return RUNNING


def _throw(bot: Bot, order: Throw) -> Status:
    """It fails before any warning if there is no safe arc."""
    kind, held = bot.settings.throwable(order.kind), throwables_held(bot)
    slots = {name: index for index, (name, count) in enumerate(held.items()) if count}
    if order.kind.casefold() not in map(str.casefold, slots):
        return FAILURE
    bot.alert()
    bot.stop(crouch=bot.body.crouched and bot.now < order.warned_at + kind.warning / 2)
    if order.arc is None:
        return RUNNING if math.hypot(*bot.body.velocity) > _STILL else _warn(bot, order, kind)
    waited = bot.now - order.warned_at - kind.warning
    if waited > _PATIENCE:
        bot.call_out("grenade_held", "Holding the grenade")
        return FAILURE
    (x, y, z), (dx, dy, dz) = bot.eye, direction(order.arc.yaw, order.arc.pitch)
    bot.mind.intent.face = (x + dx * _FAR, y + dy * _FAR, z + dz * _FAR)
    if waited < 0 or not _would_land_well(bot, order.arc, order, kind):
        return RUNNING
    bot.controls.throwable, bot.controls.throw = named(slots, order.kind), order.arc.strength
    return SUCCESS


def _warn(bot: Bot, order: Throw, kind: GrenadeSettings) -> Status:
    arc = find_arc(bot, order.target, kind)
    if arc is None:
        return FAILURE
    order.arc, order.warned_at = arc, bot.now
    bot.emit(GrenadeWarned(bot.id, arc.points[-1]))
    bot.call_out("grenade", "Grenade out")
    if kind.damage:
        warn_teammates(bot, Danger(arc.points[-1], bot.now, bot.now + kind.warning + kind.fuse, kind.reach))
    return RUNNING


def _would_land_well(bot: Bot, arc: Arc, order: Throw, kind: GrenadeSettings) -> bool:
    """Judged from where the bot really points, and from where friends are now."""
    yaw, pitch = bot.controls.look
    if bot.body.crouched or math.hypot(turn(yaw, arc.yaw), pitch - arc.pitch) > _STEADY:
        return False
    points = foresee(bot.level.physics, bot.eye, launch_velocity(yaw, pitch, arc.strength, kind), kind)
    return is_effective_and_safe(bot, points[-1], order.target, kind)


flush_out = Sequence(has_a_grenade_to_throw, throw_grenade, name="flush out")
