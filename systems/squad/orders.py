"""The released home of the orders, which are components."""

from defilade.components import Flank, Hold, Move, Rush, Search

__all__ = ["Flank", "Hold", "Move", "Rush", "Search"]
