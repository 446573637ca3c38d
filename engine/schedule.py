"""Systems in named phases, run in a fixed order and timed one by one."""

from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Generic, TypeVar

from defilade.engine.errors import InputError, suggestion

Context = TypeVar("Context")

PHASES = ("input", "sense", "coordinate", "decide", "control", "move", "fire", "resolve", "flush")


@dataclass(slots=True)
class ScheduledSystem(Generic[Context]):
    name: str
    phase: str
    run: Callable[[Context], object]
    last_seconds: float = 0.0  # wall clock, for monitors only
    total_seconds: float = 0.0


class Schedule(Generic[Context]):
    def __init__(self, phases: Sequence[str] = PHASES) -> None:
        self.phases = tuple(phases)
        self.systems: list[ScheduledSystem[Context]] = []

    def add(self, system: Callable[[Context], object], phase: str, name: str | None = None) -> None:
        """Run `system` after those already in `phase`."""
        if phase not in self.phases:
            raise InputError(
                f'There is no phase "{phase}".{suggestion(phase, self.phases)} '
                f"The phases are {', '.join(self.phases)}."
            )
        name = name or str(getattr(system, "__name__", type(system).__name__))
        # A new list, since a system may add another while the old one is being run.
        self.systems = self.systems.copy()
        insort(self.systems, ScheduledSystem(name, phase, system), key=lambda s: self.phases.index(s.phase))

    def remove(self, name: str) -> None:
        self._named(name)
        self.systems = [system for system in self.systems if system.name != name]

    def replace(self, name: str, system: Callable[[Context], object]) -> None:
        """Run `system` in the place, and under the name, of another."""
        self._named(name).run = system

    def run(self, context: Context) -> None:
        started = perf_counter()
        for system in self.systems:
            run = system.run  # which Python calls sooner than what looks like a method
            run(context)
            ended = perf_counter()
            system.last_seconds = taken = ended - started
            system.total_seconds += taken
            started = ended

    def timings(self) -> dict[str, float]:
        """Wall-clock seconds spent in each system so far."""
        totals: dict[str, float] = {}
        for system in self.systems:
            totals[system.name] = totals.get(system.name, 0.0) + system.total_seconds
        return totals

    def _named(self, name: str) -> ScheduledSystem[Context]:
        systems = {system.name: system for system in self.systems}
        if name not in systems:
            raise InputError(f'No system is called "{name}".{suggestion(name, systems)}')
        return systems[name]
