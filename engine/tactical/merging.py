"""Grows regions by merging neighbours, the most open border first."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from defilade.engine.arrays import Floats, Ints

__all__ = ["Border", "Merger", "Zone"]


@dataclass(slots=True)
class Border:
    width: float  # metres
    clearance: float  # metres from the nearest wall, at its most open point


@dataclass(slots=True)
class Zone:
    area: float  # m²
    clearance: float  # metres from the nearest wall, at its most open point
    height: float  # metres, on average
    low: tuple[float, float]  # corners of its bounding box
    high: tuple[float, float]
    named: bool = False
    borders: dict[int, Border] = field(default_factory=dict)

    def span_with(self, other: "Zone") -> float:
        """The diagonal, in metres, of the box round both."""
        return math.hypot(
            max(self.high[0], other.high[0]) - min(self.low[0], other.low[0]),
            max(self.high[1], other.high[1]) - min(self.low[1], other.low[1]),
        )

    def absorb(self, other: "Zone") -> None:
        self.height += (other.height - self.height) * other.area / (self.area + other.area)
        self.area += other.area
        self.clearance = max(self.clearance, other.clearance)
        self.low = min(self.low[0], other.low[0]), min(self.low[1], other.low[1])
        self.high = max(self.high[0], other.high[0]), max(self.high[1], other.high[1])
        self.named |= other.named


Urge: TypeAlias = Callable[[Zone, Zone, Border], float]  # how much two zones want to merge; 0 for not at all


class Merger:
    """Starts with one zone for each label. `joins` are pairs of items that touch, along `widths` metres."""

    def __init__(
        self, labels: Ints, positions: Floats, areas: Floats, clearance: Floats, joins: Ints, widths: Floats
    ) -> None:
        _, self._labels = np.unique(labels, return_inverse=True)
        order = np.argsort(self._labels, kind="stable")
        starts = np.flatnonzero(np.diff(self._labels[order], prepend=-1))
        area = np.bincount(self._labels, areas)
        columns = (
            area,
            np.maximum.reduceat(clearance[order], starts),
            np.bincount(self._labels, areas * positions[:, 2]) / area,
            np.minimum.reduceat(positions[order, :2], starts),
            np.maximum.reduceat(positions[order, :2], starts),
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        self._zones = {index: Zone(*row) for index, row in enumerate(rows)}
        self._parent = np.arange(len(area))
        self._find_borders(joins, widths, clearance)

    @property
    def labels(self) -> Ints:
        while ((above := self._parent[self._parent]) != self._parent).any():
            self._parent = above
        return self._parent[self._labels]

    def name(self, items: Ints) -> None:
        for label in self.labels[items].tolist():
            self._zones[label].named = True

    def merge(self, urge: Urge) -> None:
        zones = self._zones
        merges = (
            (-urge(zone, zones[b], border), a, b)
            for a, zone in zones.items()
            for b, border in zone.borders.items()
            if a < b
        )
        queue = [merge for merge in merges if merge[0] < 0]
        heapq.heapify(queue)
        while queue:
            priority, a, b = heapq.heappop(queue)
            if a in zones and b in zones and priority == -urge(zones[a], zones[b], zones[a].borders[b]):
                self._join(a, b)
                for other, border in zones[a].borders.items():
                    if (strength := urge(zones[a], zones[other], border)) > 0:
                        heapq.heappush(queue, (-strength, a, other))

    def _join(self, a: int, b: int) -> None:
        kept, gone = self._zones[a], self._zones.pop(b)
        kept.absorb(gone)
        self._parent[b] = a
        for other, border in gone.borders.items():
            del self._zones[other].borders[b]
            if other in kept.borders:
                shared = kept.borders[other]
                shared.width += border.width
                shared.clearance = max(shared.clearance, border.clearance)
            elif other != a:
                kept.borders[other] = self._zones[other].borders[a] = border

    def _find_borders(self, joins: Ints, widths: Floats, clearance: Floats) -> None:
        ends = np.sort(self._labels[joins], axis=1)
        across = ends[:, 0] != ends[:, 1]
        keys, border = np.unique(ends[across] @ (len(self._zones), 1), return_inverse=True)
        openings = np.zeros(len(keys))
        np.maximum.at(openings, border, clearance[joins[across]].min(axis=1))
        totals = np.bincount(border, widths[across])
        for key, width, opening in zip(keys.tolist(), totals.tolist(), openings.tolist(), strict=True):
            a, b = divmod(key, len(self._zones))
            self._zones[a].borders[b] = self._zones[b].borders[a] = Border(width, opening)
