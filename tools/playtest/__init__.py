"""Plays many seeded matches, on this machine or a cluster, and says what they show about a level."""

from defilade.tools.playtest.comparing import Change, compare
from defilade.tools.playtest.results import Balance, Failure, Results
from defilade.tools.playtest.running import playtest
from defilade.tools.playtest.thresholds import Thresholds
from defilade.tools.playtest.variant import Variant

__all__ = ["Balance", "Change", "Failure", "Results", "Thresholds", "Variant", "compare", "playtest"]
