"""Whether a crouching body would be sheltered from an enemy."""

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.kernels import rays_to_bodies
from defilade.systems.bot import Bot
from defilade.systems.world.anatomy import HEAD, HEIGHTS, KNEES, SIDES

# The points that sight tests, less the knees and with a margin: cover must hide a little more than the body.
CROWN = 1.03  # of the eye height
_HEIGHTS = np.where(np.arange(KNEES) == HEAD, CROWN, HEIGHTS[:KNEES])
_SIDES = 0.85 * np.sign(SIDES[:KNEES])  # of the radius


def sheltered(bot: Bot, feet: Floats, threats: Floats) -> Flags:
    """For each threat and each place: every point of the body is behind something, if only a fence."""
    shape, (eyes, points) = bot.shape, np.empty((2, len(threats) * len(feet) * len(_HEIGHTS), 3))
    rays_to_bodies(threats, feet, _HEIGHTS * shape.crouched_eye_height, _SIDES * shape.radius, eyes, points)
    clearness = bot.sight.without_smoke.clearness(eyes, points).reshape(
        len(threats), len(feet), len(_HEIGHTS)
    )
    return np.asarray(np.maximum.reduce(clearness, 2) < 1)
