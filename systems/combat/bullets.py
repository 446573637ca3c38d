"""Where this tick's bullets go: through fences and thin cover, into walls and bodies, and past ears."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
from defilade.engine.kernels import bodies_along
from defilade.engine.physics import Layer
from defilade.engine.physics.server import PAST_SURFACE
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3, checked_point, direction, pitch_towards, yaw_towards
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.damage import come_under_fire, wound
from defilade.systems.perception.hearing import let_bots_hear, sound
from defilade.systems.settings import WeaponSpec
from defilade.systems.signals import Shot
from defilade.systems.world.props import damage_prop

_TORSO = 0.8  # of the body's radius
_HEAD = 0.4  # of the body's radius
_HEAD_HEIGHT = 0.28  # metres
SPLASH = 2.0  # metres behind the wall that it hits within which a bullet still frightens
_MOST_LAYERS = 8  # faces that a bullet can pass through
_PAST = 0.01  # metres beyond a face at which a bullet flies on
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # radians round from one pellet to the next


@saved_as("Bullets")
@dataclass(slots=True)
class Bullets:
    """Those that have been fired and are yet to fly: each one's start, direction, weapon and shooter."""

    fired: list[tuple[Vec3, Vec3, str, int | None]] = field(default_factory=list)


@dataclass(slots=True)
class Bullet:
    shooter: Bot | None
    gun: WeaponSpec
    start: Vec3
    direction: Vec3
    length: float = 0.0  # metres flown
    # The distance, the part and the share of the damage that it stops; nearest first.
    struck: list[tuple[float, int, float]] = field(default_factory=list)
    # Each body near its line; the distances to its torso and its head; and its eyes', along and off the line.
    near: list[tuple[Bot, float, float, float, float]] = field(default_factory=list)
    victim: Bot | None = None

    def at(self, distance: float) -> Vec3:
        (x, y, z), (dx, dy, dz) = self.start, self.direction
        return x + dx * distance, y + dy * distance, z + dz * distance


def fire_bullet(
    world: World, start: Vec3, towards: Vec3, weapon: str = "rifle", by: Bot | int | None = None
) -> None:
    """Fire one round of that weapon from `start` through `towards`, with its noise and no spread.

    It flies in this tick's "fire" phase, or the next tick's if that is past. `by` gets the blame.
    """
    start, towards = checked_point(start, "A bullet's start"), checked_point(towards, "A bullet's mark")
    arena = world.service(Arena)
    if not math.dist(start, towards):
        raise InputError(f"A bullet cannot fly from {start} towards {towards}. Give two different points.")
    loudness = named(arena.settings.weapons, weapon, "weapon").loudness
    shooter = None if by is None else arena.handle(by)
    if shooter and start == shooter.eye:
        sound(shooter, loudness)
    else:
        let_bots_hear(world, start, loudness, shooter)
    send_bullet(world, start, towards, weapon, shooter.id if shooter else None)


def send_bullet(world: World, start: Vec3, towards: Vec3, weapon: str, by: int | None) -> None:
    """As `fire_bullet`, with no noise and no checks."""
    (x, y, z), length = start, math.dist(start, towards)
    way = (towards[0] - x) / length, (towards[1] - y) / length, (towards[2] - z) / length
    world.resource(Bullets).fired.append((start, way, weapon, by))


def note_shot(arena: Arena, shooter: Bot | None, start: Vec3, end: Vec3, victim: Bot | None) -> None:
    """A round that another program has flown is heard, and frightens. It wounds nobody."""
    gun, length = shooter.gun if shooter else arena.settings.weapons["rifle"], math.dist(start, end)
    if shooter:
        sound(shooter, gun.loudness)
    else:
        let_bots_hear(arena.world, start, gun.loudness)
    way = as_vec3(np.subtract(end, start) / max(length, _PAST))
    bullet = Bullet(shooter, gun, start, way, length, victim=victim)
    _find_bodies(arena, [bullet])
    _make_known(arena, [bullet], bullet)


def fly_bullets(world: World) -> None:
    fired = world.resource(Bullets).fired
    if fired:
        arena = world.service(Arena)
        guns = arena.settings.weapons
        rounds = [_pellets(arena.bots.get(by or 0), named(guns, gun), at, way) for at, way, gun, by in fired]
        _fly(arena, [pellet for pellets in rounds for pellet in pellets])
        for pellets in rounds:
            _land(arena, pellets)
        fired.clear()


def _pellets(shooter: Bot | None, gun: WeaponSpec, start: Vec3, way: Vec3) -> list[Bullet]:
    """The first flies true, and any others fill the weapon's cone evenly."""
    pellets = [Bullet(shooter, gun, start, way)]
    for number in range(1, gun.pellets):
        off, angle = gun.cone * math.sqrt(number / (gun.pellets - 1)), number * _GOLDEN_ANGLE
        yaw, pitch = yaw_towards((0, 0, 0), way), pitch_towards((0, 0, 0), way)
        aside = direction(yaw + off * math.cos(angle), pitch + off * math.sin(angle))
        pellets.append(Bullet(shooter, gun, start, aside))
    return pellets


def _fly(arena: Arena, bullets: list[Bullet]) -> None:
    starts = np.array([bullet.start for bullet in bullets])
    ends = np.array([bullet.at(bullet.gun.range) for bullet in bullets])
    hits = arena.level.physics.cast(starts, ends, Layer.SHOTS, partial=True)
    for bullet, fraction, part in zip(bullets, hits.fraction.tolist(), hits.part.tolist(), strict=True):
        bullet.length = fraction * bullet.gun.range
        if part >= 0:
            _pierce(arena, bullet, part)
    _find_bodies(arena, bullets)


def _pierce(arena: Arena, bullet: Bullet, part: int) -> None:
    parts, reach, power = arena.level.physics.parts, bullet.gun.range, bullet.gun.penetration
    for _ in range(_MOST_LAYERS):
        surface, depth = parts[part].surface, 0.0
        if surface.protection >= 1:
            # What stops bullets and not sight was made to, as armoured glass is.
            depth = _depth(arena, bullet, power) if power and surface.concealment >= 1 else math.inf
            bullet.struck.append((bullet.length, part, depth / power if depth < power else 1.0))
            if depth >= power:
                return
            power -= depth
        elif all(part != earlier for _, earlier, _ in bullet.struck):
            bullet.struck.append((bullet.length, part, surface.protection))
        flown = bullet.length + depth + _PAST
        if flown >= reach:
            return
        start, end = np.array([bullet.at(flown)]), np.array([bullet.at(reach)])
        hits = arena.level.physics.cast(start, end, Layer.SHOTS, partial=True)
        bullet.length, part = flown + float(hits.fraction[0]) * (reach - flown), int(hits.part[0])
        if part < 0:
            return


def _depth(arena: Arena, bullet: Bullet, most: float) -> float:
    """Metres through the solid that the bullet has reached; infinite if its far side is not within `most`.

    It is measured square to the face too, so that the corner of a thick wall is not taken for a thin one.
    """
    physics, entry, way = arena.level.physics, np.array(bullet.at(bullet.length)), np.array(bullet.direction)
    face = physics.cast(entry - way * PAST_SURFACE, [entry + way * PAST_SURFACE], Layer.SHOTS)
    if face.part[0] < 0 or face.from_behind[0]:
        return math.inf
    ways = np.array([way, -face.normal[0]])
    exits = physics.cast(entry + ways * PAST_SURFACE, entry + ways * most, Layer.SHOTS)
    if not (exits.from_behind & (exits.part == face.part[0])).all():
        return math.inf
    return PAST_SURFACE + float(exits.fraction[0]) * (most - PAST_SURFACE)


def _find_bodies(arena: Arena, bullets: list[Bullet]) -> None:
    """Note the bodies near each bullet's line that it can wound or frighten."""
    bodies, combat, shapes = arena.bodies, arena.settings.combat, tuple(arena.settings.bodies.values())
    width = max(combat.near_miss, *[shape.radius for shape in shapes])
    lines = np.array([(*bullet.start, *bullet.direction, bullet.length + SPLASH) for bullet in bullets])
    found = bodies_along(
        lines, width, _hit_sizes(shapes), bodies.alive, bodies.position, bodies.eye_height, bodies.shape
    )
    for bullet, near in zip(bullets, found, strict=True):
        shooter = bullet.shooter
        for row, torso, head, along, off in near:
            bot = arena.rows[row]
            if not shooter or (bot is not shooter and (combat.friendly_fire or bot.side is not shooter.side)):
                bullet.near.append((bot, torso, head, along, off))


@lru_cache(maxsize=8)
def _hit_sizes(shapes: tuple[BodyShape, ...]) -> Floats:
    return np.array([(s.radius * _TORSO, s.radius * _HEAD, _HEAD_HEIGHT, s.eye_depth) for s in shapes])


def _land(arena: Arena, pellets: list[Bullet]) -> None:
    """A round is one `Shot`, along a pellet that hit if any did, and one wound to each body that it hit."""
    shooter, start = pellets[0].shooter, pellets[0].start
    by = shooter.id if shooter else None
    harm: dict[Bot, float] = {}
    for pellet in pellets:
        damage = _strike(arena, pellet, by)
        if pellet.victim:
            harm[pellet.victim] = harm.get(pellet.victim, 0.0) + damage
    for victim, damage in harm.items():
        wound(arena, victim, damage, by, start)
    told = max(pellets, key=lambda p: harm[p.victim] if p.victim else -1.0) if harm else pellets[0]
    _make_known(arena, pellets, told)


def _make_known(arena: Arena, pellets: list[Bullet], told: Bullet) -> None:
    """Frighten those whom a round has hit or passed, and emit its `Shot` along `told`."""
    shooter, start = told.shooter, told.start
    by = shooter.id if shooter else None
    under_fire: dict[Bot, None] = {}
    for pellet in pellets:
        for bot, _, _, along, off in pellet.near:
            is_close = off < arena.settings.combat.near_miss and 0 < along < pellet.length + SPLASH
            if bot is pellet.victim or (is_close and _is_suppressed_by(bot, shooter)):
                under_fire[bot] = None
    for bot in under_fire:
        come_under_fire(arena, bot, shooter, start)
    if shooter:
        shooter.side.state.shots += 1
    arena.world.emit(Shot(by, start, told.at(told.length), told.victim.id if told.victim else None))


def _strike(arena: Arena, bullet: Bullet, by: int | None) -> float:
    """Stop the bullet at the first body, damage the props on its way, and return what it does to the body."""
    multiplier = 1.0
    for bot, torso, head, _, _ in bullet.near:
        if min(torso, head) < bullet.length:
            bullet.victim, bullet.length = bot, min(torso, head)
            multiplier = bullet.gun.head_multiplier if head < torso else 1.0
    damage = bullet.gun.damage
    for distance, index, stopped in bullet.struck:
        if distance <= bullet.length:
            part = arena.level.physics.parts[index]
            if part.surface.destructible or part.surface.explosive:
                damage_prop(arena, part.node, damage, by)
            damage *= 1 - stopped
    return damage * multiplier


def _is_suppressed_by(bot: Bot, shooter: Bot | None) -> bool:
    """A soldier is not frightened by its allies' fire."""
    if shooter is None or not bot.inventory.weapons:
        return True
    return bot.side.hostile_to[shooter.side.index] or shooter.side.hostile_to[bot.side.index]
