"""Intervals and tests, all at 95% and all repeatable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from defilade.engine.arrays import Floats

SIGNIFICANCE = 0.05
_Z = float(special.ndtri(1 - SIGNIFICANCE / 2))
_EXACT_PAIRS = 14  # up to this many, every way of flipping signs is tried
_FLIPS = 20_000
_FLIPS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int
    share: float
    low: float
    high: float


def rate(count: int, of: int) -> Rate:
    """With Wilson's interval, which holds for few trials and for shares near 0 or 1."""
    if not of:
        return Rate(0, 0, 0.0, 0.0, 1.0)
    share, pull = count / of, _Z**2 / of
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Rate(count, of, share, max(middle - reach, 0.0), min(middle + reach, 1.0))


def evenness(red: int, blue: int) -> float:
    """The chance of a split at least this uneven between equal sides."""
    return min(1.0, 2 * float(special.bdtr(min(red, blue), red + blue, 0.5))) if red + blue else 1.0


def mean_margin(values: Floats) -> float | None:
    """Half the width of Student's interval for the mean; None for fewer than two values."""
    if len(values) < 2:
        return None
    critical = special.stdtrit(len(values) - 1, 1 - SIGNIFICANCE / 2)
    return float(critical * values.std(ddof=1) / math.sqrt(len(values)))


def paired_p_value(differences: Floats) -> float:
    """The chance of a mean this far from 0 if each difference could as well have had the other sign."""
    differences = differences[differences != 0]
    count, observed = len(differences), abs(differences.sum()) * (1 - 1e-9)
    if count <= _EXACT_PAIRS:
        signs = (np.arange(1 << count)[:, None] >> np.arange(count) & 1) * 2 - 1
        return float(np.mean(abs(signs @ differences) >= observed))
    random = np.random.default_rng(0)
    batches = (random.choice((-1, 1), (_FLIPS_AT_ONCE, count)) for _ in range(_FLIPS // _FLIPS_AT_ONCE))
    return (1 + sum(int((abs(signs @ differences) >= observed).sum()) for signs in batches)) / (1 + _FLIPS)


def holm(p_values: Sequence[float]) -> list[float]:
    """Raise the p-values of several tests, so that looking at more measures finds no more by chance."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted
