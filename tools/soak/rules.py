"""What must be true of any match at any moment."""

from collections.abc import Iterator

import numpy as np

from defilade.components import NO_SPOT, Aim, Controls, CoverClaim, Health, Steering, Transform
from defilade.engine.physics import Layer
from defilade.systems import Match
from defilade.systems.signals import Died, Spawned

_FINITE = (
    Transform.position,
    Transform.yaw,
    Controls.move,
    Controls.look,
    Health.current,
    Aim.point,
    Steering.goal,
    CoverClaim.threat,
)
_MARGIN = np.array(
    [3.0, 3.0, 5.0]
)  # metres outside the play area's ground; a jump or a link may stray so far
_WAIST = np.array([0.0, 0.0, 0.8])
_STALE = 1.0  # seconds for which a claim may go unused


class Inspector:
    """Call `faults` after every tick."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self._before = match.arena.bodies.position.copy()
        self._level = match.level

    def faults(self) -> Iterator[str]:
        arena = self.match.arena
        table, bodies = arena.table, arena.bodies
        for column in _FINITE:
            if not np.isfinite(table[column]).all():
                yield f"{column.name} is not finite"
        low, high = arena.built.bounds
        outside = ((bodies.position < low - _MARGIN) | (bodies.position > high + _MARGIN)).any(axis=1)
        yield from self._named(outside & bodies.alive, "is out of the world")
        yield from self._walls()
        yield from self._claims()
        for signal in self.match.world.signals.delivered:
            if isinstance(signal, Died) and arena.bots[signal.bot or 0].health.hurt_at < self.match.time:
                yield f"{arena.bots[signal.bot or 0].name} fell out of the world"

    def _walls(self) -> Iterator[str]:
        arena = self.match.arena
        before, self._before = self._before, arena.bodies.position.copy()
        level, self._level = self._level, arena.level
        hits = level.physics.cast(before + _WAIST, self._before + _WAIST, Layer.MOVEMENT)
        crossed = (hits.part >= 0) & arena.bodies.alive
        if crossed.any():
            spawned = [s.bot or 0 for s in arena.world.signals.delivered if isinstance(s, Spawned)]
            # A prop that was dropped on a body is left by way of its side.
            prop = np.array([level.physics.parts[part].node in level.props for part in hits.part])
            yield from self._named(
                crossed & ~prop & ~np.isin(arena.table.ids, spawned), "passed through a wall"
            )

    def _claims(self) -> Iterator[str]:
        table, bodies = self.match.arena.table, self.match.arena.bodies
        held = table[CoverClaim.spot] != NO_SPOT
        unused = table[CoverClaim.used_at] < self.match.time - _STALE
        yield from self._named(held & (unused | ~bodies.alive), "has leaked its claim")
        claims = (table[CoverClaim.spot] * len(self.match.arena.sides) + bodies.team)[held].tolist()
        if len(set(claims)) < len(claims):
            yield "two teammates claim one spot"

    def _named(self, rows: np.ndarray, fault: str) -> Iterator[str]:
        for row in rows.nonzero()[0].tolist():
            bot = self.match.arena.rows[row]
            yield f"{bot.name} {fault}, at {tuple(round(value, 2) for value in bot.position)}"
