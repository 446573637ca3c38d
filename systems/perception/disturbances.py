"""What only a guard who has not been alerted looks out for: friends' gunfire, and dead teammates."""

import numpy as np

from defilade.components import Awareness, Health, Noise
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import in_field_of_view
from defilade.engine.vectors import raised
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.hearing import hears

_LYING = 0.3  # metres above the ground at which a dead body is seen


def friendly_gunfire(arena: Arena, bot: Bot) -> Vec3 | None:
    """Where one who is no enemy has just been heard to make an alarming noise."""
    table, settings = arena.table, arena.settings
    loud = table[Noise.reach] >= settings.stealth.alarming_noise
    loud &= table[Noise.made_at] >= bot.now - settings.senses.sound_interval
    for row in (loud > arena.hostility[bot.side.index, arena.bodies.team]).nonzero()[0].tolist():
        maker: Bot = arena.rows[row]
        if hears(arena, bot, maker, maker.noise.position, maker.noise.reach):
            return maker.noise.position
    return None


def body_in_view(arena: Arena, bot: Bot, awareness: Awareness) -> Bot | None:
    """A dead teammate that it has not found before."""
    bodies, reach = arena.bodies, min(arena.settings.stealth.body_range, bot.vision.range)
    dead = (bodies.team == bot.side.index) & ~bodies.alive & (arena.table[Health.died_at] >= 0)
    for row in () if bot.is_blind else dead.nonzero()[0].tolist():
        mate: Bot = arena.rows[row]
        if mate.id not in awareness.bodies_found and bot.distance_to(mate.position) < reach:
            is_ahead = in_field_of_view(arena.body_table, np.array([bot.row]), np.array([mate.position]))[0]
            if is_ahead and arena.sight.sees(bot.eye, raised(mate.position, _LYING)):
                return mate
    return None
