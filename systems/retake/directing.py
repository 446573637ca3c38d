"""How a retake gives orders: afresh on each of a bot's thinks, from a tree whose leaves each choose one."""

from collections.abc import Callable

from defilade.components import Move
from defilade.components.orders import Order
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Action, AlwaysFail, Node, Sequence, action, condition
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_planner import is_free_to_throw

SAY_AGAIN = 8.0  # seconds between a bot's calls about the bomb


def gives(choose: Callable[[Bot], Order | None], name: str = "") -> Action[Bot]:
    """A leaf that gives the chosen order, or fails if there is none. Its name is then the bot's state."""
    name = name or choose.__name__

    def give(bot: Bot) -> bool:
        order = choose(bot)
        if order:
            order.label, order.scan = order.label or name, True
            order.picks_fights = True
            bot.orders.current, bot.orders.for_one_think = order, True
        return order is not None

    return Action(give, name)


def wait(bot: Bot, reason: str = "", watch: Vec3 | None = None) -> Move:
    return Move(bot.position, 0.0, watch, reason)


@action
def spare_to_throw(bot: Bot) -> None:
    bot.orders.may_throw = is_free_to_throw(bot)


@condition
def has_no_other_order(bot: Bot) -> bool:
    return not bot.orders.pinned


def directing(orders: Node[Bot]) -> Node[Bot]:
    """It always fails, so that a selector goes on to the branches that carry the order out."""
    return AlwaysFail(Sequence(has_no_other_order, orders, spare_to_throw), name="choose an order")
