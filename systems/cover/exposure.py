"""Checks every claim against its threat, in one batch of rays. Smoke is no cover."""

from defilade.components import Body, CoverClaim
from defilade.engine.kernels import check_claims
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.cover.shelter import CROWN
from defilade.systems.world.anatomy import CHEST, HEIGHTS

_CHEST = HEIGHTS.item(CHEST)
_SETTLED = 0.12  # metres from the spot within which a body is in it


def check_cover(world: World) -> None:
    arena = world.service(Arena)
    table, bodies = arena.table, arena.bodies
    if arena.due:
        check_claims(
            arena.due_rows, table[CoverClaim.spot], table[CoverClaim.position], table[CoverClaim.threat],
            table[CoverClaim.arrived], table[CoverClaim.peeking],
            bodies.position, bodies.eye_height, table[Body.crouched], bodies.shape,
            arena.eye_heights[:, 1] * CROWN, _CHEST, _SETTLED, arena.clear_sight.hidden,
            table[CoverClaim.hidden], table[CoverClaim.in_view],
        )  # fmt: skip
