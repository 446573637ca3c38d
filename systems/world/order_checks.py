"""Refuses a user's order that cannot be carried out, when it is given and not some ticks later."""

from collections.abc import Container

from defilade.components import Flank, Follow
from defilade.components.orders import Order
from defilade.engine.errors import InputError
from defilade.engine.vectors import checked_point

_POINTS = ("goal", "watch", "place", "eye", "post", "side", "target")
_LISTS_OF_POINTS = ("chokes", "reserved", "exits", "route")


def check_order(order: Order, name: str, entities: Container[int]) -> None:
    """It also turns the order's points into plain tuples, and a leader's handle into its entity."""
    if not isinstance(order, Order):
        raise InputError(f"{order!r} is not an order. Give {name} one such as Move(goal).")
    subject = f"{name}'s {type(order).__name__}"
    for field in _POINTS:
        if (point := getattr(order, field, None)) is not None:
            setattr(order, field, checked_point(point, f"The {field} of {subject}"))
    for field in _LISTS_OF_POINTS:
        if (points := getattr(order, field, None)) is not None:
            setattr(order, field, tuple(checked_point(each, f"Part of {subject}.{field}") for each in points))
    if isinstance(order, Flank) and len(order.route) < 2:
        raise InputError(f"The route of {subject} is too short. Give at least its start and its end.")
    if isinstance(order, Follow):
        order.leader = getattr(order.leader, "id", order.leader)
        if order.leader not in entities:
            raise InputError(
                f"The leader of {subject} is {order.leader!r}, which is not in the match. Give a bot."
            )
