"""A body for walking the level. It moves as the player's does, but no match knows of it."""

from collections.abc import Mapping

from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.engine.navigation.crowd import Bodies, Crowd
from defilade.engine.physics.pose import Pose
from defilade.engine.vectors import as_vec3, raised

__all__ = ["Walker"]

_LONGEST_STEP = 1 / 30  # seconds
_EYE_EASING = 14.0  # a second; smooths stairs and crouching


class Walker:
    def __init__(self, level: Level, start: Vec3) -> None:
        self._start = start
        self._bodies = bodies = Bodies.blank(1)
        bodies.active[0], bodies.free[0], bodies.steered[0] = True, True, False
        self.enter(level)
        self._crowd.place(bodies, 0, start)
        self._eye_level = self._true_eye[2]

    @property
    def feet(self) -> Vec3:
        return as_vec3(self._bodies.position[0])

    @property
    def eye(self) -> Vec3:
        return self.feet[0], self.feet[1], self._eye_level

    def enter(self, level: Level) -> None:
        self.level = level
        self._crowd = Crowd(level.navmesh, level.physics, [level.settings.body], [{}])

    def meet(self, poses: Mapping[int, Pose | None]) -> None:
        """Lifts are where the match has them. It cannot open doors, so it passes through unlocked ones."""
        unlocked = {door.node for door in self.level.doors} - self.level.locked
        self._crowd.physics = self.level.physics.posed({**poses, **dict.fromkeys(unlocked)})

    def advance(self, seconds: float, move: tuple[float, float], *, jump: bool, crouch: bool) -> None:
        bodies = self._bodies
        bodies.move[0], bodies.jump[0], bodies.crouch[0] = move, jump, crouch
        steps = int(seconds / _LONGEST_STEP) + 1
        for _ in range(steps if seconds > 0 else 0):
            if self._crowd.move(bodies, seconds / steps):  # fell out of the world
                self._crowd.place(bodies, 0, self._start)
        self._eye_level += (self._true_eye[2] - self._eye_level) * min(seconds * _EYE_EASING, 1)

    @property
    def _true_eye(self) -> Vec3:
        body = self.level.settings.body
        return raised(
            self.feet, (body.crouch_height if self._bodies.crouched[0] else body.height) - body.eye_depth
        )
