"""A grenade's bouncing arc. The same sums move it and foresee it."""

import math

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import GRAVITY
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import direction
from defilade.systems.settings.squad import GrenadeSettings

AT_REST = (0.0, 0.0, 0.0)

_SKIN = 0.06  # metres that a grenade keeps from a surface
_FLOOR = 0.6  # the least upward part of the normal of a surface on which it can lie
_SETTLED = 1.0  # m/s, below which it stops
_FORESIGHT_STEP = 0.1  # seconds; the chord of so short an arc strays 2 cm from it


def launch_velocity(yaw: float, pitch: float, strength: float, tuning: GrenadeSettings) -> Vec3:
    (x, y, z), speed = direction(yaw, pitch), tuning.speed * min(strength, 1.0)
    return x * speed, y * speed, z * speed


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


def flight_time(course: tuple[Vec3, ...], tuning: GrenadeSettings) -> float:
    """Seconds from the throw to the burst, near enough."""
    return min((len(course) - 1) * _FORESIGHT_STEP, tuning.fuse) if tuning.impact else tuning.fuse
