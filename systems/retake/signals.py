"""What happens in a retake. Each is an event in the trace."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.systems.signals import Event


@dataclass(frozen=True, slots=True)
class BombPlanted(Event):
    name = "bomb_planted"
    site: str
    pos: Vec3
    seconds: float


@dataclass(frozen=True, slots=True)
class DefuseStarted(Event):
    name = "defuse_started"


@dataclass(frozen=True, slots=True)
class DefuseStopped(Event):
    name = "defuse_stopped"


@dataclass(frozen=True, slots=True)
class BombDefused(Event):
    name = "bomb_defused"


@dataclass(frozen=True, slots=True)
class OrderGiven(Event):
    name = "order_given"
    order: str
    personality: str
