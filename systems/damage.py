"""Wounds, deaths and healing. Damage lands after every shot of the tick, so no team fires first."""

from dataclasses import dataclass, field

import numpy as np

from defilade.components import Health, Nerves
from defilade.engine.arrays import Vec3
from defilade.systems.ammunition import drop_ammunition
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.sightings import note_hit
from defilade.systems.signals import Died, Hurt


@dataclass(slots=True)
class Wounds:
    pending: list[Hurt] = field(default_factory=list)


def wound(arena: Arena, victim: Bot, damage: float, attacker: int | None, origin: Vec3) -> None:
    arena.world.resource(Wounds).pending.append(Hurt(victim.id, attacker, damage, origin))


def apply_wounds(arena: Arena) -> None:
    wounds, now = arena.world.resource(Wounds), arena.world.time
    deaths: dict[int, tuple[Bot, Bot | None]] = {}
    for hurt in wounds.pending:
        victim, attacker = arena.bots.get(hurt.bot or 0), arena.bots.get(hurt.attacker or 0)
        if victim is None or not victim.alive:
            continue
        arena.world.emit(hurt)
        health = victim.health
        health.hurt_at = now
        if not health.invulnerable:
            health.current -= hurt.damage
        if attacker and (contact := attacker.memory.contacts.get(victim.id)) and contact.visible:
            attacker.memory.dealt[victim.id] = (believed_damage(attacker, victim.id) + hurt.damage, now)
            note_hit(arena, victim.id, hurt.damage)
        if health.current <= 0:
            deaths.setdefault(victim.id, (victim, attacker))
    wounds.pending.clear()
    if deaths:
        kill(arena, list(deaths.values()))


def believed_damage(bot: Bot, enemy: int) -> float:
    """The damage that the bot has seen itself do to an enemy, less what will have healed since."""
    damage, time = bot.memory.dealt.get(enemy, (0.0, 0.0))
    combat = bot.settings.combat
    return max(0.0, damage - max(0.0, bot.now - time - combat.heal_delay) * combat.heal_rate)


def kill(arena: Arena, deaths: list[tuple[Bot, Bot | None]]) -> None:
    """Each victim with its killer, if it has one."""
    for victim, killer in deaths:
        victim.side.brain.interrupt(victim)
        victim.stop()
        victim.health.current, victim.health.alive, victim.health.died_at = 0.0, False, victim.now
        victim.claim.reset(*victim.claim.columns)
        victim.controls.reset("move", "fire", "jump", "use", "reload", "throw")
        victim.mind.state = "dead"
        victim.soldier.deaths += 1
        victim.side.state.deaths += 1
        if killer and killer.side is not victim.side:
            killer.soldier.kills += 1
            killer.side.state.kills += 1
        drop_ammunition(arena, victim)
        arena.world.emit(Died(victim.id, killer.id if killer else None))


def recover(arena: Arena) -> None:
    table, combat, dt = arena.table, arena.settings.combat, arena.world.dt
    health, suppression = table[Health.current], table[Nerves.suppression]
    healing = arena.bodies.active & (table[Health.hurt_at] <= arena.world.time - combat.heal_delay)
    healing &= health < table[Health.maximum]
    np.minimum(health + combat.heal_rate * dt, table[Health.maximum], out=health, where=healing)
    np.maximum(suppression - combat.suppression_recovery * dt, 0.0, out=suppression)
