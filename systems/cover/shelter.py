"""Whether a crouching body would be sheltered from an enemy."""

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.physics import Layer
from defilade.systems.bot import Bot

# Head, chest and both shoulders: as shares of the crouched eye height, and of the radius to the side.
HEAD, CHEST = 1.03, 0.7
_HEIGHTS = np.array([HEAD, CHEST, 0.8, 0.8])
_SIDES = np.array([0.0, 0.0, -0.85, 0.85])


def sheltered(bot: Bot, feet: Floats, threats: Floats) -> Flags:
    """For each threat and each place: every point of the body is behind something, if only a fence."""
    towards = threats[:, None, :2] - feet[:, :2]
    towards /= np.maximum(np.hypot(towards[..., :1], towards[..., 1:]), 1e-6)
    sides = _SIDES * bot.shape.radius
    points = np.empty((len(threats), len(feet), len(_HEIGHTS), 3))
    points[..., 0] = feet[:, :1] - towards[..., 1:] * sides
    points[..., 1] = feet[:, 1:2] + towards[..., :1] * sides
    points[..., 2] = feet[:, 2:] + _HEIGHTS * (bot.shape.crouch_height - bot.shape.eye_depth)
    eyes = threats.repeat(len(feet) * len(_HEIGHTS), axis=0)
    clearness = bot.level.physics.clearness(eyes, points.reshape(-1, 3), Layer.SIGHT)
    return np.asarray((clearness.reshape(points.shape[:3]) < 1).all(axis=2))
