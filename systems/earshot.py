"""Finds, for the bots whose turn it is, the enemies near enough to be seen or heard."""

from dataclasses import dataclass

import numpy as np

from defilade.components import Hearing, Noise, Vision
from defilade.engine.arrays import Floats, Ints
from defilade.systems.arena import Arena


@dataclass(frozen=True, slots=True)
class Pairs:
    """Parallel arrays, in order of bot within each team."""

    bot: Ints  # rows
    enemy: Ints
    dx: Floats  # metres from the bot to the enemy
    dy: Floats
    distance: Floats  # on the level


def enemies_in_range(arena: Arena) -> Pairs:
    table, bodies, due = arena.table, arena.bodies, arena.due_rows
    reach = max(table[Vision.range].max(), table[Noise.reach].max() * table[Hearing.keenness].max())
    x, y = bodies.position[:, 0].copy(), bodies.position[:, 1].copy()
    rough_x, rough_y = x.astype(np.float32), y.astype(np.float32)
    found = []
    for team in (0, 1):
        ours = due[bodies.team[due] == team]
        theirs = (bodies.active & (bodies.team != team)).nonzero()[0]
        across, along = rough_x[theirs] - rough_x[ours, None], rough_y[theirs] - rough_y[ours, None]
        across *= across
        along *= along
        across += along
        first, second = np.divmod(
            (across < np.float32(reach + 1) ** 2).ravel().nonzero()[0], len(theirs) or 1
        )
        found.append((ours[first], theirs[second]))
    bot, enemy = (np.concatenate(rows) for rows in zip(*found, strict=True))
    dx, dy = x[enemy] - x[bot], y[enemy] - y[bot]
    return Pairs(bot, enemy, dx, dy, np.sqrt(dx * dx + dy * dy))
