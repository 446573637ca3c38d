"""Focusing fire: a bot with a choice of enemies takes the one that the squad can bring down soonest."""

import math

from defilade.components import NOBODY
from defilade.systems.bot import Bot
from defilade.systems.memory import LEAST_LEFT
from defilade.systems.squad.squad import Squad

_POINT_BLANK = 8.0  # metres added to every range, since nearer than this it matters little
_OWN = 0.6  # of the effort, for the enemy that the bot's aim is on
_RESCUE = 0.7  # for one that is firing on another member
_SHARED = 0.7  # and for one that another member is firing on


def focus_fire(squad: Squad) -> None:
    if not squad.may("focusing_fire"):
        return
    aims: list[tuple[Bot, int, int]] = []  # each member, whom it aims at, and who has it under fire
    for bot in squad.members:
        contacts, bot.memory.focus = bot.memory.contacts, NOBODY
        seen = [c for c in contacts.values() if c.visible and c.known_at <= squad.now]
        if len(seen) > 1:
            aims = aims or [
                (m, m.aim.target, m.memory.target if m.under_fire else NOBODY) for m in squad.members
            ]
            at = bot.position
            bot.memory.focus = min(
                (_share(squad, bot, c.enemy, aims) * (_POINT_BLANK + math.dist(at, c.position)), c.enemy)
                for c in seen
            )[1]


def _share(squad: Squad, bot: Bot, enemy: int, aims: list[tuple[Bot, int, int]]) -> float:
    """Of the effort that a fresh enemy at the same range would take."""
    harm = max(squad.state.harm.get(enemy, 0.0), squad.side.state.harm.get(enemy, 0.0))
    share = max(1 - harm, LEAST_LEFT)
    for member, target, attacker in aims:
        if target == enemy:
            share *= _OWN if member is bot else _SHARED
        if attacker == enemy and member is not bot:
            share *= _RESCUE
    return share
