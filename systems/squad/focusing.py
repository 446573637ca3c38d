"""Focusing fire: a bot with a choice of enemies takes the one that the squad can bring down soonest."""

from defilade.components import NOBODY, Contact
from defilade.systems.bot import Bot
from defilade.systems.memory import LEAST_LEFT
from defilade.systems.squad.squad import Squad

_POINT_BLANK = 8.0  # metres added to every range, since nearer than this it matters little
_OWN = 0.6  # of the effort, for the enemy that the bot's aim is on
_RESCUE = 0.7  # for one that is firing on another member
_SHARED = 0.7  # and for one that another member is firing on


def focus_fire(squad: Squad) -> None:
    for bot in squad.members if squad.may("focusing_fire") else ():
        contacts, bot.memory.focus = bot.memory.contacts, NOBODY
        if len(contacts) > 1:
            seen = [c for c in contacts.values() if c.visible and c.known_at <= squad.now]
            if len(seen) > 1:
                bot.memory.focus = min((_effort(squad, bot, c), c.enemy) for c in seen)[1]


def _effort(squad: Squad, bot: Bot, contact: Contact) -> float:
    enemy = contact.enemy
    harm = max(squad.state.harm.get(enemy, 0.0), squad.side.state.harm.get(enemy, 0.0))
    share = max(1 - harm, LEAST_LEFT)
    for member in squad.members:
        if member.aim.target == enemy:
            share *= _OWN if member is bot else _SHARED
        if member is not bot and member.memory.target == enemy and member.under_fire:
            share *= _RESCUE
    return share * (_POINT_BLANK + bot.distance_to(contact.position))
