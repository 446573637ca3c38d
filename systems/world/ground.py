"""Finds ground to stand on near a place, and says what can be reached from where."""

from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, flat_distance, raised

GROUND_REACH = 3.0  # metres across, and up or down, within which a place counts as on the ground
GROUND_RISE = 2.0
_USE_HEIGHT = 0.5  # metres above a thing's ground, to which its user needs a clear line
_USE_RISE = 1.2  # metres that the thing may lie above or below its user


def ground_at(level: Level, place: Vec3) -> Vec3 | None:
    return level.navmesh.nearest(place, GROUND_REACH, GROUND_RISE)


def nearest_ground(level: Level, place: Vec3) -> Vec3:
    """However far off that is."""
    return ground_at(level, place) or as_vec3(level.tactical.positions[level.tactical.cell_at(place)])


def can_use(level: Level, feet: Vec3, eye: Vec3, place: Vec3, reach: float) -> bool:
    """Whether a body can lay hands on a thing that lies at `place`."""
    return (
        flat_distance(feet, place) <= reach
        and abs(feet[2] - place[2]) <= _USE_RISE
        and level.physics.ray(eye, raised(place, _USE_HEIGHT), Layer.MOVEMENT) is None
    )
