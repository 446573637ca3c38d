"""Finding jumps and drops: look out from the navmesh's edges for ground that a body could land on."""

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.flight import UP, highest_ledge, longest_drop, longest_leap
from defilade.engine.navigation.link_choice import choose_links
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Edges, LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Layer, Physics

__all__ = ["find_leaps"]

TAKE_OFF_SPACING = 0.7  # metres along an edge
PROBE_SPACING = 0.35  # metres out from it
INSET = 0.03  # metres inside the edge, so that a link's end is surely on its polygon
LANDING_REACH = 0.3  # metres from where a probe falls to the navmesh
SHORT_HOP = 5.0  # radii; the farthest across that a jump up or a low drop goes
EDGES_AT_ONCE = 4000  # bounds memory


def _farthest_link(mesh: NavMesh, body: BodyShape) -> float:
    """In metres across. Detour joins a link only to its own tile or the next."""
    leap = float(longest_leap(body, np.array(-body.safe_drop)))
    return min(max(leap, SHORT_HOP * body.radius), mesh.tiles.voxels.tile_size - LANDING_REACH)


def find_leaps(
    mesh: NavMesh, edges: Edges, physics: Physics, body: BodyShape, settings: BakeSettings
) -> Links:
    """The links worth having that leave `edges`, which are some of the boundary of a mesh with no links."""
    found = []
    for first in range(0, len(edges), EDGES_AT_ONCE):
        batch = edges[np.arange(first, min(first + EDGES_AT_ONCE, len(edges)))]
        starts, ways = _take_offs(mesh, batch)
        found.append(_landings(mesh, starts, ways, physics, body, _farthest_link(mesh, body)))
    return choose_links(mesh, Links.joined(found), physics, body, settings)


def _take_offs(mesh: NavMesh, edges: Edges) -> tuple[Floats, Floats]:
    """Points along the edges, and the level unit vector that leads out from each."""
    spans = edges.end - edges.start
    lengths = np.hypot(spans[:, 0], spans[:, 1])
    counts = np.ceil(lengths / TAKE_OFF_SPACING).astype(np.int64)
    edge = np.repeat(np.arange(len(edges)), counts)
    shares = (np.arange(len(edge)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5) / counts[edge]
    ways = np.cross(spans[edge], UP) / lengths[edge, None]
    points, found = mesh.nearest_many(edges.start[edge] + spans[edge] * shares[:, None] - ways * INSET, INSET)
    return points[found], ways[found]


def _landings(
    mesh: NavMesh, starts: Floats, ways: Floats, physics: Physics, body: BodyShape, farthest: float
) -> Links:
    """Drop probes at growing distances, and keep the first three that fall on each new stretch of ground."""
    lookouts = starts + UP * max(highest_ledge(body) + INSET, body.step)
    low_lookouts = starts + UP * min(body.crouch_height - INSET, body.step + INSET)
    free, low_free = (
        physics.cast(eyes, eyes + ways * farthest, Layer.MOVEMENT).fraction * farthest
        for eyes in (lookouts, low_lookouts)
    )
    under_a_ceiling = physics.blocked(low_lookouts, lookouts, Layer.MOVEMENT) | (low_free > free)
    lookouts[under_a_ceiling], free[under_a_ceiling] = (
        low_lookouts[under_a_ceiling],
        low_free[under_a_ceiling],
    )

    distances = np.arange(2 * body.radius, farthest, PROBE_SPACING)
    rows, columns = (distances + body.radius / 2 < free[:, None]).nonzero()
    tops = lookouts[rows] + ways[rows] * distances[columns, None]
    falls = (lookouts[rows, 2] - starts[rows, 2] + body.safe_drop + INSET)[:, None] * UP
    shares = physics.cast(tops, tops - falls, Layer.MOVEMENT).fraction
    rows, columns, hits = (array[shares < 1] for array in (rows, columns, tops - falls * shares[:, None]))
    ends, found = mesh.nearest_many(hits, LANDING_REACH, LANDING_REACH + body.step)
    rows, columns, ends = rows[found], columns[found], ends[found]

    carries_on = np.zeros(len(rows), np.bool_)
    carries_on[1:] = (
        (np.diff(rows) == 0) & (np.diff(columns) == 1) & (np.abs(np.diff(ends[:, 2])) <= body.step)
    )
    early = ~carries_on | ~np.roll(carries_on, 1) | ~np.roll(carries_on, 2)
    return _classify(starts[rows[early]], ends[early], body)


def _classify(starts: Floats, ends: Floats, body: BodyShape) -> Links:
    rise, across = ends[:, 2] - starts[:, 2], np.linalg.norm((ends - starts)[:, :2], axis=1)
    short = across <= SHORT_HOP * body.radius
    steps_off = (rise < -body.step) & (short | (across <= longest_drop(body, rise)))
    kinds = np.select(
        [short & (rise > body.step), steps_off],
        [LinkKind.JUMP_UP, LinkKind.DROP],
        LinkKind.GAP,
    )
    in_range = (kinds == LinkKind.DROP) | (across <= longest_leap(body, rise))
    fall = np.where(kinds == LinkKind.GAP, body.jump_height, 0) - rise
    possible = (
        in_range & (across > body.radius) & (rise <= highest_ledge(body)) & (fall <= body.safe_drop + INSET)
    )
    return Links(starts, ends, kinds)[possible]
