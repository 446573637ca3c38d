"""The arrays that a crowd works on. The caller owns them, and a copy of them is a full snapshot."""

from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.navigation import _native

__all__ = ["MOST_WAYPOINTS", "ROUTE_DTYPE", "Bodies", "Climb", "Progress", "Using", "Wait"]

MOST_WAYPOINTS = _native.crowd.MOST_WAYPOINTS

# The layout is that of `Route` in native/crowd.h. Only what Python reads has a name.
ROUTE_DTYPE = np.dtype(
    [
        ("on_navmesh", np.uint32, (8,)),
        ("shove", np.float32, (2,)),  # metres by which other bodies push this one in this tick
        ("adrift", np.float32),  # seconds off the navmesh
        ("aloft", np.float32),  # seconds in the air
        ("wedged", np.float32),  # seconds of walking and getting nowhere
        ("tucked", np.float32),  # metres that the feet are drawn up
        ("climb_to", np.float32, (3,)),  # on a ladder, its top
        ("climb_from", np.float32, (3,)),  # on a ladder, its foot
        ("climb_way", np.float32, (2,)),  # the push that takes a body up its ladder
        ("climb_lean", np.float32),  # the share of the way across that it covers on the way up
        ("climb_crest", np.float32),  # the height at which the climb crosses
        ("climb_speed", np.float32),  # m/s; 0 until the climb has been planned
        ("climbing", np.uint32),  # a Climb
        ("lift", np.uint32),  # the node of the one that carries the body, plus one
        ("lift_offset", np.float32, (3,)),  # where that was in the last tick
        ("at_brink", np.uint32),  # its next stride would leave the ground
        ("queues", np.uint32),
        ("using", np.uint32),  # a Using
        ("waits", np.uint32),  # a Wait
        ("steering", np.uint32, (_native.crowd.STEERING_BYTES // 4,)),
    ]
)


class Progress(IntEnum):
    IDLE = 0
    MOVING = 1
    ARRIVED = 2
    UNREACHABLE = 3


class Using(IntEnum):
    """What holds a body up, in place of the ground."""

    NOTHING = 0
    LADDER = 1
    VAULT = 2
    LIFT = 3


class Climb(IntEnum):
    NONE = 0
    LADDER = 1
    VAULT = 2
    LINK = 3


class Wait(IntEnum):
    """Why steering keeps a body that has a goal standing."""

    NONE = 0
    ITS_TURN = 1  # at a ladder, a lift or a narrow place
    GLASS = 2  # its path leads through a pane, which it leans towards


class _Bound:
    """A place beside the fields for the native code's view of them."""

    __slots__ = ("_columns",)
    _columns: "_native.crowd.Columns | None"


@dataclass(slots=True, eq=False)
class Bodies(_Bound):
    """One row a body. Every array is C-contiguous."""

    active: Flags
    steered: Flags  # False: someone else writes move, jump and crouch
    free: Flags  # a capsule that goes wherever it fits, and not only on the navmesh
    team: Ints
    shape: Ints  # index into the crowd's shapes
    costs: Ints  # index into the crowd's area costs

    # Written only by Crowd.move and Crowd.place.
    position: Floats  # (n, 3), the feet
    velocity: Floats  # (n, 3)
    crouched: Flags
    airborne: Flags

    # Read by Crowd.steer.
    pace: Floats  # share of the run speed
    wants_crouch: Flags
    noticed: Floats  # (n, 2, 3): where sensed enemies are believed to stand; NaN for none

    # The controls: written by Crowd.steer for steered rows, and all that Crowd.move obeys.
    move: Floats  # (n, 2), along the world's X and Y; its length is the share of the run speed
    jump: Flags
    crouch: Flags

    goal: Floats  # (n, 3)
    progress: Ints  # a Progress
    remaining: Floats  # metres of path left
    ahead: Floats  # (n, 3), a point some way along the path
    route: NDArray[np.void]  # ROUTE_DTYPE; all zeros is blank

    @classmethod
    def blank(cls, count: int) -> "Bodies":
        """Rows that are inactive, steered, at full pace and with nobody noticed."""
        return cls(
            active=np.zeros(count, np.bool_),
            steered=np.ones(count, np.bool_),
            free=np.zeros(count, np.bool_),
            team=np.zeros(count, np.int64),
            shape=np.zeros(count, np.int64),
            costs=np.zeros(count, np.int64),
            position=np.zeros((count, 3)),
            velocity=np.zeros((count, 3)),
            crouched=np.zeros(count, np.bool_),
            airborne=np.zeros(count, np.bool_),
            pace=np.ones(count),
            wants_crouch=np.zeros(count, np.bool_),
            noticed=np.full((count, 2, 3), np.nan),
            move=np.zeros((count, 2)),
            jump=np.zeros(count, np.bool_),
            crouch=np.zeros(count, np.bool_),
            goal=np.zeros((count, 3)),
            progress=np.zeros(count, np.int64),
            remaining=np.zeros(count),
            ahead=np.zeros((count, 3)),
            route=np.zeros(count, ROUTE_DTYPE),
        )

    @property
    def native(self) -> "_native.crowd.Columns":
        """Checking the arrays costs as much as moving ten bodies, so it is done when one is replaced."""
        if self._columns is None:
            if self.route.dtype != ROUTE_DTYPE:
                raise ValueError("Bodies.route must be an array of ROUTE_DTYPE")
            self._columns = _native.crowd.Columns(self, self.route.view(np.uint8))
        return self._columns

    def __setattr__(self, name: str, value: object) -> None:
        object.__setattr__(self, "_columns", None)
        object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def __len__(self) -> int:
        return len(self.active)

    def copy(self) -> "Bodies":
        return Bodies(*(getattr(self, field.name).copy() for field in fields(self)))
