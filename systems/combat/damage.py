"""Wounds, deaths and healing. Damage lands after every shot of the tick, so no team fires first."""

import math
from dataclasses import dataclass, field

from defilade.components import Health, Nerves, Steering
from defilade.components.times import UNKNOWN
from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError
from defilade.engine.kernels import drain, heal, rows_within
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import checked_point
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.ammunition import drop_ammunition
from defilade.systems.knowledge.harm import note_hit
from defilade.systems.perception.hearing import feel_shot
from defilade.systems.signals import Died, Hurt
from defilade.systems.world.movement import Fallen

_MOST_DAMAGE = 1e9  # in place of infinity, which no trace can hold


@saved_as("Wounds")
@dataclass(slots=True)
class Wounds:
    pending: list[Hurt] = field(default_factory=list)


def deal_damage(
    world: World, victim: Bot | int, damage: float, by: Bot | int | None = None, origin: Vec3 | None = None
) -> None:
    """Wound an entity in this tick's "resolve" phase, or the next tick's if that is past.

    Given `by` or an `origin`, the victim feels it as a shot from there. `by` gets the blame.
    """
    arena = world.service(Arena)
    bot, attacker = arena.handle(victim), None if by is None else arena.handle(by)
    if math.isnan(damage):
        raise InputError(f"{bot.name} cannot take {damage} damage. Give a number.")
    source = checked_point(origin, "The origin of damage") if origin is not None else (attacker or bot).eye
    wound(
        arena, bot, min(max(damage, -_MOST_DAMAGE), _MOST_DAMAGE), attacker.id if attacker else None, source
    )
    if bot.alive and (attacker or origin is not None):
        come_under_fire(arena, bot, attacker, source)


def wound(arena: Arena, victim: Bot, damage: float, attacker: int | None, origin: Vec3) -> None:
    arena.world.resource(Wounds).pending.append(Hurt(victim.id, attacker, damage, origin))


def come_under_fire(arena: Arena, bot: Bot, shooter: Bot | None, origin: Vec3) -> None:
    """Fire from anyone but an enemy is something to hide from, with nobody to blame; a teammate's is not."""
    if shooter is None or shooter.side is not bot.side:
        bot.nerves.suppression = min(1.0, bot.nerves.suppression + bot.settings.combat.suppression_per_round)
        is_enemy = shooter is not None and bot.side.hostile_to[shooter.side.index]
        feel_shot(arena, bot, shooter.id if shooter and is_enemy else UNKNOWN, origin)


def apply_wounds(world: World) -> None:
    wounds, fallen = world.resource(Wounds).pending, world.resource(Fallen).entities
    arena = world.service(Arena)
    for row in rows_within(arena.table[Health.current], -math.inf, 0.0, arena.table[Health.alive], True):
        if (entity := arena.table.ids.item(row)) not in fallen:  # by a user's hand
            fallen.append(entity)
    if not (wounds or fallen):
        return
    arena.refresh()
    killers: dict[int, Bot | None] = dict.fromkeys(fallen)
    for hurt in wounds:
        victim, attacker = arena.bots.get(hurt.bot or 0), arena.bots.get(hurt.attacker or 0)
        if victim is None or not victim.alive:
            continue
        suffer(victim, attacker, hurt)
        if victim.health.current <= 0:
            killers.setdefault(victim.id, attacker)
    wounds.clear()
    fallen.clear()
    for entity, killer in killers.items():
        kill(arena, arena.bots[entity], killer)


def suffer(victim: Bot, attacker: Bot | None, hurt: Hurt) -> None:
    victim.emit(hurt)
    health = victim.health
    health.hurt_at = victim.now
    if not health.invulnerable:
        health.current = min(health.current - hurt.damage, max(health.current, health.maximum))
    if attacker:
        note_hit(attacker, victim.id, hurt.damage)


def take_out_of_play(bot: Bot) -> None:
    bot.stop()
    bot.health.current, bot.health.alive = 0.0, False
    bot.claim.reset(*bot.claim.columns)
    bot.controls.reset("move", "fire", "jump", "use", "reload", "throw", "weapon", "throwable")
    bot.aim.reset("engaged", "target")


def kill(arena: Arena, victim: Bot, killer: Bot | None) -> None:
    """Only an enemy on a roster scores: not a friend, a neutral or a decoy."""
    take_out_of_play(victim)
    victim.health.died_at = victim.now
    victim.soldier.deaths += 1
    if victim.soldier.enlisted:
        victim.side.state.deaths += 1
        if killer and killer.side.hostile_to[victim.side.index]:
            killer.soldier.kills += 1
            killer.side.state.kills += 1
    drop_ammunition(arena, victim)
    arena.world.emit(Died(victim.id, killer.id if killer else None))


def recover(world: World) -> None:
    arena = world.service(Arena)
    table, combat = arena.table, arena.settings.combat
    mends = table.has(Steering)  # a turret does not
    heal(
        combat.heal_rate * world.dt, world.time - combat.heal_delay, arena.bodies.alive, mends,
        table[Health.hurt_at], table[Health.maximum], table[Health.current],
    )  # fmt: skip
    calm_down(world)


def calm_down(world: World) -> None:
    arena = world.service(Arena)
    drain(arena.settings.combat.suppression_recovery * world.dt, arena.table[Nerves.suppression])
