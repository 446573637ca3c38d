"""Ammunition lying about. It comes and goes too often to be entities."""

from dataclasses import dataclass, field

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as


@saved_as("Pickup")
@dataclass(slots=True)
class Pickup:
    position: Vec3
    rounds: int
    time: float = 0.0  # when it was dropped; for a marker's, when it is next there


@saved_as("Pickups")
@dataclass(slots=True)
class Pickups:
    dropped: list[Pickup] = field(default_factory=list)  # oldest first
    placed: list[Pickup] = field(default_factory=list)

    def present(self, now: float) -> list[Pickup]:
        return [*self.dropped, *(pickup for pickup in self.placed if pickup.time <= now)]
