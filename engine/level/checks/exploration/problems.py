"""The exploration's problems: a few of each kind, and one message for each place."""

from collections.abc import Iterable, Sequence

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import Problem
from defilade.engine.level.checks.exploration.comparison import Comparison
from defilade.engine.level.checks.exploration.places import missed_places, traps, ways_out
from defilade.engine.level.checks.exploration.short_cuts import short_cuts

_MOST_REPORTED = 5  # of each kind
_SAME_PLACE = 1.5  # metres from a place within which a problem is about it


def exploration_problems(
    comparison: Comparison, causes: Sequence[Problem], guesses: Sequence[Problem]
) -> list[Problem]:
    """Places that `causes` explain are passed over. Those `guesses` that are about other places are added."""
    found = list(ways_out(comparison))[:_MOST_REPORTED]
    for kind in (traps, missed_places, short_cuts):
        news = (each for each in kind(comparison) if not _is_about(causes, each[1]))
        found += [each for _, each in zip(range(_MOST_REPORTED), news, strict=False)]
    others = [guess for guess in guesses if not any(_is_about([guess], ground) for _, ground in found)]
    return [problem for problem, _ in found] + others


def _is_about(problems: Iterable[Problem], ground: Floats) -> bool:
    positions = (problem.position for problem in problems if problem.position)
    return any(np.linalg.norm(ground - position, axis=1).min() < _SAME_PLACE for position in positions)
