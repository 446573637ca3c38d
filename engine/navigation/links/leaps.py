"""Finding jumps, drops and vaults: look out from the navmesh's edges for ground that a body could land on."""

from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.leap_memo import UNTESTED, LeapMemo, LinkCandidates, lasting_ids
from defilade.engine.navigation.links.choice import choose_links
from defilade.engine.navigation.links.flight import (
    UP,
    in_leaping_range,
    longest_drop,
    longest_leap,
    utmost_leap,
)
from defilade.engine.navigation.links.vaults import LONGEST_VAULT, crossings
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Edges, LinkKind, Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.physics import Layer, Physics

__all__ = ["classify", "farthest_link", "find_all_leaps", "find_leaps", "take_offs", "ways_across"]

TAKE_OFF_SPACING = 0.7  # metres along an edge
PROBE_SPACING = 0.35  # metres out from it
INSET = 0.03  # metres inside the edge, so that a link's end is surely on its polygon
LANDING_REACH = 0.3  # metres from where a probe falls to the navmesh
FIRST_HITS, FIRST_LANDINGS = 6, 3  # probes kept on each stretch of floor, and of navmesh
FARTHEST = 12.0  # metres, however fast the body
SHORT_HOP = 5.0  # radii; the farthest across that a jump up or a low drop goes
EDGES_AT_ONCE = 4000  # bounds memory


def farthest_link(body: BodyShape) -> float:
    """The longest link, in metres across."""
    leap = float(utmost_leap(body, np.array(body.jump_height - body.safe_drop))) + 2 * body.radius
    return min(max(leap, SHORT_HOP * body.radius, LONGEST_VAULT), FARTHEST)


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
    """The jumps and drops of a whole untrimmed mesh, and a new memo. `keys` come from `surroundings`."""
    if not keys:
        return Links.joined(), {}
    tile_of = np.repeat(np.arange(len(keys)), [tile.polygon_count for tile in mesh.tiles.in_order()])
    edges, unknown = mesh.polygons.boundary, np.array([key not in known for key in keys])
    new, polygons = _candidates(mesh, edges[unknown[tile_of[edges.polygon]]], physics, body)
    ids = lasting_ids(mesh.tiles)
    under = np.append(ids, -1)[mesh.polygons_under(new)]
    found = _cut(
        LinkCandidates(new.start, new.end, new.kind, np.full(len(new), UNTESTED, np.int8), under),
        np.bincount(tile_of[polygons], minlength=len(keys)),
    )
    groups = [known.get(key or b"", fresh) for key, fresh in zip(keys, found, strict=True)]
    every = LinkCandidates._make(np.concatenate(column) for column in zip(*groups, strict=True))
    under = np.where(every.under < 0, -1, np.searchsorted(ids, every.under))
    links = choose_links(mesh, Links(*every[:3]), every.room, physics, body, settings, under)
    groups = _cut(every, np.array([len(group.kind) for group in groups]))
    return links, {key: group for key, group in zip(keys, groups, strict=True) if key}


def ways_across(mesh: NavMesh, edges: Edges, physics: Physics, body: BodyShape) -> tuple[Links, Floats]:
    """The short ways from these edges that a body could walk or vault, and the height of each crest."""
    starts, ways, _ = take_offs(mesh, edges)
    rows, ends, first_on = _landings(mesh, starts, ways, physics, body, LONGEST_VAULT)
    near = first_on & _is_near(starts[rows], ends, body)
    return crossings(starts[rows[near]], ends[near], mesh, physics, body, level_too=True)[:2]


def _is_near(starts: Floats, ends: Floats, body: BodyShape) -> Flags:
    across = np.linalg.norm((ends - starts)[:, :2], axis=1)
    return np.asarray((across > body.radius) & (across <= LONGEST_VAULT))


def _cut(candidates: LinkCandidates, counts: Ints) -> list[LinkCandidates]:
    ends = np.cumsum(counts)
    runs = map(slice, (ends - counts).tolist(), ends.tolist())
    return [LinkCandidates._make(column[run] for column in candidates) for run in runs]


def _candidates(mesh: NavMesh, edges: Edges, physics: Physics, body: BodyShape) -> tuple[Links, Ints]:
    """The links in range from these edges, in their order, and the polygon that each leaves."""
    found, owners = [], [np.empty(0, np.int64)]
    for first in range(0, len(edges), EDGES_AT_ONCE):
        batch = edges[np.arange(first, min(first + EDGES_AT_ONCE, len(edges)))]
        starts, ways, polygons = take_offs(mesh, batch)
        rows, ends, first_on = _landings(mesh, starts, ways, physics, body, farthest_link(body))
        links, possible = classify(starts[rows], ends, physics, body)
        near = (first_on & _is_near(starts[rows], ends, body)).nonzero()[0]
        vaults, _, pairs = crossings(starts[rows[near]], ends[near], mesh, physics, body)
        # A narrow way up, such as a raised doorway, is missed from below. So drops are tried backwards.
        drops = (first_on & possible & (links.kind == LinkKind.DROP)).nonzero()[0]
        climbs, made = classify(ends[drops], starts[rows[drops]], physics, body)
        made &= climbs.kind == LinkKind.JUMP_UP
        rows = np.concatenate([rows[possible], rows[near[pairs]], rows[drops[made]]])
        order = np.argsort(rows, kind="stable")
        found.append(Links.joined([links[possible], vaults, climbs[made]])[order])
        owners.append(polygons[rows[order]])
    return Links.joined(found), np.concatenate(owners)


def take_offs(mesh: NavMesh, edges: Edges) -> tuple[Floats, Floats, Ints]:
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
) -> tuple[Ints, Floats, Flags]:
    """Drop probes at growing distances, and keep the first three that fall on each new stretch of ground.

    Returns the row of each one's start, where it fell, and whether it is the first of its stretch.
    """
    # It looks from the height of a ledge, of a window or of a crawlway: whichever sees farthest.
    lowest = min(body.crouch_height - INSET, body.step + INSET)
    highest = max(body.highest_ledge + INSET, body.step)
    lookouts = starts + UP * lowest
    ceilings = physics.cast(lookouts, starts + UP * highest, Layer.MOVEMENT).fraction
    free = physics.cast(lookouts, lookouts + ways * farthest, Layer.MOVEMENT).fraction * farthest
    for height in (min(body.step + body.crouch_height - 4 * INSET, highest), highest):
        rows = (lowest + ceilings * (highest - lowest) >= height - 1e-6).nonzero()[0]
        eyes = starts[rows] + UP * height
        seen = physics.cast(eyes, eyes + ways[rows] * farthest, Layer.MOVEMENT).fraction * farthest
        better = seen >= free[rows] - INSET
        lookouts[rows[better]], free[rows[better]] = eyes[better], seen[better]

    distances = np.arange(2 * body.radius, farthest, PROBE_SPACING)
    rows, columns = (distances + body.radius / 2 < free[:, None]).nonzero()
    tops = lookouts[rows] + ways[rows] * distances[columns, None]
    falls = (lookouts[rows, 2] - starts[rows, 2] + body.safe_drop + INSET)[:, None] * UP
    shares = physics.cast(tops, tops - falls, Layer.MOVEMENT).fraction
    fell = shares < 1
    rows, columns, hits = rows[fell], columns[fell], (tops - falls * shares[:, None])[fell]
    # Finding the navmesh is dear, so it is done only for the near part of each stretch of floor.
    early = _ranks(rows, columns, hits, body) < FIRST_HITS
    rows, columns, hits = rows[early], columns[early], hits[early]
    ends, found = mesh.nearest_many(hits, LANDING_REACH, LANDING_REACH + body.step)
    found[found] = mesh.tiles.are_neighbours(starts[rows[found]], ends[found])
    rows, columns, ends = rows[found], columns[found], ends[found]
    ranks = _ranks(rows, columns, ends, body)
    return rows[ranks < FIRST_LANDINGS], ends[ranks < FIRST_LANDINGS], ranks[ranks < FIRST_LANDINGS] == 0


def _ranks(rows: Ints, columns: Ints, points: Floats, body: BodyShape) -> Ints:
    """How many probes before each one fell on the same stretch of ground."""
    carries_on = np.zeros(len(rows), np.bool_)
    carries_on[1:] = (
        (np.diff(rows) == 0) & (np.diff(columns) == 1) & (np.abs(np.diff(points[:, 2])) <= body.step)
    )
    index = np.arange(len(rows))
    return np.asarray(index - np.maximum.accumulate(np.where(carries_on, 0, index)))


def classify(starts: Floats, ends: Floats, physics: Physics, body: BodyShape) -> tuple[Links, Flags]:
    """The links that these would be, and whether the body can make each."""
    rise, across = ends[:, 2] - starts[:, 2], np.linalg.norm((ends - starts)[:, :2], axis=1)
    short = across <= SHORT_HOP * body.radius
    steps_off = (rise < -body.step) & (short | (across <= longest_drop(body, rise)))
    kinds = np.select(
        [short & (rise > body.step), steps_off],
        [LinkKind.JUMP_UP, LinkKind.DROP],
        LinkKind.GAP,
    )
    gaps = kinds == LinkKind.GAP
    in_range = (kinds == LinkKind.DROP) | (rise > body.jump_height) | (across <= longest_leap(body, rise))
    in_range[gaps] = in_leaping_range(starts[gaps], ends[gaps], physics, body)
    fall = gaps * body.jump_height - rise
    possible = (
        in_range & (across > body.radius) & (rise <= body.highest_ledge) & (fall <= body.safe_drop + INSET)
    )
    return Links(starts, ends, kinds), possible
