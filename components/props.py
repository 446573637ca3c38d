"""Parts of the level that can be destroyed, moved or opened."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as


@saved_as("Prop")
@dataclass(slots=True)
class Prop:
    """Move it by its `Transform`; it is destroyed when its health reaches 0, or its node is freed."""

    node: int  # its index in the level's packed scene
    health: float = 100.0


@saved_as("Drift")
@dataclass(slots=True)
class Drift:
    """Carries a movable node along, like a vehicle."""

    velocity: Vec3 = (0.0, 0.0, 0.0)  # m/s, in its parent's frame
    seconds: float = 1e9  # left to run


@saved_as("Door")
@dataclass(slots=True)
class Door:
    """Set `open` or `locked`, and it follows. A locked door shuts, and stays shut."""

    node: int  # its index in the level's packed scene
    open: bool = False
    locked: bool = False
    ajar: float = 0.0  # from 0, shut, to 1, wide open
    swing: float = 1.0  # 1 to open counter-clockwise, or -1
    opening: bool = False  # the way that it last moved
    used_by: int | None = None  # who set it moving
