"""The points of a body that sight, cover and blasts test."""

import numpy as np

from defilade.engine.arrays import Floats

# Head, chest, both shoulders and knees: as shares of the eye height, and metres to the side.
HEIGHTS = np.array([1.0, 0.7, 0.8, 0.8, 0.3])
SIDES = np.array([0.0, 0.0, -0.24, 0.24, 0.0])
HEAD, CHEST, KNEES = 0, 1, 4  # indices into those
BLAST_HEIGHTS = np.array([0.25, 0.65, 1.0])  # a blast tests only the shins, the waist and the head
CROUCHED_CHEST = 0.7  # metres above the feet, for an enemy whose stance is not known


def body_points(feet: Floats, towards: Floats, heights: Floats, sides: Floats) -> Floats:
    """For each body, points at those heights and offsets in metres, as seen along the level way `towards`."""
    across = towards[..., :2] / np.maximum(np.hypot(towards[..., :1], towards[..., 1:2]), 1e-6)
    points = np.empty((*across.shape[:-1], len(sides), 3))
    points[..., 0] = feet[..., :1] - across[..., 1:] * sides
    points[..., 1] = feet[..., 1:2] + across[..., :1] * sides
    points[..., 2] = feet[..., 2:] + heights
    return points
