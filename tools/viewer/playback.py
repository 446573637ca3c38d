"""Runs a timeline against the wall clock: pause, speed, breakpoints, and what each tick cost."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from defilade.systems.recording import Timeline

__all__ = ["SPEEDS", "Monitors", "Playback"]

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_MOST_WORK = 0.1  # seconds of simulating in one frame; a match that needs more runs slow
_SAMPLES = 120
_SMOOTHING = 0.05  # the newest tick's share of a running mean


def _series() -> deque[float]:
    return deque(maxlen=_SAMPLES)


@dataclass(slots=True)
class Monitors:
    simulating: deque[float] = field(default_factory=_series)  # milliseconds a frame
    drawing: deque[float] = field(default_factory=_series)
    rays: deque[float] = field(default_factory=_series)  # a tick
    paths: deque[float] = field(default_factory=_series)
    systems: dict[str, float] = field(default_factory=dict)  # milliseconds a tick


class Playback:
    def __init__(self, timeline: Timeline, paused: bool = False) -> None:
        self.timeline = timeline
        self.paused = paused
        self.speed = 1.0
        self.monitors = Monitors()
        self.break_nodes: set[tuple[int, str]] = set()  # a bot, and the name of a node in its trees
        self.break_signals: set[str] = set()
        self.stopped_by: tuple[int | None, str] | None = None  # whose breakpoint, and which
        self.steps_asked = 0  # while paused
        self._owed = 1.0  # ticks

    @property
    def blend(self) -> float:
        return 1.0 if self.paused else min(self._owed, 1.0)

    def advance(self, seconds: float, controls: Callable[[], Mapping[str, Any] | None]) -> None:
        began = time.perf_counter()
        self._owed = 1.0 if self.paused else self._owed + seconds * self.speed * self.timeline.tick_rate
        while self.steps_asked:
            self.steps_asked -= 1
            self.step(controls())
        while self._owed > 1 and not self.paused:
            self._owed -= 1
            self.step(controls())
            if time.perf_counter() - began > _MOST_WORK:
                self._owed = min(self._owed, 1.0)
        if (match := self.timeline.match) and self.timeline.is_live:
            match.world.frame_schedule.run(match.world)
        self.monitors.simulating.append((time.perf_counter() - began) * 1000)

    def step(self, controls: Mapping[str, Any] | None = None) -> None:
        running, work, was_live = self._watched_nodes(), self._work(), self.timeline.is_live
        if not self.timeline.step(controls):
            self.paused = True
            return
        if was_live:
            self._note_costs(work)
        # A node that simply keeps running would stop every tick, so only its start counts.
        hits: list[tuple[int | None, str]] = [
            (bot, f"ran {node}") for bot, node in sorted(self._watched_nodes() - running)
        ]
        events = self.timeline.frame().events if self.break_signals else ()
        hits += [(e.fields.get("bot"), f"signalled {e.name}") for e in events if e.name in self.break_signals]
        if hits:
            self.paused, self.stopped_by = True, hits[0]

    def shift_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def _watched_nodes(self) -> set[tuple[int, str]]:
        bots = {bot for bot, _ in self.break_nodes}
        return self.break_nodes & {(bot, node) for bot in bots for node in self.timeline.nodes_run(bot)}

    def _work(self) -> tuple[int, int]:
        match = self.timeline.match
        return (match.level.physics.rays_cast, match.arena.paths_planned) if match else (0, 0)

    def _note_costs(self, before: tuple[int, int]) -> None:
        monitors, (rays, paths) = self.monitors, self._work()
        monitors.rays.append(rays - before[0])
        monitors.paths.append(paths - before[1])
        for system in self.timeline.match.world.schedule.systems if self.timeline.match else ():
            mean = monitors.systems.get(system.name, 0.0)
            monitors.systems[system.name] = mean + (system.last_seconds * 1000 - mean) * _SMOOTHING
