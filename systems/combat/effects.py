"""What a throwable does as it bursts: a blast, a cloud of smoke, a flash or a fire."""

import numpy as np

from defilade.components import Grenade, Grenades, Transform, Vision
from defilade.components.grenades import AreaEffect
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.physics import Layer
from defilade.engine.vectors import direction, raised
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.combat.damage import wound
from defilade.systems.combat.explosions import detonate
from defilade.systems.perception.hearing import let_bots_hear
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.signals import Blinded, FireDoused, GrenadeBurst
from defilade.systems.world.areas_of_effect import in_fire, is_doused

_FULL_GLARE, _NO_GLARE = 45.0, 120.0  # degrees between the look and a flash
_POINT_BLANK = 0.3  # of a flash's radius, within which it loses nothing with distance
_BLINK = 0.15  # seconds of blindness that do not count
_BURN_INTERVAL = 0.25  # seconds between two wounds from a fire
_LONGEST_FALL = 30.0  # metres, for smoke or fire that bursts in the air
_OFF_THE_GROUND = 0.06  # metres


def burst(arena: Arena, grenade: Grenade, kind: GrenadeSettings) -> None:
    world, place = arena.world, grenade.position
    if kind.effect == "blast":
        detonate(arena, place, kind.damage, kind.radius, grenade.thrower)
        return
    if kind.effect == "flash":
        let_bots_hear(world, place, kind.radius)
        _blind(arena, grenade, kind)
    else:
        floor = arena.level.physics.ray(place, raised(place, -_LONGEST_FALL), Layer.MOVEMENT)
        place = raised(floor.point, _OFF_THE_GROUND) if floor else place
        grenades, now = world.resource(Grenades), world.time
        area = AreaEffect(place, kind.radius, now, now + kind.lasts, grenade.thrower, grenade.kind)
        (grenades.smokes if kind.effect == "smoke" else grenades.fires).append(area)
    world.emit(GrenadeBurst(grenade.thrower, place, grenade.kind, kind.effect, kind.radius))


def blindness(kind: GrenadeSettings, offsets: Floats, looks: Floats) -> Floats:
    """Seconds, for eyes that have a line to a flash. `offsets` lead to it, and `looks` are of unit length."""
    metres = np.maximum(np.linalg.norm(offsets, axis=-1), 1e-6)
    angle = np.degrees(np.arccos(np.clip((offsets * looks).sum(axis=-1) / metres, -1, 1)))
    glare = np.interp(angle, (_FULL_GLARE, _NO_GLARE), (1, 0))
    return np.asarray(kind.lasts * glare * np.interp(metres / kind.radius, (_POINT_BLANK, 1), (1, 0)))


def _blind(arena: Arena, grenade: Grenade, kind: GrenadeSettings) -> None:
    table, now = arena.table, arena.world.time
    near = np.linalg.norm(arena.bodies.position - grenade.position, axis=1) < kind.radius
    rows = (near & arena.bodies.alive & table.has(Vision)).nonzero()[0]
    if not len(rows):
        return
    eyes = arena.bodies.eyes(rows)
    looks = np.array(list(map(direction, table[Transform.yaw][rows], table[Transform.pitch][rows])))
    seconds = blindness(kind, grenade.position - eyes, looks) * arena.sight.clearness(eyes, grenade.position)
    for row, blind_for in zip(rows.tolist(), seconds.tolist(), strict=True):
        if blind_for > _BLINK:
            bot = arena.rows[row]
            bot.vision.blind_until = max(bot.vision.blind_until, now + blind_for)
            bot.alert()
            bot.emit(Blinded(bot.id, grenade.thrower, blind_for))


def burn(world: World) -> None:
    """Smoke and fire run their time. Smoke puts fire out, and fire wounds whoever stands in it."""
    grenades, now = world.resource(Grenades), world.time
    if not (grenades.smokes or grenades.fires):
        return
    arena = world.service(Arena)
    grenades.smokes = [smoke for smoke in grenades.smokes if smoke.until > now]
    period = max(round(_BURN_INTERVAL / world.dt), 1)
    for fire in grenades.fires[:]:
        smokes: list[tuple[Vec3, float]] = [(smoke.place, smoke.radius_at(now)) for smoke in grenades.smokes]
        if fire.until <= now:
            grenades.fires.remove(fire)
        elif is_doused(arena.clear_sight, fire.place, smokes):
            grenades.fires.remove(fire)
            world.emit(FireDoused(None, fire.place))
        elif world.tick % period == 0:
            burning = in_fire(arena.clear_sight, fire.place, fire.radius_at(now), arena.bodies.position)
            damage = arena.settings.throwable(fire.kind).damage * period * world.dt
            for row in (burning & arena.bodies.alive).nonzero()[0].tolist() if damage else ():
                wound(arena, arena.rows[row], damage, fire.thrower, fire.place)
