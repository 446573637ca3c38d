"""Steering writes `Controls`; the mover applies them. Nothing else moves a body."""

import numpy as np

from defilade.components import Aim, Body, Controls, Restraints, Steering, Transform
from defilade.systems.arena import Arena
from defilade.systems.damage import kill

_STEEPEST_LOOK = 89.0  # degrees


def steer(arena: Arena) -> None:
    table = arena.table
    frozen = table[Restraints.movement]
    free_to_go = (table[Aim.planted_until] < arena.world.time) & ~frozen
    np.multiply(table[Steering.wished_pace], free_to_go, out=arena.bodies.pace)
    arena.paths_planned += arena.crowd.steer(arena.bodies, arena.world.dt)
    if frozen.any():
        arena.bodies.move[frozen] = 0
        arena.bodies.jump[frozen] = False


def move(arena: Arena) -> None:
    table, bodies = arena.table, arena.bodies
    fallen = arena.crowd.move(bodies, arena.world.dt)
    look = table[Controls.look]
    np.copyto(table[Transform.yaw], look[:, 0], where=bodies.active)
    pitch = np.minimum(np.maximum(look[:, 1], -_STEEPEST_LOOK), _STEEPEST_LOOK)
    np.copyto(table[Transform.pitch], pitch, where=bodies.active)
    eye_heights = np.array(
        [(s.height - s.eye_depth, s.crouch_height - s.eye_depth) for s in arena.settings.bodies.values()]
    )
    table[Body.eye_height][:] = eye_heights[bodies.shape, bodies.crouched.view(np.int8)]
    if fallen:
        kill(arena, [(arena.rows[row], None) for row in fallen])
