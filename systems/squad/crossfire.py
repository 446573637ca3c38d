"""The query for a place from which to join a teammate's fight, from another side."""

import math
from dataclasses import dataclass, replace

import numpy as np

from defilade.components import Contact
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.physics import Layer
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.cover.search import other_threats
from defilade.systems.cover.terms import SOLID

_REACH = 14.0  # metres
_LONGEST_RUN = 18.0  # metres
_MOST_CELLS = 120
_CHEST = 0.7  # metres above the feet, crouching
_RANGE = (6.0, 12.0)  # metres at which to fight
_TOO_NEAR = 5.0  # times as bad as too far, metre for metre
_FACING = 0.5  # the cosine of the widest angle between a spot's obstacle and the enemy
_ELBOW_ROOM = 3.5  # metres within which one burst sends two bots running


@dataclass(slots=True)
class Mark:
    bot: Bot
    enemy: Contact


def ground_nearby(mark: Mark) -> Candidates:
    tactical = mark.bot.level.tactical
    cells = tactical.cells_near(mark.bot.position, _REACH)
    cells = cells[:: 1 + len(cells) // _MOST_CELLS]
    return Candidates(cells, tactical.positions.take(cells, axis=0))


def places_to_fire_from_cover(mark: Mark) -> Candidates:
    """Over and round each solid spot nearby that faces the enemy. The ids are the spots'."""
    cover = mark.bot.level.cover
    spots = cover.near(mark.bot.position, _REACH)
    towards = np.subtract(mark.enemy.position, cover.position.take(spots, axis=0))[:, :2]
    facing = (towards * cover.normal.take(spots, axis=0)).sum(axis=1) > _FACING * np.hypot(*towards.T)
    spots = spots[facing & (cover.weight[spots] >= SOLID)]
    places = cover.fire.take(spots, axis=0)
    exists = ~np.isnan(places[:, :, 0])
    return Candidates(spots[exists.nonzero()[0]], places[exists])


def sees_past_its_cover(mark: Mark, places: Candidates) -> Flags:
    chest = raised(mark.enemy.position, _CHEST)
    return ~mark.bot.level.physics.blocked(chest, _eyes(mark, places), Layer.SIGHT)


@costly
def a_short_run(mark: Mark, places: Candidates) -> Flags:
    starts = np.full((len(places), 3), mark.bot.position)
    places.notes["run"] = mark.bot.level.navmesh.paths(starts, places.positions).length
    return np.asarray(places.notes["run"] < _LONGEST_RUN)


def near(mark: Mark, places: Candidates) -> Floats:
    return -_distances(places, mark.bot.position)


@costly
def direct(mark: Mark, places: Candidates) -> Floats:
    return np.asarray(_distances(places, mark.bot.position) - places.notes["run"])


def in_range(mark: Mark, places: Candidates) -> Floats:
    metres = _distances(places, mark.enemy.position)
    return -np.maximum(np.maximum(metres - _RANGE[1], (_RANGE[0] - metres) * _TOO_NEAR), 0)


def from_another_side(mark: Mark, places: Candidates) -> Floats:
    """Than the teammate who has its attention: 1 from a right angle on."""
    enemy = mark.enemy
    for mate in mark.bot.nearest_teammates(4):
        if (known := mate.memory.contacts.get(enemy.enemy)) and known.seen_at > 0:
            front = np.subtract(mate.position, enemy.position)
            lengths = _distances(places, enemy.position) * math.hypot(*front) + 1e-6
            return np.asarray(np.minimum(1 - (places.positions - enemy.position) @ front / lengths, 1))
    return np.zeros(len(places))


@costly
def apart_from_teammates(mark: Mark, places: Candidates) -> Floats:
    others = [mate.mind.destination or mate.position for mate in mark.bot.nearest_teammates(4)]
    offsets = places.positions - np.array(others).reshape(-1, 1, 3)
    return np.asarray(-np.maximum(_ELBOW_ROOM - np.sqrt((offsets * offsets).sum(axis=2)), 0).sum(axis=0))


@costly
def hidden_from_the_others(mark: Mark, places: Candidates) -> Floats:
    others = np.array(other_threats(mark.bot, mark.enemy.eye)).reshape(-1, 3)
    if not len(others):
        return np.zeros(len(places))
    starts, ends = others.repeat(len(places), axis=0), np.concatenate([_eyes(mark, places)] * len(others))
    return np.asarray(
        mark.bot.level.physics.blocked(starts, ends, Layer.SIGHT).reshape(len(others), -1).sum(axis=0)
    )


def _eyes(mark: Mark, places: Candidates) -> Floats:
    return np.asarray(places.positions + np.array([0, 0, mark.bot.standing_eye_height]))


def _distances(places: Candidates, point: Vec3) -> Floats:
    offsets = places.positions - point
    return np.asarray(np.sqrt((offsets * offsets).sum(axis=1)))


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
