"""Checks every claim against its threat, in one batch of rays. Smoke is no cover."""

import numpy as np

from defilade.components import NO_SPOT, Body, CoverClaim
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.cover.shelter import CROWN
from defilade.systems.world.anatomy import CHEST, HEIGHTS

_SETTLED = 0.12  # metres from the spot within which a body is in it


def check_cover(world: World) -> None:
    arena = world.service(Arena)
    table, bodies = arena.table, arena.bodies
    rows = arena.due_rows[table[CoverClaim.spot][arena.due_rows] != NO_SPOT]
    if not len(rows):
        return
    spots, feet = table[CoverClaim.position].take(rows, axis=0), bodies.position.take(rows, axis=0)
    eye = table[Body.eye_height][rows]
    points = np.concatenate([spots, feet, feet])
    points[:, 2] += np.concatenate(
        [arena.eye_heights[bodies.shape[rows], 1] * CROWN, eye, eye * HEIGHTS[CHEST]]
    )
    threats = table[CoverClaim.threat].take(rows, axis=0)
    blocked = arena.clear_sight.hidden(np.concatenate([threats] * 3), points)
    spot, head, chest = blocked.reshape(3, -1)
    settled = np.hypot(feet[:, 0] - spots[:, 0], feet[:, 1] - spots[:, 1]) < _SETTLED
    keeping_down = (
        table[CoverClaim.arrived][rows] & ~table[CoverClaim.peeking][rows] & table[Body.crouched][rows]
    )
    table[CoverClaim.hidden][rows] = keeping_down & settled & head & chest
    table[CoverClaim.in_view][rows] = ~spot
