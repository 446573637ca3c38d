"""One tick for a body that is off the navmesh: it walks, flies or climbs."""

import math
from itertools import pairwise

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd_bodies import Bodies
from defilade.engine.navigation.crowd_capsule import Capsule
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.physics import Physics

__all__ = ["move_adrift"]

SLIM = 0.7  # share of its radius that a bot has, since the navmesh may pass nearer a wall than a radius
LONGEST_FALL = 2.9  # seconds, after which a body is out of the world
STRANDED = 3.0  # seconds off the navmesh, after which a bot climbs back to it
RESCUE_RISES = (1.5, 12.0)  # metres up or down: its own floor is tried first
RESCUE_REACH = 8.0  # metres across
CLIMB_SPEED = 3.0  # m/s
LONGEST_CLIMB = 2.5  # seconds; longer ways are climbed faster
CRESTS = (0.1, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)  # metres above the higher end at which a climb may cross
FARTHEST = 1e6  # metres from the origin


def move_adrift(
    bodies: Bodies, row: int, shape: BodyShape, navmesh: NavMesh, physics: Physics, dt: float
) -> bool:
    """Returns False if the body is lost."""
    route, feet = bodies.route[row], _point(bodies.position[row])
    if not all(abs(value) < FARTHEST for value in feet):
        return False
    route["adrift"] = dt if bodies.free[row] else route["adrift"] + dt
    if route["adrift"] > STRANDED and not (bodies.airborne[row] or route["climbing"]):
        refuge = next(
            filter(None, (navmesh.nearest(feet, RESCUE_REACH, rise) for rise in RESCUE_RISES)), None
        )
        if refuge is None:
            return False
        route["climb_to"], route["climb_speed"], route["climbing"] = refuge, 0, True
    if route["climbing"]:
        _climb(bodies, row, shape, physics, dt)
        return True
    _obey_controls(bodies, row, shape, physics, dt)
    return bool(route["aloft"] < LONGEST_FALL)


def _obey_controls(bodies: Bodies, row: int, shape: BodyShape, physics: Physics, dt: float) -> None:
    route, feet = bodies.route[row], _point(bodies.position[row])
    x, y = bodies.move[row].tolist()
    move = (x, y) if math.isfinite(math.hypot(x, y)) else (0.0, 0.0)
    radius = shape.radius * (1 if bodies.free[row] else SLIM)
    stance = bool(bodies.crouched[row]), bool(bodies.airborne[row]), float(route["tucked"])
    capsule = Capsule(physics, shape, radius, feet, _point(bodies.velocity[row]), *stance)
    capsule.advance(
        move, bool(bodies.jump[row]), bool(bodies.crouch[row]), tuple(route["shove"].tolist()), dt
    )

    bodies.position[row], bodies.velocity[row] = capsule.feet, capsule.velocity
    bodies.crouched[row], bodies.airborne[row] = capsule.crouched, capsule.airborne
    wedged = any(move) and not capsule.airborne and math.dist(feet, capsule.feet) < 0.1 * shape.run_speed * dt
    route["wedged"] = route["wedged"] + dt if wedged else 0
    route["aloft"] = route["aloft"] + dt if capsule.airborne else 0
    route["tucked"] = capsule.tucked


def _climb(bodies: Bodies, row: int, shape: BodyShape, physics: Physics, dt: float) -> None:
    """Up, across and down. A marked link is its author's word that there is a way, so nothing stops this."""
    route, feet = bodies.route[row], _point(bodies.position[row])
    end = _point(route["climb_to"])
    if not route["climb_speed"] > 0:
        route["climb_crest"] = crest = _clear_crest(feet, end, shape, physics)
        length = 2 * crest - feet[2] - end[2] + math.dist(feet[:2], end[:2])
        route["climb_speed"] = max(CLIMB_SPEED, length / LONGEST_CLIMB)
    crest, speed = float(route["climb_crest"]), float(route["climb_speed"])
    if feet[:2] == end[:2]:
        corner = end
    elif feet[2] < crest:
        corner = (*feet[:2], crest)
    else:
        corner, speed = (*end[:2], crest), min(speed, shape.run_speed)
    distance = math.dist(feet, corner)
    stride = np.subtract(corner, feet) * min(speed * dt / max(distance, 1e-9), 1.0)
    bodies.position[row] = feet + stride if distance > speed * dt else corner
    done = corner == end and not distance > speed * dt
    bodies.velocity[row] = 0 if done else stride / dt
    bodies.airborne[row] = route["climbing"] = not done
    route["adrift"] = dt


def _clear_crest(start: Vec3, end: Vec3, shape: BodyShape, physics: Physics) -> float:
    """The lowest height at which a crouched body can cross, such as over a wall."""
    higher = max(start[2], end[2])
    for crest in (higher + extra for extra in CRESTS):
        corners = (
            (*start[:2], higher + CRESTS[0]),
            (*start[:2], crest),
            (*end[:2], crest),
            (*end[:2], end[2] + CRESTS[0]),
        )
        legs = pairwise(corners)
        if not any(physics.sweep(a, b, SLIM * shape.radius, shape.crouch_height) for a, b in legs):
            return crest
    return higher


def _point(values: "np.ndarray[tuple[int, ...], np.dtype[np.floating]]") -> Vec3:
    x, y, z = values.tolist()
    return x, y, z
