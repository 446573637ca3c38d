"""One tick for a body that is off the navmesh: it walks, flies, climbs or rides a lift."""

import math

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd.bodies import Bodies, Climb, Using
from defilade.engine.navigation.crowd.capsule import SLIM, Capsule
from defilade.engine.navigation.crowd.climbing import climb, start_vault
from defilade.engine.navigation.crowd.ladders import climb_ladder
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.pose import AS_BUILT
from defilade.engine.vectors import as_vec3, raised

__all__ = ["move_adrift"]

LONGEST_FALL = 2.9  # seconds, after which a body is out of the world
STRANDED = 3.0  # seconds off the navmesh, after which a bot climbs back to it
RESCUE_RISES = (1.5, 12.0)  # metres up or down: its own floor is tried first
RESCUE_REACH = 8.0  # metres across
_USES = {Climb.LADDER: Using.LADDER, Climb.VAULT: Using.VAULT}
FARTHEST = 1e6  # metres from the origin


def move_adrift(
    bodies: Bodies, row: int, shape: BodyShape, navmesh: NavMesh, physics: Physics, dt: float
) -> bool:
    """Returns False if the body is lost."""
    route, feet = bodies.route[row], as_vec3(bodies.position[row])
    if not all(abs(value) < FARTHEST for value in feet):
        return False
    route["adrift"] = dt if bodies.free[row] or route["waits"] else route["adrift"] + dt
    if route["adrift"] > STRANDED and not (bodies.airborne[row] or route["climbing"]):
        refuge = next(
            filter(None, (navmesh.nearest(feet, RESCUE_REACH, rise) for rise in RESCUE_RISES)), None
        )
        if refuge is None:
            return False
        route["climb_to"], route["climb_speed"], route["climbing"] = refuge, 0, Climb.LINK
    if bodies.jump[row] and bodies.free[row] and not (bodies.airborne[row] or route["climbing"]):
        start_vault(bodies, row, shape, physics)
    hold_on = climb_ladder if route["climbing"] == Climb.LADDER else climb
    if route["climbing"] and hold_on(bodies, row, shape, physics, dt):
        route["using"], route["lift"] = _USES.get(route["climbing"], Using.NOTHING), 0
        return True
    _obey_controls(bodies, row, shape, physics, dt)
    return bool(route["aloft"] < LONGEST_FALL)


def _obey_controls(bodies: Bodies, row: int, shape: BodyShape, physics: Physics, dt: float) -> None:
    route, feet = bodies.route[row], as_vec3(bodies.position[row])
    x, y = bodies.move[row].tolist()
    move = (x, y) if math.isfinite(math.hypot(x, y)) else (0.0, 0.0)
    radius = shape.radius * (1 if bodies.free[row] else SLIM)
    stance = bool(bodies.crouched[row]), bool(bodies.airborne[row]), float(route["tucked"])
    capsule = Capsule(physics, shape, radius, feet, as_vec3(bodies.velocity[row]), *stance)
    if route["lift"]:
        x, y, z = _offset_of(int(route["lift"]) - 1, physics) - route["lift_offset"]
        capsule.carry((float(x), float(y), float(z)))
        feet = capsule.feet
    capsule.advance(
        move, bool(bodies.jump[row]), bool(bodies.crouch[row]), tuple(route["shove"].tolist()), dt
    )

    bodies.position[row], bodies.velocity[row] = capsule.feet, capsule.velocity
    bodies.crouched[row], bodies.airborne[row] = capsule.crouched, capsule.airborne
    wedged = any(move) and not capsule.airborne and math.dist(feet, capsule.feet) < 0.1 * shape.run_speed * dt
    route["wedged"] = route["wedged"] + dt if wedged else 0
    route["aloft"] = route["aloft"] + dt if capsule.airborne else 0
    route["tucked"] = capsule.tucked
    route["at_brink"] = bodies.steered[row] and capsule.is_at_a_brink(move, dt)

    lift = _lift_under(capsule, carried=bool(route["lift"]))
    route["lift"] = 0 if lift is None else lift + 1
    route["using"] = Using.NOTHING if lift is None or capsule.airborne else Using.LIFT
    if lift is not None:
        route["lift_offset"] = _offset_of(lift, physics)


def _lift_under(capsule: Capsule, carried: bool) -> int | None:
    """Its node. One who jumps on a lift goes on with it."""
    physics, part = capsule.physics, capsule.floor_part
    if capsule.airborne:
        below = raised(capsule.feet, -capsule.shape.jump_height - capsule.shape.height)
        hit = (
            physics.ray(raised(capsule.feet, capsule.shape.step), below, Layer.MOVEMENT) if carried else None
        )
        part = hit.part if hit else -1
    return physics.parts[part].node if part >= 0 and physics.parts[part].surface.fixture == "lift" else None


def _offset_of(node: int, physics: Physics) -> Vec3:
    return (physics.poses.get(node) or AS_BUILT).offset
