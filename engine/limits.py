"""Annotations that give a setting its allowed range. `engine.settings` enforces them."""

import math
from dataclasses import dataclass
from typing import Annotated, TypeAlias


@dataclass(frozen=True, slots=True)
class Limits:
    least: float = -math.inf
    most: float = math.inf


Positive: TypeAlias = Annotated[float, Limits(1e-3, 1e6)]
NonNegative: TypeAlias = Annotated[float, Limits(0, 1e6)]
Share: TypeAlias = Annotated[float, Limits(0, 1)]
Count: TypeAlias = Annotated[int, Limits(0, 1e6)]
PositiveCount: TypeAlias = Annotated[int, Limits(1, 1e6)]
