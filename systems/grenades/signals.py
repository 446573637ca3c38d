"""The signals of grenades. `pos` is where one is meant to land."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.systems.signals import Event


@dataclass(frozen=True, slots=True)
class GrenadeWarned(Event):
    name = "grenade_warned"
    pos: Vec3


@dataclass(frozen=True, slots=True)
class GrenadeThrown(Event):
    name = "grenade_thrown"
    pos: Vec3
