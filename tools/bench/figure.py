"""One measurement, beside its limit or peer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Figure:
    work: str
    value: float
    unit: str
    beside: str = ""
    peer: float | None = None  # in the same unit; the target then bounds `value / peer`
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def measure(self) -> float:
        return self.value / self.peer if self.peer else self.value

    @property
    def holds(self) -> bool | None:
        """None for a figure that is only reported."""
        if self.at_most is None and self.at_least is None:
            return None
        return (self.at_most is None or self.measure <= self.at_most) and self.measure >= (self.at_least or 0)


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    """The quickest of several runs, by the wall clock."""
    taken = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return min(taken)


def in_turns(works: Sequence[Callable[[], object]], turns: int) -> list[float]:
    """The CPU seconds of each, run by turns so that a busy machine slows each alike."""
    return [
        sum(own) for own in zip(*([cpu_seconds(work) for work in works] for _ in range(turns)), strict=True)
    ]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of one run, by this process's CPU time, which other programs do not add to."""
    began = time.process_time()
    work()
    return time.process_time() - began
