"""Large pieces of ground that are not in the play area, and why not."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import box_round
from defilade.engine.errors import Problem
from defilade.engine.level.checks.territory import Territory, place
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_LEAST_AREA = 100.0  # m²
_LEAST_SHARE = 0.15  # of the play area
_SPACING = 0.5  # metres between the points at which edges are compared
_HORIZON = 80.0  # metres up and down
_COVERED = 0.5  # share of a zone that, lying over or under other ground, makes it a roof or a cellar
_EAVES = 1.0  # metres by which a roof may fall short of the play area and still span it
_MOST_REPORTED = 3


def left_out_problems(territory: Territory, explained: list[Problem]) -> Iterator[Problem]:
    """A zone whose loss one of `explained` already names is passed over, and so are roofs."""
    least = max(_LEAST_AREA, _LEAST_SHARE * float(territory.level.navmesh.polygons.size.sum()))
    lost = ~territory.played & ~territory.marked & (territory.roomy >= least)
    zones = [
        zone
        for zone in sorted(np.flatnonzero(lost).tolist(), key=lambda zone: -territory.size[zone])
        if not any(territory.describe(zone) in problem.message for problem in explained)
        and not _is_shell(territory, zone)
    ]
    for zone in zones[:_MOST_REPORTED]:
        yield _problem(territory, zone)


def _is_shell(territory: Territory, zone: int) -> bool:
    """Whether it is a roof, the inside of a solid, or the land round the outside of the level."""
    polygons, own = territory.ground.polygons, territory.zone_of_polygon == zone
    (low, high), (first, last) = box_round(polygons.corners[own].reshape(-1, 3)), territory.level.bounds
    if (low - _EAVES <= first)[:2].all() and (high + _EAVES >= last)[:2].all():
        return True
    body, stacked = territory.body, np.zeros(own.sum(), np.bool_)
    for height in np.arange(body.height, _HORIZON, body.height):
        for points in (polygons.centre[own] + UP * height, polygons.centre[own] - UP * height):
            stacked |= territory.ground.nearest_many(points, body.radius, body.height / 2)[1]
    return bool(polygons.size[own][stacked].sum() > _COVERED * territory.size[zone])


def _problem(territory: Territory, zone: int) -> Problem:
    body = territory.body
    there = territory.rim(np.arange(len(territory.size)) == zone, _SPACING).point
    here = territory.rim(territory.played, _SPACING).point
    gaps, nearest = cKDTree(here).query(there)
    row = int(np.argmin(gaps))
    point, way = there[row], there[row] - here[np.asarray(nearest)[row]]
    if territory.onward(territory.main)[zone]:
        cause = "bots could get there, but not back"
    elif abs(way[2]) > body.step:
        cause = (
            f"at the nearest it is {abs(way[2]):.1f} m {'above' if way[2] > 0 else 'below'} the rest and "
            f"{np.hypot(*way[:2]):.1f} m across, and bots jump {body.highest_ledge:.1f} m up"
        )
    else:
        cause = f"a wall or a gap parts it from the rest, which is {np.min(gaps):.1f} m away at the nearest"
    hits = territory.physics.cast(point + UP * body.step, point - UP * body.height, Layer.MOVEMENT)
    part = int(hits.part[0])
    path = territory.path_of(part) if part >= 0 else None
    position, at = place(point)
    name = f' on "{path}"' if path else ""
    return Problem(
        "warning",
        f"{territory.describe(zone)}{name} at {at} is left out of the play area: "
        f"{cause}. If it is meant to be played on, add a ramp, a door or a link marker.",
        path,
        position,
    )
