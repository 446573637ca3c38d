"""The signals of squads. A plan's id is unique in the match."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as
from defilade.systems.signals import Event


@saved_as("FlankAssigned")
@dataclass(frozen=True, slots=True)
class FlankAssigned(Event):
    name = "flank_assigned"
    plan: int
    pos: Vec3  # the flanker's post
    around: Vec3  # where the target is believed to be


@saved_as("FlankReady")
@dataclass(frozen=True, slots=True)
class FlankReady(Event):
    name = "flank_ready"
    plan: int


@saved_as("FlankGo")
@dataclass(frozen=True, slots=True)
class FlankGo(Event):
    name = "flank_go"
    plan: int


@saved_as("SwarmStarted")
@dataclass(frozen=True, slots=True)
class SwarmStarted(Event):
    name = "swarm_started"
