"""How much time the bomb leaves an attacker."""

import math

from defilade.components import Bomb
from defilade.engine.behaviour import Key, condition
from defilade.systems.bot import Bot
from defilade.systems.retake.assignments import ASSIGNMENT
from defilade.systems.retake.briefing import cell_of, site_of
from defilade.systems.retake.planning.plan import Approach

_DAWDLE = 1.1  # times the running time: corners, jumps and teammates
HURRYING = Key("@hurrying", False)


def metres_to_bomb(bot: Bot) -> float:
    site = site_of(bot.side)
    metres: float = site.metres_to_bomb.item(cell_of(bot))
    return metres if math.isfinite(metres) else bot.distance_to(site.position)


def seconds_to_spare(bot: Bot, metres: float) -> float:
    """After running that far and defusing."""
    bomb = bot.side.objective(Bomb)
    return bomb.clock - bomb.work_left - _DAWDLE * metres / bot.shape.run_speed


def fits_the_clock(bot: Bot, order: Approach) -> bool:
    return seconds_to_spare(bot, order.metres.item(cell_of(bot))) > bot.settings.retake.hurry_margin


@condition
def has_time_to_spare(bot: Bot) -> bool:
    """Once it has none it hurries to the end, though running wins some back."""
    assignment = bot.blackboard[ASSIGNMENT]
    if not bot.blackboard[HURRYING] and bot.may("minding_the_clock"):
        metres = (
            assignment.remaining
            if assignment and not assignment.entered and assignment.remaining < math.inf
            else metres_to_bomb(bot)
        )
        if seconds_to_spare(bot, metres) < bot.settings.retake.hurry_margin:
            bot.blackboard[HURRYING] = True
    return not bot.blackboard[HURRYING]


def is_out_of_time(bot: Bot, metres: float) -> bool:
    """There is only just time to run `metres` and defuse."""
    return bot.may("minding_the_clock") and seconds_to_spare(bot, metres) < bot.settings.retake.rush_margin
