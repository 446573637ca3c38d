"""Steering and moving many bodies at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd_bodies import ROUTE_DTYPE, Bodies, Progress
from defilade.engine.physics import Physics

__all__ = ["ROUTE_DTYPE", "Bodies", "Crowd", "Progress"]


class Crowd:
    def __init__(
        self,
        navmesh: Any,
        physics: Physics,
        shapes: Sequence[BodyShape],
        costs: Sequence[Mapping[str, float]],
    ) -> None:
        self.physics = physics

    def walk(self, bodies: Bodies, row: int, goal: Vec3, via: Sequence[Vec3] = ()) -> None:
        bodies.goal[row], bodies.progress[row] = goal, Progress.MOVING

    def halt(self, bodies: Bodies, row: int) -> None:
        bodies.progress[row] = Progress.IDLE

    def place(self, bodies: Bodies, row: int, point: Vec3) -> None:
        bodies.position[row] = point

    def steer(self, bodies: Bodies, dt: float) -> int:
        raise NotImplementedError

    def move(self, bodies: Bodies, dt: float) -> list[int]:
        raise NotImplementedError
