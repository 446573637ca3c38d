"""Who is near whom: each bot's nearest teammates, who hear its calls."""

from defilade.components.senses import NEAREST_TEAMMATES
from defilade.engine.kernels import rank_nearest
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.side import Side

_INTERVAL = 0.5  # seconds between updates


def find_nearest_teammates(world: World) -> None:
    arena, tick = world.service(Arena), world.tick
    period = max(2, round(_INTERVAL * world.tick_rate))
    for side in arena.sides:
        if tick == 1 or tick % period == side.index * (period // 2) % period:
            rank_teammates(arena, side)


def rank_teammates(arena: Arena, side: Side) -> None:
    """In a team so small that all fit, the dead are ranked too, and so are there when they respawn."""
    rank_nearest(arena.body_table, side.index, dead_too=len(side.bots) <= NEAREST_TEAMMATES + 1)
