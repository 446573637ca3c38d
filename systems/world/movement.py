"""Steering writes `Controls`; the mover applies them. Nothing else moves a body."""

from dataclasses import dataclass, field

import numpy as np

from defilade.components import Aim, Body, Controls, Health, Restraints, Steering, Transform
from defilade.engine.arrays import Flags
from defilade.engine.columns import Table
from defilade.engine.kernels import face_looks, set_eye_heights, set_paces, veer_moves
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
    set_paces(world.time, table[Aim.planted_until], frozen, table[Steering.wished_pace], table[Steering.pace])
    stage.mover.steer()
    veer_moves(
        table[Steering.veer], table[Steering.active], table[Body.airborne], frozen,
        table[Controls.move], table[Controls.jump],
    )  # fmt: skip


def move(world: World) -> None:
    stage = world.service(Stage)
    table = stage.table
    world.resource(Fallen).entities += stage.mover.move()
    face_looks(
        _STEEPEST_LOOK, table[Health.alive], table.has(Controls), table[Controls.look],
        table[Transform.yaw], table[Transform.pitch],
    )  # fmt: skip
    set_eye_heights(
        stage.eye_heights,
        table.has(Steering),
        table[Body.shape],
        table[Body.crouched],
        table[Body.eye_height],
    )


def is_walking(table: Table) -> Flags:
    """For each row, whether it is trying to get somewhere, and is not standing by choice."""
    moving = table[Steering.progress] == int(Progress.MOVING)
    queueing = table[Steering.route]["waits"] == int(Wait.ITS_TURN)
    return np.asarray(table[Steering.active] & moving & (table[Steering.pace] > 0) & ~queueing)
