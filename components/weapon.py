"""The weapon in hand, the rest of what a body carries, and its aim."""

from dataclasses import dataclass, field

import numpy as np

from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ArrayColumn, Column, ColumnComponent, VectorColumn
from defilade.engine.plain_data import saved_as


@saved_as("Weapon")
class Weapon(ColumnComponent, finite=True):
    """The weapon in hand, and the throwable at the ready."""

    __slots__ = ()
    loaded = Column(30)  # rounds
    reserve = Column(150)
    grenades = Column(1)  # of the kind at the ready
    ready_at = Column(NEVER)
    reloading = Column(False)  # until `ready_at`
    recoil = VectorColumn[tuple[float, float]]((0.0, 0.0))  # degrees of yaw and pitch off the look


@saved_as("Stowed")
@dataclass(slots=True)
class Stowed:
    """A weapon or a kind of throwable, by its name in the settings. While in use, `Weapon` has its counts."""

    name: str
    count: int = 0  # rounds loaded, or throwables
    reserve: int = 0  # rounds


@saved_as("Inventory")
@dataclass(slots=True)
class Inventory:
    weapons: list[Stowed] = field(default_factory=list)
    throwables: list[Stowed] = field(default_factory=list)
    weapon: int = 0  # the index of the one in hand
    throwable: int = 0  # the index of the kind at the ready


@saved_as("Aim")
class Aim(ColumnComponent):
    """Where the bot wants to point. The aim controller follows it, and writes `Controls`."""

    __slots__ = ()
    active = Column(True)  # false while something else writes the look and the trigger
    point = VectorColumn[Vec3]((0.0, 0.0, 0.0))
    velocity = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # of the point, m/s
    time = Column(0.0)  # when the point was there
    target = Column(NOBODY)
    engaged = Column(False)  # fire once on target
    stand_to_fire = Column(True)
    error = VectorColumn[tuple[float, float]]((0.0, 0.0))  # degrees; misjudged afresh for each burst
    frequency = Column(1.6)  # Hz; of this bot's aim controller
    haste = Column(0.0)  # multiplies the frequency: slow to pre-aim, fast to flick
    lead = Column(0.0)  # seconds ahead of a moving target
    lag = Column(0.0)  # seconds by which the aim trails a steady turn
    recoil_control = Column(0.0)  # the share of recoil that the bot pulls against
    gains = ArrayColumn(np.zeros(5))  # one tick of the aim's motion; see systems.combat.aim_controller
    wanted = ArrayColumn(np.zeros(2))  # yaw and pitch asked for on the last tick
    turn_rate = ArrayColumn(np.zeros(2))  # degrees a second
    bursts = Column(0)  # fired at this target since it last came into sight
    burst_left = Column(0)  # rounds
    next_pull = Column(NEVER)
    planted_until = Column(NEVER)  # standing still to shoot
    obstructed_at = Column(NEVER)  # when a teammate was last in the line of fire
