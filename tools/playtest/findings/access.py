"""Findings about getting to places: a site with one entrance, and ground that only the player reaches."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from defilade.components.teams import ATTACKERS
from defilade.engine.arrays import Flags, Ints
from defilade.engine.level.checks.exploration.places import GroundProblem
from defilade.engine.tactical import TacticalMap
from defilade.systems.retake.planning.boundary import cheapest_cut
from defilade.systems.retake.planning.walks import search, weighted
from defilade.tools.playtest.findings.finding import Finding
from defilade.tools.playtest.findings.places import area_of, graded, object_at, region_at, rounded
from defilade.tools.playtest.layout import Layout

_CORES = (2.0, 7.0)  # metres round a site that are surely in it: in a room, then at the end of a corridor
_FARTHEST = 30.0  # metres of walking from a site to its entrance
_CLEAR_OF_SPAWN = 0.75  # of the walk from the site; a narrow place beyond that is the spawn's own door
_WIDEST = 9.0  # metres
_ROOM = 1.2  # times the square of its width that lie behind an entrance
_UNCUT = 1e3  # the cost of a cell that cannot be the entrance, where any other costs about 1
_OUTWARDS = 0.01  # on top for each metre, so that a corridor is shut at the site's end of it
_MOST_PLAYER_ONLY = 3
_PLAYER_ONLY_POINTS = (16, 800)  # samples of the ground, which is 4 to 200 m²


def single_entrances(layout: Layout) -> Iterator[Finding]:
    """Sites that one narrow place shuts off from the attackers."""
    level, tactical = layout.level, layout.level.tactical
    if ATTACKERS not in layout.starts:
        return
    spawns = tactical.cells_at(layout.starts[ATTACKERS])
    for site in layout.sites:
        necks = (_neck(tactical, tactical.cell_at(site.position), spawns, core) for core in _CORES)
        if neck := next(filter(None, necks), None):
            cells, behind = neck
            door = tactical.positions[cells].mean(axis=0)
            outside = tactical.positions[_beyond(tactical, cells, behind)].mean(axis=0)
            yield Finding(
                "single_entrance",
                f"Site {site.name} has one entrance, from {region_at(level, outside)}, "
                "so one defender or one smoke shuts it.",
                "Open a second way in, from another side.",
                rounded(door),
                0.7,
                object_at(level, door),
                area=area_of(tactical.positions[behind & tactical.usable]),
            )


def _neck(tactical: TacticalMap, site: int, spawns: Ints, core: float) -> tuple[Ints, Flags] | None:
    """The cells of one opening that every walk from the spawns must pass, and the ground behind it."""
    metres = tactical.distances_to(site)
    farthest = min(_FARTHEST, _CLEAR_OF_SPAWN * metres[spawns].min())
    if np.isinf(metres[spawns]).all() or farthest <= core:
        return None
    cells = np.flatnonzero(np.isfinite(metres))
    walk = metres[cells]
    costs = np.where((walk > core) & (walk <= farthest), 1 + _OUTWARDS * walk, _UNCUT)
    cut = cheapest_cut(tactical, cells, costs, site, np.isin(np.arange(len(tactical)), spawns))
    if not len(cut) or metres[cut].min() <= core or metres[cut].max() > farthest:
        return None
    width = float(np.linalg.norm(np.ptp(tactical.positions[cut], axis=0))) + tactical.cell_size
    if width > _WIDEST or connected_components(tactical.graph[cut][:, cut], directed=False)[0] > 1:
        return None
    shut = np.where(np.isin(np.arange(len(tactical)), cut), np.inf, 1.0)
    outside = np.isfinite(search(weighted(tactical.graph, shut), spawns)[0])
    behind = np.isfinite(metres) & ~outside
    # A corner of open ground is shut off by a short line too, but is no wider behind it.
    return (cut, behind) if tactical.areas[behind].sum() > _ROOM * width**2 else None


def _beyond(tactical: TacticalMap, cells: Ints, behind: Flags) -> Ints:
    beside = tactical.graph[:, cells].nonzero()[0]
    return np.asarray(beside[~behind[beside]], np.int64)


def player_only(explored: Sequence[GroundProblem]) -> Iterator[Finding]:
    """From `check`'s warnings, each of which ends with its cure."""
    for problem, ground in explored[:_MOST_PLAYER_ONLY]:
        message, _, cure = problem.message.rpartition(". ")
        severity = graded(len(ground), *_PLAYER_ONLY_POINTS, (0.15, 0.5))
        position = rounded(problem.position or ground[0])
        yield Finding(
            "player_only_ground", f"{message}.", cure, position, severity, problem.node, area=area_of(ground)
        )
