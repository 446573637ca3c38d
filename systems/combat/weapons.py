"""Weapons answer `Controls`: they are drawn, reload, recoil and fire."""

import math
from collections.abc import Callable

from defilade.components import Controls, Weapon
from defilade.components.controls import NO_CHANGE
from defilade.engine.kernels import settle_weapons
from defilade.engine.vectors import direction
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.bullets import send_bullet
from defilade.systems.combat.inventory import draw_weapon
from defilade.systems.perception.hearing import sound
from defilade.systems.signals import ReloadStarted

_CROUCHED_SPREAD = 0.7  # of the standing spread
_SIDEWAYS_RECOIL = 0.5  # of the climb, either way


def work_weapons(world: World) -> None:
    work_weapons_with(_fire, world)


def work_weapons_with(fire: Callable[[World, Bot], None], world: World) -> None:
    arena = world.service(Arena)
    table = arena.table
    fade = math.exp(-world.dt / arena.settings.aim.recoil_recovery)
    # A round that falls due within half a tick goes now, so that the rate holds at any tick rate.
    soon = world.time + world.dt / 2
    busy = settle_weapons(
        fade, soon, NO_CHANGE, table[Weapon.ready_at], table[Weapon.reloading],
        table[Controls.fire], table[Controls.reload], table[Controls.weapon], table[Weapon.recoil],
    )  # fmt: skip
    for row in busy:
        bot = arena.rows[row]
        weapon, controls = bot.weapon, bot.controls
        if not (bot.alive and bot.inventory.weapons):
            pass
        elif controls.weapon not in (NO_CHANGE, bot.inventory.weapon):
            draw_weapon(bot, controls.weapon)
        elif weapon.reloading:
            if weapon.ready_at <= soon:
                _finish_reload(bot)
        elif controls.reload or (controls.fire and not weapon.loaded):
            _start_reload(bot)
        elif controls.fire and weapon.ready_at <= soon:
            fire(world, bot)
        controls.reload, controls.weapon = False, NO_CHANGE


def _start_reload(bot: Bot) -> None:
    weapon = bot.weapon
    if weapon.reserve and weapon.loaded < bot.gun.magazine:
        weapon.reloading, weapon.ready_at = True, bot.now + bot.gun.reload_time
        bot.aim.burst_left = 0
        bot.emit(ReloadStarted(bot.id))
        if bot.threat:
            bot.call_out("reloading", "Reloading")


def _finish_reload(bot: Bot) -> None:
    weapon = bot.weapon
    rounds = min(bot.gun.magazine - weapon.loaded, weapon.reserve)
    weapon.loaded += rounds
    weapon.reserve -= rounds
    weapon.reloading = False


def cycle(world: World, bot: Bot) -> None:
    """The next round is ready at the weapon's rate."""
    weapon, now = bot.weapon, world.time
    weapon.ready_at = (weapon.ready_at if now - weapon.ready_at < world.dt else now) + 1 / bot.gun.rate


def _fire(world: World, bot: Bot) -> None:
    weapon, gun, body = bot.weapon, bot.gun, bot.body
    weapon.loaded -= 1
    cycle(world, bot)
    pace = 1.0 if body.airborne else min(math.hypot(*body.velocity) / bot.shape.run_speed, 1.0)
    spread = gun.spread * (_CROUCHED_SPREAD if body.crouched else 1.0) + gun.moving_spread * pace
    side, up = bot.random.scatter(spread)
    kick, climb = weapon.recoil
    weapon.recoil = (kick + gun.recoil * _SIDEWAYS_RECOIL * bot.random.uniform(-1, 1), climb + gun.recoil)
    x, y, z = eye = bot.eye
    dx, dy, dz = direction(bot.transform.yaw + kick + side, bot.transform.pitch + climb + up)
    sound(bot, gun.loudness)
    send_bullet(
        world, eye, (x + dx, y + dy, z + dz), bot.inventory.weapons[bot.inventory.weapon].name, bot.id
    )
