"""Keeps Python's cycle collector from pausing a large match."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 20_000  # a tick of 1,000 bots makes thousands, and they form no cycles


@contextmanager
def short_pauses() -> Iterator[None]:
    """Within the block, the collector skips all that exists already, and runs less often."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
