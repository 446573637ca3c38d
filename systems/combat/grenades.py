"""Throwables answer `Controls`, whoever writes them: they are readied, thrown, fly, and burst."""

from collections.abc import Callable

from defilade.components import Controls, Grenade, Grenades
from defilade.components.controls import NO_CHANGE
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import rows_unlike
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.effects import burst
from defilade.systems.combat.flight import AT_REST, advance, flight_time, foresee, launch_velocity
from defilade.systems.combat.hands import is_climbing
from defilade.systems.combat.inventory import ready_throwable
from defilade.systems.signals import GrenadeThrown


def throw_grenades(world: World) -> None:
    throw_grenades_with(_throw, world)


def throw_grenades_with(throw: Callable[[Arena, Bot], None], world: World) -> None:
    arena = world.service(Arena)
    throwing = arena.table[Controls.throw].nonzero()[0].tolist()
    readying = rows_unlike(arena.table[Controls.throwable], NO_CHANGE)
    for row in sorted({*throwing, *readying}) if readying else throwing:
        bot = arena.rows[row]
        if bot.alive and bot.inventory.throwables:
            ready_throwable(bot, bot.controls.throwable)
            busy = is_climbing(bot) or _has_just_thrown(arena, bot)
            if bot.controls.throw > 0 and bot.weapon.grenades > 0 and not busy:
                throw(arena, bot)
        bot.controls.reset("throw", "throwable")


def fly_grenades(world: World) -> None:
    grenades = world.resource(Grenades)
    if not grenades.flying:
        return
    arena = world.service(Arena)
    for grenade in grenades.flying[:]:
        kind = arena.settings.throwable(grenade.kind)
        if grenade.velocity != AT_REST:
            grenade.position, grenade.velocity, taken = advance(
                arena.level.physics, grenade.position, grenade.velocity, world.dt, kind
            )
            grenade.bounced |= taken < world.dt
        if grenade.bursts_at <= world.time + ROUNDING or (kind.impact and grenade.velocity == AT_REST):
            grenades.flying.remove(grenade)
            burst(arena, grenade, kind)


def _has_just_thrown(arena: Arena, bot: Bot) -> bool:
    own = (grenade for grenade in arena.world.resource(Grenades).flying if grenade.thrower == bot.id)
    kinds = ((grenade, arena.settings.throwable(grenade.kind)) for grenade in own)
    return any(grenade.bursts_at > bot.now + kind.fuse - kind.recovery for grenade, kind in kinds)


def _throw(arena: Arena, bot: Bot) -> None:
    launch(arena, bot, *let_go(bot))


def let_go(bot: Bot) -> tuple[str, Vec3, Vec3]:
    """Use up the throwable at the ready. Returns its kind, its start and its velocity."""
    name, weapon = bot.inventory.throwables[bot.inventory.throwable].name, bot.weapon
    kind = bot.settings.throwable(name)
    weapon.grenades -= 1
    weapon.ready_at = max(weapon.ready_at, bot.now + kind.recovery)
    return name, bot.eye, launch_velocity(bot.transform.yaw, bot.transform.pitch, bot.controls.throw, kind)


def launch(arena: Arena, bot: Bot, name: str, start: Vec3, velocity: Vec3) -> None:
    kind = arena.settings.throwable(name)
    arc = foresee(arena.level.physics, start, velocity, kind)
    grenade = Grenade(bot.id, start, velocity, bot.now + kind.fuse, arc, kind=name)
    grenade.lands_at = bot.now + flight_time(arc, kind)
    arena.world.resource(Grenades).flying.append(grenade)
    bot.emit(GrenadeThrown(bot.id, arc[-1], name))
