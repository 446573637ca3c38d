"""Gives a bot the order or the role that its team might not have chosen for it."""

from typing import get_args

from defilade.engine.errors import InputError
from defilade.engine.settings import named
from defilade.systems import Bot
from defilade.systems.retake import tasks
from defilade.systems.squad.orders import FORCED_ROLE, ORDER, Order, Role


def force_order(bot: Bot, order: str | Order) -> None:
    if isinstance(order, str):
        if bot.settings.mode.casefold() != "retake":
            raise InputError(f'"{order}" names an order, and only a retake has those. Set mode to retake.')
        tasks.give_order(bot, order)
    elif bot.side.options.teamwork:
        raise InputError(f"{bot.name}'s squad would replace that order. Set {bot.team}.teamwork to false.")
    else:
        bot.blackboard[ORDER] = order
    bot.alert()


def force_role(bot: Bot, role: str) -> None:
    known = named({name: name for name in (*get_args(Role), *get_args(tasks.Personality))}, role, "role")
    if known in get_args(Role):
        bot.blackboard[FORCED_ROLE] = known
    else:
        tasks.set_personality(bot, known)
