"""A weapon, and the hand that points it."""

import numpy as np

from defilade.components.times import NEVER, NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.columns import ArrayColumn, Column, ColumnComponent, VectorColumn


class Weapon(ColumnComponent):
    __slots__ = ()
    loaded = Column(30)  # rounds
    reserve = Column(150)
    grenades = Column(1)
    ready_at = Column(NEVER)
    reloading = Column(False)  # until `ready_at`
    recoil = VectorColumn[tuple[float, float]]((0.0, 0.0))  # degrees of yaw and pitch off the look


class Aim(ColumnComponent):
    """Where the bot wants to point. The hand follows it, and writes `Controls`."""

    __slots__ = ()
    active = Column(True)  # false while something else writes the look and the trigger
    point = VectorColumn[Vec3]((0.0, 0.0, 0.0))
    velocity = VectorColumn[Vec3]((0.0, 0.0, 0.0))  # of the point, m/s
    time = Column(0.0)  # when the point was there
    target = Column(NOBODY)
    engaged = Column(False)  # fire once on target
    stand_to_fire = Column(True)
    error = VectorColumn[tuple[float, float]]((0.0, 0.0))  # degrees; misjudged afresh for each burst
    frequency = Column(1.6)  # Hz; this bot's own hand
    haste = Column(0.0)  # multiplies the frequency: slow to pre-aim, fast to flick
    lead = Column(0.0)  # seconds ahead of a moving target
    lag = Column(0.0)  # seconds by which the hand trails a steady turn
    recoil_control = Column(0.0)  # the share of recoil that the bot pulls against
    gains = ArrayColumn(np.zeros(5))  # one tick of the hand's motion; see systems.hand
    wanted = ArrayColumn(np.zeros(2))  # yaw and pitch asked of the hand on the last tick
    turn_rate = ArrayColumn(np.zeros(2))  # degrees a second
    bursts = Column(0)  # fired at this target since it last came into sight
    burst_left = Column(0)  # rounds
    next_pull = Column(NEVER)
    planted_until = Column(NEVER)  # standing still to shoot
    obstructed_at = Column(NEVER)  # when a teammate was last in the line of fire
