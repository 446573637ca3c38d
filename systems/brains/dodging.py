"""Running from a grenade or out of a fire, which comes before all but a desperate order."""

from dataclasses import dataclass

import numpy as np

from defilade.components.grenades import Effect
from defilade.components.memory import Danger
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import (
    RUNNING,
    Action,
    Candidates,
    Key,
    PositionQuery,
    Sequence,
    Status,
    condition,
)
from defilade.engine.vectors import flat_distance, raised
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates, direct, distances, near, reachable
from defilade.systems.world.areas_of_effect import in_fire

SINGED = 0.3  # metres beyond a fire that count as in it
_REFUGE = Key[tuple[tuple[Danger, ...], Vec3] | None]("@refuge", None)  # from those dangers
_BEYOND = 3.0  # metres past a blast's reach that a refuge is looked for
_AT_REFUGE = 0.6  # metres


@dataclass(slots=True)
class Flight:
    bot: Bot
    dangers: tuple[Danger, ...]


def known_dangers(bot: Bot, effect: Effect) -> tuple[Danger, ...]:
    known, now = [], bot.now
    for danger in bot.memory.dangers:
        if danger.effect == effect and danger.known_at <= now < danger.until:
            known.append(danger)
    return tuple(known)


def fires_under(bot: Bot) -> tuple[Danger, ...]:
    fires = known_dangers(bot, "fire") if bot.may("avoiding_fire") else ()
    close = (f for f in fires if flat_distance(f.place, bot.position) <= f.radius + SINGED)  # spares the rays
    return tuple(f for f in close if in_fire(bot.sight, f.place, f.radius + SINGED, bot.position)[0])


@condition
def stands_in_fire(bot: Bot) -> bool:
    if not (bot.memory.dangers and bot.has_legs):
        return False
    if fires_under(bot):
        return True
    if (fled := bot.blackboard[_REFUGE]) and any(danger.effect == "fire" for danger in fled[0]):
        del bot.blackboard[_REFUGE]
    return False


@condition
def is_near_a_grenade(bot: Bot) -> bool:
    """From when it finds itself in reach of the blast until the blast, so that it does not walk back in."""
    if not (bot.memory.dangers and bot.has_legs and bot.may("dodging_grenades")):
        return False
    fled = bot.blackboard[_REFUGE]
    for danger in known_dangers(bot, "blast"):
        if fled is not None and danger in fled[0]:
            return True
        is_in_reach = bot.distance_to(danger.place) < danger.reach
        if is_in_reach and not bot.sight.first_shield(
            danger.place, raised(bot.position, bot.standing_eye_height)
        ):
            return True
    return False


def run_from_grenade(bot: Bot) -> Status:
    dangers, fled = known_dangers(bot, "blast") + fires_under(bot), bot.blackboard[_REFUGE]
    if fled is None or any(danger not in fled[0] for danger in dangers):
        fled = bot.blackboard[_REFUGE] = (
            dangers,
            bot.ask(refuge, Flight(bot, dangers)).position or bot.position,
        )
    bot.walk_to(fled[1])
    bot.mind.intent.on_the_run = bot.distance_to(fled[1]) > _AT_REFUGE
    return RUNNING


def ground_about(flight: Flight) -> Candidates:
    tactical, reach = flight.bot.level.tactical, max(danger.reach for danger in flight.dangers)
    return cells_as_candidates(tactical, tactical.cells_near(flight.bot.position, reach + _BEYOND))


def out_of_the_blast(flight: Flight, places: Candidates) -> Floats:
    """-1 on top of a grenade, and 0 beyond its reach or behind a wall."""
    heads, harm = places.positions + np.array([0, 0, flight.bot.standing_eye_height]), np.zeros(len(places))
    for danger in flight.dangers:
        nearness = np.maximum(1 - distances(places, danger.place) / danger.reach, 0)
        harm += nearness * ~flight.bot.sight.shielded(danger.place, heads)
    return -harm


def not_past_it(flight: Flight, places: Candidates) -> Floats:
    """Less for each metre by which a place lies on a grenade's side of the bot."""
    ways = np.array([danger.place for danger in flight.dangers]) - flight.bot.position
    ways /= np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1.0)
    return np.asarray(-np.maximum((places.positions - flight.bot.position) @ ways.T, 0).sum(axis=1))


# The weights are in metres of running.
refuge = PositionQuery(
    ground_about,
    require=[reachable],
    prefer={out_of_the_blast: 40, not_past_it: 0.6, near: 1, direct: 1},
    name="a refuge from a grenade",
    batch=10,
)
dodge_grenade = Sequence(is_near_a_grenade, Action(run_from_grenade, "dodge_grenade"), name="dodge a grenade")
leave_fire = Sequence(stands_in_fire, Action(run_from_grenade, "leave_fire"), name="get out of a fire")
