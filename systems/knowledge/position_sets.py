"""Where each enemy could be: sets of cells that spread, are erased, and collapse.

A set is kept as the earliest time at which the enemy could be in each cell. This module knows no bots.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from defilade.components import NEVER, NOBODY
from defilade.engine.arrays import Flags, Ints
from defilade.engine.kernels import bar_nodes, spread_times
from defilade.engine.plain_data import saved_as
from defilade.engine.tactical import TacticalMap

_CORNER_CUTTING = 1.1  # times the run speed: a runner goes straighter than cell by cell
_MOMENT = 1e-3  # seconds


class Steps:
    """The cell graph in seconds of running, forwards and backwards."""

    def __init__(self, tactical: TacticalMap, run_speed: float) -> None:
        graph, backwards = tactical.graph, csr_array(tactical.graph.T)
        self.speed = run_speed * _CORNER_CUTTING  # m/s
        self.back = backwards.indptr.astype(np.int64), backwards.indices.astype(np.int64)
        # Across only, since a body falls faster than it runs.
        legs = tactical.positions[graph.indices] - tactical.positions.repeat(np.diff(graph.indptr), axis=0)
        seconds = np.maximum(np.hypot(legs[:, 0], legs[:, 1]) / self.speed, _MOMENT).astype(np.float64)
        self.onward = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), seconds


@saved_as("PossiblePositions")
@dataclass(slots=True)
class PossiblePositions:
    """The first row is shared by every enemy that has none of its own, as all have at the start."""

    earliest: NDArray[np.float64]  # (sets, cells); infinite where the enemy cannot be
    watched: Flags  # cells in a teammate's view at the last update
    owners: list[int] = field(default_factory=lambda: [NOBODY])  # of each row
    evidence: dict[int, float] = field(default_factory=dict)  # the time of each enemy's latest
    spread_until: float = NEVER  # every cell reached by then has passed it on
    updated_at: float = NEVER
    living: list[int] = field(default_factory=list)  # the enemies at the last update
    next_looker: int = 0

    @classmethod
    def starting_in(cls, cells: Ints, count: int, time: float) -> "PossiblePositions":
        earliest = np.full((1, count), np.inf)
        earliest[0, cells] = time
        return cls(earliest, np.zeros(count, np.bool_))

    def of(self, enemy: int, now: float) -> Flags:
        """For each cell, whether that enemy could be in it."""
        possible: Flags = self.earliest[self.owners.index(enemy) if enemy in self.owners else 0] <= now
        return possible

    def of_any(self, enemies: list[int], now: float) -> Flags:
        first = 0 if set(enemies).difference(self.owners) else 1
        possible: Flags = np.logical_or.reduce(self.earliest[first:] <= now)
        return possible

    def keep_only(self, enemies: list[int]) -> None:
        alive = set(enemies)
        rows = [row for row, owner in enumerate(self.owners) if not row or owner in alive]
        if len(rows) < len(self.owners):
            self.earliest, self.owners = self.earliest[rows], [self.owners[row] for row in rows]
        if len(rows) > len(enemies):
            self.earliest[0] = np.inf

    def erase(self, watched: Flags, steps: Steps) -> None:
        """Take out what is in view. What has gone out of view since the last update can be entered again."""
        beside = bar_nodes(self.earliest, self.watched, watched, *steps.back, self.spread_until)
        self.watched = watched
        if beside:
            self._pass_on(np.array(beside), steps, self.updated_at + _MOMENT)

    def collapse(self, enemy: int, cells: Ints, time: float, most_rows: int) -> Ints:
        """The enemy was in one of `cells` at that time. Return the flat indices to spread from."""
        row = self._row_for(enemy, most_rows)
        self.evidence[enemy] = time
        if row:
            self.earliest[row] = np.inf
        return self.add(row, cells, time)

    def add(self, row: int, cells: Ints, time: float) -> Ints:
        self.earliest[row, cells] = np.minimum(self.earliest[row, cells], time)
        return row * len(self.watched) + cells

    def spread(self, now: float, until: float, steps: Steps, fresh: list[Ints]) -> None:
        """Run ahead to `until`, so that the sets hold for every tick up to the next update."""
        front = ((self.earliest > self.spread_until) & (self.earliest <= until)).ravel().nonzero()[0]
        self.spread_until, self.updated_at = until, now
        self._pass_on(np.concatenate([front, *fresh]), steps, -math.inf)

    def _pass_on(self, starts: Ints, steps: Steps, not_before: float) -> None:
        limits = not_before, self.updated_at, self.spread_until
        spread_times(self.earliest, starts, *steps.onward, self.watched, *limits)

    def _row_for(self, enemy: int, most_rows: int) -> int:
        """With no row to spare, that of the longest lost enemy is merged into the shared one."""
        if enemy in self.owners:
            return self.owners.index(enemy)
        if len(self.owners) < most_rows:
            self.owners.append(enemy)
            self.earliest = np.vstack([self.earliest, self.earliest[:1]])
            return len(self.owners) - 1
        row = min(range(1, len(self.owners)), key=lambda each: self.evidence[self.owners[each]], default=0)
        if row:
            np.minimum(self.earliest[0], self.earliest[row], out=self.earliest[0])
            self.owners[row] = enemy
        return row
