"""Weapons answer `Controls`: they reload, recoil and fire."""

import math

from defilade.components import Controls, Weapon
from defilade.engine.vectors import direction
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.bullets import Bullet, fly
from defilade.systems.hearing import make_noise
from defilade.systems.signals import ReloadStarted

_CROUCHED_SPREAD = 0.7  # of the standing spread
_SIDEWAYS_RECOIL = 0.5  # of the climb, either way


def work_weapons(arena: Arena) -> None:
    table, now = arena.table, arena.world.time
    table[Weapon.recoil][:] *= math.exp(-arena.world.dt / arena.settings.aim.recoil_recovery)
    # A round that falls due within half a tick goes now, so that the rate holds at any tick rate.
    ready = table[Weapon.ready_at] <= now + arena.world.dt / 2
    busy = table[Controls.reload] | (ready & (table[Weapon.reloading] | table[Controls.fire]))
    bullets = []
    for row in (busy & arena.bodies.active).nonzero()[0].tolist():
        bot = arena.rows[row]
        weapon = bot.weapon
        if weapon.reloading:
            if ready[row]:
                _finish_reload(bot)
        elif bot.controls.reload or not weapon.loaded:
            _start_reload(bot)
        else:
            bullets.append(_fire(bot, arena.world.dt))
        bot.controls.reload = False
    if bullets:
        fly(arena, bullets)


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


def _fire(bot: Bot, dt: float) -> Bullet:
    weapon, gun, body, now = bot.weapon, bot.gun, bot.body, bot.now
    weapon.loaded -= 1
    bot.side.state.shots += 1
    weapon.ready_at = (weapon.ready_at if now - weapon.ready_at < dt else now) + 1 / gun.rate
    pace = 1.0 if body.airborne else min(math.hypot(*body.velocity) / bot.shape.run_speed, 1.0)
    spread = gun.spread * (_CROUCHED_SPREAD if body.crouched else 1.0) + gun.moving_spread * pace
    side, up = bot.random.scatter(spread)
    kick, climb = weapon.recoil
    weapon.recoil = (kick + gun.recoil * _SIDEWAYS_RECOIL * bot.random.uniform(-1, 1), climb + gun.recoil)
    make_noise(bot, gun.loudness)
    return Bullet(bot, bot.eye, direction(bot.transform.yaw + kick + side, bot.transform.pitch + climb + up))
