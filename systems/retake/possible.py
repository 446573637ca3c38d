"""Where each enemy could be: sets of cells that spread, are erased, and collapse.

A set is kept as the earliest time at which the enemy could be in each cell. This module knows no bots.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from defilade.components import NEVER, NOBODY
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.tactical import TacticalMap
from defilade.engine.tactical.batches import ranges

_CORNER_CUTTING = 1.1  # times the run speed: a runner goes straighter than cell by cell
_MOMENT = 1e-3  # seconds


class Steps:
    """The cell graph in seconds of running, forwards and backwards."""

    def __init__(self, tactical: TacticalMap, run_speed: float) -> None:
        graph, backwards = tactical.graph, csr_array(tactical.graph.T)
        self.speed = run_speed * _CORNER_CUTTING  # m/s
        self._onward = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
        self._back = backwards.indptr.astype(np.int64), backwards.indices.astype(np.int64)
        # Across only, since a body falls faster than it runs.
        legs = tactical.positions[graph.indices] - tactical.positions.repeat(np.diff(graph.indptr), axis=0)
        self._seconds = np.maximum(np.hypot(legs[:, 0], legs[:, 1]) / self.speed, _MOMENT)

    def onward(self, cells: Ints) -> tuple[Ints, Ints, Floats]:
        """Each step out of `cells`: the index of its cell there, where it leads, and how long it takes."""
        offsets, targets = self._onward
        which, edges = ranges(offsets[cells], offsets[cells + 1] - offsets[cells])
        return which, targets[edges], self._seconds[edges]

    def before(self, cells: Ints) -> Ints:
        """The cells from which any of `cells` is one step."""
        offsets, sources = self._back
        found: Ints = sources[ranges(offsets[cells], offsets[cells + 1] - offsets[cells])[1]]
        return found


@dataclass(slots=True)
class PossiblePositions:
    """The first row is shared by every enemy that has none of its own, as all have at the start."""

    earliest: NDArray[np.float64]  # (sets, cells); infinite where the enemy cannot be
    watched: Flags  # cells in a teammate's view at the last update
    owners: list[int] = field(default_factory=lambda: [NOBODY])  # of each row
    evidence: dict[int, float] = field(default_factory=dict)  # the time of each enemy's latest
    spread_until: float = NEVER  # every cell reached by then has passed it on
    updated_at: float = NEVER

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
        return np.asarray((self.earliest[first:] <= now).any(axis=0))

    def keep_only(self, enemies: list[int]) -> None:
        rows = [row for row, owner in enumerate(self.owners) if not row or owner in enemies]
        if len(rows) < len(self.owners):
            self.earliest, self.owners = self.earliest[rows], [self.owners[row] for row in rows]
        if len(rows) > len(enemies):
            self.earliest[0] = np.inf

    def erase(self, watched: Flags, steps: Steps) -> None:
        """Take out what is in view. What has gone out of view since the last update can be entered again."""
        reopened = (self.watched & ~watched).nonzero()[0]
        self.watched = watched
        self.earliest[:, watched] = np.inf
        if len(reopened):
            beside = np.unique(steps.before(reopened))
            rows, which = (self.earliest[:, beside] <= self.spread_until).nonzero()
            self._pass_on(rows, beside[which], steps, self.updated_at + _MOMENT)

    def collapse(self, enemy: int, cells: Ints, time: float, most_rows: int) -> tuple[Ints, Ints]:
        """The enemy was in one of `cells` at that time. Return the rows and cells to spread from."""
        row = self._row_for(enemy, most_rows)
        self.evidence[enemy] = time
        if row:
            self.earliest[row] = np.inf
        self.earliest[row, cells] = np.minimum(self.earliest[row, cells], time)
        return np.full(len(cells), row), cells

    def spread(self, now: float, until: float, steps: Steps, fresh: list[tuple[Ints, Ints]]) -> None:
        """Run ahead to `until`, so that the sets hold for every tick up to the next update."""
        rows, cells = ((self.earliest > self.spread_until) & (self.earliest <= until)).nonzero()
        rows, cells = (np.concatenate(parts) for parts in zip((rows, cells), *fresh, strict=True))
        self.spread_until, self.updated_at = until, now
        self._pass_on(rows, cells, steps, -math.inf)

    def _pass_on(self, rows: Ints, cells: Ints, steps: Steps, not_before: float) -> None:
        width, flat = self.earliest.shape[1], self.earliest.reshape(-1)
        while len(cells):
            which, onward, seconds = steps.onward(cells)
            times = np.maximum(flat[rows * width + cells][which] + seconds, not_before)
            places = rows[which] * width + onward
            sooner = (times < flat[places]) & ~self.watched[onward] & (flat[places] > self.updated_at)
            places, times = places[sooner], times[sooner]
            np.minimum.at(flat, places, times)
            rows, cells = np.divmod(np.unique(places[times <= self.spread_until]), width)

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
