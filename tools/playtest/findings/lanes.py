"""Finds the lanes that nobody uses."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.tactical import TacticalMap
from defilade.systems import Settings
from defilade.systems.retake.planning.walks import search, weighted
from defilade.systems.world.spawn_areas import team_sizes
from defilade.tools.playtest.findings.evidence import is_surely_under
from defilade.tools.playtest.findings.finding import Finding
from defilade.tools.playtest.findings.places import area_of, graded, object_at, rounded
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.observing import Observation

_BESIDE = 3.0  # metres from where a body passes within which the ground counts as used
_RARELY = 0.05  # of the rounds, at most, in which an unused lane is entered
_IN_USE = 0.25  # of the rounds; there must be enough to rule out that it is entered so often
_LEAST_AREA = 25.0  # m²
_WIDEST_MOUTH = 14.0  # metres; ground that is more open than this to the rest is the edge of a yard
_PARINGS = (0.0, 5.0, 10.0, 15.0)  # metres of walking from the used ground
_SHORTEST = 10.0  # metres from one mouth to another
_DEEPEST_NOOK = 20.0  # metres from its only mouth
_NAMED = 0.25  # of a lane that a region must be, to give it its name
_MOST = 4


def unused_lanes(layout: Layout, matches: Mapping[int, Observation]) -> list[Finding]:
    """Walled-off stretches of ground that are hardly entered, unless the settings keep play to one part."""
    tactical = layout.level.tactical
    visits, rounds = _visits(layout, matches)
    if is_confined(layout.settings) or not is_surely_under(0, rounds, _IN_USE):
        return []
    most = max(k for k in range(int(_RARELY * rounds) + 1) if is_surely_under(k, rounds, _IN_USE))
    found = [_finding(layout, *lane, visits, rounds) for lane in _lanes(tactical, visits.round() > most)]
    return sorted(found, key=lambda finding: -finding.severity)[:_MOST]


def is_confined(settings: Settings) -> bool:
    """Whether play is kept to a part of the level."""
    return bool(settings.starts or settings.retake.site or settings.bomb.site)


def _lanes(tactical: TacticalMap, used: Flags) -> Iterator[tuple[Ints, Floats, bool]]:
    """Each one's cells and shape. A lane may open onto the unused edge of a yard, which is pared away."""
    metres = search(tactical.graph, np.flatnonzero(tactical.usable & used))[0] if used.any() else 0.0
    left = tactical.usable.copy()
    for pared in _PARINGS:
        yard = tactical.usable & (used | (metres <= pared))
        for cells in _pieces(tactical, left & ~yard):
            if tactical.areas[cells].sum() >= _LEAST_AREA and (shape := _shape(tactical, cells, yard)):
                left[cells] = False
                yield cells, *shape


def _visits(layout: Layout, matches: Mapping[int, Observation]) -> tuple[Floats, int]:
    """For each cell, about how many rounds someone came by in; and the rounds in all.

    Where the dead respawn, as many deaths as there are bots count as a round.
    """
    tactical, bots = layout.level.tactical, max(sum(team_sizes(layout.settings).values()), 1)
    step = csr_array((tactical.graph + eye_array(len(tactical))).astype(np.bool_))
    near = step
    for _ in range(round(_BESIDE / tactical.cell_size) - 1):
        near = near @ step
    passing = _BESIDE / layout.level.settings.body.run_speed  # seconds that one pass spends near, at least
    visits, rounds = np.zeros(len(tactical)), 0.0
    for match in matches.values():
        _, cells, seconds = np.reshape(match.presence, (-1, 3)).T
        worth = max(len(match.rounds), len(match.deaths) / bots)
        spent = np.asarray(near.T @ np.bincount(cells.astype(np.int64), seconds, len(tactical)))
        visits += np.minimum(spent / passing, max(worth, 1))
        rounds += worth
    return visits, int(rounds)


def _pieces(tactical: TacticalMap, flags: Flags) -> Iterator[Ints]:
    cells = np.flatnonzero(flags)
    count, labels = connected_components(tactical.graph[cells][:, cells], directed=False)
    return (cells[labels == label] for label in range(count))


def _shape(tactical: TacticalMap, cells: Ints, used: Flags) -> tuple[Floats, bool] | None:
    """Metres from a mouth to each cell, and whether it leads through. None if it is no lane."""
    inside = np.isin(np.arange(len(tactical)), cells)
    touching = tactical.graph.multiply(tactical.graph.T) @ used.astype(np.float64) > 0  # a drop is no mouth
    mouths = list(_pieces(tactical, inside & touching))
    widths = [np.linalg.norm(np.ptp(tactical.positions[mouth], axis=0)) for mouth in mouths]
    if not mouths or max(widths) > _WIDEST_MOUTH:
        return None
    within = weighted(tactical.graph, np.where(inside, 1.0, np.inf))
    walks = [np.nan_to_num(search(within, mouth)[0], posinf=0.0) for mouth in mouths]
    through = max(walk[mouth].min() for walk in walks for mouth in mouths)
    depth = np.nan_to_num(search(within, np.concatenate(mouths))[0][cells], posinf=0.0)
    if through >= max(_SHORTEST, *widths):
        return depth, True
    return (depth, False) if depth.max() > _DEEPEST_NOOK else None


def _finding(
    layout: Layout, cells: Ints, depth: Floats, leads_through: bool, visits: Floats, rounds: int
) -> Finding:
    level, tactical = layout.level, layout.level.tactical
    points, area = tactical.positions[cells], float(tactical.areas[cells].sum())
    shares = np.bincount(tactical.region_of[cells], tactical.areas[cells]) / area
    names = [tactical.regions[i].name for i in np.argsort(-shares, kind="stable")[:2] if shares[i] > _NAMED]
    name = " and ".join(names) or tactical.regions[shares.argmax()].name
    middle = cells[np.linalg.norm(points - points[depth >= np.median(depth)].mean(axis=0), axis=1).argmin()]
    entered = math.floor(visits[middle] + 0.5)
    how_often = f"{entered or 'none'} of {rounds} rounds"
    return Finding(
        "unused_lane",
        f"Nobody uses the {'lane' if leads_through else 'dead end'} through {name}: "
        f"its {area:,.0f} m² were entered in {how_often}.",
        "Make it a quicker or safer way to somewhere that matters, or close it off.",
        rounded(tactical.positions[middle]),
        graded(area, _LEAST_AREA, 20 * _LEAST_AREA, (0.4, 0.65) if leads_through else (0.2, 0.45)),
        object_at(level, tactical.positions[middle]),
        area=area_of(points),
    )
