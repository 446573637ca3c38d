"""How far fire reaches, and when smoke puts it out. The rules and the bots' beliefs use the same sums."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Flags, Vec3
from defilade.engine.vectors import raised
from defilade.systems.world.line_of_sight import LineOfSight

_FLAMES = 0.6  # metres above the ground, at which a wall stops them and a kerb does not
_CLIMB = 1.3  # metres above or below a fire at which feet are still in it
_DAMP = 1.0  # metres beyond a cloud within which a fire goes out


def in_fire(sight: LineOfSight, place: Vec3, radius: float, feet: ArrayLike) -> Flags:
    """Whether each pair of feet is within a fire at `place`, with no wall between."""
    offsets = np.reshape(feet, (-1, 3)) - place
    within: Flags = (np.hypot(offsets[:, 0], offsets[:, 1]) < radius) & (np.abs(offsets[:, 2]) < _CLIMB)
    if within.any():
        heart = raised(place, _FLAMES)
        within[within] = ~sight.shielded(heart, offsets[within] + heart)
    return within


def is_doused(sight: LineOfSight, fire: Vec3, smokes: Iterable[tuple[Vec3, float]]) -> bool:
    """Each smoke is a place and a radius."""
    return any(
        math.dist(fire, place) < radius + _DAMP
        and sight.first_shield(raised(place, _FLAMES), raised(fire, _FLAMES)) is None
        for place, radius in smokes
    )
