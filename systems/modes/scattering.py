"""Where a scattered bot comes to life: anywhere in the play area, but not in the enemy's lap."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import Contact
from defilade.engine.arrays import Floats, Ints
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates
from defilade.systems.knowledge.reports import sighted_rows
from defilade.systems.world.spawn_areas import SpawnArea

_WIDEST = 1 / 6  # of the play area's width; with more leeway, each team would keep to a half of its own
_CHOICES = 48  # cells, or about so many
_STILL_THERE = 8.0  # seconds for which an enemy is taken to be near where it was seen
_MENACE = 12.0  # metres further off at which an enemy counts for about a third as much
_IN_VIEW = 35.0  # metres within which an enemy counts for more if it has a line to the place
_SEEN = 3.0  # times as much
_COMPANY = 20.0  # metres from the nearest teammate at which a place is as bad as one with an enemy on it


@dataclass(slots=True)
class SpawnSearch:
    arena: Arena
    bot: Bot
    cells: Ints  # of the whole area
    drawn: int  # one of them
    leeway: float  # metres


def quiet_place(arena: Arena, bot: Bot, area: SpawnArea) -> SpawnArea:
    """Draw a cell from the whole area, and return the quietest within `spawn_leeway` of it."""
    drawn = area.cells.item(bot.random.below(len(area.cells)))
    widest = _WIDEST * arena.level.tactical.cell_size * math.sqrt(len(area.cells))
    search = SpawnSearch(arena, bot, area.cells, drawn, min(arena.settings.spawn_leeway, widest))
    return SpawnArea(np.array([place_to_spawn.run(search).id]))


def cells_in_the_leeway(search: SpawnSearch) -> Candidates:
    """The drawn one comes first."""
    tactical = search.arena.level.tactical
    stride = max(1, round(math.pi * (search.leeway / tactical.cell_size) ** 2 / _CHOICES))
    cells = np.append(search.drawn, search.cells[search.bot.random.below(stride) :: stride])
    places = tactical.positions.take(cells, axis=0)
    return cells_as_candidates(tactical, cells[cdist(places[:1], places)[0] <= search.leeway])


def far_from_enemies(search: SpawnSearch, places: Candidates) -> Floats:
    arena, eyes = search.arena, _eyes(search, places)
    enemies = _within(_enemies_in_mind(arena, search.bot), eyes[0], search.leeway + _IN_VIEW)
    return -_danger(arena, eyes, enemies)


def near_a_teammate(search: SpawnSearch, places: Candidates) -> Floats:
    bodies, eyes = search.arena.bodies, _eyes(search, places)
    team = bodies.position[bodies.alive & (bodies.team == search.bot.side.index)]
    friends = _within(team, eyes[0], search.leeway + _COMPANY)
    return np.asarray(cdist(eyes, friends).min(axis=1, initial=_COMPANY) / -_COMPANY)


place_to_spawn = PositionQuery(
    cells_in_the_leeway, prefer={far_from_enemies: 1, near_a_teammate: 1}, name="a place to spawn"
)


def _eyes(search: SpawnSearch, places: Candidates) -> Floats:
    return np.asarray(places.positions + np.array([0, 0, search.bot.standing_eye_height]))


def _enemies_in_mind(arena: Arena, bot: Bot) -> Floats:
    """The eyes of the enemies that the team has seen, with a radio or without; before play, of them all.

    To keep away from any other would tell the bot where it is.
    """
    if arena.world.tick:
        rows = sighted_rows(arena, _STILL_THERE)
        return np.asarray(arena.contacts[Contact.eye][rows[arena.contacts.owner[rows] == bot.side.index]])
    return arena.bodies.eyes(
        (arena.bodies.alive & arena.hostility[bot.side.index, arena.bodies.team]).nonzero()[0]
    )


def _within(points: Floats, centre: Floats, radius: float) -> Floats:
    return np.asarray(points[cdist(centre[None], points)[0] < radius])


def _danger(arena: Arena, places: Floats, enemies: Floats) -> Floats:
    distance = cdist(places, enemies)
    menace = np.exp(distance / -_MENACE)
    place, enemy = (distance < _IN_VIEW).nonzero()
    seen = ~arena.clear_sight.hidden(places[place], enemies[enemy])
    menace[place[seen], enemy[seen]] *= _SEEN
    return np.asarray(menace.sum(axis=1))
