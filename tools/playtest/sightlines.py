"""A level's long lines of sight, one for each lane."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems.world.line_of_sight import LineOfSight

_MOST_ENDS = 700  # cells
_ALONG = np.linspace(0.05, 0.95, 10)[:, None]  # where a line is sampled for the regions that it crosses
_SAME_LANE = 0.5  # of a line that, if it is in the regions of longer ones, makes it one of them


@dataclass(frozen=True, slots=True)
class Sightline:
    start: Vec3
    end: Vec3
    length: float  # metres
    between: tuple[str, str]  # regions
    lane: str = ""  # the region that most of it crosses


class Sightlines:
    """The longest line, eye to eye and at any range, from each of many places."""

    def __init__(self, level: Level) -> None:
        self._tactical = tactical = level.tactical
        cells = spread_cells(level, _MOST_ENDS)
        feet = tactical.positions[cells]
        eyes = feet + np.array([0, 0, level.settings.body.eye_height])
        a, b = np.triu_indices(len(cells), 1)
        clear = ~LineOfSight(level).hidden(eyes[a], eyes[b])
        a, b = a[clear], b[clear]
        order = np.argsort(-np.linalg.norm(feet[a] - feet[b], axis=1), kind="stable")
        pairs = np.column_stack([a, b])[order]
        self._pairs = cells[pairs[np.unique(np.unique(pairs, return_index=True)[1] // 2)]]

    def by_lane(
        self, most: int, shortest: float = 0.0, wanted: Callable[[Sightline], bool] | None = None
    ) -> list[Sightline]:
        """The longest in each lane of those that are `wanted`, longest first."""
        tactical, lines = self._tactical, list[Sightline]()
        taken = np.zeros(len(tactical.regions), np.bool_)
        for pair in self._pairs:
            start, end = tactical.positions[pair]
            if len(lines) == most or (length := float(np.linalg.norm(end - start))) < shortest:
                break
            crossed = tactical.region_of[tactical.cells_at(start + (end - start) * _ALONG)]
            if taken[crossed].mean() >= _SAME_LANE:
                continue
            regions = (*tactical.region_of[pair], np.bincount(crossed).argmax())
            first, last, lane = (tactical.regions[region].name for region in regions)
            line = Sightline(as_vec3(start), as_vec3(end), length, (first, last), lane)
            if wanted is None or wanted(line):
                lines.append(line)
                taken[crossed] = True
        return lines


def spread_cells(level: Level, most: int) -> Ints:
    """A sample of the usable cells, which is the same each time."""
    usable = np.flatnonzero(level.tactical.usable)
    return np.sort(np.random.default_rng(0).permutation(usable)[:most])
