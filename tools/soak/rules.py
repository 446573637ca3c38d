"""What must be true of any match at any moment."""

from collections.abc import Iterator

import numpy as np

from defilade.components import NO_SPOT, Aim, Controls, CoverClaim, Health, Restraints, Steering, Transform
from defilade.engine.physics import Layer
from defilade.systems import Match
from defilade.systems.signals import Died, Hurt, Retried, Spawned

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
_ALOFT = 30.0  # seconds for which a body may be in the air, on a ladder or in a vault


class Inspector:
    """Call `faults` after every tick. Each rule starts with the cheapest test that clears every body."""

    def __init__(self, match: Match) -> None:
        self.match = match
        arena = match.arena
        self._ids, self._before, self._level = (
            arena.table.ids.copy(),
            arena.bodies.position.copy(),
            match.level,
        )
        low, high = arena.built.bounds
        self._middle, self._reach = np.add(low, high) / 2, np.subtract(high, low) / 2 + _MARGIN
        self._aloft_since: dict[int, float] = {}  # by entity
        self._retried_at = -np.inf

    def faults(self) -> Iterator[str]:
        arena = self.match.arena
        arena.refresh()
        table, bodies = arena.table, arena.bodies
        if not np.isfinite(np.concatenate([table[column] for column in _FINITE], axis=None)).all():
            yield from (
                f"{each.name} is not finite" for each in _FINITE if not np.isfinite(table[each]).all()
            )
            return
        signals = self.match.world.signals.delivered
        for signal in signals:
            if isinstance(signal, Retried):
                self._retried_at = self.match.time
            elif (
                isinstance(signal, Died)
                and (bot := arena.bots.get(signal.bot or 0))
                and not any(isinstance(each, Hurt) and each.bot == bot.id for each in signals)
            ):
                yield f"{bot.name} fell out of the world"
        outside = np.abs(bodies.position - self._middle) > self._reach
        if np.count_nonzero(outside):
            yield from self._named(outside.any(axis=1) & bodies.alive, "is out of the world")
        yield from self._walls()
        yield from self._claims()
        if self.match.world.tick % round(self.match.world.tick_rate) == 0:
            yield from self._hanging()

    def _walls(self) -> Iterator[str]:
        arena = self.match.arena
        ids, self._ids = self._ids, arena.table.ids.copy()
        before, self._before = self._before, arena.bodies.position.copy()
        level, self._level = self._level, arena.level
        if ids.tobytes() != self._ids.tobytes():  # a newcomer has not moved yet
            known, before = dict(zip(ids.tolist(), before, strict=True)), self._before.copy()
            for row, entity in enumerate(self._ids.tolist()):
                before[row] = known.get(entity, before[row])
        starts, ends = before + _WAIST, self._before + _WAIST
        crossed = level.physics.blocked(starts, ends, Layer.MOVEMENT) & arena.bodies.alive
        if not np.count_nonzero(crossed) or self._retried_at == self.match.time:
            return
        crossed &= arena.level.physics.blocked(starts, ends, Layer.MOVEMENT)  # a door may have swung clear
        spawned = [s.bot or 0 for s in arena.world.signals.delivered if isinstance(s, Spawned)]
        # A prop that was dropped on a body is left by way of its side.
        parts = level.physics.cast(starts, ends, Layer.MOVEMENT).part
        prop = np.array([level.physics.parts[part].node in level.props for part in parts])
        yield from self._named(crossed & ~prop & ~np.isin(self._ids, spawned), "passed through a wall")

    def _claims(self) -> Iterator[str]:
        table, bodies = self.match.arena.table, self.match.arena.bodies
        held = table[CoverClaim.spot] != NO_SPOT
        if not np.count_nonzero(held):
            return
        # A bot lets go of its claim when it thinks, which a frozen one does not, nor one in a checkpoint.
        unused = np.maximum(table[CoverClaim.used_at], self._retried_at) < self.match.time - _STALE
        unused &= ~table[Restraints.mind]
        yield from self._named(held & (unused | ~bodies.alive), "has leaked its claim")
        claims = (table[CoverClaim.spot] * len(self.match.arena.sides) + bodies.team)[held].tolist()
        if len(set(claims)) < len(claims):
            yield "two teammates claim one spot"

    def _hanging(self) -> Iterator[str]:
        """A body may stand on a lift for as long as it likes."""
        arena, now = self.match.arena, self.match.time
        aloft = [
            bot.id
            for bot in arena.rows
            if bot.alive and bot.body.using != "lift" and (bot.body.airborne or bot.body.using)
        ]
        self._aloft_since = {entity: self._aloft_since.get(entity, now) for entity in aloft}
        if stuck := [entity for entity, since in self._aloft_since.items() if now - since > _ALOFT]:
            yield from self._named(np.isin(arena.table.ids, stuck), "is stuck off the ground")

    def _named(self, rows: np.ndarray, fault: str) -> Iterator[str]:
        for row in rows.nonzero()[0].tolist():
            bot = self.match.arena.rows[row]
            yield f"{bot.name} {fault}, at {tuple(round(value, 2) for value in bot.position)}"
