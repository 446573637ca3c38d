"""The crowd's tick: native code steers and moves bodies on the navmesh, and Python moves the rest."""

import operator
from collections.abc import Mapping, Sequence

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import GRAVITY, BodyShape
from defilade.engine.navigation import _native
from defilade.engine.navigation.crowd.adrift import move_adrift
from defilade.engine.navigation.crowd.bodies import Bodies
from defilade.engine.navigation.crowd.props import Obstacles
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.physics import Physics

__all__ = ["Crowd"]

_native_shape = operator.attrgetter(
    "radius",
    "height",
    "crouch_height",
    "run_speed",
    "crouch_pace",
    "acceleration",
    "step",
    "jump_height",
    "tuck",
)


class Crowd:
    """Operations on `Bodies`. It remembers nothing of them, so a new crowd can carry on for an old one.

    Each tick, `steer` turns goals into controls, and `move` turns controls into motion.
    """

    def __init__(
        self,
        navmesh: NavMesh,
        physics: Physics,
        shapes: Sequence[BodyShape] = (BodyShape(),),
        costs: Sequence[Mapping[str, float]] = (),
    ) -> None:
        self._navmesh, self._shapes = navmesh, tuple(shapes)
        filters = [navmesh.filter(each) for each in costs or [{}]]
        self._stage = _native.crowd.Stage(navmesh.native, list(map(_native_shape, shapes)), filters, GRAVITY)
        self._obstacles = Obstacles()
        self.physics = physics

    @property
    def physics(self) -> Physics:
        """Set this when a door, a lift or a prop moves. The navmesh can follow a prop later."""
        return self._physics

    @physics.setter
    def physics(self, physics: Physics) -> None:
        self._stage.set_props(self._obstacles.boxes(physics))
        self._physics = physics

    def place(self, bodies: Bodies, row: int, point: Vec3) -> None:
        """Stand a body at a point, or as near as there is room, at rest and with no goal."""
        self._stage.place(bodies.native, row, point)

    def walk(self, bodies: Bodies, row: int, goal: Vec3, via: Sequence[Vec3] = ()) -> None:
        """Set a goal. `steer` plans the path. Asking again for the walk that is under way changes nothing."""
        bodies.native.walk(row, goal, via)

    def halt(self, bodies: Bodies, row: int) -> None:
        """Drop the goal. A jump that has begun is finished first."""
        bodies.native.halt(row)

    def steer(self, bodies: Bodies, dt: float) -> int:
        """Write the controls of every steered body. Returns how many paths were planned."""
        return self._stage.steer(bodies.native, dt)

    def move(self, bodies: Bodies, dt: float) -> list[int]:
        """Apply every body's controls. Returns the rows that have fallen out of the world."""
        adrift = self._stage.move(bodies.native, dt)
        return adrift and [
            row
            for row in adrift
            if not move_adrift(bodies, row, self._shapes[bodies.shape[row]], self._navmesh, self._physics, dt)
        ]
