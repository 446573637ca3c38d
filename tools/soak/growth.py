"""Whether memory grows from bout to bout."""

import statistics
from collections.abc import Sequence

MOST_GROWTH = 1.1  # how much more the last third of the bouts may leave behind than the middle third
ENOUGH_BOUTS = 24  # to judge growth by


def growth(values: Sequence[float]) -> float:
    """The last third over the middle third. The first is left out, as caches fill during it."""
    third = len(values) // 3
    middle = statistics.median(values[third : 2 * third] or [0])
    return statistics.median(values[-third:]) / middle if middle else 1.0
