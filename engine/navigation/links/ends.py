"""Finds the ground that a link's end stands for."""

import math

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.navigation.links.flight import RING, SOLE, UP
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import as_vec3

__all__ = ["AROUND", "ground_for", "is_buried"]

HORIZON = 200.0  # metres
AROUND = np.c_[RING[1:], np.zeros(len(RING) - 1)]
OUTWARDS = np.concatenate([AROUND[::2], [UP]])


def is_buried(feet: Floats, physics: Physics) -> Flags:
    """Whether each point is inside a solid. Recast bakes the ground there too, as it knows only faces."""
    starts = (feet + UP * SOLE).repeat(len(OUTWARDS), axis=0)
    hits = physics.cast(starts, starts + np.tile(OUTWARDS, (len(feet), 1)) * HORIZON, Layer.MOVEMENT)
    backs = hits.from_behind.reshape(-1, len(OUTWARDS))
    return np.asarray(backs.sum(axis=1) >= 3)


def ground_for(point: Vec3, reach: float, mesh: NavMesh, physics: Physics) -> Vec3 | None:
    """The nearest within `reach`. For a point on a wall's face, that is on the open side."""
    nearest = mesh.nearest(point, reach, reach)
    if nearest is None or not is_buried(np.array([nearest]), physics)[0]:
        return nearest
    rings = np.concatenate([AROUND * reach * share for share in (0.25, 0.5, 0.75)])
    others, found = mesh.nearest_many(point + rings, reach / 4, reach)
    others = others[found][~is_buried(others[found], physics)]
    return min(map(as_vec3, others), key=lambda other: math.dist(other, point), default=nearest)
