"""Keeps a team's possible enemy positions, from its reports and from where its bots are looking.

A team keeps them from when they are first asked for until the round ends, so they cost nothing until then.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from defilade.components import Contact
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Flags, Ints
from defilade.engine.behaviour import Key
from defilade.engine.kernels import watch_cells
from defilade.engine.plain_data import saved_as
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.knowledge.position_sets import PossiblePositions
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.knowledge.terrain import Terrain
from defilade.systems.side import Side

HORIZON = 5.0  # seconds; an enemy that needs longer to get somewhere is no danger there yet
_INTERVAL = 0.2  # seconds between updates
_MOST_COLLAPSES = 12  # in one update; the freshest reports come first
_HEAD_START = 0.25  # seconds; an enemy may stand at the very edge of its cell
_VIEW_EDGE = 5.0  # degrees inside the edge of the view, since a cell has width
_HEAD = 0.9  # of a crouching eye's height, at which a cell must be seen
_LEAPING = 0.5  # m/s up or down
_LEAP = 3.0  # metres across
_SURVEY_INTERVAL = 0.7  # seconds, and for each so many cells of the level, as long again
_SURVEY_CELLS = 20_000


@saved_as("ArrivalTimes")
@dataclass(slots=True)
class ArrivalTimes:
    soonest: NDArray[np.float32]  # for each cell, seconds before an enemy could be in it, up to the horizon
    time: float


POSSIBLE = Key[PossiblePositions | None]("@possible enemy positions", None)
_ARRIVALS = Key[ArrivalTimes | None]("@how soon an enemy could be anywhere", None)


def possible_cells(side: Side, enemy: int | None = None) -> Flags:
    """For each cell, whether the team believes that this enemy, or any, could be there now."""
    sets = keep_track(side)
    if sets is None:
        return side.briefing(Terrain).tactical.open
    return sets.of_any(sets.living, side.now) if enemy is None else sets.of(enemy, side.now)


def soonest_arrivals(side: Side) -> NDArray[np.float32] | None:
    """For each cell, seconds before an enemy could be in it; None if the team cannot tell."""
    if keep_track(side) is None:
        return None
    terrain, last = side.briefing(Terrain), side.state.internals[_ARRIVALS]
    count, speed = len(terrain.tactical), terrain.steps.speed
    if last is None or side.now - last.time >= _SURVEY_INTERVAL * (1 + count / _SURVEY_CELLS):
        last = side.state.internals[_ARRIVALS] = ArrivalTimes(np.full(count, HORIZON, np.float32), side.now)
        if len(cells := possible_cells(side).nonzero()[0]):
            metres = dijkstra(terrain.tactical.graph, indices=cells, limit=HORIZON * speed, min_only=True)
            last.soonest[:] = np.minimum(metres / speed, HORIZON)
    return last.soonest


def keep_track(side: Side) -> PossiblePositions | None:
    """The team's sets, unless it has no radio. New ones are worked out from the round's start."""
    sets = side.state.internals[POSSIBLE]
    if sets is None and side.has_radio:
        terrain, began = side.briefing(Terrain), side.state.began_at - _HEAD_START
        sets = PossiblePositions.starting_in(_spawn_cells(side), len(terrain.tactical), began)
        sets.living, side.state.internals[POSSIBLE] = _tracked(side), sets
        _spread(side, sets, _collapse(side, sets))
        sets.updated_at = side.now - _INTERVAL
    return sets


def track_possible_positions(world: World) -> None:
    arena = world.service(Arena)
    for side in arena.sides:
        sets = side.state.internals[POSSIBLE]
        if sets and world.time - sets.updated_at >= _INTERVAL - ROUNDING:
            _update(arena, side, sets)


def _tracked(side: Side) -> list[int]:
    """The living enemies: those on a roster, and the extras that have been reported."""
    return list(dict.fromkeys([*side.enemies_left, *(enemy for enemy in team_reports(side) if enemy > 0)]))


def _update(arena: Arena, side: Side, sets: PossiblePositions) -> None:
    enemies = _tracked(side)
    sets.keep_only(enemies)
    if enemies and side.may("clearing_positions"):
        sets.erase(_cleared(arena, side, sets), side.briefing(Terrain).steps)
    respawned, sets.living = not set(sets.living).issuperset(side.enemies_left), enemies
    fresh = _collapse(side, sets)
    if respawned:
        fresh.append(sets.add(0, _spawn_cells(side), sets.updated_at - _HEAD_START))
    _spread(side, sets, fresh)
    sets.updated_at = side.now


def _spawn_cells(side: Side) -> Ints:
    terrain = side.briefing(Terrain)
    cells = [terrain.spawn_cells(team) for team, hostile in enumerate(side.hostile_to) if hostile]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *cells]))


def _collapse(side: Side, sets: PossiblePositions) -> list[Ints]:
    """On each new report of a sighting or a sound. A hit gives no range."""
    if not side.may("collapsing_positions"):
        return []
    terrain = side.briefing(Terrain)
    reports = map(team_reports(side).get, sets.living)
    news = [r for r in reports if r and r.time > sets.evidence.get(r.enemy, -math.inf) and r.bound < math.inf]
    most_rows = max(side.settings.retake.tracked_cells // len(terrain.tactical), 1)
    news = sorted(news, key=lambda report: -report.time)[: min(most_rows, _MOST_COLLAPSES)]
    return [sets.collapse(each.enemy, _cells_of(each, terrain), each.time, most_rows) for each in news]


def _spread(side: Side, sets: PossiblePositions, fresh: list[Ints]) -> None:
    if not side.may("spreading_positions"):
        return
    terrain = side.briefing(Terrain)
    sets.spread(side.now, side.now + _INTERVAL, terrain.steps, fresh)
    # A living enemy whose set is empty has slipped through, and could be anywhere out of view.
    shared_is_used = len(sets.owners) <= len(sets.living)
    for row in (sets.earliest.min(axis=1) == np.inf).nonzero()[0].tolist():
        if row or shared_is_used:
            sets.earliest[row, terrain.tactical.open & ~sets.watched] = side.now


def _cells_of(report: Contact, terrain: Terrain) -> Ints:
    tactical, place = terrain.tactical, report.position
    cell = tactical.cell_at(place)
    if report.bound:
        return np.append(tactical.cells_near(place, report.bound + tactical.cell_size), cell)
    cells = np.append(tactical.neighbours(cell), cell)
    if abs(report.velocity[2]) <= _LEAPING:
        return cells
    below = tactical.cells_near(place, terrain.level.settings.body.safe_drop + _LEAP)
    across = tactical.positions[below, :2] - place[:2]
    return np.append(cells, below[np.hypot(across[:, 0], across[:, 1]) < _LEAP])


def _cleared(arena: Arena, side: Side, sets: PossiblePositions) -> Flags:
    """Cells in which even a crouching enemy would be seen, and none is. A large team's bots take turns."""
    terrain, most = side.briefing(Terrain), side.settings.retake.lookers
    lookers = [bot for bot in side.living if not bot.is_blind]
    tactical, watched = terrain.tactical, np.zeros(len(terrain.tactical), np.bool_)
    if len(lookers) > most:
        first = sets.next_looker % len(lookers)
        sets.next_looker, lookers = first + most, (lookers + lookers)[first : first + most]
    # Ground is not called clear where an enemy in sight may have run since it was last reported.
    senses, now = side.settings.senses, side.now
    lag = senses.radio_interval + senses.radio_delay + _INTERVAL
    seen = [
        contact.position
        for bot in lookers
        for contact in bot.memory.contacts.values()
        if now - contact.seen_at < lag + bot.vision.reaction_time
    ]
    # Rows know nothing of where in its cell a body is, of fences, smoke or moved props, so a ray confirms.
    clearness, clearance = arena.sight.clearness, terrain.steps.speed * (lag + _HEAD_START)
    height = _HEAD * terrain.level.settings.body.crouched_eye_height
    for bot in lookers:
        watch_cells(
            arena.body_table,
            bot.row,
            terrain.in_full_view(tactical.cell_at(bot.position)),
            terrain.hiding_places,
            height=height,
            edge=_VIEW_EDGE,
            width=tactical.cell_size,
            avoided=seen,
            clearance=clearance,
            clearness=clearness,
            watched=watched,
        )
    return watched
