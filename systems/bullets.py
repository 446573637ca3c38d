"""Where this tick's bullets go: through fences, into walls and bodies, and past ears."""

import math
from dataclasses import dataclass, field

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.physics import Layer
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.damage import wound
from defilade.systems.hearing import feel_shot
from defilade.systems.props import damage_prop
from defilade.systems.signals import Shot

_TORSO = 0.8  # of the body's radius
_HEAD = 0.4  # of the body's radius
_HEAD_HEIGHT = 0.28  # metres
_SPLASH = 2.0  # metres behind the wall that it hits within which a bullet still frightens
_MOST_LAYERS = 8  # faces that a bullet can pass through
_PAST = 0.01  # metres beyond a face at which a bullet flies on


@dataclass(slots=True)
class Bullet:
    shooter: Bot
    start: Vec3
    direction: Vec3
    length: float = 0.0  # metres flown
    struck: list[tuple[float, int]] = field(default_factory=list)  # distance and part, nearest first
    near: list[Bot] = field(default_factory=list)

    def at(self, distance: float) -> Vec3:
        (x, y, z), (dx, dy, dz) = self.start, self.direction
        return x + dx * distance, y + dy * distance, z + dz * distance


def fly(arena: Arena, bullets: list[Bullet]) -> None:
    starts = np.array([bullet.start for bullet in bullets])
    ends = np.array([bullet.at(bullet.shooter.gun.range) for bullet in bullets])
    hits = arena.level.physics.cast(starts, ends, Layer.SHOTS, partial=True)
    for bullet, fraction, part in zip(bullets, hits.fraction.tolist(), hits.part.tolist(), strict=True):
        bullet.length = fraction * bullet.shooter.gun.range
        if part >= 0:
            _pierce(arena, bullet, part)
    _find_bodies(arena, bullets, starts)
    for bullet in bullets:
        _land(arena, bullet)


def _pierce(arena: Arena, bullet: Bullet, part: int) -> None:
    parts, reach = arena.level.imported.parts, bullet.shooter.gun.range
    for _ in range(_MOST_LAYERS):
        if all(part != earlier for _, earlier in bullet.struck):
            bullet.struck.append((bullet.length, part))
        if parts[part].surface.protection >= 1:
            return
        flown = bullet.length + _PAST
        start, end = np.array([bullet.at(flown)]), np.array([bullet.at(reach)])
        hits = arena.level.physics.cast(start, end, Layer.SHOTS, partial=True)
        bullet.length, part = flown + float(hits.fraction[0]) * (reach - flown), int(hits.part[0])
        if part < 0:
            return


def _find_bodies(arena: Arena, bullets: list[Bullet], starts: Floats) -> None:
    """Note the bodies near each bullet's line, seen from above."""
    bodies, combat = arena.bodies, arena.settings.combat
    width = max(combat.near_miss, *(shape.radius for shape in arena.settings.bodies.values()))
    ways = np.array([bullet.direction[:2] for bullet in bullets])
    ways /= np.maximum(np.hypot(ways[:, :1], ways[:, 1:]), 1e-9)
    x, y = bodies.position[:, 0], bodies.position[:, 1]
    beside = ways[:, :1] * y - ways[:, 1:] * x
    beside -= ways[:, :1] * starts[:, 1:2] - ways[:, 1:] * starts[:, :1]
    which, rows = np.divmod((np.abs(beside) < width).ravel().nonzero()[0], len(x))
    along = (x[rows] - starts[which, 0]) * ways[which, 0] + (y[rows] - starts[which, 1]) * ways[which, 1]
    lengths = np.array([bullet.length + _SPLASH for bullet in bullets])
    keep = bodies.active[rows] & (along > -width) & (along < lengths[which])
    for index, row in zip(which[keep].tolist(), rows[keep].tolist(), strict=True):
        bullet, bot = bullets[index], arena.rows[row]
        if bot is not bullet.shooter and (combat.friendly_fire or bot.side is not bullet.shooter.side):
            bullet.near.append(bot)


def _land(arena: Arena, bullet: Bullet) -> None:
    shooter, victim, multiplier = bullet.shooter, None, 1.0
    for bot in bullet.near:
        (x, y, z), radius = bot.position, bot.shape.radius
        top = z + bot.body.eye_height + bot.shape.eye_depth
        torso = _entry(bullet, x, y, radius * _TORSO, z, top - _HEAD_HEIGHT)
        head = _entry(bullet, x, y, radius * _HEAD, top - _HEAD_HEIGHT, top)
        if min(torso, head) < bullet.length:
            victim, bullet.length = bot, min(torso, head)
            multiplier = shooter.gun.head_multiplier if head < torso else 1.0
    damage = shooter.gun.damage
    for distance, index in bullet.struck:
        if distance <= bullet.length:
            part = arena.level.imported.parts[index]
            if part.surface.destructible or part.surface.explosive:
                damage_prop(arena, part.node, damage, shooter.id)
            damage *= 1 - part.surface.protection
    if victim:
        wound(arena, victim, damage * multiplier, shooter.id, bullet.start)
    for bot in bullet.near:
        if bot.side is not shooter.side and (bot is victim or _passes_close(bullet, bot)):
            nerves = bot.nerves
            nerves.suppression = min(1.0, nerves.suppression + bot.settings.combat.suppression_per_round)
            feel_shot(bot, shooter.id, bullet.start)
    arena.world.emit(Shot(shooter.id, bullet.start, bullet.at(bullet.length), victim.id if victim else None))


def _entry(bullet: Bullet, x: float, y: float, radius: float, bottom: float, top: float) -> float:
    """The distance at which the bullet enters an upright cylinder, or infinity."""
    (sx, sy, sz), (dx, dy, dz) = bullet.start, bullet.direction
    level = max(dx * dx + dy * dy, 1e-12)
    nearest = ((x - sx) * dx + (y - sy) * dy) / level
    inside = radius * radius - (sx + dx * nearest - x) ** 2 - (sy + dy * nearest - y) ** 2
    if inside < 0:
        return math.inf
    half, dz = math.sqrt(inside / level), dz or 1e-12
    low, high = sorted(((bottom - sz) / dz, (top - sz) / dz))
    enters = max(nearest - half, low, 0.0)
    return enters if enters <= min(nearest + half, high) else math.inf


def _passes_close(bullet: Bullet, bot: Bot) -> bool:
    (x, y, z), (sx, sy, sz), (dx, dy, dz) = bot.eye, bullet.start, bullet.direction
    along = (x - sx) * dx + (y - sy) * dy + (z - sz) * dz
    close = math.dist((x, y, z), bullet.at(along)) < bot.settings.combat.near_miss
    return close and 0 < along < bullet.length + _SPLASH
