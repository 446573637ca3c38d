"""Finds a throw that clears the obstacles, bursts by its target, and spares friends."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import GRAVITY
from defilade.engine.physics import Layer
from defilade.engine.vectors import flat_distance, raised, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.grenades.flight import foresee, launch_velocity

# Every pairing of a pitch, in degrees, with the share of the way at which the grenade first comes down.
_PITCHES, _SHARES = (grid.ravel() for grid in np.meshgrid([8.0, 20, 33, 45, 57, 68], [0.88, 1.0]))
_CHECKED = np.linspace(0, 0.9, 9)  # of the flight; what it strikes after that may still do
_HEADROOM = 0.2  # metres by which an arc may fall short and still clear everything
_MOST_FORESEEN = 4  # arcs that are followed through their bounces
_NEAR_ENOUGH = 0.5  # of the blast's radius
_SPOT_ON = 0.25  # of it
_CHEST = 0.7  # metres above the feet, crouching


@dataclass(frozen=True, slots=True)
class Throw:
    yaw: float
    pitch: float
    strength: float  # as a share of the hardest throw
    arc: tuple[Vec3, ...]  # the last point is where it bursts


def find_throw(bot: Bot, target: Vec3) -> Throw | None:
    """From where the bot is, standing, at someone whose feet are at `target`."""
    physics, tuning = bot.level.physics, bot.settings.grenades
    start = raised(bot.position, bot.standing_eye_height)
    yaw, best, least = yaw_towards(start, target), None, math.inf
    for pitch, strength in _clear_arcs(bot, start, target)[:_MOST_FORESEEN]:
        arc = foresee(physics, start, launch_velocity(yaw, pitch, strength, tuning), tuning)
        miss = math.dist(arc[-1], target)
        if miss < least and does_its_work(bot, arc[-1], target):
            best, least = Throw(yaw, pitch, strength, arc), miss
            if miss < _SPOT_ON * tuning.radius:
                break
    return best


def does_its_work(bot: Bot, burst: Vec3, target: Vec3) -> bool:
    """Whether a blast there reaches the target and none of the bot's team."""
    physics, tuning = bot.level.physics, bot.settings.grenades
    if math.dist(burst, target) > _NEAR_ENOUGH * tuning.radius:
        return False
    if physics.ray(burst, raised(target, _CHEST), Layer.SHOTS):
        return False
    friends = (bot, *bot.teammates) if bot.may("sparing_friends") else ()
    return all(friend.distance_to(burst) > tuning.radius + tuning.margin for friend in friends)


def _clear_arcs(bot: Bot, start: Vec3, target: Vec3) -> list[tuple[float, float]]:
    """The pitch and strength of each throw that is within reach and meets nothing on the way."""
    tuning, angles = bot.settings.grenades, np.radians(_PITCHES)
    across = max(flat_distance(start, target), 1e-3) * _SHARES
    fall = across * np.tan(angles) + start[2] - target[2]
    seconds = np.sqrt(2 * np.maximum(fall, 1e-9) / GRAVITY)
    strengths = across / seconds / np.cos(angles) / tuning.speed
    rows = ((strengths <= 1) & (seconds < tuning.fuse)).nonzero()[0]
    if not len(rows):
        return []
    points = start + np.subtract(target, start) * (_SHARES[rows, None] * _CHECKED)[..., None]
    rise = (across * np.tan(angles))[rows, None] * _CHECKED
    points[..., 2] = start[2] + rise - fall[rows, None] * _CHECKED**2 - _HEADROOM * _CHECKED
    starts, ends = points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)
    blocked = bot.level.physics.blocked(starts, ends, Layer.MOVEMENT).reshape(len(rows), -1)
    rows = rows[~blocked.any(axis=1)]
    # A lob near 45 degrees forgives the most error in the hand, and rolls little.
    rows = rows[np.argsort(np.abs(_PITCHES[rows] - 45), kind="stable")]
    return list(zip(_PITCHES[rows].tolist(), strengths[rows].tolist(), strict=True))
