"""One tick on a ladder: the controls slide a body along the way from its foot to its top."""

import math

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd.bodies import Bodies, Climb
from defilade.engine.navigation.crowd.climbing import crest_between, is_clear
from defilade.engine.physics import Physics
from defilade.engine.vectors import as_vec3, between, flat_distance, raised

__all__ = ["climb_ladder"]

LEAST_PUSH = 0.2  # of the run speed, into a ladder or away from it, that moves a body along it
TOP_OUT = 1.0  # metres across from the rungs of a leaning ladder to the ground at its top
ON_THE_WAY = 0.02  # metres


def climb_ladder(bodies: Bodies, row: int, shape: BodyShape, physics: Physics, dt: float) -> bool:
    """Returns False, having moved nothing, if the body has let go."""
    route, feet = bodies.route[row], bodies.position[row].copy()
    foot, top = as_vec3(route["climb_from"]), as_vec3(route["climb_to"])
    push = float(bodies.move[row] @ route["climb_way"])
    if not route["climb_speed"] > 0:
        crest = crest_between(foot, top, shape, physics) or top[2]
        lean = max(1 - TOP_OUT / max(flat_distance(foot, top), 1e-6), 0.0)
        leans = is_clear(raised(foot, shape.step), (*between(foot, top, lean)[:2], crest), shape, physics)
        route["climb_crest"], route["climb_lean"], route["climb_speed"] = (
            crest,
            lean * leans,
            shape.ladder_speed,
        )
    elif bodies.jump[row] and not push > LEAST_PUSH:
        route["climbing"], bodies.airborne[row] = Climb.NONE, True
        return False
    crest, stride = float(route["climb_crest"]), float(route["climb_speed"]) * dt
    corners = np.array(
        [foot, (*between(foot, top, float(route["climb_lean"]))[:2], crest), (*top[:2], crest), top]
    )
    marks = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    gone, nearest = _progress(corners, marks, feet)
    if (astray := math.dist(feet, nearest)) > ON_THE_WAY:
        bodies.position[row] = between(as_vec3(feet), nearest, min(stride / astray, 1.0))
    elif abs(push) > LEAST_PUSH:
        gone += math.copysign(stride, push)
        bodies.position[row] = [np.interp(gone, marks, axis) for axis in corners.T]
        route["climbing"] = Climb.LADDER if 0 < gone < marks[-1] else Climb.NONE
    bodies.velocity[row] = (bodies.position[row] - feet) / dt * bool(route["climbing"])
    bodies.airborne[row] = False
    route["adrift"], route["aloft"], route["tucked"] = dt, 0, 0
    return True


def _progress(corners: Floats, marks: Floats, feet: Floats) -> tuple[float, Vec3]:
    """The nearest point of the way, and how far along it that is."""
    legs, lengths = np.diff(corners, axis=0), np.diff(marks)
    shares = (((feet - corners[:-1]) * legs).sum(axis=1) / np.maximum(lengths**2, 1e-9)).clip(0, 1)
    points = corners[:-1] + legs * shares[:, None]
    leg = np.linalg.norm(points - feet, axis=1).argmin()
    return float(marks[leg] + lengths[leg] * shares[leg]), as_vec3(points[leg])
