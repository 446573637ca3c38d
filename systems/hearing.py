"""Hearing: shots, running feet and blasts give an inexact position. Being shot at gives a direction."""

import math

import numpy as np

from defilade.components import NOBODY, Body, Contact, Hearing, Noise
from defilade.engine.arrays import Vec3
from defilade.engine.physics import Layer
from defilade.engine.vectors import between, flat_distance, raised, stepped, yaw_towards
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.earshot import Pairs
from defilade.systems.memory import learn
from defilade.systems.signals import Heard

_BEARING_ERROR = 5.0  # degrees, at most, in the direction of a shot that hits or passes close
_MUFFLED_ERROR = 1.5  # times the usual error, through a wall


def make_noise(bot: Bot, reach: float) -> None:
    noise = bot.noise
    if reach >= noise.reach or bot.now - noise.made_at > bot.settings.senses.sound_interval:
        noise.reach, noise.made_at, noise.position = reach, bot.now, bot.position


def hear(arena: Arena, pairs: Pairs) -> None:
    """Each listener places the loudest enemy that it cannot see."""
    table, now, senses = arena.table, arena.world.time, arena.settings.senses
    _sound_footsteps(arena)
    reach = table[Noise.reach] * (now - table[Noise.made_at] <= senses.sound_interval)
    keenness = table[Hearing.keenness] * (now - table[Hearing.heard_at] >= senses.sound_interval - 1e-6)
    limit = reach[pairs.enemy] * keenness[pairs.bot]
    audible = (pairs.distance < limit).nonzero()[0]
    if not len(audible):
        return
    faintness = pairs.distance[audible] / limit[audible]
    order = np.argsort(pairs.bot[audible] + faintness, kind="stable")
    audible, faintness = audible[order], faintness[order]
    listeners, makers = pairs.bot[audible], pairs.enemy[audible]
    starts = np.flatnonzero(np.diff(listeners, prepend=-1)).tolist()
    chosen = []
    for start, end in zip(starts, [*starts[1:], len(audible)], strict=True):
        bot = arena.rows[listeners[start]]
        bot.hearing.heard_at = now
        for index in range(start, end):
            maker = arena.rows[makers[index]]
            contact = bot.memory.contacts.get(maker.id)
            if contact is None or contact.time < maker.noise.made_at:
                chosen.append(
                    (bot, maker, raised(maker.noise.position, maker.body.eye_height), faintness[index])
                )
                break
    if chosen:
        ears, mouths = np.array([bot.eye for bot, *_ in chosen]), np.array([each[2] for each in chosen])
        walled = arena.level.physics.blocked(ears, mouths, Layer.SHOTS).tolist()
        for (bot, maker, _, faint), muffled in zip(chosen, walled, strict=True):
            if not muffled or faint < senses.muffling:
                contact = _placed(bot, maker.id, maker.noise.position, maker.noise.made_at, muffled)
                if learn(bot, contact, senses.memory):
                    bot.emit(Heard(bot.id, maker.id, contact.position))


def hear_blast(arena: Arena, centre: Vec3) -> None:
    """A blast says nothing of who caused it, so it is only somewhere to look."""
    reach = arena.settings.combat.blast_loudness * arena.table[Hearing.keenness]
    distance = np.linalg.norm(arena.bodies.position - centre, axis=1)
    rows = (arena.bodies.active & (distance < reach)).nonzero()[0]
    ears = arena.bodies.position[rows]
    ears[:, 2] += arena.table[Body.eye_height][rows]
    walled = arena.level.physics.blocked(ears, np.tile(centre, (len(rows), 1)), Layer.SHOTS)
    heard = ~walled | (distance[rows] < reach[rows] * arena.settings.senses.muffling)
    for row, muffled in zip(rows[heard].tolist(), walled[heard].tolist(), strict=True):
        bot = arena.rows[row]
        bot.memory.leads[NOBODY] = _placed(bot, NOBODY, centre, bot.now, muffled)


def feel_shot(bot: Bot, shooter: int, origin: Vec3) -> None:
    """A hit or a near miss tells the bot which way the shooter is, but not how far."""
    bot.nerves.shot_at = now = bot.now
    senses = bot.settings.senses
    known = bot.memory.contacts.get(shooter)
    if known is not None and (known.visible or now - known.time < senses.sound_interval):
        known.expires = now + senses.memory
        return
    eye = bot.eye
    along = between(eye, origin, senses.guessed_range / max(math.dist(eye, origin), 1e-6))
    yaw = yaw_towards(eye, along) + bot.random.uniform(-_BEARING_ERROR, _BEARING_ERROR)
    guess = stepped((eye[0], eye[1], along[2]), yaw, flat_distance(eye, along))
    feet = raised(guess, -bot.standing_eye_height)
    learn(bot, Contact(shooter, "hit", now, feet, guess, senses.guessed_range), senses.memory)


def _placed(bot: Bot, maker: int, position: Vec3, time: float, muffled: bool) -> Contact:
    error = bot.settings.senses.sound_error * bot.distance_to(position) * (_MUFFLED_ERROR if muffled else 1)
    guess = stepped(position, bot.random.uniform(0, 360), error * bot.random.random())
    return Contact(maker, "sound", time, guess, raised(guess, bot.standing_eye_height), error)


def _sound_footsteps(arena: Arena) -> None:
    table, now, senses = arena.table, arena.world.time, arena.settings.senses
    velocity = table[Body.velocity]
    quiet = np.array([body.run_speed * senses.quiet_pace for body in arena.settings.bodies.values()])
    running = arena.bodies.active & (np.hypot(velocity[:, 0], velocity[:, 1]) > quiet[table[Body.shape]])
    drowned = (table[Noise.reach] > senses.footsteps) & (now - table[Noise.made_at] <= senses.sound_interval)
    rows = (running & ~drowned).nonzero()[0]
    table[Noise.reach][rows] = senses.footsteps
    table[Noise.made_at][rows] = now
    table[Noise.position][rows] = arena.bodies.position[rows]
