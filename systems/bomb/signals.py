"""What happens to the bomb before it is planted. Each is an event in the trace."""

from dataclasses import dataclass

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import saved_as
from defilade.systems.signals import Event


@saved_as("BombTaken")
@dataclass(frozen=True, slots=True)
class BombTaken(Event):
    name = "bomb_taken"


@saved_as("BombDropped")
@dataclass(frozen=True, slots=True)
class BombDropped(Event):
    name = "bomb_dropped"
    pos: Vec3


@saved_as("PlantStarted")
@dataclass(frozen=True, slots=True)
class PlantStarted(Event):
    name = "plant_started"
    site: str


@saved_as("TacticChosen")
@dataclass(frozen=True, slots=True)
class TacticChosen(Event):
    name = "tactic_chosen"
    tactic: str
