"""The query for a place to which a bot can fall back without being seen."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.vectors import as_vec3, point_along
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates, distances, to_nearest
from defilade.systems.world.anatomy import CHEST, HEIGHTS
from defilade.systems.world.line_of_sight import every_pair

REACH = 12.0  # metres of one leg
_MOST_CELLS = 48
GAIN = 3.0  # metres further from the nearest enemy that a leg must end
_CHECKED_AT = (2.0, 4.0, 7.0)  # metres along the way
_BERTH = 5.0  # metres from an enemy within which the way may not pass


@dataclass(slots=True)
class RetreatSearch:
    bot: Bot
    enemies: Floats  # their eyes
    base: Vec3 | None


def ground_within_a_leg(search: RetreatSearch) -> Candidates:
    tactical = search.bot.level.tactical
    cells = tactical.cells_near(search.bot.position, REACH)
    cells = cells[tactical.usable[cells]]
    return cells_as_candidates(tactical, cells[:: 1 + len(cells) // _MOST_CELLS])


def gains_distance(search: RetreatSearch, places: Candidates) -> Flags:
    places.notes["gain"] = to_nearest(places, search.enemies)
    places.notes["gain"] -= cdist([search.bot.position], search.enemies).min()
    return np.asarray(places.notes["gain"] > GAIN)


def out_of_sight(search: RetreatSearch, places: Candidates) -> Flags:
    return _unseen(search, places.positions)


def _unseen(search: RetreatSearch, feet: Floats) -> Flags:
    chests = feet + np.array([0, 0, search.bot.standing_eye_height * HEIGHTS[CHEST]])
    hidden = search.bot.sight.hidden(*every_pair(search.enemies, chests))
    return np.asarray(hidden.reshape(len(search.enemies), -1).all(axis=0))


def away_from_enemies(search: RetreatSearch, places: Candidates) -> Floats:
    return np.asarray(places.notes["gain"])


def towards_its_base(search: RetreatSearch, places: Candidates) -> Floats:
    """Fresh teammates come from there, and no enemy does."""
    if search.base is None:
        return np.zeros(len(places))
    tactical = search.bot.level.tactical
    walks = tactical.distances_from(tactical.cell_at(search.base))
    return -np.nan_to_num(walks[places.ids], posinf=1e4)


def on_its_present_course(search: RetreatSearch, places: Candidates) -> Floats:
    return -distances(places, search.bot.mind.destination or search.bot.position)


@costly
def hidden_on_the_way(search: RetreatSearch, places: Candidates) -> Flags:
    bot, hidden = search.bot, np.zeros(len(places), np.bool_)
    for row, place in enumerate(places.positions):
        path = bot.level.navmesh.path(bot.position, as_vec3(place))
        if not path.points or path.length > 2 * REACH:
            continue
        steps = np.array([point_along(path.points, metres) for metres in _CHECKED_AT])
        hidden[row] = cdist(steps, search.enemies).min() > _BERTH and _unseen(search, steps).all()
    return hidden


# The weights are in metres.
place_to_fall_back_to = PositionQuery(
    ground_within_a_leg,
    require=[gains_distance, out_of_sight, hidden_on_the_way],
    prefer={towards_its_base: 1, away_from_enemies: 0.5, on_its_present_course: 0.2},
    name="a place to fall back to",
    batch=1,
    most_tested=5,
)
