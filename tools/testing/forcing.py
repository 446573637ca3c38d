"""Gives a bot the order or the role that its team might not have chosen for it."""

from typing import get_args

from defilade.components.orders import Order
from defilade.engine.errors import InputError
from defilade.engine.settings import spelt
from defilade.systems import Bot, squad
from defilade.systems.brains.membership import Role
from defilade.systems.retake import assignments


def force_order(bot: Bot, order: str | Order) -> None:
    """Text names one of a retake's ways in."""
    if not isinstance(order, str):
        bot.give_order(order)
    elif bot.settings.mode.casefold() in ("retake", "bomb"):
        assignments.assign_approach(bot, order)
        bot.alert()
    else:
        raise InputError(f'"{order}" names an order, and this mode has none. Set mode to retake or bomb.')


def force_role(bot: Bot, role: str) -> None:
    known = spelt((*get_args(Role), *get_args(assignments.Personality)), role, "role")
    if known in get_args(Role):
        squad.force_role(bot, known)
    else:
        assignments.set_personality(bot, known)
