"""Where a scattered bot comes to life: anywhere in the play area, but not in the enemy's lap."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import Body
from defilade.engine.arrays import Floats
from defilade.engine.physics import Layer
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.sightings import sighted_by
from defilade.systems.spawn_points import SpawnArea

_WIDEST = 1 / 6  # of the play area's width; with more leeway, each team would keep to a half of its own
_CHOICES = 48  # cells, or about so many
_STILL_THERE = 8.0  # seconds for which an enemy is taken to be near where it was seen
_MENACE = 12.0  # metres further off at which an enemy counts for about a third as much
_IN_VIEW = 35.0  # metres within which an enemy counts for more if it has a line to the place
_SEEN = 3.0  # times as much
_COMPANY = 20.0  # metres from the nearest teammate at which a place is as bad as one with an enemy on it


def quiet_place(arena: Arena, bot: Bot, area: SpawnArea) -> SpawnArea:
    """Draw a cell from the whole area, and return the quietest within `spawn_leeway` of it."""
    tactical = arena.level.tactical
    drawn = area.cells[bot.random.below(len(area.cells))]
    leeway = min(arena.settings.spawn_leeway, _WIDEST * tactical.cell_size * math.sqrt(len(area.cells)))
    stride = max(1, round(math.pi * (leeway / tactical.cell_size) ** 2 / _CHOICES))
    cells = np.append(drawn, area.cells[bot.random.below(stride) :: stride])
    places = tactical.positions.take(cells, axis=0)
    near = cdist(places[:1], places)[0] <= leeway
    cells, places = cells[near], places[near]
    places[:, 2] += bot.standing_eye_height
    bodies = arena.bodies
    enemies = _within(_enemies_in_mind(arena, bot), places[0], leeway + _IN_VIEW)
    friends = _within(
        bodies.position[bodies.active & (bodies.team == bot.side.index)], places[0], leeway + _COMPANY
    )
    cost = _danger(arena, places, enemies)
    cost += cdist(places, friends).min(axis=1, initial=_COMPANY) / _COMPANY
    return SpawnArea(cells[[cost.argmin()]])


def _enemies_in_mind(arena: Arena, bot: Bot) -> Floats:
    """Their eyes. Once play has begun, only those that the team has seen count, or the place would tell the
    bot of the others. It is a rule of the game, and so holds for a team with no radio too."""
    if arena.world.tick:
        return np.asarray(sighted_by(arena, bot.side.index, _STILL_THERE)[1]["eye"])
    placed = arena.bodies.active & (arena.bodies.team != bot.side.index)
    return np.asarray(arena.bodies.position[placed] + arena.table[Body.eye_height][placed, None] * (0, 0, 1))


def _within(points: Floats, centre: Floats, radius: float) -> Floats:
    return np.asarray(points[cdist(centre[None], points)[0] < radius])


def _danger(arena: Arena, places: Floats, enemies: Floats) -> Floats:
    distance = cdist(places, enemies)
    menace = np.exp(distance / -_MENACE)
    place, enemy = (distance < _IN_VIEW).nonzero()
    seen = ~arena.level.physics.blocked(places[place], enemies[enemy], Layer.SIGHT)
    menace[place[seen], enemy[seen]] *= _SEEN
    return np.asarray(menace.sum(axis=1))
