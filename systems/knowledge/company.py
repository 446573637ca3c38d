"""Who is near whom: each bot's nearest teammates, who hear its calls."""

import numpy as np
from scipy.spatial import KDTree

from defilade.components import NOBODY, Company
from defilade.components.senses import NEAREST_TEAMMATES
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.side import Side

_INTERVAL = 0.5  # seconds between updates


def find_nearest_teammates(world: World) -> None:
    arena = world.service(Arena)
    period = max(2, round(_INTERVAL * world.tick_rate))
    for side in arena.sides:
        if world.tick == 1 or world.tick % period == side.index * (period // 2) % period:
            rank_teammates(arena, side)


def rank_teammates(arena: Arena, side: Side) -> None:
    bodies = arena.bodies
    everyone = len(side.bots) <= NEAREST_TEAMMATES + 1
    rows = ((bodies.team == side.index) & (bodies.alive | everyone) & arena.table.has(Company)).nonzero()[0]
    nearest = arena.table[Company.nearest]
    nearest[rows] = NOBODY
    if len(rows) < 2:
        return
    points = bodies.position[rows]
    if everyone:
        distances = np.linalg.norm(points[:, None] - points, axis=2) - np.eye(len(rows))
        order = np.argsort(distances, kind="stable")
    else:
        order = np.asarray(KDTree(points).query(points, k=min(len(rows), NEAREST_TEAMMATES + 1))[1])
    nearest[rows, : len(rows) - 1] = arena.table.ids[rows[order[:, 1 : NEAREST_TEAMMATES + 1]]]
