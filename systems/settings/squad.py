"""The numbers behind squads, grenades and the assault mode."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, NonNegative, Positive, Share


@dataclass(frozen=True, slots=True)
class GrenadeSettings:
    speed: Annotated[float, Limits(1, 100)] = 21.0  # m/s, of the hardest throw
    fuse: Annotated[float, Limits(0.2, 20)] = 2.6  # seconds from the throw
    damage: NonNegative = 140.0  # at the centre
    radius: Annotated[float, Limits(0.5, 30)] = 5.0  # metres
    bounce: Share = 0.25  # of the speed into a surface that comes back
    slide: Share = 0.35  # of the speed along a surface that is kept
    clatter: NonNegative = 9.0  # metres at which a bounce is heard
    margin: NonNegative = 1.5  # metres beyond the blast that bots keep clear
    warning: NonNegative = 0.7  # seconds between a bot's warning and its throw
    recovery: NonNegative = 0.5  # seconds after a throw before the thrower can fire or throw again
