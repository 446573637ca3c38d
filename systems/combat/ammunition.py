"""Ammunition that the dead drop or a designer placed. Holding `use` beside it picks it up."""

import math

from defilade.components import Controls, Pickup, Pickups
from defilade.engine.kernels import rows_flagged
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.signals import AmmunitionTaken

_MARKER_ROUNDS = 60


def place_ammunition(arena: Arena) -> None:
    placed = [
        Pickup(ground, int(marker.options.get("rounds", _MARKER_ROUNDS)))
        for marker in arena.level.markers
        if marker.kind == "ammo" and (ground := arena.level.navmesh.nearest(marker.position))
    ]
    arena.world.set_resource(Pickups(placed=placed))


def drop_ammunition(arena: Arena, bot: Bot) -> None:
    rounds = bot.weapon.loaded + bot.weapon.reserve
    if rounds and (ground := arena.level.navmesh.nearest(bot.position)):
        arena.world.resource(Pickups).dropped.append(Pickup(ground, rounds, bot.now))


def pick_up_ammunition(world: World) -> None:
    arena = world.service(Arena)
    pickups, now, combat = world.resource(Pickups), world.time, arena.settings.combat
    while pickups.dropped and now - pickups.dropped[0].time > combat.ammunition_life:
        del pickups.dropped[0]
    for row in rows_flagged(arena.table[Controls.use]):
        bot = arena.rows[row]
        room, position = bot.gun.reserve - bot.weapon.reserve, bot.position
        if room <= 0 or not bot.alive:
            continue
        pickup = next(
            (p for p in pickups.present(now) if math.dist(p.position, position) <= combat.reach), None
        )
        if pickup:
            bot.weapon.reserve += min(room, pickup.rounds)
            bot.emit(AmmunitionTaken(bot.id, min(room, pickup.rounds)))
            if pickup in pickups.dropped:
                pickups.dropped.remove(pickup)
            else:
                pickup.time = now + combat.ammunition_life
