"""Choosing the islands that a match is played on: all can be reached, and none is a trap."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker
from defilade.engine.level.islands import Islands
from defilade.engine.level.survey import merits
from defilade.engine.physics import Physics

__all__ = ["choose_play_area", "grown_from"]

SPAWN_REACH = 1.0  # metres across from a spawn to the ground that it stands for
SPAWN_RISE = 2.0  # metres; Empties are often left at chest height
PERCH = 0.5  # metres of Islands.width, under which an island is only worth having as a stepping stone
NARROW = 1.6  # metres of Islands.width, under which an island may be the top of a wall
WALL_TOP = 6.0  # metres; the least length of one
SLENDER = 8.0  # and the least ratio of its length to its width; a square's is 4


def choose_play_area(islands: Islands, markers: Sequence[Marker], physics: Physics, body: BodyShape) -> Flags:
    """A flag for each island."""
    merit = merits(islands, physics, body)
    groups = islands.groups(np.ones(len(islands), np.bool_))
    spawns = _spawn_islands(islands, markers)
    homes, counts = np.unique(spawns, return_counts=True)
    onward = [islands.reached_from(home) for home in homes.tolist()]
    arrivals = sum(
        (count * reached for count, reached in zip(counts, onward, strict=True)), np.zeros(len(islands))
    )
    residents = np.bincount(groups[spawns], minlength=len(islands))[groups]
    # A spawn room may be left by a drop, so the group that most spawns can get to counts before their own.
    heart = int(np.lexsort((merit, np.bincount(groups, merit)[groups], residents, arrivals))[-1])

    wanted = islands.flag(np.append(homes, heart))
    allowed = ~_boundary_walls(islands, groups == groups[heart], heart) | wanted | islands.marked
    kept = grown_from(islands, wanted, allowed)
    leads_in = islands.reached_from(heart, backwards=True)
    for home, reached in zip(homes.tolist(), onward, strict=True):
        if groups[home] != groups[heart]:
            kept |= reached & leads_in & (groups != groups[heart])
    return kept


def grown_from(islands: Islands, wanted: Flags, allowed: Flags) -> Flags:
    """The wanted islands, and those allowed that can be both reached from them and left for them again.

    The tops of posts and walls are left out, except as stepping stones that some other island depends on.
    """
    groups = islands.groups(allowed)
    connected = np.isin(groups, groups[wanted])
    perch = ((islands.width < PERCH) | _strips(islands)) & ~wanted & ~islands.marked
    kept = connected & ~perch
    if (kept == connected).all():
        return kept
    for backwards in (False, True):
        kept |= islands.on_the_way(wanted, kept, connected, perch, backwards=backwards)
    groups = islands.groups(kept)
    return np.isin(groups, groups[wanted])


def _spawn_islands(islands: Islands, markers: Sequence[Marker]) -> Ints:
    positions = [marker.position for marker in markers if marker.kind == "spawn"]
    polygons = islands.mesh.locate(positions, SPAWN_REACH, SPAWN_RISE)[1]
    return islands.of_polygon[polygons[polygons >= 0]]


def _strips(islands: Islands) -> Flags:
    return (islands.width < NARROW) & (
        islands.size > np.maximum(WALL_TOP, SLENDER * islands.width) * islands.width
    )


def _boundary_walls(islands: Islands, among: Flags, heart: int) -> Flags:
    """Long, narrow islands that run round the heart of the level, or along the outside of all of it."""
    polygons = islands.mesh.polygons
    narrow = among & _strips(islands)
    narrow[heart] = False
    suspects = narrow.nonzero()[0]
    walls = np.zeros(len(islands), np.bool_)
    if len(suspects):
        outline = _hull(polygons.corners[(among & ~narrow)[islands.of_polygon]])
        middle = islands.of_polygon == heart
        for island in suspects.tolist():
            own = islands.of_polygon == island
            outside = _share_within(outline, polygons.centre[own], polygons.size[own]) < 0.5
            surrounds = islands.size[island] > islands.width[island] * np.sqrt(islands.size[heart]) and (
                _share_within(_hull(polygons.corners[own]), polygons.centre[middle], polygons.size[middle])
                > 0.9
            )
            walls[island] = outside or surrounds
    return walls


def _hull(corners: Floats) -> Floats:
    """The lines round some polygons in plan, as rows (a, b, c) with ax + by + c <= 0 inside."""
    return np.asarray(ConvexHull(corners.reshape(-1, 3)[:, :2], qhull_options="QJ").equations)


def _share_within(hull: Floats, points: Floats, weights: Floats) -> float:
    inside = (points[:, :2] @ hull[:, :2].T + hull[:, 2] <= 0).all(axis=1)
    return float(weights[inside].sum() / weights.sum())
