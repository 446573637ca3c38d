"""Runs the senses of the bots whose turn it is."""

from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.perception.grenades import notice_grenades
from defilade.systems.perception.hearing import hear
from defilade.systems.perception.sight import see


def perceive(world: World) -> None:
    arena = world.service(Arena)
    if arena.due:
        see(arena)
        hear(arena)
        notice_grenades(arena)
