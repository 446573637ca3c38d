"""Squads: a team tree that bands bots together and gives them orders."""

from defilade.components import Hold, Move, Rush, Search
from defilade.systems.squad.forming import force_role
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.team import squad_tree

__all__ = ["Hold", "Move", "Rush", "Search", "Squad", "force_role", "squad_tree"]
