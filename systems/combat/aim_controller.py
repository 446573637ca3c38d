"""The aim controller turns a bot's view: `y + k1·y′ + k2·y″ = x + k3·x′`, on the absolute angle.

`k1 = ζ/(πf)`, `k2 = 1/(2πf)²` and `k3 = rζ/(2πf)`. Each tick is the exact solution with `x` held, so the
view moves the same at any tick rate.
"""

import cmath
import math
from functools import lru_cache

from defilade.components import Aim, Controls, Restraints, Weapon
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import follow_marks
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_STILL = (0.0, 0.0, 0.0)
_STIFFEST = 140.0  # radians of the spring's phase in one tick; more would overflow, and be no quicker


@lru_cache(maxsize=8192)
def aim_gains(frequency: float, damping: float, response: float, dt: float) -> tuple[float, ...]:
    """What one tick makes of the error and the turn rate, and the kick that a change of mark gives."""
    omega = min(math.tau * frequency, _STIFFEST / dt)
    decay = damping * omega
    ringing = omega * cmath.sqrt(1 - damping * damping)
    fade = math.exp(-decay * dt)
    cosine = cmath.cos(ringing * dt).real * fade
    sine = ((cmath.sin(ringing * dt) / ringing).real if ringing else dt) * fade
    return cosine + decay * sine, sine, -omega * omega * sine, cosine - decay * sine, response * decay


def aim_at(bot: Bot, point: Vec3, haste: float, velocity: Vec3 = _STILL) -> None:
    """Start turning towards `point`, which is moving at `velocity`."""
    aim = bot.aim
    aim.active, aim.point, aim.velocity, aim.time = True, point, velocity, bot.now
    if aim.haste != haste:
        set_haste(bot, haste)


def set_haste(bot: Bot, haste: float) -> None:
    aim, tuning = bot.aim, bot.settings.aim
    aim.haste, frequency = haste, aim.frequency * haste
    aim.gains = aim_gains(frequency, tuning.damping, tuning.response, 1 / bot.settings.tick_rate)
    aim.lag = tuning.damping * (2 - tuning.response) / (math.tau * frequency)
    aim.lead = aim.lag * bot.skill.lead


def turn_aims(world: World) -> None:
    arena = world.service(Arena)
    table, bodies = arena.table, arena.bodies
    follow_marks(
        world.time,
        bodies.alive, table[Aim.active], table[Restraints.aim],
        bodies.position, bodies.velocity, bodies.eye_height, table[Aim.lag],
        table[Aim.point], table[Aim.velocity], table[Aim.time], table[Aim.lead],
        table[Aim.error], table[Weapon.recoil], table[Aim.recoil_control], table[Aim.gains],
        table[Controls.look], table[Aim.wanted], table[Aim.turn_rate],
    )  # fmt: skip
