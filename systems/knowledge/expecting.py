"""Whether an enemy that is known of, and out of sight, could soon be in a bot's view."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import as_vec3, raised
from defilade.systems.bot import Bot
from defilade.systems.knowledge.possible_positions import POSSIBLE, possible_cells
from defilade.systems.knowledge.reports import recent_reports
from defilade.systems.knowledge.terrain import Terrain
from defilade.systems.side import Side

_RETHINK = 0.45  # seconds between a bot's looks at the reports
_MOST_WEIGHED = 3  # reports, nearest first
_WANDERED = 4.0  # metres that an enemy is taken to have strayed from where it was last known


@saved_as("Expected")
@dataclass(frozen=True, slots=True)
class Expected:
    """An enemy that is known of but not in view, and the head height at which it would first appear."""

    enemy: int
    position: Vec3
    appears_at: Vec3


_EXPECTED = Key[Expected | None]("@enemy expected", None)
_WEIGHED_AT = Key("@weighed reports", NEVER)


def reports_to_act_on(side: Side) -> list[Contact]:
    return recent_reports(side, side.settings.retake.team_memory) if side.may("team_memory") else []


def remembers_enemy(bot: Bot) -> bool:
    """Its target is one that it saw itself a moment ago, or it has just been shot at."""
    contact = bot.threat
    return contact is not None and (bot.now - contact.seen_at < bot.settings.senses.memory or bot.under_fire)


def could_be_near(bot: Bot, place: Vec3, metres: float) -> bool:
    """Whether an enemy could be so near: by the team's possible positions, or else by the bot's memory."""
    side, memory = bot.side, bot.memory
    if side.state.internals[POSSIBLE]:
        return bool(possible_cells(side)[side.briefing(Terrain).tactical.cells_near(place, metres)].any())
    known = (*memory.contacts.values(), *memory.leads.values())
    return any(each.enemy > 0 and math.dist(each.position, place) < metres + _WANDERED for each in known)


def expected_enemy(bot: Bot) -> Expected | None:
    """The nearest enemy, heard or reported, that a short run would bring into this bot's view."""
    board, known = bot.blackboard, bot.blackboard[_EXPECTED]
    reports = {each.enemy: each for each in (*reports_to_act_on(bot.side), *bot.threats)}
    if not reports or not bot.may("acting_on_reports"):
        del board[_EXPECTED]
    elif bot.now - board[_WEIGHED_AT] >= _RETHINK or (known and known.enemy not in reports):
        board[_WEIGHED_AT] = bot.now
        nearest = sorted(reports.values(), key=lambda each: bot.distance_to(each.position))[:_MOST_WEIGHED]
        board[_EXPECTED] = next(filter(None, (_appearance(bot, each) for each in nearest)), None)
    return board[_EXPECTED]


def _appearance(bot: Bot, contact: Contact) -> Expected | None:
    tactical, position = bot.side.briefing(Terrain).tactical, contact.position
    run = bot.settings.retake.soon_in_view * bot.shape.run_speed
    if bot.distance_to(position) > bot.vision.range + run:
        return None
    seen = tactical.visibility.seen_from(tactical.cell_at(bot.position), crouched=True)
    metres = tactical.distances_from(tactical.cell_at(position), run)[seen]
    if math.isinf(metres.min(initial=np.inf)):
        return None
    first = as_vec3(tactical.positions[seen[metres.argmin()]])
    return Expected(contact.enemy, position, raised(first, bot.standing_eye_height))
