"""Carries out a `Throw`: the bot warns its team, stands, aims along the arc, and lets go."""

import math

from defilade.components import NEVER, Throw
from defilade.components.memory import Danger
from defilade.components.orders import Arc
from defilade.engine.behaviour import FAILURE, RUNNING, SUCCESS, Sequence, Status, action, condition
from defilade.engine.settings import named
from defilade.engine.vectors import direction, turn
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import sees_enemy
from defilade.systems.combat.arcs import find_arc, is_effective_and_safe
from defilade.systems.combat.flight import flight_time, foresee, launch_velocity
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.combat.throw_requests import note_thrown
from defilade.systems.knowledge.radio import warn_teammates
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.signals import GrenadeWarned

_CALLS = {"blast": "Grenade out", "smoke": "Smoke out", "flash": "Flash out", "fire": "Fire out"}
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
    if (status := _throw(bot, order)) is not RUNNING:
        bot.orders.throw = None
        if order.warned_at == NEVER or (order.optional and status is FAILURE):
            bot.mind.intent.label = bot.mind.reason = ""
            return FAILURE
    return RUNNING


def _throw(bot: Bot, order: Throw) -> Status:
    """It fails before any warning if there is no safe arc."""
    kind, held = bot.settings.throwable(order.kind), throwables_held(bot)
    slots = {name: index for index, (name, count) in enumerate(held.items()) if count}
    if order.kind.casefold() not in map(str.casefold, slots):
        return FAILURE
    if order.optional and (bot.under_fire or bot.is_blind or sees_enemy(bot)):
        return FAILURE
    bot.because(order.reason)
    bot.mind.intent.label = "" if kind.effect == "blast" else f"throw_{kind.effect}"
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
    note_thrown(bot, order.target, kind, flight_time(order.arc.points, kind))
    return SUCCESS


def _warn(bot: Bot, order: Throw, kind: GrenadeSettings) -> Status:
    arc = find_arc(bot, order.target, kind, order.front, order.timed)
    if arc is None:
        return FAILURE
    order.arc, order.warned_at = arc, bot.now
    bot.emit(GrenadeWarned(bot.id, arc.points[-1]))
    bot.call_out("grenade", _CALLS[kind.effect])
    if kind.damage and kind.effect in ("blast", "fire"):
        until = bot.now + kind.warning + kind.fuse
        warn_teammates(bot, Danger(arc.points[-1], bot.now, until, kind.reach, kind.effect, kind.radius))
    return RUNNING


def _would_land_well(bot: Bot, arc: Arc, order: Throw, kind: GrenadeSettings) -> bool:
    """Judged from where the bot really points, and from where friends are now."""
    yaw, pitch = bot.controls.look
    if bot.body.crouched or math.hypot(turn(yaw, arc.yaw), pitch - arc.pitch) > _STEADY:
        return False
    points = foresee(bot.level.physics, bot.eye, launch_velocity(yaw, pitch, arc.strength, kind), kind)
    return is_effective_and_safe(bot, points[-1], order.target, kind, order.front)


flush_out = Sequence(has_a_grenade_to_throw, throw_grenade, name="flush out")
