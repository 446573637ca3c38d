"""Steering writes `Controls`; the mover applies them. Nothing else moves a body."""

from dataclasses import dataclass, field

import numpy as np

from defilade.components import Aim, Body, Controls, Health, Restraints, Steering, Transform
from defilade.engine.arrays import Flags
from defilade.engine.columns import Table
from defilade.engine.navigation.crowd import Progress
from defilade.engine.navigation.crowd.bodies import Wait
from defilade.engine.plain_data import saved_as
from defilade.engine.world import World
from defilade.systems.world.stage import Stage

_STEEPEST_LOOK = 89.0  # degrees


@saved_as("Fallen")
@dataclass(slots=True)
class Fallen:
    """Those who have left the world in this tick, and are to die of it."""

    entities: list[int] = field(default_factory=list)


def steer(world: World) -> None:
    stage = world.service(Stage)
    table = stage.table
    frozen = table[Restraints.movement]
    free_to_go = (table[Aim.planted_until] < world.time) & ~frozen
    np.multiply(table[Steering.wished_pace], free_to_go, out=table[Steering.pace])
    stage.mover.steer()
    _veer(table)
    if np.count_nonzero(frozen):
        table[Controls.move][frozen] = 0
        table[Controls.jump][frozen] = False


def _veer(table: Table) -> None:
    rows = table[Steering.veer].nonzero()[0]
    if len(rows):
        rows = rows[table[Steering.active][rows] & ~table[Body.airborne][rows]]
        moves = table[Controls.move].view(np.complex128)[:, 0]
        moves[rows] *= np.exp(1j * np.radians(table[Steering.veer][rows]))


def move(world: World) -> None:
    stage = world.service(Stage)
    table = stage.table
    world.resource(Fallen).entities += stage.mover.move()
    look, turning = table[Controls.look], table[Health.alive] & table.has(Controls)
    np.copyto(table[Transform.yaw], look[:, 0], where=turning)
    pitch = np.minimum(np.maximum(look[:, 1], -_STEEPEST_LOOK), _STEEPEST_LOOK)
    np.copyto(table[Transform.pitch], pitch, where=turning)
    eye_heights = stage.eye_heights[table[Body.shape], table[Body.crouched].view(np.int8)]
    np.copyto(table[Body.eye_height], eye_heights, where=table.has(Steering))


def is_walking(table: Table) -> Flags:
    """For each row, whether it is trying to get somewhere, and is not standing by choice."""
    moving = table[Steering.progress] == int(Progress.MOVING)
    queueing = table[Steering.route]["waits"] == int(Wait.ITS_TURN)
    return np.asarray(table[Steering.active] & moving & (table[Steering.pace] > 0) & ~queueing)
