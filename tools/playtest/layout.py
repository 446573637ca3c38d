"""What a level's shape says before any match: its floors, its exposure, its sightlines and its walks."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.vectors import as_vec3
from defilade.systems import Settings
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.systems.world.spawn_areas import spawn_areas, team_sizes

_MOST_FLOORS = 6
_STOREY = 1.7  # metres between two cells, one over the other, for them to need a map each
_UNDERFOOT = 0.4  # metres below a floor at which its map begins
_FEWEST_STACKED = 0.01  # of the cells; fewer than this above others are not worth another map
_MOST_VIEWERS = 500  # cells
_MOST_ENDS = 400  # cells
_SIGHTLINES = 6
_DISTINCT = 0.15  # of the level's width, between an end of one sightline and another's
_MOST_SPAWNS = 12  # listed for a team


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    position: Vec3
    team: int | None = None  # of a spawn


@dataclass(frozen=True, slots=True)
class Sightline:
    start: Vec3
    end: Vec3
    length: float  # metres
    between: tuple[str, str]  # regions


def floor_cuts(level: Level) -> list[float]:
    """The fewest heights, rising, that part the ground into floors that do not overlap from above."""
    cells = level.tactical.positions[level.tactical.usable]
    pairs = KDTree(cells[:, :2]).query_pairs(level.tactical.cell_size * 0.5, output_type="ndarray")
    heights = np.sort(cells[pairs, 2], axis=1)
    below, above = heights[heights[:, 1] - heights[:, 0] > _STOREY].T
    cuts: list[float] = []
    while len(below) and len(cuts) < _MOST_FLOORS - 1:
        options = np.unique(above.round(1)) - _UNDERFOOT
        parted = (below < options[:, None]) & (options[:, None] < above)
        counts = parted.sum(axis=1)
        best = int(np.flatnonzero(counts >= 0.95 * counts.max())[0])
        if counts[best] < max(3, _FEWEST_STACKED * len(cells)):
            break
        cuts.append(float(options[best]))
        below, above = below[~parted[best]], above[~parted[best]]
    return sorted(cuts)


def exposure(level: Level) -> Floats:
    """For each cell, the m² of ground from which a standing body there is seen; estimated on large levels."""
    tactical = level.tactical
    viewers = _spread(level, _MOST_VIEWERS)
    seen_by = np.zeros(len(tactical))
    weight = tactical.areas[tactical.usable].sum() / tactical.areas[viewers].sum()
    for viewer in viewers.tolist():
        seen_by[tactical.visibility.seen_from(viewer)] += tactical.areas[viewer] * weight
    return seen_by


def longest_sightlines(level: Level) -> list[Sightline]:
    """Eye to eye, at any range, and no two much alike."""
    tactical, body = level.tactical, level.settings.body
    cells = _spread(level, _MOST_ENDS)
    feet = tactical.positions[cells]
    eyes = feet + np.array([0, 0, body.height - body.eye_depth])
    a, b = np.triu_indices(len(cells), 1)
    clear = ~LineOfSight(level).hidden(eyes[a], eyes[b])
    a, b = a[clear], b[clear]
    lengths = np.linalg.norm(feet[a] - feet[b], axis=1)
    apart = _DISTINCT * math.dist(*level.bounds)
    lines: list[Sightline] = []
    while len(lines) < _SIGHTLINES and lengths.max(initial=0) > 0:
        best = int(lengths.argmax())
        start, end = feet[a[best]], feet[b[best]]
        first, second = (tactical.regions[tactical.region_of[cells[i]]].name for i in (a[best], b[best]))
        lines.append(Sightline(as_vec3(start), as_vec3(end), float(lengths[best]), (first, second)))
        at_start, at_end = (np.linalg.norm(feet - point, axis=1) < apart for point in (start, end))
        lengths[(at_start[a] & at_end[b]) | (at_start[b] & at_end[a])] = 0
    return lines


def spawns(level: Level, settings: Settings) -> list[Place]:
    """The markers of each team that has bots, or else the middle of the base that it is given."""
    places = []
    sizes = team_sizes(settings)
    for team, (name, area) in enumerate(zip(sizes, spawn_areas(level, sizes), strict=True)):
        if not sizes[name]:
            continue
        marked = [Place(m.path.rpartition("/")[2], m.position, team) for m in area.markers[:_MOST_SPAWNS]]
        base = as_vec3(level.tactical.positions[area.cells[0]])
        places += marked or [Place(f"{name.title()}'s base", base, team)]
    return places


def running_seconds(level: Level, start: Vec3, end: Vec3) -> float | None:
    """By the shortest path, unopposed; None if there is none."""
    tactical = level.tactical
    ends = (
        level.navmesh.nearest(p) or as_vec3(tactical.positions[tactical.cell_at(p)]) for p in (start, end)
    )
    path = level.navmesh.path(*ends)  # type: ignore[arg-type]
    return path.length / level.settings.body.run_speed if path.status == PathStatus.COMPLETE else None


def _spread(level: Level, most: int) -> Ints:
    usable = np.flatnonzero(level.tactical.usable)
    return np.sort(np.random.default_rng(0).permutation(usable)[:most])
