"""What the senses have found, and knowledge has yet to take in."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from defilade.components import NEVER
from defilade.components.memory import Danger, Source
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import Sighting
from defilade.engine.plain_data import saved_as


@saved_as("Clue")
class Clue(NamedTuple):
    """One piece of news of one entity. The fields that a `Contact` has too mean the same."""

    enemy: int
    source: Source
    time: float
    position: Vec3
    eye: Vec3
    error: float = 0.0
    bound: float = 0.0
    velocity: Vec3 = (0.0, 0.0, 0.0)
    seen_at: float = NEVER
    strength: float = 1.0  # how much of the meter it fills, for a guard who has not been alerted
    sense: str = ""  # the name of a user's own sense


@saved_as("Evidence")
@dataclass(slots=True)
class Evidence:
    sightings: list[Sighting] | None = None  # of one round of looks, by observer
    clues: list[tuple[int, Clue]] = field(default_factory=list)  # each with its observer's entity
    grenades: list[tuple[int, Danger]] = field(default_factory=list)
