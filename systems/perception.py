"""Runs the senses of the bots whose turn it is."""

from defilade.systems.arena import Arena
from defilade.systems.earshot import enemies_in_range
from defilade.systems.hearing import hear
from defilade.systems.sight import see


def perceive(arena: Arena) -> None:
    if arena.due:
        pairs = enemies_in_range(arena)
        see(arena, pairs)
        hear(arena, pairs)
