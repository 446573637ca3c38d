"""Believed harm: the damage that an enemy was seen to take, less what will have healed since."""

from typing import Any

import numpy as np

from defilade.components import Contact
from defilade.engine.arrays import Floats, Ints
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.settings import Settings


def note_hit(attacker: Bot, victim: int, damage: float) -> None:
    """A bot knows only of the hits that it sees land."""
    contact = attacker.memory.contacts.get(victim)
    if contact and contact.visible:
        add_harm(contact, damage, attacker.now, attacker.settings)
        contact.unreported += damage


def add_harm(contact: Contact, damage: float, time: float, settings: Settings) -> None:
    contact.harm = float(_unhealed(contact.harm, time - contact.harm_at, settings)) + damage
    contact.harm_at = max(contact.harm_at, time)


def believed_harm(contact: Contact, now: float, settings: Settings) -> float:
    """As a share of the enemy's full health."""
    harm = contact.harm
    return harm and float(_unhealed(harm, now - contact.harm_at, settings)) / contact.full_health


def believed_harms(arena: Arena, rows: Ints) -> Floats:
    """As `believed_harm`, for rows of the store."""
    pool = arena.contacts
    age = arena.world.time - pool[Contact.harm_at][rows]
    return np.asarray(
        _unhealed(pool[Contact.harm][rows], age, arena.settings) / pool[Contact.full_health][rows]
    )


def _unhealed(damage: Any, age: Any, settings: Settings) -> Any:
    """For two numbers, or two arrays."""
    combat = settings.combat
    left = damage - (age - combat.heal_delay) * (age > combat.heal_delay) * combat.heal_rate
    return left * (left > 0)
