"""An exploration set beside the bots' ground: what is shared, what is missed, and what is the boundary."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.level.checks.exploration.bot_ground import BotGround
from defilade.engine.level.checks.exploration.explorer import ALIKE, Explorer
from defilade.engine.level.checks.exploration.reach import Way
from defilade.engine.level.checks.exploration.routes import Routes, clusters
from defilade.engine.level.checks.exploration.samples import sample_ground
from defilade.engine.level.checks.territory import Territory
from defilade.engine.navigation.bake.recast import Report

_OPEN = 0.4  # share of the play area's outline that, if it can be walked off, shows that there is no boundary
_SAME_PLACE = 1.8  # spacings between two samples
_BOUNDARY_DEPTH = 8.0  # metres from a way out within which most of a boundary's top lies


@dataclass(frozen=True, slots=True)
class Coverage:
    """Square metres of the ground that the player can reach and come back from."""

    player: float
    bots: float  # of that, what bots reach too
    boundary: float  # the top of the level's boundary, which is outside it and is not counted
    spacing: float  # metres between the moves tried along the edges of the navmesh
    finished: bool  # False if the work limit stopped it

    @property
    def share(self) -> float:
        return self.bots / self.player if self.player else 1.0


class Comparison:
    def __init__(self, territory: Territory, progress: Report, most_ticks: int) -> None:
        self.territory, self.bots = territory, BotGround(territory)
        self.reach = reach = Explorer(territory, self.bots, progress, most_ticks).explore()
        self.samples = samples = sample_ground(territory, self.bots, reach)
        self.routes = Routes(reach, self.bots.nearest(reach.point)[1], territory.body)
        self.has_boundary = self._open_length() < _OPEN * reach.outside.outline

        counted = reach.round_trip[samples.footing]
        alone = np.flatnonzero(counted & ~samples.bots)
        places = clusters(samples.point[alone], _SAME_PLACE * samples.spacing)
        on_boundary = self._on_boundary(samples.point[alone], places)
        # The samples of each place that only the player reaches, largest first.
        self.missed = sorted(
            (alone[rows] for rows in places if not on_boundary[rows[0]]), key=len, reverse=True
        )
        # For each footing, whether it is on the boundary.
        self.outlying: Flags = _distances(reach.point, samples.point[alone[on_boundary]]) < samples.spacing
        counts = (counted.sum() - on_boundary.sum(), (counted & samples.bots).sum(), on_boundary.sum())
        player, bots, boundary = (float(count) * samples.spacing**2 for count in counts)
        self.coverage = Coverage(player, bots, boundary, reach.spacing, reach.finished)

    def _open_length(self) -> float:
        """Metres along which the player can walk straight off the bots' ground and out of the world."""
        brinks = [
            e.start
            for e in self.reach.exits
            if e.way is Way.FALL and not e.jumped and self.routes.shared[e.start]
        ]
        return len(np.unique(self.reach.point[brinks] // ALIKE, axis=0)) * ALIKE

    def _on_boundary(self, points: Floats, places: list[Ints]) -> Flags:
        """The top of the boundary stands above the bots' ground beside it, and runs along a way out."""
        flags, reach, shared = np.zeros(len(points), np.bool_), self.reach, self.routes.shared
        exits = [e.footing for e in reach.exits if e.way is not Way.BOUNDS and not shared[e.footing]]
        if not (self.has_boundary and exits and places):
            return flags
        beside = reach.point[shared][cKDTree(reach.point[shared, :2]).query(points[:, :2])[1]]
        heights, to_exits = points[:, 2] - beside[:, 2], _distances(points, reach.point[exits])
        for rows in places:
            flags[rows] = (
                np.median(heights[rows]) > self.territory.body.step
                and to_exits[rows].min() < _SAME_PLACE * self.samples.spacing
                and np.median(to_exits[rows]) < _BOUNDARY_DEPTH
            )
        return flags


def _distances(points: Floats, others: Floats) -> Floats:
    """From each point to the nearest of the others; infinite if there are none."""
    return np.asarray(cKDTree(others).query(points)[0])
