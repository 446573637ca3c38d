"""A bot notices a grenade once it has seen it, or heard it land."""

import math

import numpy as np

from defilade.components import Grenade, Grenades
from defilade.components.memory import Danger
from defilade.engine.arrays import Vec3
from defilade.engine.vectors import pitch_towards, turn, yaw_towards
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.evidence import Evidence
from defilade.systems.perception.hearing import carries

_CONCERN = 3.0  # times the blast's radius, within which a bot might walk into it
_SHAPE_OF_VIEW = 16 / 9  # its width over its height
_SAME_PLACE = 1.5  # metres


def notice_grenades(arena: Arena) -> None:
    flying = arena.world.resource(Grenades).flying
    if not flying:
        return
    kinds = [arena.settings.throwable(grenade.kind) for grenade in flying]
    offsets = arena.bodies.position[arena.due_rows] - np.array([g.arc[-1] for g in flying])[:, None]
    concern = np.array([_CONCERN * kind.radius * (kind.damage > 0) for kind in kinds])
    for which, index in np.argwhere((offsets * offsets).sum(axis=2) < concern[:, None] ** 2).tolist():
        bot, grenade, kind = arena.due[index], flying[which], kinds[which]
        is_own = grenade.thrower == bot.id
        if not expects(bot, grenade.arc[-1], grenade.bursts_at) and (
            is_own or _senses(arena, bot, grenade, kind.clatter)
        ):
            known_at = bot.now + (0.0 if is_own else bot.vision.reaction_time)
            danger = Danger(grenade.arc[-1], known_at, grenade.bursts_at, kind.reach)
            arena.world.resource(Evidence).grenades.append((bot.id, danger))


def expects(bot: Bot, place: Vec3, until: float) -> bool:
    return any(d.until >= until and math.dist(d.place, place) < _SAME_PLACE for d in bot.memory.dangers)


def _senses(arena: Arena, bot: Bot, grenade: Grenade, clatter: float) -> bool:
    distance = bot.distance_to(grenade.position)
    if grenade.bounced and distance < (limit := clatter * bot.hearing.keenness):
        heard, _ = carries(
            arena, np.array([bot.row]), np.array([grenade.position]), np.array([distance / limit])
        )
        if heard[0]:
            return True
    off_centre = math.hypot(
        turn(bot.transform.yaw, yaw_towards(bot.eye, grenade.position)),
        (pitch_towards(bot.eye, grenade.position) - bot.transform.pitch) * _SHAPE_OF_VIEW,
    )
    in_view = distance < bot.vision.range and off_centre <= bot.vision.field_of_view / 2
    return in_view and bot.has_line(bot.eye, grenade.position)
