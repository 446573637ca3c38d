"""Whether a body can get across a barrier, a railing or a window's sill, or in and out of a raised vent."""

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.links.flight import GIRTH, SOLE, UP, passes_at
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.physics import Hits, Layer, Physics
from defilade.engine.physics.hits import Singles

__all__ = ["LONGEST_VAULT", "RAY_SPACING", "crossings"]

LONGEST_VAULT = 3.3  # metres across; anything deeper has room on top to be jumped onto
RAY_SPACING = 0.05  # metres up, which is the thinnest rail that is surely found
HANDHOLD = 1.1  # metres from each end to the obstacle, at most
PARALLEL, ASKEW = 0.99, 0.7  # cosines: between an opening's two sides, and between them and the way
PAST_THE_BRINK = np.array([1.0, 0.5, 0.1])  # shares of the way from a ledge's brink to the end on top
OFF_LINE = 0.2  # metres that an end may move to get back on the navmesh


def crossings(
    starts: Floats, ends: Floats, mesh: NavMesh, physics: Physics, body: BodyShape, *, level_too: bool = False
) -> tuple[Links, Floats, Ints]:
    """The vaults between these pairs, each way, lined up with their openings; their crests; and their pairs.

    With `level_too`, a way with nothing to get over counts as well.
    """
    higher, rise = np.maximum(starts[:, 2], ends[:, 2]), np.abs(ends[:, 2] - starts[:, 2])
    crests, middles = higher.copy(), np.full(len(starts), 0.5)
    low = np.arange(SOLE, max(body.highest_ledge, body.step) + RAY_SPACING, RAY_SPACING)
    blocked = physics.blocked(*_level_rays(starts, ends, higher[:, None] + low), Layer.MOVEMENT)
    obstructed = np.asarray(blocked.reshape(-1, len(low)).any(axis=1))
    possible, rows = ~obstructed, obstructed.nonzero()[0]
    crests[rows], middles[rows], possible[rows] = _crests(starts[rows], ends[rows], physics, body)
    # With nothing to get over, the way is that into or out of a raised opening.
    plain = crests == higher
    across = np.linalg.norm((ends - starts)[:, :2], axis=1)
    possible &= ~plain | level_too | ((rise > body.step) & (across <= 2 * HANDHOLD))

    rows = (possible & plain & (rise > body.step)).nonzero()[0]
    middles[rows] = _openings(starts[rows], ends[rows], physics, body)

    starts, ends, rows = starts.copy(), ends.copy(), possible.nonzero()[0]
    *lined_up, hemmed_in = _lined_up(starts[rows], ends[rows], middles[rows], crests[rows], physics, body)
    possible[rows] &= ~plain[rows] | level_too | hemmed_in  # an open ledge is jumped
    for points, wanted in zip((starts, ends), lined_up, strict=True):
        points[possible], found = mesh.nearest_many(wanted[possible[rows]], OFF_LINE, body.step)
        possible[possible] = found
    possible &= np.linalg.norm((ends - starts)[:, :2], axis=1) > body.radius
    links = Links(starts, ends, np.full(len(starts), LinkKind.VAULT, np.int64))
    possible[possible] = passes_at(links[possible], crests[possible], physics, body)
    pairs = np.tile(possible.nonzero()[0], 2)
    links = Links.joined([links[possible], Links(ends, starts, links.kind)[possible]])
    crests = crests[pairs]
    in_range = (crests - links.start[:, 2] <= body.highest_ledge + RAY_SPACING) & (
        crests - links.end[:, 2] <= body.safe_drop
    )
    return links[in_range], crests[in_range], pairs[in_range]


def _crests(starts: Floats, ends: Floats, physics: Physics, body: BodyShape) -> tuple[Floats, Floats, Flags]:
    """The lowest height with room for a crouched body; the share of the way at which the obstacle's middle
    is; and whether there is such a height, with the obstacle in reach from both ends.
    """
    higher, every = np.maximum(starts[:, 2], ends[:, 2]), np.arange(len(starts))
    rises = np.arange(RAY_SPACING / 2, body.highest_ledge + body.crouch_height + RAY_SPACING, RAY_SPACING)
    heights = higher[:, None] + rises
    onward = _shares_free(starts, ends, heights, physics)
    needed = max(int(body.crouch_height / RAY_SPACING + 1e-6), 1)
    blocked = np.pad((onward < 1).cumsum(axis=1), ((0, 0), (1, 0)))
    clear = blocked[:, needed:] == blocked[:, :-needed]
    first = clear.argmax(axis=1)
    below = np.maximum(first - 1, 0)
    near, far = (
        onward[every, below],
        1 - _shares_free(ends, starts, heights[every, below, None], physics)[:, 0],
    )
    across = np.linalg.norm((ends - starts)[:, :2], axis=1)
    in_reach = (near * across <= HANDHOLD) & ((1 - far) * across <= HANDHOLD + body.radius)
    over = first > 0
    crests, middles = np.where(over, heights[every, first], higher), np.where(over, (near + far) / 2, 0.5)
    return crests, middles, clear.any(axis=1) & (in_reach | ~over)


def _openings(starts: Floats, ends: Floats, physics: Physics, body: BodyShape) -> Floats:
    """The share of each way at which it is narrowest, between the brink of its ledge and its higher end."""
    up = ends[:, 2] > starts[:, 2]
    low, high = np.where(up[:, None], starts, ends), np.where(up[:, None], ends, starts)
    brinks = _shares_free(low, high, high[:, 2:] - SOLE, physics)
    shares, spans = brinks + (1 - brinks) * PAST_THE_BRINK, (high - low) * (1, 1, 0)
    chests = low[:, None] + spans[:, None] * shares[:, :, None]
    chests[:, :, 2] = high[:, 2:] + body.crouch_height / 2
    left = _left_of(spans).repeat(len(PAST_THE_BRINK), axis=0)
    on_left, on_right = _either_side(chests.reshape(-1, 3), left * 3 * body.radius, physics)
    widths = on_left.fraction + on_right.fraction
    narrowest = shares[np.arange(len(up)), widths.reshape(shares.shape).argmin(axis=1)]
    return np.asarray(np.where(up, narrowest, 1 - narrowest), dtype=np.float64)


def _left_of(spans: Floats) -> Floats:
    left = np.cross(UP, spans)
    return np.asarray(left / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-9))


def _either_side(chests: Floats, left: Floats, physics: Physics) -> tuple[Hits, Hits]:
    """What is within that far to the left of each point, and to the right."""
    on_left, on_right = (physics.cast(chests, chests + way, Layer.MOVEMENT) for way in (left, -left))
    return on_left, on_right


def _shares_free(starts: Floats, ends: Floats, heights: Floats, physics: Physics) -> Floats:
    """How far a level ray gets, from each start to its end, at each of its heights."""
    return physics.cast(*_level_rays(starts, ends, heights), Layer.MOVEMENT).fraction.reshape(heights.shape)


def _level_rays(starts: Floats, ends: Floats, heights: Floats) -> tuple[Singles, Singles]:
    origins, tips = (points.astype(np.float32).repeat(heights.shape[1], axis=0) for points in (starts, ends))
    origins[:, 2] = tips[:, 2] = heights.ravel()
    return origins, tips


def _lined_up(
    starts: Floats, ends: Floats, middles: Floats, crests: Floats, physics: Physics, body: BodyShape
) -> tuple[Floats, Floats, Flags]:
    """Each way, turned and shifted to clear the sides of its opening; and whether that is narrow or low."""
    spans = (ends - starts) * (1, 1, 0)
    left = _left_of(spans)
    chests = starts + spans * middles[:, None]
    chests[:, 2] = crests + body.crouch_height / 2
    wanted = body.radius * (2 - GIRTH) + RAY_SPACING
    on_left, on_right = _either_side(chests, left * 2 * wanted, physics)
    narrow = (on_left.part >= 0) & (on_right.part >= 0)
    square = ((on_right.normal - on_left.normal) / 2)[:, :2]
    parallel = (
        narrow & (np.linalg.norm(square, axis=1) > PARALLEL) & ((square * left[:, :2]).sum(axis=1) > ASKEW)
    )
    turned = left.copy()
    turned[parallel, :2] = square[parallel] / np.linalg.norm(square[parallel], axis=1, keepdims=True)
    to_left, to_right = (
        hits.fraction * 2 * wanted * (left * turned).sum(axis=1) for hits in (on_left, on_right)
    )
    room = np.minimum((to_left + to_right) / 2, wanted)
    middle = chests + turned * (np.maximum(room - to_right, 0) - np.maximum(room - to_left, 0))[:, None]
    spans = np.cross(turned, UP) * np.linalg.norm(spans, axis=1, keepdims=True)
    first, last = middle - spans * middles[:, None], middle + spans * (1 - middles[:, None])
    first[:, 2], last[:, 2] = starts[:, 2], ends[:, 2]
    low = physics.blocked(chests, chests + UP * (body.height - body.crouch_height / 2), Layer.MOVEMENT)
    return first, last, narrow | low
