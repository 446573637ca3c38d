"""Choosing the islands that a match is played on: all can be reached, and none is a trap."""

from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker
from defilade.engine.level.islands import Islands
from defilade.engine.level.outline import Outline
from defilade.engine.level.survey import ROOM, merits
from defilade.engine.navigation import LinkKind
from defilade.engine.physics import Physics

__all__ = ["amid", "choose_play_area", "grown_from"]

SPAWN_REACH = 1.0  # metres across from a spawn to the ground that it stands for
SPAWN_RISE = 2.0  # metres; Empties are often left at chest height
PERCH = 0.5  # metres of Islands.width, under which an island is the top of a post or a crate
NARROW = 1.6  # metres of Islands.width, under which an island may be the top of a wall
UPSTAIRS = 6.0  # metres above the heart, past which ground is another storey and not the land round it
RIVAL = 0.4  # of the heart's merit
WALL_TOP = 6.0  # metres; the least length of one
SLENDER = 8.0  # and the least ratio of its length to its width; a square's is 4


def choose_play_area(islands: Islands, markers: Sequence[Marker], physics: Physics, body: BodyShape) -> Flags:
    """A flag for each island."""
    merit = merits(islands, physics, body)
    groups = islands.groups(np.ones(len(islands), np.bool_))
    spawns = _islands_under(islands, [marker for marker in markers if marker.kind == "spawn"])
    homes, counts = np.unique(spawns, return_counts=True)
    onward = [islands.reached_from(home) for home in homes.tolist()]
    arrivals = sum(
        (count * reached for count, reached in zip(counts, onward, strict=True)), np.zeros(len(islands))
    )
    residents = np.bincount(groups[spawns], minlength=len(islands))[groups]
    # A spawn room may be left by a drop, so the group that most spawns can get to counts before their own.
    is_home = islands.flag(homes)
    heart = int(np.lexsort((merit, is_home, np.bincount(groups, merit)[groups], residents, arrivals))[-1])

    if not len(homes):
        heart = _fenced_in(islands, groups == groups[heart], heart, merit)

    wanted = islands.flag(np.append(homes, heart))
    in_reach = groups == groups[heart]
    outside = _outside(islands, in_reach, heart) & ~islands.flag(_islands_under(islands, markers))
    allowed = ~(outside | _boundary_walls(islands, in_reach & ~outside, heart)) | wanted | islands.marked
    kept = grown_from(islands, wanted, allowed)
    leads_in = islands.reached_from(heart, backwards=True)
    for home, reached in zip(homes.tolist(), onward, strict=True):
        if groups[home] != groups[heart]:
            kept |= reached & leads_in & (groups != groups[heart])
    return kept


def grown_from(islands: Islands, wanted: Flags, allowed: Flags) -> Flags:
    """The wanted islands, and those allowed that can be both reached from them and left for them again."""
    groups = islands.groups(allowed)
    return np.isin(groups, groups[wanted])


def amid(islands: Islands, kept: Flags) -> Flags:
    """The islands that lie mostly within the outline of those that are kept."""
    polygons = islands.mesh.polygons
    inside = Outline(polygons.corners[kept[islands.of_polygon]]).holds(polygons.centre)
    return np.asarray(np.bincount(islands.of_polygon, polygons.size * inside) > islands.size / 2)


def _islands_under(islands: Islands, markers: Sequence[Marker]) -> Ints:
    positions = [marker.position for marker in markers if marker.kind != "bounds"]
    polygons = islands.mesh.locate(positions, SPAWN_REACH, SPAWN_RISE)[1]
    return islands.of_polygon[polygons[polygons >= 0]]


def _strips(islands: Islands) -> Flags:
    return (islands.width < NARROW) & (
        islands.size > np.maximum(WALL_TOP, SLENDER * islands.width) * islands.width
    )


def _fenced_in(islands: Islands, among: Flags, heart: int, merit: Floats) -> int:
    """A fenced yard inside the heart takes its place, if it has nearly as much merit."""
    rivals = (among & (merit > RIVAL * merit[heart]) & (islands.size > ROOM)).nonzero()[0].tolist()
    yards = (
        yard
        for yard in rivals
        if yard != heart and _outside(islands, islands.flag(np.array([heart])), yard)[heart]
    )
    return max(yards, key=merit.__getitem__, default=heart)


def _outside(islands: Islands, among: Flags, heart: int) -> Flags:
    """Ground that lies round the heart, and is got to only over a low wall or a railing, or through glass."""
    inner = islands.without(np.isin(islands.kinds, (LinkKind.VAULT, LinkKind.GLASS)))
    broad = ~_strips(islands) & (islands.width >= PERCH)
    groups = inner.groups(broad | islands.flag(np.array([heart])))
    outside, heights = np.zeros(len(islands), np.bool_), islands.mesh.polygons.centre[:, 2]
    overhead = heights[islands.of_polygon == heart].max() + UPSTAIRS
    is_low = islands.flag(islands.of_polygon[heights < overhead])
    for island in (among & broad & is_low & (groups != groups[heart])).nonzero()[0].tolist():
        outside[island] = _surrounds(islands, island, heart)
    return outside


def _surrounds(islands: Islands, island: int, heart: int) -> bool:
    if islands.size[island] <= min(islands.width[island], NARROW) * np.sqrt(islands.size[heart]):
        return False
    polygons = islands.mesh.polygons
    own, middle = islands.of_polygon == island, islands.of_polygon == heart
    return _share_within(Outline(polygons.corners[own]), polygons.centre[middle], polygons.size[middle]) > 0.9


def _boundary_walls(islands: Islands, among: Flags, heart: int) -> Flags:
    """Long, narrow islands that run round the heart of the level, or along the outside of all of it."""
    polygons = islands.mesh.polygons
    narrow = among & _strips(islands)
    narrow[heart] = False
    suspects = narrow.nonzero()[0]
    walls = np.zeros(len(islands), np.bool_)
    if len(suspects):
        outline = Outline(polygons.corners[(among & ~narrow)[islands.of_polygon]])
        # Roofs that only the wall leads to may stretch the outline just past the wall itself.
        groups = islands.groups(among & ~narrow)
        inner = Outline(polygons.corners[(groups == groups[heart])[islands.of_polygon]])
        for island in suspects.tolist():
            own = islands.of_polygon == island
            points, sizes = polygons.centre[own], polygons.size[own]
            on_rim = ~inner.holds(points) & ~outline.holds(points, by=NARROW)
            outside = sizes[on_rim | ~outline.holds(points)].sum() > sizes.sum() / 2
            walls[island] = outside or _surrounds(islands, island, heart)
    return walls


def _share_within(outline: Outline, points: Floats, weights: Floats) -> float:
    return float(weights[outline.holds(points)].sum() / weights.sum())
