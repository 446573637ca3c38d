"""Believed harm: the damage that an enemy was seen to take, less what will have healed since."""

from defilade.components import Contact
from defilade.engine.kernels import unhealed
from defilade.systems.bot import Bot
from defilade.systems.settings import Settings


def note_hit(attacker: Bot, victim: int, damage: float) -> None:
    """A bot knows only of the hits that it sees land."""
    contact = attacker.memory.contacts.get(victim)
    if contact and contact.visible:
        add_harm(contact, damage, attacker.now, attacker.settings)
        contact.unreported += damage


def add_harm(contact: Contact, damage: float, time: float, settings: Settings) -> None:
    contact.harm = _unhealed(contact, time, settings) + damage
    contact.harm_at = max(contact.harm_at, time)


def believed_harm(contact: Contact, now: float, settings: Settings) -> float:
    """As a share of the enemy's full health."""
    return contact.harm and _unhealed(contact, now, settings) / contact.full_health


def _unhealed(contact: Contact, time: float, settings: Settings) -> float:
    combat = settings.combat
    return unhealed(contact.harm, time - contact.harm_at, combat.heal_delay, combat.heal_rate)
