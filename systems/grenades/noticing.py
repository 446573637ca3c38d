"""A bot knows of a grenade only once it has seen it, heard it land, or been warned of it."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import Grenade, Grenades
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.vectors import pitch_towards, turn, yaw_towards
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_CONCERN = 3.0  # times the blast's radius, within which a bot might walk into it
_SHAPE_OF_VIEW = 16 / 9  # its width over its height
_SAME_PLACE = 1.5  # metres


@dataclass(frozen=True, slots=True)
class Danger:
    """A blast that a bot expects."""

    place: Vec3
    known_at: float  # the bot has reacted by then
    until: float


DANGERS = Key[tuple[Danger, ...]]("dangers", ())


def notice_grenades(arena: Arena) -> None:
    flying = arena.world.resource(Grenades).flying
    if not (flying and arena.due):
        return
    offsets = arena.bodies.position[arena.due_rows] - np.array([g.arc[-1] for g in flying])[:, None]
    tuning = arena.settings.grenades
    near = (offsets * offsets).sum(axis=2) < (_CONCERN * tuning.radius) ** 2
    for which, index in np.argwhere(near).tolist():
        bot, grenade = arena.due[index], flying[which]
        place, until = grenade.arc[-1], grenade.bursts_at
        if _expects(bot, place, until):
            if (
                bot.distance_to(place) < tuning.radius + 2 * tuning.margin
                and bot.mind.state != "dodge_grenade"
            ):
                bot.alert()
            continue
        if grenade.thrower == bot.id:
            expect(bot, place, until, 0.0)
        elif _senses(bot, grenade):
            expect(bot, place, until, bot.vision.reaction_time)
            if not bot.soldier.player:
                bot.call_out("grenade_seen", "Grenade, move")
                warn_teammates(bot, place, until, bot.vision.reaction_time)


def expect(bot: Bot, place: Vec3, until: float, delay: float) -> None:
    if not _expects(bot, place, until):
        live = (danger for danger in bot.blackboard[DANGERS] if danger.until > bot.now)
        bot.blackboard[DANGERS] = (*live, Danger(place, bot.now + delay, until))


def warn_teammates(bot: Bot, place: Vec3, until: float, delay: float = 0.0) -> None:
    if bot.side.options.teamwork and bot.may("radio"):
        for mate in bot.teammates:
            expect(mate, place, until, delay + bot.settings.senses.radio_delay)


def _expects(bot: Bot, place: Vec3, until: float) -> bool:
    return any(d.until >= until and math.dist(d.place, place) < _SAME_PLACE for d in bot.blackboard[DANGERS])


def _senses(bot: Bot, grenade: Grenade) -> bool:
    distance = bot.distance_to(grenade.position)
    if grenade.bounced and distance < bot.settings.grenades.clatter * bot.hearing.keenness:
        return True
    off_centre = math.hypot(
        turn(bot.transform.yaw, yaw_towards(bot.eye, grenade.position)),
        (pitch_towards(bot.eye, grenade.position) - bot.transform.pitch) * _SHAPE_OF_VIEW,
    )
    in_view = distance <= bot.vision.range and off_centre <= bot.vision.field_of_view / 2
    return in_view and bot.has_line(bot.eye, grenade.position)
