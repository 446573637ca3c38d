"""The query for cover to which a wounded bot can slip away while its squad keeps the enemy busy."""

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.terms import (
    cover_spots,
    faces_threat,
    hides_from_the_others,
    hides_from_threat,
    not_a_last_resort,
    protection,
    unclaimed,
)

_REACH = 16.0  # metres
_GAIN = 5.0  # metres further from the enemy
_LONGEST_RUN = 22.0  # metres
_LOOKS = np.linspace(0.05, 0.95, 10)  # of the way, at which it is checked for being seen
_MOST_SEEN = 1  # of those
_BACK = 1.2  # metres above the feet


def well_to_the_rear(search: CoverSearch, spots: Candidates) -> Flags:
    return np.asarray(spots.notes["range"] > np.hypot(*(search.threats[0, :2] - search.position[:2])) + _GAIN)


def far_from_the_enemy(search: CoverSearch, spots: Candidates) -> Floats:
    return np.asarray(spots.notes["range"] / _REACH)


@costly
def reached_unseen(search: CoverSearch, spots: Candidates) -> Flags:
    level = search.bot.level
    paths = level.navmesh.paths(np.full((len(spots), 3), search.position), spots.positions)
    if not len(paths.points):
        return np.zeros(len(spots), np.bool_)
    # All the paths lie end to end, so one pass samples them all.
    walked = np.concatenate([[0], np.linalg.norm(np.diff(paths.points, axis=0), axis=1).cumsum()])
    starts = walked[np.minimum(paths.offsets[:-1], len(walked) - 1)]
    metres = (starts[:, None] + np.minimum(paths.length, _LONGEST_RUN)[:, None] * _LOOKS).ravel()
    backs = np.stack([np.interp(metres, walked, axis) for axis in paths.points.T], axis=1)
    backs[:, 2] += _BACK
    eyes = search.threats.repeat(len(backs), axis=0)
    hidden = level.physics.blocked(eyes, np.concatenate([backs] * len(search.threats)), Layer.SIGHT)
    seen = ~hidden.reshape(len(search.threats), len(spots), -1).all(axis=0)
    whole = (paths.status == PathStatus.COMPLETE) & (paths.length < _LONGEST_RUN)
    return np.asarray(whole & (seen.sum(axis=1) <= _MOST_SEEN))


rear_cover = PositionQuery(
    cover_spots(_REACH),
    require=[well_to_the_rear, not_a_last_resort, faces_threat, reached_unseen, unclaimed, hides_from_threat],
    prefer={protection: 2, far_from_the_enemy: 1, hides_from_the_others: 2},
    name="cover to fall back to",
    batch=24,
    most_tested=24,
)
