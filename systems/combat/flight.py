"""A grenade's bouncing arc. The same sums move it and foresee it."""

import math

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.body_shape import GRAVITY
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import direction
from defilade.systems.settings.squad import GrenadeSettings

AT_REST = (0.0, 0.0, 0.0)

_SKIN = 0.06  # metres that a grenade keeps from a surface
_FLOOR = 0.6  # the least upward part of the normal of a surface on which it can lie
_SETTLED = 1.0  # m/s, below which it stops
_FORESIGHT_STEP = 0.1  # seconds; the chord of so short an arc strays 2 cm from it
_ROUGH_STEP = 0.2  # seconds; and this, 8 cm


def launch_velocity(yaw: float, pitch: float, strength: float, tuning: GrenadeSettings) -> Vec3:
    (x, y, z), speed = direction(yaw, pitch), tuning.speed * min(strength, 1.0)
    return x * speed, y * speed, z * speed


def lobs(
    across: Floats | float, fall: Floats, angles: Floats, tuning: GrenadeSettings
) -> tuple[Floats, Floats]:
    """The seconds and strengths of throws that come down `across` metres off, `fall` below their line.

    `angles` are their pitches, in radians.
    """
    seconds = np.sqrt(2 * np.maximum(fall, 1e-9) / GRAVITY)
    return seconds, across / seconds / np.cos(angles) / tuning.speed


def advance(
    physics: Physics, position: Vec3, velocity: Vec3, seconds: float, tuning: GrenadeSettings
) -> tuple[Vec3, Vec3, float]:
    """Fly for `seconds`, or to the first bounce. Returns the position, the velocity and the time taken."""
    (x, y, z), (vx, vy, vz) = position, velocity
    end = (x + vx * seconds, y + vy * seconds, z + (vz - GRAVITY * seconds / 2) * seconds)
    hit = physics.ray(position, end, Layer.MOVEMENT)
    if hit is None:
        return end, (vx, vy, vz - GRAVITY * seconds), seconds
    (x, y, z), (nx, ny, nz), taken = hit.point, hit.normal, seconds * hit.fraction
    vz -= GRAVITY * taken
    rebound = -(vx * nx + vy * ny + vz * nz) * (tuning.bounce + tuning.slide)
    after = (
        vx * tuning.slide + nx * rebound,
        vy * tuning.slide + ny * rebound,
        vz * tuning.slide + nz * rebound,
    )
    clear = (x + nx * _SKIN, y + ny * _SKIN, z + nz * _SKIN)
    if physics.ray(position, clear, Layer.MOVEMENT):  # in a corner, off one face is through the other
        clear = position
    stops = nz > _FLOOR and (tuning.impact or math.hypot(*after) < _SETTLED)
    return clear, AT_REST if stops else after, taken


def foresee(physics: Physics, start: Vec3, velocity: Vec3, tuning: GrenadeSettings) -> tuple[Vec3, ...]:
    """The course of a throw, up to where it bursts."""
    course, left = [start], tuning.fuse
    while left > 0 and velocity != AT_REST:
        position, velocity, taken = advance(physics, course[-1], velocity, min(_FORESIGHT_STEP, left), tuning)
        course.append(position)
        left -= max(taken, _FORESIGHT_STEP / 4)
    return tuple(course)


def foresee_many(physics: Physics, start: Vec3, velocities: Floats, tuning: GrenadeSettings) -> Floats:
    """As `foresee`, in a batch and more roughly. By throw and then by step, with the last point repeated."""
    velocities, left = velocities.copy(), np.full(len(velocities), tuning.fuse)
    courses, down = [np.tile(start, (len(velocities), 1))], np.array([0, 0, -GRAVITY])
    while len(rows := (left > 0).nonzero()[0]):
        here, velocity, seconds = courses[-1][rows], velocities[rows], np.minimum(left[rows], _ROUGH_STEP)
        spans = (velocity + down * seconds[:, None] / 2) * seconds[:, None]
        hits = physics.cast(here, here + spans, Layer.MOVEMENT)
        normals, taken = hits.normal, seconds * hits.fraction
        velocity += down * taken[:, None]
        rebound = -np.einsum("ij,ij->i", velocity, normals) * (tuning.bounce + tuning.slide)
        velocity = velocity * np.where(hits.part < 0, 1, tuning.slide)[:, None] + normals * rebound[:, None]
        stops = (normals[:, 2] > _FLOOR) & (tuning.impact | (np.linalg.norm(velocity, axis=1) < _SETTLED))
        courses.append(courses[-1].copy())
        courses[-1][rows], velocities[rows] = (
            here + spans * hits.fraction[:, None] + normals * _SKIN,
            velocity,
        )
        left[rows] = (left[rows] - np.maximum(taken, _ROUGH_STEP / 2)) * ~stops
    return np.stack(courses, axis=1)


def flight_time(course: tuple[Vec3, ...], tuning: GrenadeSettings) -> float:
    """Seconds from the throw to the burst, near enough."""
    return min((len(course) - 1) * _FORESIGHT_STEP, tuning.fuse) if tuning.impact else tuning.fuse
