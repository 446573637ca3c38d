"""Where teams start: at the designer's markers, or else as far apart as the play area allows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from defilade.engine.arrays import Floats, Ints
from defilade.engine.importing.model import Marker
from defilade.engine.level import Level
from defilade.engine.parsing import folded
from defilade.systems.settings import Settings

BASE_CELLS = 40  # a base holds at least this many cells, or five for each bot
_OUTSKIRTS = 600  # cells
_FIELD_REACH = 62.0  # metres of walking from the heart of a vast level to any base, at most
_REACH_PER_BOT = 0.3  # metres more
_LONGEST_FIELD = 4.0  # times that reach; a level that is longer from end to end is vast
_LONG = 1.6  # a level's length over the root of its area, from which teams cannot pass each other by
_NEARLY = 0.9  # of a level's length, which is as good as all of it
_MOST_SEEDS = 8  # markers that a base is grown from
_ENDS = 0.97  # the ends of a level are this far through its cells by distance, which leaves out odd corners


@dataclass(frozen=True, slots=True)
class SpawnArea:
    cells: Ints
    markers: Sequence[Marker] = ()  # tried first
    overflow: "SpawnArea | None" = None  # for those whom a room that is shut off cannot hold

    def all_cells(self, level: Level) -> Ints:
        cells = self.cells if self.overflow is None else np.append(self.cells, self.overflow.cells)
        return np.union1d(
            cells, np.array([level.tactical.cell_at(m.position) for m in self.markers], np.int64)
        )


def team_sizes(settings: Settings) -> dict[str, int]:
    """With starts, the most that each team has in any of them."""
    if settings.starts:
        return {name: settings.given_starts.sizes.get(folded(name), 0) for name in settings.team_names}
    return {name: settings.team(name).bots for name in settings.team_names}


def kind_at(marker: Marker, settings: Settings) -> str | None:
    """The kind that a spawn marker names, as the settings spell it."""
    known = {name.casefold(): name for name in settings.kinds}
    return known.get(str(marker.options["kind"]).casefold()) if "kind" in marker.options else None


def team_of(marker: Marker, teams: Sequence[str]) -> str | None:
    """Which of `teams` a marker is for. With None, it is open to all."""
    named = (marker.team or (marker.label if marker.kind == "spawn" else "")).casefold()
    return next((team for team in teams if team.casefold() == named), None)


def spawn_areas(level: Level, sizes: Mapping[str, int], scattered: bool = False) -> list[SpawnArea]:
    """One for each team, given its name and its size."""
    tactical = level.tactical
    usable = np.flatnonzero(tactical.usable)
    if scattered:
        return [SpawnArea(usable)] * len(sizes)
    spawns = [m for m in level.markers if m.kind == "spawn" and level.navmesh.nearest(m.position)]
    owned = [(team_of(marker, list(sizes)), marker) for marker in spawns]
    markers = [[m for of, m in owned if of == team] or [m for of, m in owned if of is None] for team in sizes]
    seeds = [[tactical.cell_at(marker.position) for marker in own] for own in markers]
    if not all(seeds):
        field = _battlefield(level, usable, sum(sizes.values()))
        if not any(seeds):
            seeds[0] = [field.end()]
        for team, own in enumerate(seeds):
            seeds[team] = own or [field.far_from([cells[0] for cells in seeds if cells])]
    return [_base(level, usable, *team) for team in zip(seeds, markers, sizes.values(), strict=True)]


def _base(level: Level, usable: Ints, seeds: list[int], markers: Sequence[Marker], bots: int) -> SpawnArea:
    """The cells that are the shortest walk from `seeds`, which may be in a room that is shut off."""
    tactical = level.tactical
    count = max(min(BASE_CELLS, len(usable) // 4), 5 * bots, 1)
    distance = np.min([tactical.distances_from(cell) for cell in seeds[:_MOST_SEEDS]], axis=0)
    if tactical.usable[seeds[:_MOST_SEEDS]].all():
        return SpawnArea(_nearest(usable, distance, count), markers)
    reached = np.flatnonzero(tactical.open & np.isfinite(distance))
    straight = np.linalg.norm(tactical.positions - tactical.positions[seeds[0]], axis=1)
    return SpawnArea(
        _nearest(reached, distance, count), markers, SpawnArea(_nearest(usable, straight, count))
    )


def outskirts_of(level: Level, area: SpawnArea) -> SpawnArea:
    """A base and the ground round it, for when the enemy is in the base."""
    usable, walks = np.flatnonzero(level.tactical.usable), level.tactical.distances_from(area.cells.item(0))
    return SpawnArea(_nearest(usable, walks, max(min(_OUTSKIRTS, len(usable) // 2), len(area.cells))))


def _nearest(cells: Ints, distance: Floats, count: int) -> Ints:
    walks = distance[cells]
    if 0 < count < len(cells):  # so that only those few are sorted
        near = walks <= np.partition(walks, count - 1)[count - 1]
        cells, walks = cells[near], walks[near]
    return cells[np.argsort(walks, kind="stable")[:count]]


@dataclass(frozen=True, slots=True)
class _Field:
    """The cells among which teams with no markers are given bases."""

    level: Level
    cells: Ints
    straight: float = 0.0  # what a metre in a straight line counts for, on top of the walk

    def far_from(self, others: list[int]) -> int:
        tactical, cells = self.level.tactical, self.cells
        walks = np.array([tactical.distances_from(other)[cells] for other in others])
        lines = cdist(tactical.positions[others], tactical.positions[cells])
        distance = (walks + self.straight * lines).min(axis=0)
        reached = np.flatnonzero(np.isfinite(distance))
        if not len(reached):
            return int(cells[-1])
        ranked = reached[np.argsort(distance[reached], kind="stable")]
        return int(cells[ranked[math.floor(_ENDS * (len(ranked) - 1))]])

    def end(self) -> int:
        return self.far_from([self.far_from([int(self.cells[0])])])

    def length(self) -> float:
        """Metres of walking from one end to the other."""
        end = self.end()
        return self.level.tactical.distance(end, self.far_from([end]))


def _battlefield(level: Level, usable: Ints, bots: int) -> _Field:
    """What lies within a fair walk of the cover, so that on a vast level the teams still meet.

    Where that would cut the ends off a level that is not vast, it is all of the level.
    """
    tactical, reach = level.tactical, _FIELD_REACH + _REACH_PER_BOT * bots
    spots = level.cover.position[tactical.usable[level.cover.cell]]
    places = spots if len(spots) else tactical.positions[usable]
    heart = tactical.cell_at(places[np.linalg.norm(places - np.median(places, axis=0), axis=1).argmin()])
    cells = usable[tactical.distances_from(heart)[usable] <= reach]
    near, whole = _Field(level, cells if len(cells) else usable), _Field(level, usable, straight=1.0)
    if len(near.cells) == len(usable):
        return near
    length, area = whole.length(), tactical.areas[usable].sum()
    is_narrow = area <= math.pi * reach**2 or length >= _LONG * math.sqrt(area)
    return whole if is_narrow and near.length() / _NEARLY < length <= _LONGEST_FIELD * reach else near
