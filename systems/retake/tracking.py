"""The released home of `possible_cells`, which works in every mode."""

from defilade.systems.knowledge.possible_positions import possible_cells

__all__ = ["possible_cells"]
