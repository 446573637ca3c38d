"""Whether so many cases out of so many are enough to say something."""

from scipy.special import bdtr

SIGNIFICANCE = 0.05  # for every test and interval


def is_surely_under(count: int, of: int, share: float, tried: int = 1) -> bool:
    """Whether `count` is too few to have come by chance at that share, in any of `tried` places."""
    return of > 0 and float(bdtr(count, of, share)) * tried < SIGNIFICANCE


def is_surely_over(count: int, of: int, share: float, tried: int = 1) -> bool:
    return is_surely_under(of - count, of, 1 - share, tried)
