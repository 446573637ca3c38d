"""What a frame keeps for a player's HUD alone: all that the player carries, and what the team knows."""

from typing import Any, NamedTuple

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.knowledge.reports import VAGUE, team_reports

_MOST_CONTACTS = 40  # the newest
_OLDEST = 10.0  # seconds


class PlayerView(NamedTuple):
    bot: int
    weapons: list[str]
    throwables: list[tuple[str, int]]
    contacts: list[tuple[int, Vec3, float]]  # each enemy, where it is believed to have been, and when

    @classmethod
    def of(cls, bot: Bot) -> "PlayerView":
        """From the team's reports and the player's own senses, and never from the enemies themselves."""
        known = [*team_reports(bot.side).values(), *bot.memory.contacts.values(), *bot.memory.leads.values()]
        newest = {
            each.enemy: (each.enemy, as_vec3([round(v, 1) for v in each.position]), round(each.time, 2))
            for each in sorted(known, key=lambda each: each.time)
            if each.enemy > 0 and each.error < VAGUE and each.time > bot.now - _OLDEST
        }
        weapons = [each.name for each in bot.inventory.weapons]
        contacts = sorted(newest.values(), key=lambda contact: contact[2])[-_MOST_CONTACTS:]
        return cls(bot.id, weapons, list(throwables_held(bot).items()), contacts)

    @classmethod
    def from_fact(cls, fact: Any) -> "PlayerView":
        bot, weapons, throwables, contacts = fact
        return cls(
            int(bot),
            list(map(str, weapons)),
            [(str(name), int(count)) for name, count in throwables],
            [(int(enemy), as_vec3(place), float(time)) for enemy, place, time in contacts],
        )
