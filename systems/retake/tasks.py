"""The released home of two of the functions of `assignments`."""

from defilade.systems.retake.assignments import approach_of as order_of
from defilade.systems.retake.assignments import assign_approach as give_order

__all__ = ["give_order", "order_of"]
