"""What a cover query knows: the bot, and where it believes its enemies' eyes are."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER
from defilade.engine.arrays import Floats, Vec3
from defilade.systems.bot import Bot
from defilade.systems.knowledge.reports import VAGUE

_MOST_THREATS = 3


@dataclass(slots=True)
class CoverSearch:
    bot: Bot
    position: Floats  # the bot's feet
    threats: Floats  # (n, 3): eyes, the main enemy's first

    @classmethod
    def against(cls, bot: Bot, threat: Vec3) -> "CoverSearch":
        return cls(bot, np.array(bot.position), np.array([threat, *other_threats(bot, threat)]))


def is_beset(bot: Bot) -> bool:
    """With so many enemies about, no spot hides it from them all, and a run to another is seen by some."""
    contacts, wanting = bot.memory.contacts, bot.settings.cover.beset
    if len(contacts) < wanting:
        return False
    for contact in contacts.values():
        wanting -= contact.seen_at > NEVER  # the radio fills its mind with enemies that are nowhere near
        if wanting <= 0:
            break
    return wanting <= 0 and bot.may("sitting_tight")


def other_threats(bot: Bot, main: Vec3) -> list[Vec3]:
    """The eyes of the nearest other enemies that the bot knows of."""
    if len(bot.memory.contacts) < 2 or not bot.may("minding_every_threat"):
        return []
    eyes = [c.eye for c in bot.threats if c.error < VAGUE and math.dist(c.eye, main) > 1]
    return sorted(eyes, key=bot.distance_to)[: _MOST_THREATS - 1]
