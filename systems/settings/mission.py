"""The clocks of a mission."""

from dataclasses import dataclass

from defilade.engine.limits import NonNegative, Positive


@dataclass(frozen=True, slots=True)
class MissionSettings:
    time: Positive = 3600.0  # seconds that one try may last
    patience: Positive = 120.0  # seconds that a bot in the player's place gets, with no trigger and no death
    end_screen: NonNegative = 600.0  # seconds for which the end screen waits for a person
