"""How long it takes to run about a level, unopposed, and where the teams can first meet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.walks import search
from defilade.systems.world.line_of_sight import every_pair

_WIDEST_CHOKE = 6.5  # metres
_MOST_CHOKES = 40  # the most evenly contested are kept
_LEAST_FRONT = 2  # steps across it; fewer are a corner that is cut


@dataclass(frozen=True, slots=True)
class Travel:
    start: str
    end: str
    seconds: float | None  # None if there is no way


@dataclass(frozen=True, slots=True)
class Arrival:
    """When each team can be at a choke."""

    name: str
    position: Vec3
    seconds: dict[str, float | None]  # by team


@dataclass(frozen=True, slots=True)
class Front:
    """One stretch of the line that two teams reach at the same moment."""

    region: str
    teams: tuple[str, str]
    position: Vec3  # where they meet soonest
    seconds: float
    line: tuple[Vec3, ...]  # from one side of it to the other


def running_times(level: Level, starts: ArrayLike, ends: ArrayLike) -> Floats:
    """Seconds from each start, a row, to each end, by the shortest path; infinite if there is none."""
    starts, ends = _grounded(level, starts), _grounded(level, ends)
    if not (len(starts) and len(ends)):
        return np.zeros((len(starts), len(ends)))
    paths = level.navmesh.paths(*every_pair(starts, ends))
    metres = np.where(paths.status == PathStatus.COMPLETE, paths.length, np.inf)
    return metres.reshape(len(starts), len(ends)) / level.settings.body.run_speed


def travel_between(level: Level, places: Mapping[str, Vec3]) -> list[Travel]:
    """Both ways, since a drop makes them differ."""
    names, points = list(places), list(places.values())
    seconds = running_times(level, points, points)
    return [Travel(names[a], names[b], _told(seconds[a, b])) for a, b in permutations(range(len(names)), 2)]


def arrivals_at_chokes(level: Level, starts: Mapping[str, Sequence[Vec3]]) -> list[Arrival]:
    """At the designer's chokes and at each narrow way between regions, the most evenly contested first."""
    if not starts:
        return []
    tactical = level.tactical
    marked = [(m.label or m.path, m.position) for m in level.markers if m.kind == "choke"]
    chokes = marked + [
        (" / ".join(tactical.regions[region].name for region in choke.regions), choke.position)
        for choke in tactical.chokes
        if not choke.link and choke.width <= _WIDEST_CHOKE and tactical.usable[choke.cells].any()
    ]
    if not chokes:
        return []
    places = [position for _, position in chokes]
    seconds = np.array([running_times(level, own, places).min(axis=0) for own in starts.values()])
    soonest = np.sort(np.nan_to_num(seconds), axis=0)[:2]
    order = np.argsort(soonest[-1] - soonest[0], kind="stable").tolist()
    kept = [row for rank, row in enumerate(order) if rank < _MOST_CHOKES or row < len(marked)]
    times = [dict(zip(starts, map(_told, column), strict=True)) for column in seconds.T]
    return [Arrival(chokes[row][0], places[row], times[row]) for row in kept]


def fronts_between(
    level: Level, starts: Mapping[str, Sequence[Vec3]], are_hostile: Callable[[str, str], bool]
) -> list[Front]:
    """The soonest first."""
    tactical, teams, fronts = level.tactical, list(starts), list[Front]()
    if len(teams) < 2:
        return []
    metres = np.array([search(tactical.graph, tactical.cells_at(own))[0] for own in starts.values()])
    first = np.where(tactical.usable & np.isfinite(metres).all(axis=0), metres.argmin(axis=0), -1)
    steps = np.column_stack(tactical.graph.nonzero())
    for one, other in np.transpose(np.triu_indices(len(teams), 1)).tolist():
        across = steps[(first[steps] == (one, other)).all(axis=1)]
        if not (len(across) and are_hostile(teams[one], teams[other])):
            continue
        lead = (metres[other][across] - metres[one][across]).T
        near, far = tactical.positions[across.T]
        points = near + (far - near) * (lead[0] / np.maximum(lead[0] - lead[1], 1e-9))[:, None]
        cells = np.unique(across)
        stretch = connected_components(tactical.graph[cells][:, cells], directed=False)[1]
        stretch = stretch[np.searchsorted(cells, across[:, 0])]
        for rows in (np.flatnonzero(stretch == label) for label in np.unique(stretch)):
            best = rows[metres[[one, other]][:, across[rows, 0]].sum(axis=0).argmin()]
            runs = [running_times(level, starts[teams[team]], points[best]).min() for team in (one, other)]
            if (len(rows) >= _LEAST_FRONT or len(rows) == len(across)) and (seconds := _told(np.mean(runs))):
                region = tactical.regions[tactical.region_of[across[best, 0]]].name
                line = _in_order(points[rows], tactical.cell_size)
                fronts.append(Front(region, (teams[one], teams[other]), as_vec3(points[best]), seconds, line))
    return sorted(fronts, key=lambda front: front.seconds)


def _in_order(points: Floats, spacing: float) -> tuple[Vec3, ...]:
    """Scattered points as a line along their longest axis, with about one point to each `spacing`."""
    offsets = points[:, :2] - points[:, :2].mean(axis=0)
    along = offsets @ np.linalg.svd(offsets, full_matrices=False)[2][0]
    bins = ((along - along.min()) / spacing).round()
    return tuple(as_vec3(points[bins == each].mean(axis=0).round(2)) for each in np.unique(bins))


def _grounded(level: Level, points: ArrayLike) -> Floats:
    points = np.reshape(points, (-1, 3))
    ground, found = level.navmesh.nearest_many(points)
    return np.where(found[:, None], ground, level.tactical.positions[level.tactical.cells_at(points)])


def _told(seconds: float | np.floating) -> float | None:
    return round(float(seconds), 2) if np.isfinite(seconds) else None
