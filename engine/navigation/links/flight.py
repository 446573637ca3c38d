"""What a body can do in the air, and whether a level leaves it room to."""

import math

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import GRAVITY, BodyShape
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.hits import Singles

__all__ = ["UP", "has_room", "in_leaping_range", "longest_drop", "longest_leap", "passes_at", "utmost_leap"]

UP = np.array([0.0, 0.0, 1.0])
LEDGE_MARGIN = 0.05  # metres of a jump's height that links leave unused
SPEED_MARGIN = 0.9  # share of the run speed that links count on
STEP_OFF_PACE = 0.6  # share of the run speed
SOLE = 0.15  # metres above the feet at which rays start, so that rough ground does not stop them
GIRTH = 0.95  # share of the radius that must be clear
OVERHANG = 0.8  # radii, in all, by which a long jump starts past one edge and lands short of the other
BRINK_STEPS = np.arange(1, 13) * 0.06  # metres from a link's end at which its floor is felt for
ARC_PIECES = 5
# Rays across the body, in radii, and up it, in heights. A capsule is round at both ends.
OUTLINE = np.array(
    [
        *((side, up) for side in (-0.5, 0, 0.5) for up in (0, 1)),
        *((side, 1 / 3) for side in (-1, -0.33, 0.33, 1)),
        *((side, 2 / 3) for side in (-1, -0.66, 0, 0.66, 1)),
    ],
    np.float32,
)
RING = np.array([(0.0, 0.0), *((math.cos(a), math.sin(a)) for a in np.arange(8) * math.pi / 4)])


def _airtime(body: BodyShape, rise: Floats) -> Floats:
    fall = np.maximum(body.jump_height + body.tuck - rise, 0)
    return np.asarray(math.sqrt(2 * body.jump_height / GRAVITY) + np.sqrt(2 * fall / GRAVITY))


def longest_leap(body: BodyShape, rise: Floats) -> Floats:
    """Metres across that a running jump covers, for each height of the landing above the take-off."""
    return _airtime(body, rise) * (body.run_speed * SPEED_MARGIN if body.jump_height else 0.0)


def utmost_leap(body: BodyShape, rise: Floats) -> Floats:
    """Metres from brink to edge that a perfect jump covers, less a tick's worth."""
    fall = np.maximum(body.highest_ledge - LEDGE_MARGIN - rise, 0)
    seconds = math.sqrt(2 * body.jump_height / GRAVITY) + np.sqrt(2 * fall / GRAVITY)
    return np.asarray((seconds * body.run_speed + body.radius * OVERHANG) * bool(body.jump_height))


def in_leaping_range(starts: Floats, ends: Floats, physics: Physics, body: BodyShape) -> Flags:
    """From the navmesh's edge with speed to spare, or else from the very brink to the very edge beyond."""
    rise, across = ends[:, 2] - starts[:, 2], np.linalg.norm((ends - starts)[:, :2], axis=1)
    low_enough, utmost = rise <= body.highest_ledge - 2 * LEDGE_MARGIN, utmost_leap(body, rise)
    easy = longest_leap(body, rise) * (rise <= body.jump_height + body.tuck - LEDGE_MARGIN)
    rows = (low_enough & (utmost > 0) & (across > easy) & (across <= utmost + 2 * BRINK_STEPS[-1])).nonzero()[
        0
    ]
    ways = (ends - starts)[rows] * (1, 1, 0) / across[rows, None]
    for feet, onward in ((starts[rows], ways), (ends[rows], -ways)):
        tops = (feet[:, None] + onward[:, None] * BRINK_STEPS[:, None] + UP * SOLE).reshape(-1, 3)
        floored = physics.blocked(tops, tops - UP * 2 * SOLE, Layer.MOVEMENT).reshape(-1, len(BRINK_STEPS))
        across[rows] -= floored.cumprod(axis=1).sum(axis=1) * BRINK_STEPS[0]
    easy[rows] = utmost[rows]
    return np.asarray(low_enough & (across <= easy))


def longest_drop(body: BodyShape, rise: Floats) -> Floats:
    """Metres across that walking off a ledge covers."""
    return np.asarray(np.sqrt(2 * np.maximum(-rise, 0) / GRAVITY) * body.run_speed * STEP_OFF_PACE)


def has_room(links: Links, crouched: Flags, physics: Physics, body: BodyShape) -> Flags:
    """Whether a body fits along each link. `crouched` says that one of its ends is under a low ceiling."""
    heights = np.where(crouched, body.crouch_height, body.height)
    clear = np.ones(len(links), np.bool_)
    for kind, check in ((LinkKind.JUMP_UP, _climb), (LinkKind.DROP, _drop), (LinkKind.GAP, _leap)):
        if (rows := links.kind == kind).any():
            clear[rows] = check(_Room(physics, body, links[rows], heights[rows]))
    return clear


def passes_at(links: Links, crests: Floats, physics: Physics, body: BodyShape) -> Flags:
    """Whether a crouched body has room to go up to these heights, across, and down."""
    room = _Room(physics, body, links, np.full(len(links), body.crouch_height))
    start, end = (np.column_stack([points[:, :2], crests]) for points in (links.start, links.end))
    room.along(start, end, room.heights)
    for feet in (links.start, links.end):
        room.above(feet, crests + body.crouch_height - 2 * LEDGE_MARGIN, 0.5)
    return room.clear


class _Room:
    """Casts bundles of rays in the shape of a body. A link that has failed gets no more of them."""

    def __init__(self, physics: Physics, body: BodyShape, links: Links, heights: Floats) -> None:
        self.body, self.start, self.end, self.heights = body, links.start, links.end, heights
        self.clear = np.ones(len(links), np.bool_)
        self._physics = physics
        side = np.cross(links.end - links.start, UP)
        self._side = side / np.linalg.norm(side, axis=1, keepdims=True) * body.radius * GIRTH

    def along(self, feet: Floats, next_feet: Floats, heights: Floats) -> None:
        rows = self.clear.nonzero()[0]
        across = self._side[rows, None].astype(np.float32) * OUTLINE[:, :1]
        across[:, :, 2] = SOLE + (heights[rows, None] - SOLE - LEDGE_MARGIN) * OUTLINE[:, 1]
        self._cast(rows, *(points[rows, None].astype(np.float32) + across for points in (feet, next_feet)))

    def line(self, starts: Floats, ends: Floats) -> None:
        rows = self.clear.nonzero()[0]
        self._cast(rows, starts[rows], ends[rows])

    def above(self, feet: Floats, tops: Floats, girth: float) -> None:
        rows = self.clear.nonzero()[0]
        starts = feet[rows, None] + np.c_[RING * self.body.radius * girth, np.zeros(len(RING))]
        ends = starts.copy()
        starts[:, :, 2] += self.body.step + SOLE
        ends[:, :, 2] = tops[rows, None]
        self._cast(rows, starts, ends)

    def _cast(self, rows: Ints, starts: Floats | Singles, ends: Floats | Singles) -> None:
        if len(rows):
            blocked = self._physics.blocked(starts.reshape(-1, 3), ends.reshape(-1, 3), Layer.MOVEMENT)
            self.clear[rows] = ~blocked.reshape(len(rows), -1).any(axis=1)


def _at_height_of(points: Floats, others: Floats) -> Floats:
    return np.column_stack([points[:, :2], others[:, 2]])


def _climb(room: _Room) -> Flags:
    room.along(_at_height_of(room.start, room.end), room.end, room.heights)
    room.above(room.start, room.end[:, 2] + room.body.height - room.body.tuck, GIRTH)
    return room.clear


def _drop(room: _Room) -> Flags:
    room.along(room.start, _at_height_of(room.end, room.start), room.heights)
    room.above(room.end, room.start[:, 2] + room.heights - LEDGE_MARGIN, 1.0)
    return room.clear


def _leap(room: _Room) -> Flags:
    body = room.body
    # A gap link may not pass over a wall, or bots would jump out over a low boundary.
    level = np.maximum(room.start[:, 2], room.end[:, 2])[:, None] * UP + (body.step + SOLE) * UP
    room.line(room.start * (1, 1, 0) + level, room.end * (1, 1, 0) + level)
    rise = room.end[:, 2] - room.start[:, 2]
    seconds, speed = _airtime(body, rise), math.sqrt(2 * GRAVITY * body.jump_height)
    hardly = np.maximum(
        rise - body.jump_height - body.tuck + LEDGE_MARGIN, 0
    )  # its round end rides over this much
    feet = room.start
    for share in np.arange(1, ARC_PIECES + 1) / ARC_PIECES:
        t = seconds * share
        next_feet = room.start + (room.end - room.start) * share
        next_feet[:, 2] = room.start[:, 2] + speed * t - GRAVITY * t * t / 2 + body.tuck + hardly
        room.along(feet, next_feet, np.maximum(room.heights - body.tuck, body.crouch_height))
        feet = next_feet
    return room.clear
