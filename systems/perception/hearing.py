"""Hearing: shots, running feet and blasts give an inexact position. Being shot at gives a direction."""

import math

import numpy as np
from numpy.typing import ArrayLike

from defilade.components import NOBODY, Hearing
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
from defilade.engine.kernels import listen, sound_footsteps
from defilade.engine.vectors import (
    as_vec3,
    between,
    checked_point,
    flat_distance,
    raised,
    stepped,
    yaw_towards,
)
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.evidence import Clue, Evidence
from defilade.systems.settings import Settings
from defilade.systems.settings.tuning import SenseSettings
from defilade.systems.signals import NoiseMade
from defilade.systems.world.ground import ground_at
from defilade.systems.world.line_of_sight import LineOfSight

_BEARING_ERROR = 5.0  # degrees, at most, in the direction of a shot that hits or passes close
_MUFFLED_ERROR = 1.5  # times the usual error, through a wall
_OFF_THE_FLOOR = 0.05  # metres, so that the floor does not muffle a sound that is made on it


def make_noise(
    world: World, at: Vec3 | None, reach: float, by: Bot | int | None = None, *, stream: str = "bounce"
) -> None:
    """Make a sound that carries `reach` metres in the open; with no `at`, where `by` stands.

    The enemies of `by` take it for that entity. With no `by`, it gives all who hear it somewhere to look.
    The viewer plays `stream`: a shipped sound's name, a file, or "" for nothing.
    """
    let_bots_hear(world, at, reach, by)
    maker = None if by is None else world.service(Arena).handle(by)
    place = maker.eye if maker and at is None else raised(as_vec3(at), _OFF_THE_FLOOR)
    world.emit(NoiseMade(maker.id if maker else None, place, float(reach), str(stream)))


def let_bots_hear(world: World, at: Vec3 | None, reach: float, by: Bot | int | None = None) -> None:
    """As `make_noise`, for what has a signal and a sound of its own."""
    arena = world.service(Arena)
    at = None if at is None else checked_point(at, "The place of a noise")
    if (at is None and by is None) or not 0 <= reach < math.inf:
        raise InputError(f"A noise at {at} cannot carry {reach} m. Give a place and a distance of 0 or more.")
    if by is not None:
        maker = arena.handle(by)
        sound(maker, reach, at and (ground_at(arena.level, at) or at))
    elif at is not None:
        arena.refresh()
        _hear_unowned(arena, at, reach)


def sound(maker: Bot, reach: float, feet: Vec3 | None = None) -> None:
    """An entity is heard by the loudest sound that it has made lately."""
    noise, now = maker.noise, maker.now
    if reach >= noise.reach or now - noise.made_at > maker.settings.senses.sound_interval:
        noise.reach, noise.made_at, noise.position = reach, now, feet or maker.position


def hear(arena: Arena) -> None:
    """Each listener places the loudest enemy that it can hear, and has no newer word of."""
    settings, now, bodies = arena.settings, arena.world.time, arena.body_table
    senses, quiet = settings.senses, [quiet_speed(settings, body) for body in settings.bodies.values()]
    since = now - senses.sound_interval
    sound_footsteps(bodies, quiet, senses.footsteps, since, now)
    heard = listen(
        bodies,
        arena.contacts.table,
        arena.due_rows,
        now,
        since,
        rested=since + ROUNDING,
        startling=senses.footsteps,  # those with no enemies are startled by anyone's gunfire
        muffling=senses.muffling,
        shielded=arena.clear_sight.shielded,
    )
    for listener, maker, muffled in heard:
        bot, enemy = arena.rows[listener], arena.rows[maker]
        owner, noise = enemy.id if bot.side.hostile_to[enemy.side.index] else NOBODY, enemy.noise
        clue = _placed(bot, owner, noise.position, noise.reach, noise.made_at, muffled)
        arena.world.resource(Evidence).clues.append((bot.id, clue))


def feel_shot(arena: Arena, bot: Bot, shooter: int, origin: Vec3) -> None:
    """A hit or a near miss tells the bot which way the shooter is, but not how far."""
    bot.nerves.shot_at = now = bot.now
    if not bot.has_memory:
        return
    eye, guessed = bot.eye, bot.settings.senses.guessed_range
    along = between(eye, origin, guessed / max(math.dist(eye, origin), 1e-6))
    yaw = yaw_towards(eye, along) + bot.random.uniform(-_BEARING_ERROR, _BEARING_ERROR)
    guess = stepped((eye[0], eye[1], along[2]), yaw, flat_distance(eye, along))
    clue = Clue(shooter, "hit", now, raised(guess, -bot.standing_eye_height), guess, guessed, math.inf)
    arena.world.resource(Evidence).clues.append((bot.id, clue))


def _hear_unowned(arena: Arena, place: Vec3, reach: float) -> None:
    limit = reach * arena.table[Hearing.keenness]
    distance = np.linalg.norm(arena.bodies.position - place, axis=1)
    rows = (arena.bodies.alive & (distance < limit)).nonzero()[0]
    sources = np.full((len(rows), 3), raised(place, _OFF_THE_FLOOR))
    ears, faintness = arena.bodies.eyes(rows), distance[rows] / limit[rows]
    heard, muffled = through_walls(arena.clear_sight, arena.settings.senses, ears, sources, faintness)
    clues = arena.world.resource(Evidence).clues
    for row, walled in zip(rows[heard].tolist(), muffled[heard].tolist(), strict=True):
        bot = arena.rows[row]
        clues.append((bot.id, _placed(bot, NOBODY, place, reach, bot.now, walled)))


def hears(arena: Arena, bot: Bot, maker: Bot, feet: Vec3, reach: float) -> bool:
    """Whether a sound that `maker` made while it stood at `feet` carries to the bot."""
    mouth = raised(feet, maker.body.eye_height)
    return reaches(arena, bot.eye, mouth, bot.distance_to(feet), reach * bot.hearing.keenness)


def reaches(arena: Arena, ears: Vec3, source: Vec3, distance: float, limit: float) -> bool:
    """Whether one sound is heard, which would carry `limit` metres in the open."""
    if distance < limit * arena.settings.senses.muffling:
        return True
    return distance < limit and arena.clear_sight.first_shield(ears, source) is None


def through_walls(
    sight: LineOfSight, senses: SenseSettings, ears: ArrayLike, sources: Floats, faintness: Floats
) -> tuple[Flags, Flags]:
    """Whether each sound is heard, and whether through a wall. `faintness` is 1 at the end of its reach.

    The viewer plays sounds by it too.
    """
    muffled = sight.shielded(ears, sources)
    return ~muffled | (faintness < senses.muffling), muffled


def quiet_speed(settings: Settings, body: BodyShape) -> float:
    """The fastest that it can go without footsteps, in m/s."""
    return body.run_speed * settings.senses.quiet_pace


def _placed(bot: Bot, maker: int, position: Vec3, reach: float, time: float, muffled: bool) -> Clue:
    error = bot.settings.senses.sound_error * bot.distance_to(position) * (_MUFFLED_ERROR if muffled else 1)
    guess = stepped(position, bot.random.uniform(0, 360), error * bot.random.random())
    eye, strength = raised(guess, bot.standing_eye_height), reach / bot.settings.stealth.alarming_noise
    return Clue(maker, "sound", time, guess, eye, error, error, strength=strength)
