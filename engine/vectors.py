"""Sums on single vectors, in plain floats: NumPy is thirty times slower for one."""

import math
from contextlib import suppress
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import BadValue

Angle = TypeVar("Angle", float, Any)


def raised(point: Vec3, height: float) -> Vec3:
    return point[0], point[1], point[2] + height


def between(start: Vec3, end: Vec3, share: float) -> Vec3:
    return (
        start[0] + (end[0] - start[0]) * share,
        start[1] + (end[1] - start[1]) * share,
        start[2] + (end[2] - start[2]) * share,
    )


def flat_distance(a: Vec3, b: Vec3) -> float:
    return math.hypot(b[0] - a[0], b[1] - a[1])


def yaw_towards(start: Vec3, end: Vec3) -> float:
    return math.degrees(math.atan2(start[0] - end[0], end[1] - start[1]))


def yaws_towards(start: Vec3, ends: Floats) -> Floats:
    """As `yaw_towards`, for an array of points."""
    return np.degrees(np.arctan2(start[0] - ends[:, 0], ends[:, 1] - start[1]))


def pitch_towards(start: Vec3, end: Vec3) -> float:
    return math.degrees(math.atan2(end[2] - start[2], flat_distance(start, end)))


def stepped(point: Vec3, yaw: float, distance: float) -> Vec3:
    """The point `distance` metres away on the level, in the direction `yaw`."""
    angle = math.radians(yaw)
    return point[0] - math.sin(angle) * distance, point[1] + math.cos(angle) * distance, point[2]


def direction(yaw: float, pitch: float) -> Vec3:
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    level = math.cos(pitch)
    return -math.sin(yaw) * level, math.cos(yaw) * level, math.sin(pitch)


def directions(yaws: Floats, pitches: Floats | None = None) -> Floats:
    """As `direction`, for arrays of angles; level ones, with no `pitches`."""
    angles = np.radians(yaws)
    ways = np.stack([-np.sin(angles), np.cos(angles), np.zeros(len(angles))], axis=1)
    if pitches is not None:
        ways *= np.cos(np.radians(pitches))[:, None]
        ways[:, 2] = np.sin(np.radians(pitches))
    return ways


def turn(from_yaw: Angle, to_yaw: Angle) -> Angle:
    """The shorter turn, from -180 to 180 degrees; left is positive. Either may be an array."""
    return (to_yaw - from_yaw + 180.0) % 360.0 - 180.0


def as_vec3(point: object) -> Vec3:
    """Plain floats from a row of an array, or any three numbers."""
    x, y, z = point.tolist() if hasattr(point, "tolist") else point  # type: ignore[misc]
    return float(x), float(y), float(z)


def checked_point(point: object, what: str) -> Vec3:
    """A point that a user gave. `what` starts the sentence that refuses it."""
    with suppress(TypeError, ValueError):
        if not isinstance(point, str) and math.isfinite(sum(checked := as_vec3(point))):
            return checked
    raise BadValue(f"{what} is {point!r}, which is not a point. Give three finite numbers: (x, y, z).")


def point_along(points: tuple[Vec3, ...], metres: float) -> Vec3:
    """The point that far along a path, or its end."""
    for start, end in pairwise(points):
        length = math.dist(start, end)
        if metres < length:
            return between(start, end, max(metres, 0.0) / length)
        metres -= length
    return points[-1]
