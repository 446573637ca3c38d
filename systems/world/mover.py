"""What a match asks of whatever moves its bodies."""

from collections.abc import Sequence
from typing import Protocol

from defilade.engine.arrays import Vec3


class Mover(Protocol):
    """It moves the living entities that have `Steering`, and keeps its state in their components."""

    def place(self, entity: int, point: Vec3) -> None:
        """Stand a body at a point, at rest and with no goal."""

    def walk(self, entity: int, goal: Vec3, via: Sequence[Vec3]) -> None:
        """Give a body a goal, to be reached through `via`."""

    def halt(self, entity: int) -> None:
        """Drop a body's goal."""

    def steer(self) -> None:
        """Once a tick: write each steered body's `Controls`, `Steering.progress`, `remaining` and `ahead`."""

    def move(self) -> list[int]:
        """Once a tick: answer `Controls` in `Transform.position` and `Body`. Return who left the world."""
