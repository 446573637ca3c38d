"""Finding jumps and drops: look out from the navmesh's edges for ground that a body could land on."""

from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.flight import UP, highest_ledge, longest_drop, longest_leap
from defilade.engine.navigation.leap_memo import UNTESTED, Candidates, LeapMemo
from defilade.engine.navigation.link_choice import choose_links
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Edges, LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Layer, Physics

__all__ = ["find_all_leaps", "find_leaps"]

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
    links, _ = _candidates(mesh, edges, physics, body)
    return choose_links(mesh, links, np.full(len(links), UNTESTED, np.int8), physics, body, settings)


def find_all_leaps(
    mesh: NavMesh,
    keys: Sequence[bytes | None],
    known: LeapMemo,
    physics: Physics,
    body: BodyShape,
    settings: BakeSettings,
) -> tuple[Links, LeapMemo]:
    """The same for the whole of an untrimmed mesh, given the `surroundings` of its tiles."""
    if not keys:
        return Links.joined(), {}
    tile_of = np.repeat(np.arange(len(keys)), [tile.polygon_count for tile in mesh.tiles.in_order()])
    edges, unknown = mesh.polygons.boundary, np.array([key not in known for key in keys])
    new, polygons = _candidates(mesh, edges[unknown[tile_of[edges.polygon]]], physics, body)
    found = _cut(
        Candidates(new.start, new.end, new.kind, np.full(len(new), UNTESTED, np.int8)),
        np.bincount(tile_of[polygons], minlength=len(keys)),
    )
    groups = [known.get(key or b"", fresh) for key, fresh in zip(keys, found, strict=True)]
    every = Candidates._make(np.concatenate(column) for column in zip(*groups, strict=True))
    links = choose_links(mesh, Links(*every[:3]), every.room, physics, body, settings)
    groups = _cut(every, np.array([len(group.kind) for group in groups]))
    return links, {key: group for key, group in zip(keys, groups, strict=True) if key}


def _cut(candidates: Candidates, counts: Ints) -> list[Candidates]:
    ends = np.cumsum(counts)
    runs = map(slice, (ends - counts).tolist(), ends.tolist())
    return [Candidates._make(column[run] for column in candidates) for run in runs]


def _candidates(mesh: NavMesh, edges: Edges, physics: Physics, body: BodyShape) -> tuple[Links, Ints]:
    """The links in range from these edges, in their order, and the polygon that each leaves."""
    found, owners = [], [np.empty(0, np.int64)]
    for first in range(0, len(edges), EDGES_AT_ONCE):
        batch = edges[np.arange(first, min(first + EDGES_AT_ONCE, len(edges)))]
        starts, ways, polygons = _take_offs(mesh, batch)
        rows, ends = _landings(mesh, starts, ways, physics, body, _farthest_link(mesh, body))
        links, possible = _classify(starts[rows], ends, body)
        found.append(links[possible])
        owners.append(polygons[rows[possible]])
    return Links.joined(found), np.concatenate(owners)


def _take_offs(mesh: NavMesh, edges: Edges) -> tuple[Floats, Floats, Ints]:
    """Points along the edges, the level unit vector that leads out from each, and its edge's polygon."""
    spans = edges.end - edges.start
    lengths = np.hypot(spans[:, 0], spans[:, 1])
    counts = np.ceil(lengths / TAKE_OFF_SPACING).astype(np.int64)
    edge = np.repeat(np.arange(len(edges)), counts)
    shares = (np.arange(len(edge)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5) / counts[edge]
    ways = np.cross(spans[edge], UP) / lengths[edge, None]
    points, found = mesh.nearest_many(edges.start[edge] + spans[edge] * shares[:, None] - ways * INSET, INSET)
    return points[found], ways[found], edges.polygon[edge[found]]


def _landings(
    mesh: NavMesh, starts: Floats, ways: Floats, physics: Physics, body: BodyShape, farthest: float
) -> tuple[Ints, Floats]:
    """Drop probes at growing distances, and keep the first three that fall on each new stretch of ground.

    Returns the row of each one's start, and where it fell.
    """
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
    return rows[early], ends[early]


def _classify(starts: Floats, ends: Floats, body: BodyShape) -> tuple[Links, Flags]:
    """The links that these would be, and whether the body can make each."""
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
    return Links(starts, ends, kinds), possible
