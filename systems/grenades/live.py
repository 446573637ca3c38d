"""Grenades answer `Controls`, whoever writes them: they are thrown, fly, and burst."""

from defilade.components import Controls, Grenade, Grenades
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.explosions import detonate
from defilade.systems.grenades.flight import AT_REST, advance, foresee, launch_velocity
from defilade.systems.grenades.signals import GrenadeThrown


def throw_grenades(arena: Arena) -> None:
    asked = arena.table[Controls.throw]
    for row in asked.nonzero()[0].tolist():
        bot = arena.rows[row]
        if bot.alive and asked[row] > 0 and bot.weapon.grenades > 0 and not _has_just_thrown(arena, bot):
            _throw(arena, bot)
        asked[row] = 0.0


def fly_grenades(arena: Arena) -> None:
    flying, tuning = arena.world.resource(Grenades).flying, arena.settings.grenades
    for grenade in flying:
        if grenade.velocity != AT_REST:
            grenade.position, grenade.velocity, taken = advance(
                arena.level.physics, grenade.position, grenade.velocity, arena.world.dt, tuning
            )
            grenade.bounced |= taken < arena.world.dt
    while flying and flying[0].bursts_at <= arena.world.time + 1e-6:
        grenade = flying.pop(0)
        detonate(arena, grenade.position, tuning.damage, tuning.radius, grenade.thrower)


def _has_just_thrown(arena: Arena, bot: Bot) -> bool:
    tuning = arena.settings.grenades
    since = bot.now + tuning.fuse - tuning.recovery
    return any(g.thrower == bot.id and g.bursts_at > since for g in arena.world.resource(Grenades).flying)


def _throw(arena: Arena, bot: Bot) -> None:
    tuning, weapon = arena.settings.grenades, bot.weapon
    velocity = launch_velocity(bot.transform.yaw, bot.transform.pitch, bot.controls.throw, tuning)
    arc = foresee(arena.level.physics, bot.eye, velocity, tuning)
    weapon.grenades -= 1
    weapon.ready_at = max(weapon.ready_at, bot.now + tuning.recovery)
    arena.world.resource(Grenades).flying.append(
        Grenade(bot.id, bot.eye, velocity, bot.now + tuning.fuse, arc)
    )
    bot.emit(GrenadeThrown(bot.id, arc[-1]))
