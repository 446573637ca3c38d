"""The bomb of a retake."""

from dataclasses import dataclass

from defilade.components.times import NOBODY
from defilade.engine.arrays import Vec3


@dataclass(slots=True)
class Bomb:
    """A resource. Both teams are told its place and its clock; defenders must hear or see a defuser."""

    site: str = ""
    position: Vec3 = (0.0, 0.0, 0.0)
    clock: float = 0.0  # seconds; it stops when the round ends
    work_left: float = 0.0  # seconds of defusing
    defuser: int = NOBODY
    live: bool = False  # neither defused nor exploded
