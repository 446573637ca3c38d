"""Where the dead respawn at bases, a squad does not chase a strong enemy into its reinforcements."""

import math
from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import between
from defilade.systems.side import Public
from defilade.systems.squad.squad import Squad

_STRONG = 3  # enemies alive, at least


@saved_as("Bases")
@dataclass(slots=True)
class Bases(Public):
    """Each team's, which anyone who knows the map knows. Empty unless the dead respawn there."""

    places: tuple[Vec3, ...] = ()


def line_to_hold(squad: Squad, place: Vec3) -> Vec3 | None:
    """Where to wait instead, if `place` lies too deep in the enemy's ground."""
    side, bases = squad.side, squad.side.objective(Bases).places
    if not bases or not squad.may("holding_the_line"):
        return None
    hostile = (base for base, is_enemy in zip(bases, side.hostile_to, strict=False) if is_enemy)
    ours, theirs = (
        math.dist(place, bases[side.index]),
        min((math.dist(place, b) for b in hostile), default=1e9),
    )
    line = squad.tuning.line * (ours + theirs)
    if ours <= line or len(side.enemies_left) < max(_STRONG, len(squad.state.fit) - 1):
        return None
    return between(bases[side.index], place, line / ours)
