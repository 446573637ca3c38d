"""One tick for a body that is held up by its hands: in a vault, or along a marked link.

Each goes up, across and down. The way is swept once, when the climb starts, and then trusted.
"""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd.bodies import Bodies, Climb
from defilade.engine.navigation.crowd.capsule import SLIM
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import as_vec3, flat_distance, raised

__all__ = ["climb", "crest_between", "is_clear", "start_vault"]

LINK_SPEED = 3.0  # m/s
LONGEST_LINK_CLIMB = 2.5  # seconds; longer ways are climbed faster
CRESTS = (0.1, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0)  # metres above the higher end, to cross at
CREST_STEP = 0.07  # metres between the heights that a vault tries
SQUEEZE = 0.1  # metres by which a vaulting body is lower than a crouched one
UPRIGHT_GIRTH = 0.3  # share of its radius that must be clear on the way up or down, close to the obstacle
LETTING_GO = 0.4  # of the climbing speed that a body keeps
ARMS_REACH = 0.6  # metres from a body's side to an obstacle that it vaults
THIN = (0.15, 0.35, 0.55, 0.75)  # metres; depths of an obstacle that a free body goes right over
PATIENCE = 0.6  # seconds that a climbing body waits for another to get out of its way
ELBOW_ROOM = 1.5  # radii from it at which it waits
FOOTHOLD = 0.2  # metres in from the edge of a ledge


def climb(bodies: Bodies, row: int, shape: BodyShape, physics: Physics, dt: float) -> bool:
    """Returns False, having moved nothing, if the body finds no room to vault."""
    route, feet = bodies.route[row], as_vec3(bodies.position[row])
    manner, end = int(route["climbing"]), as_vec3(route["climb_to"])
    if not route["climb_speed"] > 0 and not _plan(route, manner, feet, shape, physics):
        route["climbing"] = Climb.NONE
        return False
    crest, speed = float(route["climb_crest"]), float(route["climb_speed"])
    end = (*end[:2], crest) if manner == Climb.VAULT else end  # and it falls from there
    corner = _next_corner(feet, end, crest)
    if corner[2] == feet[2]:
        speed = min(speed, shape.run_speed)
    distance = math.dist(feet, corner)
    stride = np.subtract(corner, feet) * min(speed * dt / max(distance, 1e-9), 1.0)
    if corner[2] == feet[2] and route["wedged"] < PATIENCE and _runs_into_someone(bodies, row, stride, shape):
        route["wedged"] += dt
        bodies.velocity[row] = 0
        return True
    bodies.position[row] = feet + stride if distance > speed * dt else corner
    done = corner == end and not distance > speed * dt
    if done:
        route["climbing"] = Climb.NONE
    falls = done and manner == Climb.VAULT
    bodies.velocity[row] = stride / dt * (LETTING_GO if falls else not done)
    bodies.airborne[row] = falls or (manner == Climb.LINK and not done)
    bodies.crouched[row] |= manner == Climb.VAULT
    route["adrift"], route["aloft"], route["tucked"] = dt, 0, 0
    return True


def crest_between(
    start: Vec3, end: Vec3, shape: BodyShape, physics: Physics, rises: Iterable[float] = CRESTS
) -> float | None:
    """The lowest height at which a crouched body can cross, such as over a wall; None if there is none."""
    higher = max(start[2], end[2])
    for crest in (higher + rise for rise in rises):
        low = min(crest, higher + CRESTS[0])
        corners = (
            (*start[:2], low),
            (*start[:2], crest),
            (*end[:2], crest),
            (*end[:2], end[2] + min(CRESTS[0], crest - higher)),
        )
        if all(is_clear(a, b, shape, physics) for a, b in pairwise(corners)):
            return crest
    return None


def start_vault(bodies: Bodies, row: int, shape: BodyShape, physics: Physics) -> None:
    """A jump at something thin goes over it, and a jump at a ledge that is too high to hop onto climbs it."""
    feet, (x, y) = as_vec3(bodies.position[row]), bodies.move[row].tolist()
    if not 0 < (push := math.hypot(x, y)) < math.inf:
        return

    def ahead(metres: float, height: float) -> Vec3:
        return feet[0] + x / push * metres, feet[1] + y / push * metres, feet[2] + height

    hit = physics.sweep(
        ahead(0, shape.step), ahead(ARMS_REACH, shape.step), shape.radius, shape.height - shape.step
    )
    if hit is None or (hit.normal[0] * x + hit.normal[1] * y) / push > -0.5 * math.hypot(*hit.normal[:2]):
        return
    edge = hit.fraction * ARMS_REACH + shape.radius
    heights = (
        h for h in _vault_rises(shape) if is_clear(ahead(0, h), ahead(edge + FOOTHOLD, h), shape, physics)
    )
    if not shape.step < (height := next(heights, 0.0)) <= shape.highest_ledge:
        return
    beyond = (ahead(edge + depth + shape.radius, height) for depth in THIN)
    ends = [
        end
        for end in beyond
        if not physics.sweep(end, raised(end, -shape.step), shape.radius, 2 * shape.radius)
    ]
    if not ends and height > shape.jump_height + CREST_STEP:
        top = ahead(edge + FOOTHOLD, height)
        floor = physics.ray(raised(top, shape.step), raised(top, -shape.step), Layer.MOVEMENT)
        ends = [top] if floor and floor.normal[2] >= math.cos(math.radians(shape.slope)) else []
    if ends and not physics.sweep(ahead(0, height), ends[0], shape.radius, shape.crouch_height):
        route = bodies.route[row]
        route["climb_to"], route["climb_speed"], route["climbing"] = (
            raised(ends[0], -CREST_STEP),
            0,
            Climb.VAULT,
        )


def _runs_into_someone(bodies: Bodies, row: int, stride: Floats, shape: BodyShape) -> bool:
    feet, room = bodies.position[row], ELBOW_ROOM * shape.radius
    abreast = abs(bodies.position[:, 0] - (feet[0] + stride[0])) < room
    ways = bodies.position[(abreast & bodies.active).nonzero()[0]] - feet
    return any(math.dist(way, stride) < room for way in ways[ways @ stride > 0].tolist())


def _plan(route: np.void, manner: int, start: Vec3, shape: BodyShape, physics: Physics) -> bool:
    end = as_vec3(route["climb_to"])
    if manner == Climb.VAULT:
        rises = (rise for rise in _vault_rises(shape) if rise + max(end[2] - start[2], 0) < _reach(shape))
        over = (*end[:2], max(start[2], end[2]))
        crest = crest_between(start, over, shape, physics, rises)
        if crest is None or not is_clear(raised(start, shape.step), (*start[:2], crest), shape, physics):
            return False
        speed = shape.vault_speed
    else:
        crest = crest_between(start, end, shape, physics)
        crest = max(start[2], end[2]) if crest is None else crest
        length = 2 * crest - start[2] - end[2] + flat_distance(start, end)
        speed = max(LINK_SPEED, length / LONGEST_LINK_CLIMB)
    route["climb_crest"], route["climb_speed"], route["wedged"] = crest, speed, 0
    return True


def _next_corner(feet: Vec3, end: Vec3, crest: float) -> Vec3:
    if feet[:2] == end[:2]:
        return end
    return (*feet[:2], crest) if feet[2] < crest else (*end[:2], crest)


def _reach(shape: BodyShape) -> float:
    """Metres above the feet at which a vault may cross."""
    return shape.highest_ledge + 2 * CREST_STEP


def _vault_rises(shape: BodyShape) -> list[float]:
    return [step * CREST_STEP for step in range(1, int(_reach(shape) / CREST_STEP) + 1)]


def is_clear(start: Vec3, end: Vec3, shape: BodyShape, physics: Physics) -> bool:
    girth = UPRIGHT_GIRTH if start[:2] == end[:2] else SLIM
    return not physics.sweep(start, end, girth * shape.radius, shape.crouch_height - SQUEEZE)
