"""The query for a place from which to join a teammate's fight, from another side."""

import math
from dataclasses import dataclass, replace

import numpy as np

from defilade.components import Contact
from defilade.engine.arrays import Flags, Floats
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates, crowding, direct, distances, near, reachable
from defilade.systems.cover.search import other_threats
from defilade.systems.cover.terms import SOLID, SQUARELY, facing_cosines
from defilade.systems.world.anatomy import CROUCHED_CHEST
from defilade.systems.world.line_of_sight import every_pair

REACH = 14.0  # metres
LONGEST_RUN = 18.0  # metres
_MOST_CELLS = 120
_RANGE = (6.0, 12.0)  # metres at which to fight
_TOO_NEAR = 5.0  # times as bad as too far, metre for metre
_ELBOW_ROOM = 3.5  # metres within which one burst sends two bots running


@dataclass(slots=True)
class AngleSearch:
    bot: Bot
    enemy: Contact


def ground_nearby(search: AngleSearch) -> Candidates:
    tactical = search.bot.level.tactical
    cells = tactical.cells_near(search.bot.position, REACH)
    return cells_as_candidates(tactical, cells[:: 1 + len(cells) // _MOST_CELLS])


def places_to_fire_from_cover(search: AngleSearch) -> Candidates:
    """Over and round each solid spot nearby that faces the enemy. The ids are the spots'."""
    cover = search.bot.level.cover
    spots = cover.near(search.bot.position, REACH)
    facing = facing_cosines(cover, spots, cover.position.take(spots, 0), search.enemy.position) > SQUARELY
    spots = spots[facing & (cover.weight[spots] >= SOLID)]
    places = cover.fire.take(spots, axis=0)
    exists = ~np.isnan(places[:, :, 0])
    return Candidates(spots[exists.nonzero()[0]], places[exists])


def sees_past_its_cover(search: AngleSearch, places: Candidates) -> Flags:
    chest = raised(search.enemy.position, CROUCHED_CHEST)
    return search.bot.sight.has_shots(chest, _eyes(search, places))


@costly
def a_short_run(search: AngleSearch, places: Candidates) -> Flags:
    return np.asarray(reachable(search, places) & (places.notes["walk"] < LONGEST_RUN))


def in_range(search: AngleSearch, places: Candidates) -> Floats:
    return -out_of_range(distances(places, search.enemy.position))


def out_of_range(metres: Floats) -> Floats:
    return np.maximum(np.maximum(metres - _RANGE[1], (_RANGE[0] - metres) * _TOO_NEAR), 0)


def from_another_side(search: AngleSearch, places: Candidates) -> Floats:
    """Prefer an angle away from the teammate who is fighting this enemy: 1 at 90° or more."""
    enemy = search.enemy
    for mate in search.bot.nearest_teammates(4):
        if (known := mate.memory.contacts.get(enemy.enemy)) and known.seen_at > 0:
            front = np.subtract(mate.position, enemy.position)
            lengths = distances(places, enemy.position) * math.hypot(*front) + 1e-6
            return np.asarray(np.minimum(1 - (places.positions - enemy.position) @ front / lengths, 1))
    return np.zeros(len(places))


@costly
def apart_from_teammates(search: AngleSearch, places: Candidates) -> Floats:
    others = [mate.mind.destination or mate.position for mate in search.bot.nearest_teammates(4)]
    return -crowding(places, np.array(others).reshape(-1, 3), _ELBOW_ROOM)


@costly
def hidden_from_the_others(search: AngleSearch, places: Candidates) -> Floats:
    others = np.array(other_threats(search.bot, search.enemy.eye)).reshape(-1, 3)
    if not len(others):
        return np.zeros(len(places))
    hidden = search.bot.sight.hidden(*every_pair(others, _eyes(search, places)))
    return np.asarray(hidden.reshape(len(others), -1).sum(axis=0))


def _eyes(search: AngleSearch, places: Candidates) -> Floats:
    return np.asarray(places.positions + np.array([0, 0, search.bot.standing_eye_height]))


# The weights are in metres of running.
in_the_open = PositionQuery(
    ground_nearby,
    require=[sees_past_its_cover, a_short_run],
    prefer={
        near: 1,
        direct: 1,
        in_range: 0.4,
        from_another_side: 4,
        apart_from_teammates: 2,
        hidden_from_the_others: 5,
    },
    name="crossfire in the open",
    batch=12,
    most_tested=12,
)
from_cover = replace(
    in_the_open, generate=places_to_fire_from_cover, fallback=in_the_open, name="crossfire from cover"
)
