"""What a body can do in the air, and whether a level leaves it room to."""

import math

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.body_shape import GRAVITY, BodyShape
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.physics import Layer, Physics

__all__ = ["UP", "has_room", "highest_ledge", "longest_drop", "longest_leap"]

UP = np.array([0.0, 0.0, 1.0])
LEDGE_MARGIN = 0.05  # metres of a jump's height that links leave unused
SPEED_MARGIN = 0.9  # share of the run speed that links count on
STEP_OFF_PACE = 0.6  # share of the run speed
SOLE = 0.15  # metres above the feet at which rays start, so that rough ground does not stop them
GIRTH = 0.95  # share of the radius that must be clear
ARC_PIECES = 5
ABREAST = np.linspace(-1, 1, 5)  # rays across the body, in radii
UPRIGHT = np.linspace(0, 1, 4)  # rays up the body, in heights
RING = np.array([(0.0, 0.0), *((math.cos(a), math.sin(a)) for a in np.arange(8) * math.pi / 4)])


def highest_ledge(body: BodyShape) -> float:
    return body.jump_height + body.tuck - LEDGE_MARGIN if body.jump_height else 0.0


def _airtime(body: BodyShape, rise: Floats) -> Floats:
    fall = np.maximum(body.jump_height + body.tuck - rise, 0)
    return np.asarray(math.sqrt(2 * body.jump_height / GRAVITY) + np.sqrt(2 * fall / GRAVITY))


def longest_leap(body: BodyShape, rise: Floats) -> Floats:
    """Metres across that a running jump covers, for each height of the landing above the take-off."""
    return _airtime(body, rise) * (body.run_speed * SPEED_MARGIN if body.jump_height else 0.0)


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
        # A capsule is round at both ends, so only the rays between them spread to its full width.
        spread = np.where((UPRIGHT > 0) & (UPRIGHT < 1), 1.0, 0.5)[:, None] * ABREAST
        across = self._side[rows, None, None] * spread[:, :, None]
        up = (SOLE + (heights[rows, None] - SOLE - LEDGE_MARGIN) * UPRIGHT)[:, :, None, None] * UP
        offsets = (across + up).reshape(len(rows), spread.size, 3)
        self._cast(rows, feet[rows, None] + offsets, next_feet[rows, None] + offsets)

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

    def _cast(self, rows: Ints, starts: Floats, ends: Floats) -> None:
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
    # Over a wall is not across a gap: a low boundary must keep bots in.
    level = np.maximum(room.start[:, 2], room.end[:, 2])[:, None] * UP + (body.step + SOLE) * UP
    room.line(room.start * (1, 1, 0) + level, room.end * (1, 1, 0) + level)
    seconds = _airtime(body, room.end[:, 2] - room.start[:, 2])
    speed = math.sqrt(2 * GRAVITY * body.jump_height)
    feet = room.start
    for share in np.arange(1, ARC_PIECES + 1) / ARC_PIECES:
        t = seconds * share
        next_feet = room.start + (room.end - room.start) * share
        next_feet[:, 2] = room.start[:, 2] + speed * t - GRAVITY * t * t / 2 + body.tuck
        room.along(feet, next_feet, np.maximum(room.heights - body.tuck, body.crouch_height))
        feet = next_feet
    return room.clear
