"""Parts of the level that can be destroyed or moved."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3


@dataclass(slots=True)
class Prop:
    """Move it by its `Transform`; it is destroyed when its health reaches 0, or its node is freed."""

    node: int  # its index in the level's packed scene
    health: float = 100.0


@dataclass(slots=True)
class Drift:
    """Carries a movable node along, like a vehicle."""

    velocity: Vec3 = (0.0, 0.0, 0.0)  # m/s, in its parent's frame
    seconds: float = 1e9  # left to run
