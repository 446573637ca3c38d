"""The measure: a grid of samples on every floor, each the player's, the bots' too, or nobody's."""

from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, box_round
from defilade.engine.level.checks.exploration.bot_ground import BotGround
from defilade.engine.level.checks.exploration.footings import CELL, NO_ISLAND
from defilade.engine.level.checks.exploration.reach import Reach
from defilade.engine.level.checks.territory import Territory
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_MOST_COLUMNS = 400_000  # a larger level is sampled more thinly
_MOST_FLOORS = 100  # surfaces in one column
_SKIN = 0.02  # metres
_OFF_CENTRE = (0.53, 0.46)  # of a cell, so that no ray runs down a wall that stands at a round number


@dataclass(frozen=True, slots=True, eq=False)
class Samples:
    """Points of ground that the player can get to. One row each."""

    point: Floats  # (n, 3)
    part: Ints  # the one that it lies on
    footing: Ints  # the one that stands for it
    bots: Flags  # whether bots get there
    spacing: float  # metres


def sample_ground(territory: Territory, bots: BotGround, reach: Reach) -> Samples:
    low, high = box_round(reach.point) + np.array([[-1], [1]]) * (bots.reach, bots.reach, territory.rise)
    on_islands = np.isin(territory.ground.polygons.island, reach.island)
    high[2] = max(high[2], territory.ground.polygons.corners[on_islands, :, 2].max() + territory.body.height)
    low[2] = min(low[2], territory.ground.polygons.corners[on_islands, :, 2].min() - territory.body.height)
    stride = int(np.ceil(np.sqrt((high - low)[:2].prod() / CELL**2 / _MOST_COLUMNS)))
    xs, ys = ((np.arange(low[i] // CELL, high[i] / CELL, stride) + _OFF_CENTRE[i]) * CELL for i in (0, 1))
    tops = np.stack(np.meshgrid(xs, ys, high[2:]), axis=-1).reshape(-1, 3)
    points, parts = _floors(territory, tops, float(low[2]))
    inside = ~reach.outside.beyond_bounds(points)
    points, parts = points[inside], parts[inside]

    footing_of_island = np.full(len(bots.islands), -1)
    on_mesh = np.flatnonzero(reach.island != NO_ISLAND)
    footing_of_island[reach.island[on_mesh]] = on_mesh
    nearest, polygons = territory.ground.locate(points, bots.reach, territory.rise)
    footings = np.where(polygons >= 0, footing_of_island[territory.ground.polygons.island[polygons]], -1)
    for row in np.flatnonzero(polygons < 0).tolist():
        x, y, z = points[row].tolist()
        if (footing := reach.footings.find((x, y, z))) is not None:
            footings[row], nearest[row] = footing, reach.point[footing]
    rows = np.flatnonzero(footings >= 0)
    rows = rows[_joined(territory, points[rows], nearest[rows])]
    nearest, by_bots = bots.nearest(points[rows])
    by_bots &= _joined(territory, points[rows], nearest)
    return Samples(points[rows], parts[rows], footings[rows], by_bots, stride * CELL)


def _floors(territory: Territory, tops: Floats, bottom: float) -> tuple[Floats, Ints]:
    """Every surface under these points that is level enough to stand on and has room to crouch on."""
    body, found, parts = territory.body, [], []
    ceilings = np.full(len(tops), np.inf)
    for _ in range(_MOST_FLOORS):
        hits = territory.physics.cast(tops, tops * (1, 1, 0) + UP * bottom, Layer.MOVEMENT)
        points = tops - UP * (hits.fraction * (tops[:, 2] - bottom))[:, None]
        stands = (hits.normal[:, 2] >= np.cos(np.radians(body.slope))) & (
            ceilings - points[:, 2] >= body.crouch_height
        )
        found.append(points[stands])
        parts.append(hits.part[stands])
        points = points[(hits.part >= 0) & (points[:, 2] > bottom + 2 * _SKIN)]
        tops, ceilings = points - UP * _SKIN, points[:, 2]
        if not len(tops):
            break
    return np.concatenate(found), np.concatenate(parts)


def _joined(territory: Territory, points: Floats, others: Floats) -> Flags:
    """Whether no wall stands between each pair."""
    apart = np.flatnonzero(np.abs(points - others).max(axis=1, initial=0) > _SKIN)
    joined = np.ones(len(points), np.bool_)
    lift = UP * (territory.body.step + _SKIN)
    joined[apart] = ~territory.physics.blocked(points[apart] + lift, others[apart] + lift, Layer.MOVEMENT)
    return joined
