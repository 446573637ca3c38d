"""Seeded random streams, keyed by name so that a new user of chance reshuffles no other."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from defilade.engine.plain_data import saved_as

T = TypeVar("T")

_MULTIPLIER = 6364136223846793005  # Knuth's 64-bit congruential generator; only its top bits are used
_INCREMENT = 1442695040888963407
_MASK = 2**64 - 1
_TO_UNIT = 2.0**-53


@saved_as("Stream")
@dataclass(slots=True)
class Stream:
    """Its whole state is one integer, so that every bot can own one and a snapshot stays small."""

    state: int = 0

    @classmethod
    def named(cls, seed: int, name: str) -> "Stream":
        return cls(int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest()))

    def random(self) -> float:
        """From 0 up to 1."""
        self.state = state = (self.state * _MULTIPLIER + _INCREMENT) & _MASK
        return (state >> 11) * _TO_UNIT

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def scatter(self, deviation: float) -> tuple[float, float]:
        """Two independent normal offsets."""
        radius = deviation * math.sqrt(-2.0 * math.log(1.0 - self.random()))
        angle = math.tau * self.random()
        return radius * math.cos(angle), radius * math.sin(angle)
