"""A level's long lines of sight, one for each lane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from defilade.engine.arrays import Flags, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3
from defilade.systems.world.line_of_sight import LineOfSight

_MOST_ENDS = 700  # cells
_MOST_PROBES = 3000  # cells from which walls are looked for
_BESIDE = 6.0  # metres
_UPRIGHT = 0.3  # the most that a wall's normal points up or down
AROUND = _BESIDE * np.array([(np.cos(a), np.sin(a), 0.0) for a in np.arange(12) * np.pi / 6])  # offsets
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

    def __init__(self, level: Level, starts: Sequence[Vec3]) -> None:
        self._tactical = tactical = level.tactical
        cells = spread_cells(_built_up(level, starts), _MOST_ENDS)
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


def _built_up(level: Level, starts: Sequence[Vec3]) -> Flags:
    """The usable cells beside a wall, cover, a marker or a start. That leaves out an empty plain or hill."""
    tactical = level.tactical
    probes = tactical.positions[spread_cells(tactical.usable, _MOST_PROBES)]
    heads = np.repeat(probes + np.array([0, 0, level.settings.body.eye_height]), len(AROUND), axis=0)
    ways = np.tile(AROUND, (len(probes), 1))
    hits = level.physics.cast(heads, heads + ways, Layer.MOVEMENT)
    walls = (heads + ways * hits.fraction[:, None])[(hits.part >= 0) & (np.abs(hits.normal[:, 2]) < _UPRIGHT)]
    marked = np.reshape([*starts, *(marker.position for marker in level.markers)], (-1, 3))
    metres = KDTree(np.concatenate([walls, level.cover.position, marked])).query(tactical.positions)[0]
    return np.asarray(tactical.usable & (metres <= _BESIDE))


def spread_cells(among: Flags, most: int) -> Ints:
    """A sample of those cells, which is the same each time."""
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(among))[:most])
