"""Grenades that have been thrown. They come and go too often to be entities."""

from dataclasses import dataclass, field

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as

FRAG = "frag"  # the kind of throwable that every match has


@saved_as("Grenade")
@dataclass(slots=True)
class Grenade:
    thrower: int
    position: Vec3
    velocity: Vec3  # m/s; all zeros once it has come to rest
    bursts_at: float
    arc: tuple[Vec3, ...]  # its course as foreseen when it was thrown; the last point is where it bursts
    bounced: bool = False  # and so can be heard
    kind: str = FRAG


@saved_as("Grenades")
@dataclass(slots=True)
class Grenades:
    flying: list[Grenade] = field(default_factory=list)  # or lying with the fuse burning; oldest first
