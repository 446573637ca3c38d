"""What a level's shape says before any match: its floors, its exposure, its sightlines and its walks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.importing import Marker
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems import Settings
from defilade.systems.modes.bomb import BombRound
from defilade.systems.modes.catalogue import find_mode
from defilade.systems.modes.retake import Retake
from defilade.systems.retake.briefing import team_bases
from defilade.systems.retake.planning import plan_retake
from defilade.systems.retake.planning.overrides import marked_sites
from defilade.systems.world.spawn_areas import SpawnArea, spawn_areas, team_of, team_sizes
from defilade.tools.playtest.sightlines import Sightline, Sightlines, spread_cells
from defilade.tools.playtest.tallying import clusters
from defilade.tools.playtest.timing import (
    Arrival,
    Front,
    Travel,
    arrivals_at_chokes,
    fronts_between,
    travel_between,
)

_MOST_FLOORS = 6
_STOREY = 1.7  # metres between two cells, one over the other, for them to need a map each
_UNDERFOOT = 0.4  # metres below a floor at which its map begins
_FEWEST_STACKED = 0.01  # of the cells; fewer than this above others are not worth another map
_MOST_VIEWERS = 500  # cells
_SIGHTLINES = 6
_ONE_BASE = 12.0  # metres from a spawn within which others are in its group
_MOST_SPAWNS = 12  # listed for a team


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    position: Vec3
    team: int | None = None  # of a spawn


class Layout:
    """A level as it is played under some settings. Each part is worked out when it is first read."""

    def __init__(self, level: Level, settings: Settings) -> None:
        self.level, self.settings = level, settings

    @cached_property
    def sites(self) -> list[Place]:
        """Those that the mode plays for, chosen or marked. In a mode that has none, those that are marked."""
        level, settings, mode = self.level, self.settings, find_mode(self.settings.mode)
        if not issubclass(mode, Retake):
            return [Place(site.name, site.position) for site in marked_sites(level)]
        bases = team_bases(level, settings) if issubclass(mode, BombRound) else None
        sites = plan_retake(level, settings.retake, bases).sites.values()
        return [Place(site.name, site.position) for site in sites]

    @cached_property
    def spawn_markers(self) -> dict[str, Sequence[Marker]]:
        """By team. Those that are for no team are shared by the teams that have none of their own."""
        return {team: area.markers for team, area in self._areas.items()}

    @cached_property
    def starts(self) -> dict[str, list[Vec3]]:
        """By team: its spawn markers, or else the middle of the base that it is given."""
        positions = self.level.tactical.positions
        return {
            team: [marker.position for marker in area.markers] or [as_vec3(positions[area.cells[0]])]
            for team, area in self._areas.items()
        }

    @cached_property
    def bases(self) -> list[Place]:
        """Each group of spawns, at its most central. A team's only group is called "red spawn" or so."""
        places: dict[Vec3, Place] = {}
        for team, starts in self.starts.items():
            points, markers = np.array(starts), self.spawn_markers[team]
            groups = list(islice(clusters(points, _ONE_BASE), _MOST_SPAWNS))
            for rows in groups:
                row = int(rows[np.linalg.norm(points[rows] - points[rows].mean(axis=0), axis=1).argmin()])
                name = f"{team} spawn" if len(groups) == 1 else markers[row].path
                places.setdefault(starts[row], Place(name, starts[row], self.settings.team_names.index(team)))
        return list(places.values())

    @cached_property
    def travel(self) -> list[Travel]:
        """Between all the bases and sites. From one site to another is a rotation."""
        return travel_between(self.level, {place.name: place.position for place in self.bases + self.sites})

    @cached_property
    def arrivals(self) -> list[Arrival]:
        return arrivals_at_chokes(self.level, self.starts)

    @cached_property
    def fronts(self) -> list[Front]:
        return fronts_between(self.level, self.starts, self.settings.is_hostile)

    @cached_property
    def all_sightlines(self) -> Sightlines:
        return Sightlines(self.level, [start for starts in self.starts.values() for start in starts])

    @cached_property
    def sightlines(self) -> list[Sightline]:
        """The longest few, no two in one lane."""
        return self.all_sightlines.by_lane(_SIGHTLINES)

    def timing_as_json(self) -> dict[str, Any]:
        return {
            "travel": [{"from": t.start, "to": t.end, "seconds": t.seconds} for t in self.travel],
            "arrivals": [asdict(arrival) for arrival in self.arrivals],
            "fronts": [asdict(front) for front in self.fronts],
        }

    @cached_property
    def _areas(self) -> dict[str, SpawnArea]:
        """Of the teams that have bots or a marker of their own."""
        if not self.level.has_floor:
            return {}
        sizes = team_sizes(self.settings)
        return {
            team: area
            for team, area in zip(sizes, spawn_areas(self.level, sizes), strict=True)
            if sizes[team] or any(team_of(marker, [team]) for marker in area.markers)
        }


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
    viewers = spread_cells(tactical.usable, _MOST_VIEWERS)
    seen_by = np.zeros(len(tactical))
    weight = tactical.areas[tactical.usable].sum() / tactical.areas[viewers].sum()
    for viewer in viewers.tolist():
        seen_by[tactical.visibility.seen_from(viewer)] += tactical.areas[viewer] * weight
    return seen_by
