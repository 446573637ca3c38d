"""The signals of squads. A plan's id is unique in the match."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.systems.signals import Event


@dataclass(frozen=True, slots=True)
class FlankAssigned(Event):
    name = "flank_assigned"
    plan: int
    pos: Vec3  # the flanker's post
    around: Vec3  # where the target is believed to be


@dataclass(frozen=True, slots=True)
class FlankReady(Event):
    name = "flank_ready"
    plan: int


@dataclass(frozen=True, slots=True)
class FlankGo(Event):
    name = "flank_go"
    plan: int


@dataclass(frozen=True, slots=True)
class SwarmStarted(Event):
    name = "swarm_started"
