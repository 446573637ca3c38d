"""A bot's throw: it warns its team, stands, aims along the arc, and lets go."""

import math
from dataclasses import dataclass

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, SUCCESS, Status
from defilade.engine.vectors import direction, turn
from defilade.systems.bot import Bot
from defilade.systems.grenades.aiming import Throw, does_its_work, find_throw
from defilade.systems.grenades.flight import foresee, launch_velocity
from defilade.systems.grenades.noticing import warn_teammates
from defilade.systems.grenades.signals import GrenadeWarned

_STEADY = 1.0  # degrees off the arc within which a bot lets go
_STILL = 0.2  # m/s
_PATIENCE = 1.5  # seconds past the warning's end, after which a throw is given up
_FAR = 30.0  # metres at which the way of the throw is looked along


@dataclass(slots=True)
class Lob:
    """One attempt to put a grenade on `target`."""

    target: Vec3
    throw: Throw | None = None
    warned_at: float = NEVER


def lob(bot: Bot, attempt: Lob) -> Status:
    """Call it on every think until it ends. It fails before any warning if there is no safe arc."""
    tuning = bot.settings.grenades
    if bot.weapon.grenades < 1:
        return FAILURE
    bot.alert()
    bot.stop(crouch=bot.body.crouched and bot.now < attempt.warned_at + tuning.warning / 2)
    if attempt.throw is None:
        return RUNNING if math.hypot(*bot.body.velocity) > _STILL else _warn(bot, attempt)
    waited = bot.now - attempt.warned_at - tuning.warning
    if waited > _PATIENCE:
        bot.call_out("grenade_held", "Holding the grenade")
        return FAILURE
    throw, (x, y, z) = attempt.throw, bot.eye
    dx, dy, dz = direction(throw.yaw, throw.pitch)
    bot.mind.intent.face = (x + dx * _FAR, y + dy * _FAR, z + dz * _FAR)
    if waited < 0 or not _would_land_well(bot, throw, attempt.target):
        return RUNNING
    bot.controls.throw = throw.strength
    return SUCCESS


def _warn(bot: Bot, attempt: Lob) -> Status:
    tuning, throw = bot.settings.grenades, find_throw(bot, attempt.target)
    if throw is None:
        return FAILURE
    attempt.throw, attempt.warned_at = throw, bot.now
    bot.emit(GrenadeWarned(bot.id, throw.arc[-1]))
    bot.call_out("grenade", "Grenade out")
    warn_teammates(bot, throw.arc[-1], bot.now + tuning.warning + tuning.fuse)
    return RUNNING


def _would_land_well(bot: Bot, throw: Throw, target: Vec3) -> bool:
    """Judged from the hand as it really points, and from where friends are now."""
    (yaw, pitch), tuning = bot.controls.look, bot.settings.grenades
    if bot.body.crouched or math.hypot(turn(yaw, throw.yaw), pitch - throw.pitch) > _STEADY:
        return False
    velocity = launch_velocity(yaw, pitch, throw.strength, tuning)
    return does_its_work(bot, foresee(bot.level.physics, bot.eye, velocity, tuning)[-1], target)
