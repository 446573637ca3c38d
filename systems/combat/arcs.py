"""Finds a throw that clears the obstacles, bursts by its target, and spares friends."""

import math

import numpy as np

from defilade.components.orders import Arc
from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import GRAVITY
from defilade.engine.physics import Layer
from defilade.engine.vectors import direction, flat_distance, raised, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.combat.fire_control import to_spare
from defilade.systems.combat.flight import foresee, launch_velocity, lobs
from defilade.systems.combat.lineups import Purpose, find_lineup, merit
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.world.anatomy import CROUCHED_CHEST

# Every pairing of a pitch, in degrees, with the share of the way at which the grenade first comes down.
_PITCHES, _SHARES = (grid.ravel() for grid in np.meshgrid([8.0, 20, 33, 45, 57, 68], [0.88, 1.0]))
_TIMED = np.array([0.995, 0.9])  # of the fuse: the flights of two more, which burst as they come down
_CHECKED = np.linspace(0, 0.9, 9)  # of the flight; what it strikes after that may still do
_HEADROOM = 0.2  # metres by which an arc may fall short and still clear everything
_MOST_FORESEEN = 4  # arcs that are followed through their bounces
_NEAR_ENOUGH = 0.5  # of the blast's radius
_SPOT_ON = 0.25  # of it


def find_arc(
    bot: Bot, target: Vec3, kind: GrenadeSettings, front: Vec3 | None = None, timed: bool = False
) -> Arc | None:
    """From where the bot is, standing, at someone whose feet are at `target`."""
    start = raised(bot.position, bot.standing_eye_height)
    if kind.effect != "blast":
        return find_lineup(bot.level, bot.sight, start, _purpose(bot, target, kind, front))
    yaw, best, least = yaw_towards(start, target), None, math.inf
    for pitch, strength in _clear_arcs(bot, start, target, kind, timed)[:_MOST_FORESEEN]:
        points = foresee(bot.level.physics, start, launch_velocity(yaw, pitch, strength, kind), kind)
        miss = math.dist(points[-1], target)
        if miss < least and is_effective_and_safe(bot, points[-1], target, kind):
            best, least = Arc(yaw, pitch, strength, points), miss
            if miss < _SPOT_ON * kind.radius:
                break
    return best


def is_effective_and_safe(
    bot: Bot, burst: Vec3, target: Vec3, kind: GrenadeSettings, front: Vec3 | None = None
) -> bool:
    """Whether a burst there reaches the target, and nobody that the bot would spare."""
    if kind.effect != "blast":
        return bool(
            merit(bot.level, bot.sight, bot.eye, _purpose(bot, target, kind, front), np.array([burst]))[0] > 0
        )
    if math.dist(burst, target) > _NEAR_ENOUGH * kind.radius:
        return False
    if bot.sight.first_shield(burst, raised(target, CROUCHED_CHEST)):
        return False
    return not kind.damage or all(math.dist(friend, burst) > kind.reach for friend in _friends(bot))


def _friends(bot: Bot) -> tuple[Vec3, ...]:
    spares = bot.may("sparing_friends")
    return (*[bot.position] * spares, *(each.position for each in to_spare(bot, spares)))


def _purpose(bot: Bot, target: Vec3, kind: GrenadeSettings, front: Vec3 | None) -> Purpose:
    """A teammate cannot look away from a flash if it is in a fight, is a player or gets no warning."""
    looks = tuple(
        (mate.eye, direction(mate.transform.yaw, mate.transform.pitch))
        for mate in (bot.teammates if bot.may("sparing_friends") else ())
        if mate.soldier.player or not bot.side.has_radio or (mate.threat and mate.threat.visible)
    )
    return Purpose(kind, target, front, _friends(bot), looks)


def _clear_arcs(
    bot: Bot, start: Vec3, target: Vec3, kind: GrenadeSettings, timed: bool
) -> list[tuple[float, float]]:
    """The pitch and strength of each throw that is within reach and meets nothing on the way."""
    metres = max(flat_distance(start, target), 1e-3)
    angles, shares = np.radians(_PITCHES), _SHARES
    if timed:
        high = np.arctan2(GRAVITY * (kind.fuse * _TIMED) ** 2 / 2 + target[2] - start[2], metres)
        angles, shares = np.append(angles, high), np.append(shares, np.ones(len(high)))
    across = metres * shares
    fall = across * np.tan(angles) + start[2] - target[2]
    seconds, strengths = lobs(across, fall, angles, kind)
    rows = ((strengths <= 1) & (seconds < kind.fuse)).nonzero()[0]
    if not len(rows):
        return []
    points = start + np.subtract(target, start) * (shares[rows, None] * _CHECKED)[..., None]
    rise = (across * np.tan(angles))[rows, None] * _CHECKED
    points[..., 2] = start[2] + rise - fall[rows, None] * _CHECKED**2 - _HEADROOM * _CHECKED
    starts, ends = points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)
    blocked = bot.level.physics.blocked(starts, ends, Layer.MOVEMENT).reshape(len(rows), -1)
    rows = rows[~blocked.any(axis=1)]
    # A long flight leaves no time to run. One near 45 degrees forgives the most error, and rolls little.
    drawback = -seconds if timed else np.abs(_PITCHES - 45)
    rows = rows[np.argsort(drawback[rows], kind="stable")]
    return list(zip(np.degrees(angles[rows]).tolist(), strengths[rows].tolist(), strict=True))
