"""Coming near an enemy without being heard."""

from defilade.engine.arrays import Vec3
from defilade.systems.bot import Bot

FACE_TO_FACE = 8.0  # metres within which a bot that is sneaking fights whoever it sees

_SAFETY = 0.96  # of the fastest silent pace


def stealthy_pace(bot: Bot, enemy: Vec3) -> float:
    """A run, except within earshot of an enemy who has not found the bot."""
    senses = bot.settings.senses
    in_earshot = bot.distance_to(enemy) < senses.footsteps + bot.settings.squad.area / 2
    return senses.quiet_pace * _SAFETY if in_earshot and not bot.under_fire else 1.0
