"""Keeps a team's possible enemy positions, from what its own bots see and hear."""

import math

import numpy as np

from defilade.components import Contact
from defilade.engine.arrays import Flags, Ints
from defilade.engine.behaviour import Key, action
from defilade.engine.physics import Layer
from defilade.systems.bot import Bot
from defilade.systems.retake.briefing import Briefing, site_of
from defilade.systems.retake.possible import PossiblePositions
from defilade.systems.side import Side

POSSIBLE = Key[PossiblePositions | None]("possible enemy positions", None)
_NEXT_LOOKER = Key("next looker", 0)

_INTERVAL = 0.2  # seconds between updates
_HEAD_START = 0.25  # seconds; an enemy may stand at the very edge of its cell
_VIEW_EDGE = 5.0  # degrees inside the edge of the view, since a cell has width
_HEAD = 0.9  # of a crouching eye's height, at which a cell must be seen
_SOUND_DOUBT = 2.0  # times the error of a sound; one that only confirmed an older belief is less exact
_LEAPING = 0.5  # m/s up or down
_LEAP = 3.0  # metres across
_ROUNDING = 1e-6


def possible_cells(side: Side, enemy: int | None = None) -> Flags:
    """For each cell, whether the team believes that this enemy, or any, could be there now."""
    sets = side.state.workings[POSSIBLE]
    if sets is None:
        return side.briefing(Briefing).tactical.open
    return sets.of_any(side.enemies_left, side.now) if enemy is None else sets.of(enemy, side.now)


@action
def track_possible_positions(side: Side) -> None:
    briefing, now, enemies = side.briefing(Briefing), side.now, side.enemies_left
    sets = side.state.workings[POSSIBLE]
    if sets is None:
        cells = briefing.spawn_cells(site_of(side), 1 - side.index)
        sets = PossiblePositions.starting_in(cells, len(briefing.tactical), now - _HEAD_START)
        side.state.workings[POSSIBLE] = sets
    if now - sets.updated_at < _INTERVAL - _ROUNDING or not enemies:
        return
    sets.keep_only(enemies)
    if side.may("clearing_positions"):
        sets.erase(_in_view(side, briefing), briefing.steps)
    most_rows = max(side.settings.retake.tracked_cells // len(briefing.tactical), 1)
    fresh = [
        sets.collapse(contact.enemy, _cells_of(bot, contact, briefing), contact.time, most_rows)
        for bot, contact in (_new_evidence(side, sets) if side.may("collapsing_positions") else ())
    ]
    if side.may("spreading_positions"):
        sets.spread(now, now + max(_INTERVAL, 1 / side.settings.senses.think_rate), briefing.steps, fresh)
        _mend_contradictions(side, sets, briefing)
    sets.updated_at = now


def _new_evidence(side: Side, sets: PossiblePositions) -> list[tuple[Bot, Contact]]:
    """The latest sighting or sound of each enemy. A report only repeats one, and a hit gives no range."""
    latest: dict[int, tuple[Bot, Contact]] = {}
    for bot in side.living:
        for enemy, contact in bot.memory.contacts.items():
            best = latest[enemy][1].time if enemy in latest else sets.evidence.get(enemy, -math.inf)
            if contact.time > best and contact.source in ("sight", "sound"):
                latest[enemy] = (bot, contact)
    return list(latest.values())


def _cells_of(bot: Bot, contact: Contact, briefing: Briefing) -> Ints:
    tactical = briefing.tactical
    cell = tactical.cell_at(contact.position)
    if contact.time == contact.seen_at:
        around = np.append(tactical.neighbours(cell), cell)
        return (
            np.append(around, _landings(contact, briefing)) if abs(contact.velocity[2]) > _LEAPING else around
        )
    error = bot.settings.senses.sound_error * bot.distance_to(contact.position)
    reach = max(contact.error, _SOUND_DOUBT * error) + tactical.cell_size
    return np.append(tactical.cells_near(contact.position, reach), cell)


def _landings(contact: Contact, briefing: Briefing) -> Ints:
    """Where an enemy that was seen in the air may come down."""
    tactical = briefing.tactical
    near = tactical.cells_near(contact.position, briefing.level.settings.body.safe_drop + _LEAP)
    across = tactical.positions[near, :2] - contact.position[:2]
    return near[np.hypot(across[:, 0], across[:, 1]) < _LEAP]


def _in_view(side: Side, briefing: Briefing) -> Flags:
    """Cells in which even a crouching enemy would be seen. The bots of a large team take turns."""
    tactical, lookers, most = briefing.tactical, side.living, side.settings.retake.lookers
    watched = np.zeros(len(tactical), np.bool_)
    if len(lookers) > most:
        first = side.state.workings[_NEXT_LOOKER] % len(lookers)
        side.state.workings[_NEXT_LOOKER] = first + most
        lookers = (lookers + lookers)[first : first + most]
    if not lookers:
        return watched
    rows = [
        tactical.visibility.seen_from(briefing.cell_of(bot), crouched=True, every=True) for bot in lookers
    ]
    views = np.array([_view_of(bot) for bot in lookers]).repeat([len(row) for row in rows], axis=0)
    cells = np.concatenate(rows)
    heads = briefing.hiding_places.take(cells, axis=0)
    dx, dy = heads[:, 0] - views[:, 0], heads[:, 1] - views[:, 1]
    metres = np.hypot(dx, dy)
    ahead = (dx * views[:, 3] + dy * views[:, 4] >= views[:, 5] * metres) & (metres > tactical.cell_size)
    ahead = (ahead & (metres < views[:, 6] - tactical.cell_size)).nonzero()[0]
    heads, shape = heads.take(ahead, axis=0), briefing.level.settings.body
    heads[:, 2] += _HEAD * (shape.crouch_height - shape.eye_depth)
    # Rows know nothing of where in its cell a body is, of fences or of moved props, so a ray confirms.
    clearness = side.level.physics.clearness(views[ahead, :3], heads, Layer.SIGHT)
    watched[cells[ahead[clearness * views[ahead, 6] > metres[ahead]]]] = True
    return watched


def _view_of(bot: Bot) -> tuple[float, ...]:
    """Its eye, the way it faces, the cosine of the edge of its view, and its range."""
    yaw, half = math.radians(bot.transform.yaw), math.radians(bot.vision.field_of_view / 2 - _VIEW_EDGE)
    return *bot.eye, -math.sin(yaw), math.cos(yaw), math.cos(half), bot.vision.range


def _mend_contradictions(side: Side, sets: PossiblePositions, briefing: Briefing) -> None:
    """A living enemy whose set is empty has slipped through, and could be anywhere out of view."""
    shared_is_used = len(sets.owners) <= len(side.enemies_left)
    for row in (sets.earliest.min(axis=1) == np.inf).nonzero()[0].tolist():
        if row or shared_is_used:
            sets.earliest[row, briefing.tactical.open & ~sets.watched] = side.now
