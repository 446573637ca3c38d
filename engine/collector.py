"""Keeps Python's cycle collector from pausing a large match."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 10_000  # a tick of 1,000 bots makes thousands, and they form no cycles
_MIDDLE_PERIOD = 0  # the middle generation is searched as often as can be, so that it stays small
_FULL_PERIOD = 200  # searches of the middle generation, for each of everything


@contextmanager
def short_pauses() -> Iterator[None]:
    """Within the block, the collector skips all that exists already, and searches little at a time."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, _MIDDLE_PERIOD, _FULL_PERIOD)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a block that makes many small containers and no cycles, which it would search in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
