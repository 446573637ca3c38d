"""Grenades that have been thrown, and the smoke and fire that they leave. None of them is an entity."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from defilade.components.times import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as

FRAG = "frag"  # the kind of throwable that every match has

Effect: TypeAlias = Literal["blast", "smoke", "flash", "fire"]

_SPREADING = 0.8  # seconds in which smoke or fire reaches its full size, and in which it dies away


@saved_as("Grenade")
@dataclass(slots=True)
class Grenade:
    thrower: int
    position: Vec3
    velocity: Vec3  # m/s; all zeros once it has come to rest
    bursts_at: float  # when its fuse ends
    arc: tuple[Vec3, ...]  # its course as foreseen when it was thrown; the last point is where it bursts
    bounced: bool = False  # and so can be heard
    kind: str = FRAG
    lands_at: float = NEVER  # as foreseen, for a kind that bursts on landing


@saved_as("AreaEffect")
@dataclass(frozen=True, slots=True)
class AreaEffect:
    """A cloud of smoke, or burning ground."""

    place: Vec3  # on the ground
    radius: float  # metres, at its full size
    began_at: float
    until: float
    thrower: int
    kind: str

    def radius_at(self, time: float) -> float:
        return self.radius * min(max(min(time - self.began_at, self.until - time) / _SPREADING, 0.0), 1.0)


@saved_as("Grenades")
@dataclass(slots=True)
class Grenades:
    flying: list[Grenade] = field(default_factory=list)  # or lying with the fuse burning; oldest first
    smokes: list[AreaEffect] = field(default_factory=list)
    fires: list[AreaEffect] = field(default_factory=list)
