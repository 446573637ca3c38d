"""Hearing: shots, running feet and blasts give an inexact position. Being shot at gives a direction."""

import math

import numpy as np
from numpy.typing import ArrayLike

from defilade.components import NOBODY, Hearing, Noise
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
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
from defilade.systems.perception.broad_phase import pairs_within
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
    table, now, interval = arena.table, arena.world.time, arena.settings.senses.sound_interval
    _sound_footsteps(arena)
    makers = (table[Noise.made_at] >= now - interval).nonzero()[0]
    if not len(makers):
        return
    listeners = (arena.is_due & (table[Hearing.heard_at] <= now - interval + ROUNDING)).nonzero()[0]
    places, reach, keenness = table[Noise.position], table[Noise.reach], table[Hearing.keenness]
    makers = makers[arena.bodies.alive[makers]]
    listener, maker = pairs_within(arena, listeners, makers, places, reach.max() * keenness.max())
    offsets = places.take(maker, axis=0) - arena.bodies.position.take(listener, axis=0)
    distance, limit = np.hypot(offsets[:, 0], offsets[:, 1]), reach[maker] * keenness[listener]
    team = arena.bodies.team
    heeded = arena.hostility[team[listener], team[maker]]
    if arena.peaceful.any():  # those with no enemies are startled by anyone's gunfire
        heeded |= arena.peaceful[team[listener]] & (reach[maker] > arena.settings.senses.footsteps)
    near = ((distance < limit) & heeded).nonzero()[0]
    if not len(near):
        return
    faintness = distance[near] / limit[near]
    order = (listener[near] + faintness).argsort(kind="stable")
    listener, maker, faintness = listener[near[order]], maker[near[order]], faintness[order]
    mouths = places.take(maker, axis=0)
    mouths[:, 2] += arena.bodies.eye_height[maker]
    heard, muffled = carries(arena, listener, mouths, faintness)
    table[Hearing.heard_at][listener[heard]] = now
    clues, satisfied = arena.world.resource(Evidence).clues, -1
    for row, other, walled in zip(
        *(each[heard].tolist() for each in (listener, maker, muffled)), strict=True
    ):
        if row != satisfied:
            bot, enemy = arena.rows[row], arena.rows[other]
            known, made_at = bot.memory.contacts.get(enemy.id), enemy.noise.made_at
            if known is None or (known.time < made_at and not known.visible):
                owner = enemy.id if bot.side.hostile_to[enemy.side.index] else NOBODY
                clues.append(
                    (bot.id, _placed(bot, owner, enemy.noise.position, enemy.noise.reach, made_at, walled))
                )
                satisfied = row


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
    heard, muffled = carries(arena, rows, sources, distance[rows] / limit[rows])
    clues = arena.world.resource(Evidence).clues
    for row, walled in zip(rows[heard].tolist(), muffled[heard].tolist(), strict=True):
        bot = arena.rows[row]
        clues.append((bot.id, _placed(bot, NOBODY, place, reach, bot.now, walled)))


def hears(arena: Arena, bot: Bot, maker: Bot, feet: Vec3, reach: float) -> bool:
    """Whether a sound that `maker` made while it stood at `feet` carries to the bot."""
    distance, limit = bot.distance_to(feet), reach * arena.table[Hearing.keenness][bot.row]
    if distance >= limit:
        return False
    mouth = np.array([raised(feet, maker.body.eye_height)])
    return bool(carries(arena, np.array([bot.row]), mouth, np.array([distance / limit]))[0][0])


def carries(arena: Arena, listeners: Ints, sources: Floats, faintness: Floats) -> tuple[Flags, Flags]:
    """Whether each sound is heard, and whether through a wall. `faintness` is 1 at the end of its reach."""
    return through_walls(arena.sight, arena.settings.senses, arena.bodies.eyes(listeners), sources, faintness)


def through_walls(
    sight: LineOfSight, senses: SenseSettings, ears: ArrayLike, sources: Floats, faintness: Floats
) -> tuple[Flags, Flags]:
    """As `carries`, for any ears. The viewer plays sounds by it too."""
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


def _sound_footsteps(arena: Arena) -> None:
    table, now, senses, bodies = arena.table, arena.world.time, arena.settings.senses, arena.bodies
    quiet = np.array([quiet_speed(arena.settings, body) for body in arena.settings.bodies.values()])
    running = bodies.alive & (np.hypot(bodies.velocity[:, 0], bodies.velocity[:, 1]) > quiet[bodies.shape])
    drowned = (table[Noise.reach] > senses.footsteps) & (table[Noise.made_at] >= now - senses.sound_interval)
    rows = (running > drowned).nonzero()[0]
    table[Noise.reach][rows] = senses.footsteps
    table[Noise.made_at][rows] = now
    table[Noise.position][rows] = bodies.position.take(rows, axis=0)
