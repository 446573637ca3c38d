"""How much of a second core the pool turns into matches, beside two processes that share nothing."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from defilade.systems import Match
from defilade.tools.playtest.running import playtest
from defilade.tools.playtest.variant import Payload, Variant
from defilade.tools.playtest.worker import play


@dataclass(frozen=True, slots=True)
class Scaling:
    """Wall-clock seconds for the same matches, starting the processes included."""

    matches: int
    one_worker: float
    two_workers: float
    two_processes: float

    @property
    def pool_speedup(self) -> float:
        return self.one_worker / self.two_workers

    @property
    def independent_speedup(self) -> float:
        return self.one_worker / self.two_processes

    @property
    def share(self) -> float:
        """The pool's speed-up, as a share of the two independent processes'."""
        return self.pool_speedup / self.independent_speedup


def measure_scaling(variant: Variant, seconds: float = 60.0) -> Scaling:
    """Play as many matches as take one worker about `seconds`. In all it takes twice as long."""
    Match(variant.level, variant.settings)
    each = _timed(lambda: play(variant.payload, 0))
    seeds = range(1, 2 * max(1, round(seconds / each / 2)) + 1)
    return Scaling(
        len(seeds),
        _timed(lambda: playtest([variant], seeds, workers=1, resume=False)),
        _timed(lambda: playtest([variant], seeds, workers=2, resume=False)),
        _timed(lambda: _play_apart(variant.payload, seeds)),
    )


def _timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _play_apart(payload: Payload, seeds: Sequence[int]) -> None:
    with multiprocessing.get_context("spawn").Pool(2) as processes:
        processes.starmap(_play_all, [(payload, seeds[0::2]), (payload, seeds[1::2])], chunksize=1)


def _play_all(payload: Payload, seeds: Sequence[int]) -> None:
    for seed in seeds:
        play(payload, seed)
