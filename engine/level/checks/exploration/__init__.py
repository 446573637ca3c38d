"""Exploring a level with the player's own mover, and comparing that with where bots can go."""

from defilade.engine.level.checks.exploration.comparison import Comparison, Coverage
from defilade.engine.level.checks.exploration.problems import exploration_problems

__all__ = ["Comparison", "Coverage", "exploration_problems"]
