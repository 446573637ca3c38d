"""Where the fights are: the places where most die, and the kills from each region on each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.tools.playtest.records import Death
from defilade.tools.playtest.tallying import clusters

CLUSTER_RADIUS = 4.0  # metres
_MOST_CLUSTERS = 5
_FEWEST_DEATHS = 3


@dataclass(frozen=True, slots=True)
class DeathCluster:
    region: str
    position: Vec3
    deaths: dict[str, int]  # by team, the most first
    killers_region: str  # that most of them were killed from
    from_there: int
    example: Death  # one that was killed from the commonest place in that region

    @property
    def count(self) -> int:
        return sum(self.deaths.values())


def death_clusters(level: Level, deaths: Sequence[Death]) -> list[DeathCluster]:
    """Of those whom another team killed; the largest first."""
    kills = [death for death in deaths if death.by_another_team]
    groups = islice(clusters(np.array([death.position for death in kills]), CLUSTER_RADIUS), _MOST_CLUSTERS)
    return [_cluster(level, [kills[row] for row in rows]) for rows in groups if len(rows) >= _FEWEST_DEATHS]


def kills_by_region(level: Level, deaths: Sequence[Death]) -> Counter[tuple[str, str]]:
    """By the killer's region and the victim's."""
    kills = [death for death in deaths if death.by_another_team]
    victims = regions_at(level, [death.position for death in kills])
    return Counter(zip(regions_at(level, _killers(kills)), victims, strict=True))


def regions_at(level: Level, points: Sequence[Vec3]) -> list[str]:
    tactical = level.tactical
    cells = tactical.cells_at(np.array(points)) if len(points) else np.zeros(0, np.int64)
    return [tactical.regions[region].name for region in tactical.region_of[cells].tolist()]


def _cluster(level: Level, kills: list[Death]) -> DeathCluster:
    regions = regions_at(level, _killers(kills))
    source, count = Counter(regions).most_common(1)[0]
    theirs = [death for death, region in zip(kills, regions, strict=True) if region == source]
    example = theirs[next(clusters(np.array(_killers(theirs)), CLUSTER_RADIUS))[0]]
    teams, centre = dict(Counter(death.team for death in kills).most_common()), kills[0].position
    return DeathCluster(regions_at(level, [centre])[0], centre, teams, source, count, example)


def _killers(kills: Sequence[Death]) -> list[Vec3]:
    return [death.killer_position or death.position for death in kills]
