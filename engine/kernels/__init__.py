"""Native batch loops over columns. They hold no tuning numbers and make no choices."""

from defilade.engine.kernels._kernels import follow_marks, spread_times

__all__ = ["follow_marks", "spread_times"]
