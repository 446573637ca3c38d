"""A body moved by sweeps against the level itself: the player, and a bot in the air.

On the ground the capsule rides a step above the feet, clear of stairs, and a probe finds the floor.
"""

import math
from dataclasses import dataclass, replace

from defilade.engine.arrays import Vec3
from defilade.engine.body_shape import GRAVITY, KNEES, BodyShape
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import raised

__all__ = ["SLIM", "Capsule"]

SLIM = 0.7  # share of its radius that a bot has, since the navmesh may pass nearer a wall than a radius
SKIN = 0.01  # metres kept from every surface
SLIDES = 4  # surfaces that one move can glance off
AIR_CONTROL = 0.8  # share of the acceleration on the ground
WRIGGLE = 0.6  # share of the radius
SOLE = 0.75  # share of the radius that can stand on an edge
TOE = 0.02  # metres past an edge at which the face beyond it is read
WARY = 1.2  # strides ahead at which a brink is felt
WEDGED_SPEED = 3.0  # m/s of falling that, if it gets nowhere, means that the body is caught in a cleft


@dataclass(slots=True)
class Capsule:
    physics: Physics
    shape: BodyShape
    radius: float
    feet: Vec3
    velocity: Vec3
    crouched: bool
    airborne: bool
    tucked: float  # metres
    floor_part: int = -1  # of the last floor that it found

    def advance(
        self, move: tuple[float, float], jump: bool, crouch: bool, shove: tuple[float, float], dt: float
    ) -> None:
        """One tick of controls. `shove` is how far other bodies push this one."""
        if crouch:
            self._duck()
        else:
            self._stand()
        if jump and not self.airborne and self.shape.jump_height:
            self.velocity = (*self.velocity[:2], math.sqrt(2 * GRAVITY * self.shape.jump_height))
            self.airborne = True
        vx, vy = self._accelerated(move, dt)
        (x, y, _), stride = self.feet, (vx * dt + shove[0], vy * dt + shove[1])
        if self.airborne:
            self._fly(stride, dt)
        else:
            self._walk(stride)
        # Walls take speed away, but neither a push nor a slope adds any.
        kept = _at_most((self.feet[0] - x) / dt, (self.feet[1] - y) / dt, math.hypot(vx, vy))
        self.velocity = (*kept, self.velocity[2] if self.airborne else 0.0)

    def carry(self, way: Vec3) -> None:
        """Go with a lift, as far as the level allows."""
        self._slide(way)

    def is_at_a_brink(self, move: tuple[float, float], dt: float) -> bool:
        """Whether one more tick of these controls could take it off the ground."""
        (x, y, z), (vx, vy) = self.feet, self._accelerated(move, dt)
        onward = replace(self, feet=(x + vx * dt * WARY, y + vy * dt * WARY, z))
        return not self.airborne and onward._floor(self.shape.step, self.shape.step) is None

    @property
    def height(self) -> float:
        return self.shape.crouch_height if self.crouched else self.shape.height

    def _accelerated(self, move: tuple[float, float], dt: float) -> tuple[float, float]:
        shape = self.shape
        speed = shape.run_speed * (shape.crouch_pace if self.crouched and not self.airborne else 1)
        (x, y), (vx, vy) = _at_most(*move, 1.0), _at_most(*self.velocity[:2], shape.run_speed)
        most = shape.acceleration * dt * (AIR_CONTROL if self.airborne else 1)
        dx, dy = _at_most(x * speed - vx, y * speed - vy, most)
        return vx + dx, vy + dy

    def _duck(self) -> None:
        if self.airborne and not self.crouched:
            self.tucked = max(min(self.shape.tuck, self.shape.height - self.shape.crouch_height), 0.0)
            self.feet = raised(self.feet, self.tucked)
        self.crouched = True

    def _stand(self) -> None:
        if not self.crouched:
            return
        headroom = self.shape.height - self.shape.crouch_height - self.tucked
        if self._is_clear(headroom) and self._is_clear(-self.tucked):
            self.feet = raised(self.feet, -self.tucked)
            self.crouched, self.tucked = False, 0.0

    def _lift(self) -> float:
        """Metres from the feet up to the capsule."""
        return min(KNEES if self.airborne else self.shape.step, self.height / 2)

    def _is_clear(self, rise: float) -> bool:
        lift = self._lift()
        base = raised(self.feet, lift)
        return not rise or not self.physics.sweep(base, raised(base, rise), self.radius, self.height - lift)

    def _walk(self, stride: tuple[float, float]) -> None:
        start, step = self.feet, self.shape.step
        self._slide((*stride, 0.0))
        if (floor := self._floor(step, step)) is None and (steep := self._steep_face()):
            into = min(stride[0] * steep[0] + stride[1] * steep[1], 0.0)
            self.feet = start
            self._slide((stride[0] - steep[0] * into, stride[1] - steep[1] * into, 0.0))
            floor = self._floor(step, step)
            if floor is None and self._steep_face():
                self.feet = start
                floor = self._floor(step, step)
        if floor is None:
            self.airborne, self.velocity = True, (0.0, 0.0, 0.0)
        elif abs(floor - self.feet[2]) < 1e-3 or self._is_clear(floor - self.feet[2]):
            self.feet = (*self.feet[:2], floor)
        elif floor > self.feet[2]:
            self.feet = (
                start  # there is no headroom on the step; a gap too narrow to step down into is bridged
            )

    def _fly(self, stride: tuple[float, float], dt: float) -> None:
        rising, height = self.velocity[2] - GRAVITY * dt, self.feet[2]
        rise = (rising + GRAVITY * dt / 2) * dt
        self._slide((*stride, rise))
        risen = self.feet[2] - height
        if rise > 0 and risen < rise / 2:
            rising = 0.0  # a ceiling
        self.velocity = (0.0, 0.0, rising)
        if rising > 0:
            return
        floor = self._floor(self._lift() + self.radius / 2, SKIN)
        if floor is not None:
            self.feet = (*self.feet[:2], floor)
        if floor is not None or (rising < -WEDGED_SPEED and risen > rise / 10):
            self.airborne, self.tucked = False, 0.0

    def _slide(self, way: Vec3) -> None:
        """A body that starts inside something, as one that is taken over beside a wall may, wriggles free."""
        if not self._glance(way, self.radius):
            self._glance(way, WRIGGLE * self.radius)

    def _glance(self, way: Vec3, radius: float) -> bool:
        """Go as far as the level allows, glancing off what is met. False if it was caught from the start."""
        lift, caught = self._lift(), True
        (x, y, z), (dx, dy, dz), before = raised(self.feet, lift), way, None
        for _ in range(SLIDES):
            length = math.hypot(dx, dy, dz)
            if length < 1e-4:
                caught = False
                break
            hit = self.physics.sweep((x, y, z), (x + dx, y + dy, z + dz), radius, self.height - lift)
            caught = caught and hit is not None and hit.fraction == 0
            if hit is None:
                x, y, z = x + dx, y + dy, z + dz
                break
            closing = max(-_dot((dx, dy, dz), hit.normal), 1e-6)
            share = max(hit.fraction - SKIN / closing, 0.0)
            x, y, z = x + dx * share, y + dy * share, z + dz * share
            rest = (dx * (1 - share), dy * (1 - share), dz * (1 - share))
            normal = self._as_obstacle(hit.normal, rest)
            dx, dy, dz = _along(rest, normal, before)
            before = normal
        self.feet = (x, y, z - lift)
        return not caught

    def _as_obstacle(self, normal: Vec3, way: Vec3) -> Vec3:
        """A face is an upright wall to a walker, and to a flier that would otherwise ride up it."""
        across = math.hypot(normal[0], normal[1])
        rides_up = not self._is_walkable(normal) and _along(way, normal, None)[2] > max(way[2], 0.0)
        inwards = way[0] * normal[0] + way[1] * normal[1] < -1e-5
        if across > 1e-3 and inwards and (rides_up or not self.airborne):
            return normal[0] / across, normal[1] / across, 0.0
        return normal

    def _floor(self, above: float, below: float) -> float | None:
        """The height of walkable ground under the middle of the feet, or failing that under their edge."""
        x, y, z = self.feet
        top, bottom = z + above + SKIN, z - below - SKIN
        if (height := self._walkable_height(x, y, top, bottom)) is not None:
            return height
        sole = SOLE * self.shape.radius
        touch = self.physics.sweep((x, y, top), (x, y, bottom - sole), sole, 2 * sole)
        if touch is None:
            return None
        dx, dy = _at_most((touch.point[0] - x) * 1e3, (touch.point[1] - y) * 1e3, TOE)
        return self._walkable_height(touch.point[0] + dx, touch.point[1] + dy, top, bottom)

    def _walkable_height(self, x: float, y: float, top: float, bottom: float) -> float | None:
        hit = self.physics.ray((x, y, top), (x, y, bottom), Layer.MOVEMENT)
        if not (hit and self._is_walkable(hit.normal)):
            return None
        self.floor_part = hit.part
        return hit.point[2]

    def _steep_face(self) -> tuple[float, float] | None:
        """The way down a slope that rises under the feet."""
        hit = self.physics.ray(raised(self.feet, self.height / 2), raised(self.feet, SKIN), Layer.MOVEMENT)
        return _at_most(hit.normal[0] * 1e3, hit.normal[1] * 1e3, 1.0) if hit else None

    def _is_walkable(self, normal: Vec3) -> bool:
        return normal[2] >= math.cos(math.radians(self.shape.slope))


def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _at_most(x: float, y: float, limit: float) -> tuple[float, float]:
    length = math.hypot(x, y)
    return (x * limit / length, y * limit / length) if length > limit else (x, y)


def _along(way: Vec3, normal: Vec3, earlier: Vec3 | None) -> Vec3:
    """What is left of a way along a surface, or along its crease with an earlier one."""
    into = min(_dot(way, normal), 0.0) - 1e-4  # a hair outwards, or the next sweep meets the same face
    x, y, z = way[0] - normal[0] * into, way[1] - normal[1] * into, way[2] - normal[2] * into
    if earlier is None or _dot((x, y, z), earlier) >= 0:
        return x, y, z
    (ax, ay, az), (bx, by, bz) = normal, earlier
    crease = (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
    share = _dot(way, crease) / max(_dot(crease, crease), 1e-6)
    return crease[0] * share, crease[1] * share, crease[2] * share
