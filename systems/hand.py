"""The hand that turns a bot's view: `y + k1·y′ + k2·y″ = x + k3·x′`, on the absolute angle.

`k1 = ζ/(πf)`, `k2 = 1/(2πf)²` and `k3 = rζ/(2πf)`. Each tick is the exact solution with `x` held, so the
hand moves the same at any tick rate.
"""

import cmath
import math
from functools import lru_cache

import numpy as np

from defilade.components import Aim, Body, Controls, Restraints, Weapon
from defilade.engine.arrays import Vec3
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_STILL = (0.0, 0.0, 0.0)


@lru_cache(maxsize=8192)
def hand_gains(frequency: float, damping: float, response: float, dt: float) -> tuple[float, ...]:
    """What one tick makes of the error and the turn rate, and the kick that a change of mark gives."""
    omega = math.tau * frequency
    decay = damping * omega
    ringing = omega * cmath.sqrt(1 - damping * damping)
    fade = math.exp(-decay * dt)
    cosine = cmath.cos(ringing * dt).real * fade
    sine = ((cmath.sin(ringing * dt) / ringing).real if ringing else dt) * fade
    return cosine + decay * sine, sine, -omega * omega * sine, cosine - decay * sine, response * decay


def point_hand(bot: Bot, point: Vec3, haste: float, velocity: Vec3 = _STILL) -> None:
    """Start turning towards `point`, which is moving at `velocity`."""
    aim = bot.aim
    aim.active, aim.point, aim.velocity, aim.time = True, point, velocity, bot.now
    if aim.haste != haste:
        tuning, frequency = bot.settings.aim, aim.frequency * haste
        aim.haste = haste
        aim.gains = hand_gains(frequency, tuning.damping, tuning.response, 1 / bot.settings.tick_rate)
        aim.lag = tuning.damping * (2 - tuning.response) / (math.tau * frequency)
        aim.lead = aim.lag * bot.skill.lead


def turn_hands(arena: Arena) -> None:
    table = arena.table
    ahead = arena.world.time - table[Aim.time] + table[Aim.lead]
    offset = table[Aim.point] + table[Aim.velocity] * ahead[:, None]
    offset -= arena.bodies.position + arena.bodies.velocity * table[Aim.lag][:, None]
    across, along, up = offset.T
    wanted = np.empty((len(offset), 2))
    np.arctan2(-across, along, out=wanted[:, 0])
    np.arctan2(up - table[Body.eye_height], np.hypot(across, along), out=wanted[:, 1])
    wanted *= 180 / math.pi
    wanted += table[Aim.error] - table[Weapon.recoil] * table[Aim.recoil_control][:, None]

    look, gains = table[Controls.look], table[Aim.gains]
    error = _wrapped(look - wanted)
    # The kick is the change in the error that the mark alone made, so it turns the short way too.
    rate = table[Aim.turn_rate] + gains[:, 4:] * (_wrapped(look - table[Aim.wanted]) - error)
    turning = (table[Aim.active] & arena.bodies.active & ~table[Restraints.aim])[:, None]
    np.copyto(look, _wrapped(wanted + gains[:, :1] * error + gains[:, 1:2] * rate), where=turning)
    np.multiply(gains[:, 2:3] * error + gains[:, 3:4] * rate, turning, out=table[Aim.turn_rate])
    table[Aim.wanted][:] = np.where(turning, wanted, look)


def _wrapped(degrees: np.ndarray) -> np.ndarray:
    return degrees - 360.0 * np.rint(degrees / 360.0)  # type: ignore[no-any-return]
