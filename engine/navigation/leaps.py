"""Finding jumps and drops: look out from the navmesh's edges for ground that a body could land on."""

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.flight import UP, has_room, highest_ledge, longest_leap
from defilade.engine.navigation.mesh import NavMesh, PathStatus
from defilade.engine.navigation.polygons import Edges, LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Layer, Physics

__all__ = ["farthest_link", "find_leaps"]

TAKE_OFF_SPACING = 0.7  # metres along an edge
PROBE_SPACING = 0.35  # metres out from it
INSET = 0.03  # metres inside the edge, so that a link's end is surely on its polygon
LANDING_REACH = 0.3  # metres from where a probe falls to the navmesh
SHORT_HOP = 5.0  # radii; the farthest across that a jump up or a drop goes
SAME_WAY = 0.5  # cosine of the angle within which two links count as parallel
EDGES_AT_ONCE = 4000  # bounds memory


def farthest_link(body: BodyShape, settings: BakeSettings) -> float:
    """In metres across. Detour joins a link only to its own tile or the next."""
    leap = float(longest_leap(body, np.array(-body.safe_drop)))
    return min(max(leap, SHORT_HOP * body.radius), settings.tile_size - LANDING_REACH)


def find_leaps(
    mesh: NavMesh, edges: Edges, physics: Physics, body: BodyShape, settings: BakeSettings
) -> Links:
    """The links worth having that leave `edges`, which are some of the boundary of a mesh with no links."""
    found = []
    for first in range(0, len(edges), EDGES_AT_ONCE):
        batch = edges[np.arange(first, min(first + EDGES_AT_ONCE, len(edges)))]
        starts, ways = _take_offs(mesh, batch)
        links = _landings(mesh, starts, ways, physics, body, farthest_link(body, settings))
        sources, targets = mesh.polygons_under(links).T
        low_start, low_end = mesh.polygons.crouch[sources], mesh.polygons.crouch[targets]
        possible = (sources >= 0) & (targets >= 0) & (~low_start | (links.kind == LinkKind.DROP))
        links, crouched = links[possible], (low_start | low_end)[possible]
        found.append(links[has_room(links, crouched, physics, body)])
    return _sparse(mesh, Links.joined(found), settings)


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
    """Drop probes at growing distances, and keep the first two that fall on each new stretch of ground."""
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
    kinds = np.select(
        [short & (rise > body.step), short & (rise < -body.step)],
        [LinkKind.JUMP_UP, LinkKind.DROP],
        LinkKind.GAP,
    )
    in_range = (kinds == LinkKind.DROP) | (across <= longest_leap(body, rise))
    fall = np.where(kinds == LinkKind.GAP, body.jump_height, 0) - rise
    possible = (
        in_range & (across > body.radius) & (rise <= highest_ledge(body)) & (fall <= body.safe_drop + INSET)
    )
    return Links(starts, ends, kinds)[possible]


def _sparse(mesh: NavMesh, links: Links, settings: BakeSettings) -> Links:
    """Of links that do the same job, keep the easiest; and none where walking is nearly as short."""
    spans = links.end - links.start
    across = np.linalg.norm(spans[:, :2], axis=1)
    islands = mesh.polygons.island[mesh.polygons_under(links)]
    useful = islands[:, 0] != islands[:, 1]
    useful[~useful] = _saves_a_walk(mesh, links[~useful], settings.link_detour)
    order = useful.nonzero()[0]
    order = order[np.lexsort((across[order].round(1), links.kind[order] == LinkKind.GAP))]
    links = links[order]
    return links[
        _spread_out(links, islands[order], spans[order, :2] / across[order, None], settings.link_spacing)
    ]


def _saves_a_walk(mesh: NavMesh, links: Links, detour: float) -> Flags:
    walks = mesh.paths(links.start, links.end)
    flights = np.linalg.norm(links.end - links.start, axis=1)
    return np.asarray((walks.status != PathStatus.COMPLETE) | (walks.length > flights + detour))


def _spread_out(links: Links, islands: Ints, ways: Floats, spacing: float) -> Flags:
    """Take links in order, each ruling out those that run beside it between the same islands."""
    kept, ruled_out = np.zeros(len(links), np.bool_), np.zeros(len(links), np.bool_)
    jobs = np.unique(islands[:, 0] * (islands.max(initial=0) + 1) + islands[:, 1], return_inverse=True)[1]
    places = np.c_[links.start, jobs * 2 * spacing]  # a fourth axis keeps different jobs apart
    tree = cKDTree(places)
    rise = links.end[:, 2] - links.start[:, 2]
    for row in range(len(links)):
        if not ruled_out[row]:
            kept[row] = True
            near = np.array(tree.query_ball_point(places[row], spacing))
            ruled_out[near] |= (ways[near] @ ways[row] > SAME_WAY) & (
                np.abs(rise[near] - rise[row]) < spacing / 2
            )
    return kept
