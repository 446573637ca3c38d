"""Explores a level as the player, for no longer than its playtest is worth, and while the matches play."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager

from defilade.engine.level.checks.exploration.explorer import MOST_TICKS
from defilade.engine.level.checks.report import PlayerOnly, player_only_ground
from defilade.tools.playtest.variant import Variant

_LIMITS = (MOST_TICKS // 8, MOST_TICKS // 4, MOST_TICKS // 2)  # few, so that the cache serves many playtests
_TICKS_A_SECOND = 450  # of the player's mover, which cost about as much as a second of a 5v5 match


def explore(
    variant: Variant, matches: int, progress: Callable[[str, float], None] = lambda stage, share: None
) -> PlayerOnly:
    """The limit follows how much is played, and not the clock, so the findings are repeatable."""
    seconds = variant.seconds
    if seconds is None:
        seconds = variant.settings.deathmatch_time * (variant.rounds or 1)
    worth = _LIMITS[0] + _TICKS_A_SECOND * seconds * matches
    limit = next((limit for limit in _LIMITS if worth < 2 * limit), MOST_TICKS)
    return player_only_ground(variant.level, limit, progress)


@contextmanager
def exploring(variants: Sequence[Variant], matches: int) -> Iterator[list[Future[PlayerOnly]]]:
    """In a thread, so the block must not query the levels until it has the results. Leaving it stops that."""
    is_left = threading.Event()

    def stop_if_left(stage: str, share: float) -> None:
        if is_left.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as thread:
        try:
            yield [thread.submit(explore, variant, matches, stop_if_left) for variant in variants]
        finally:
            is_left.set()
            thread.shutdown(cancel_futures=True)
