"""The moves that the exploration tries, each played out by the player's own capsule."""

import math
from copy import copy
from dataclasses import dataclass, replace

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.crowd.capsule import Capsule
from defilade.engine.physics import Physics
from defilade.engine.vectors import flat_distance

_TICK = 1 / 30  # seconds
_LONGEST_FLIGHT = 150  # ticks, after which a body is sliding about in a cleft
_LONGEST_RUN = 40  # ticks on the ground
_STALLED = 0.01  # metres in a tick
_BRAKING = 0.12  # seconds from its target at which a body in the air begins to slow
_STANDING_JUMP = 0.4  # seconds of running that a jump covers with no run-up
_MISSED = 0.4  # metres below a target
_STILL = (0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Trail:
    target: Vec3
    footings: list[Vec3]  # where the body stood, in order
    fell_out: bool  # it then left the world
    flew: bool = False  # it ended with a flight that was followed to its end


class Player:
    """Every move starts from rest, so it needs no more run-up than the ground that it is tried on."""

    def __init__(self, physics: Physics, body: BodyShape, abyss: float) -> None:
        """A body that falls below the height `abyss` has nothing left to land on."""
        self._physics, self._body, self._abyss = physics, body, abyss
        # Where a walk ends does not depend on its pace, so every body walks at the default one's run.
        usual = BodyShape()
        self._walker = replace(
            body, run_speed=usual.run_speed, acceleration=usual.acceleration, crouch_pace=1.0
        )
        self.ticks = 0

    def walk(self, start: Vec3, target: Vec3, *, drop: bool) -> Trail:
        """Walk crouched, which passes wherever standing does. At an edge, `drop` off it or else stop."""
        capsule, footings = self._at(start, self._walker), list[Vec3]()
        length = flat_distance(start, target)
        heading = (target[0] - start[0]) / length, (target[1] - start[1]) / length
        for _ in range(_LONGEST_RUN):
            before = capsule.feet
            self._advance(capsule, heading, crouch=True)
            if capsule.airborne and not drop:
                break
            if capsule.airborne:
                (x, y, z), clear = capsule.feet, self._body.radius
                return self._fly(
                    capsule, (x + heading[0] * clear, y + heading[1] * clear, z), footings, -math.inf
                )
            footings.append(capsule.feet)
            if flat_distance(before, capsule.feet) < _STALLED or flat_distance(start, capsule.feet) >= length:
                break
        return Trail(target, footings, False)

    def jump(self, start: Vec3, target: Vec3, *, onto: bool) -> Trail:
        """Run at a target, jump once it is near or the ground ends, tuck, and steer for it.

        A jump `onto` the target is given up once it has fallen past it. Any other is followed to its end.
        """
        capsule, footings = self._at(start, self._body), list[Vec3]()
        for _ in range(_LONGEST_RUN):
            if flat_distance(capsule.feet, target) < _STANDING_JUMP * self._body.run_speed:
                break
            before = copy(capsule)
            self._advance(capsule, self._towards(capsule, target))
            stepped_down = capsule.feet[2] < before.feet[2] - self._body.step / 2
            if capsule.airborne or stepped_down or flat_distance(before.feet, capsule.feet) < _STALLED:
                capsule = before
                break
            footings.append(capsule.feet)
        self._advance(capsule, self._towards(capsule, target), jump=True)
        return self._fly(capsule, target, footings, target[2] - _MISSED if onto else -math.inf)

    def _fly(self, capsule: Capsule, target: Vec3, footings: list[Vec3], lowest: float) -> Trail:
        for _ in range(_LONGEST_FLIGHT):
            if not capsule.airborne:
                return Trail(target, [*footings, capsule.feet], False, flew=True)
            if capsule.feet[2] < lowest and capsule.velocity[2] < 0:
                break
            if capsule.feet[2] < self._abyss:
                return Trail(target, footings, True, flew=True)
            self._advance(capsule, self._towards(capsule, target), crouch=True)
        return Trail(target, footings, False)

    def _at(self, feet: Vec3, body: BodyShape) -> Capsule:
        """It starts crouched, and stands up in its first tick if it is told to and has room."""
        return Capsule(self._physics, body, body.radius, feet, (0.0, 0.0, 0.0), True, False, 0.0)

    def _towards(self, capsule: Capsule, target: Vec3) -> tuple[float, float]:
        x, y = target[0] - capsule.feet[0], target[1] - capsule.feet[1]
        full_speed = max(math.hypot(x, y), _BRAKING * capsule.shape.run_speed)
        return x / full_speed, y / full_speed

    def _advance(
        self, capsule: Capsule, move: tuple[float, float], *, jump: bool = False, crouch: bool = False
    ) -> None:
        self.ticks += 1
        capsule.advance(move, jump, crouch, _STILL, _TICK)
