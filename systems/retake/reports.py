"""The team's memory of where enemies were reported, and whether one could soon be in a bot's view."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key, action
from defilade.engine.vectors import as_vec3, raised
from defilade.systems.bot import Bot
from defilade.systems.retake.briefing import Briefing
from defilade.systems.side import Side

_RETHINK = 0.45  # seconds between a bot's looks at the reports
_MOST_WEIGHED = 3  # reports, nearest first
_VAGUE = 8.0  # metres of error beyond which a contact is not worth passing on


@dataclass(frozen=True, slots=True)
class Sighting:
    enemy: int
    position: Vec3
    time: float


@dataclass(frozen=True, slots=True)
class Expected:
    """An enemy that is known of but not in view, and the head height at which it would first appear."""

    enemy: int
    position: Vec3
    appears_at: Vec3


TEAM_MEMORY = Key[tuple[Sighting, ...]]("team memory", ())
ENEMY_SEEN = Key("an enemy has been seen", False)
_EXPECTED = Key[Expected | None]("enemy expected", None)
_WEIGHED_AT = Key("weighed reports", NEVER)


@action
def pool_reports(side: Side) -> None:
    """What any bot knew a radio's delay ago, the whole team knows now."""
    board, now, living = side.blackboard, side.now, side.enemies_left
    oldest, newest = now - side.settings.retake.team_memory, now - side.settings.senses.radio_delay + 1e-6
    kept = {each.enemy: each for each in board[TEAM_MEMORY] if each.time > oldest and each.enemy in living}
    for bot in side.living:
        for enemy, contact in bot.memory.contacts.items():
            if contact.time <= newest and contact.error < _VAGUE:
                if contact.source in ("sight", "radio"):
                    board[ENEMY_SEEN] = True
                if contact.time > (kept[enemy].time if enemy in kept else oldest):
                    kept[enemy] = Sighting(enemy, contact.position, contact.time)
    board[TEAM_MEMORY] = tuple(kept.values()) if side.may("team_memory") else ()


def expected_enemy(bot: Bot) -> Expected | None:
    """The nearest enemy, heard or reported, that a short run would bring into this bot's view."""
    board = bot.blackboard
    reports = {each.enemy: each.position for each in bot.side.blackboard[TEAM_MEMORY]}
    reports.update((contact.enemy, contact.position) for contact in bot.threats)
    known = board[_EXPECTED]
    if not reports or not bot.may("acting_on_reports"):
        del board[_EXPECTED]
    elif bot.now - board[_WEIGHED_AT] >= _RETHINK or (known and known.enemy not in reports):
        board[_WEIGHED_AT] = bot.now
        nearest = sorted(reports.items(), key=lambda report: bot.distance_to(report[1]))[:_MOST_WEIGHED]
        board[_EXPECTED] = next(filter(None, (_appearance(bot, *report) for report in nearest)), None)
    return board[_EXPECTED]


def _appearance(bot: Bot, enemy: int, position: Vec3) -> Expected | None:
    briefing = bot.side.briefing(Briefing)
    tactical, run = briefing.tactical, bot.settings.retake.soon_in_view * bot.shape.run_speed
    if bot.distance_to(position) > bot.vision.range + run:
        return None
    seen = tactical.visibility.seen_from(briefing.cell_of(bot), crouched=True)
    metres = tactical.distances_from(tactical.cell_at(position), run)[seen]
    if math.isinf(metres.min(initial=np.inf)):
        return None
    first = as_vec3(tactical.positions[seen[metres.argmin()]])
    return Expected(enemy, position, raised(first, bot.standing_eye_height))
