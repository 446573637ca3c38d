"""What happens in a retake. Each is an event in the trace."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as
from defilade.systems.signals import Event


@saved_as("BombPlanted")
@dataclass(frozen=True, slots=True)
class BombPlanted(Event):
    name = "bomb_planted"
    site: str
    pos: Vec3
    seconds: float


@saved_as("DefuseStarted")
@dataclass(frozen=True, slots=True)
class DefuseStarted(Event):
    name = "defuse_started"


@saved_as("DefuseStopped")
@dataclass(frozen=True, slots=True)
class DefuseStopped(Event):
    name = "defuse_stopped"


@saved_as("BombDefused")
@dataclass(frozen=True, slots=True)
class BombDefused(Event):
    name = "bomb_defused"


@saved_as("OrderGiven")
@dataclass(frozen=True, slots=True)
class OrderGiven(Event):
    name = "order_given"
    order: str
    personality: str
