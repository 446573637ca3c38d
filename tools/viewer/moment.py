"""An instant between two ticks, as it is drawn. It is read from recorded frames alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats
from defilade.systems.recording import Frame, Happening, Timeline
from defilade.tools.viewer.scene.figure_pose import Stances

__all__ = ["Moment", "Moments"]

_REMEMBERED = 6.0  # seconds of events
_EASING_TICKS = 5  # over which a body is seen to crouch or lean
_TELEPORT = 3.0  # metres in a tick; so long a step is a respawn, and is not smoothed


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    frame: Frame
    time: float
    tick_rate: int
    stances: Stances  # in the frame's rows
    eyes: Floats
    events: dict[str, list[Happening]]  # of the last few seconds, by name

    def recent(self, name: str, seconds: float) -> Iterator[tuple[float, dict[str, Any]]]:
        """The age and fields of each such event, newest first."""
        for event in reversed(self.events.get(name, ())):
            age = max(self.time - event.tick / self.tick_rate, 0.0)
            if age > seconds:
                return
            yield age, event.fields

    def team_of(self, bot: int | None) -> int | None:
        row = self.frame.row(bot)
        return None if row is None else self.frame.roster.teams[row]


class Moments:
    """Gives the same object for as long as nothing has changed, so that drawings can be kept."""

    def __init__(self) -> None:
        self._tick: tuple[object, _Tick] | None = None
        self._last: tuple[float, Moment] | None = None

    def at(self, timeline: Timeline, blend: float, edits: int) -> Moment:
        """`blend` runs from the tick before the cursor (0) to the cursor (1)."""
        key = (timeline, timeline.tick, edits)
        if self._tick is None or self._tick[0] != key:
            self._tick, self._last = (key, _Tick(timeline)), None
        if self._last is None or self._last[0] != blend:
            self._last = blend, self._tick[1].moment(blend)
        return self._last[1]


class _Tick:
    """What all the instants of one tick share."""

    def __init__(self, timeline: Timeline) -> None:
        self._frame = frame = timeline.frame()
        self._tick_rate, tick = timeline.tick_rate, timeline.tick
        earlier = (timeline.frame(t) for t in range(max(tick - _EASING_TICKS, timeline.first_tick), tick))
        frames = [*(other for other in earlier if other.roster.ids == frame.roster.ids), frame]
        self._before = frames[max(len(frames) - 2, 0)]
        self._postures = np.array([(f.crouched, f.lean, f.eye_z - f.position[:, 2]) for f in frames])
        self._events: dict[str, list[Happening]] = {}
        for event in timeline.events_between(tick - round(_REMEMBERED * self._tick_rate), tick):
            self._events.setdefault(event.name, []).append(event)

    def moment(self, blend: float) -> Moment:
        frame, before = self._frame, self._before
        step = frame.position - before.position
        lag = (1 - blend) * (np.abs(step).max(1, initial=0) < _TELEPORT)
        crouch, lean, eye_height = _eased(self._postures, blend)
        stances = Stances(
            ids=frame.ids,
            team=frame.team,
            position=frame.position - step * lag[:, None],
            velocity=frame.velocity,
            yaw=frame.yaw - ((frame.yaw - before.yaw + 180) % 360 - 180) * lag,
            pitch=frame.pitch - (frame.pitch - before.pitch) * lag,
            height=frame.height,
            crouch=crouch,
            lean=lean,
            health=frame.health / np.maximum(frame.full_health, 1e-6),
            airborne=frame.airborne,
            reloading=frame.reloading,
            since_throw=frame.since_throw,
            since_wave=frame.since_wave,
            since_death=frame.since_death,
        )
        eyes = stances.position + np.outer(eye_height, (0, 0, 1))
        time = (frame.tick - 1 + blend) / self._tick_rate
        return Moment(frame, time, self._tick_rate, stances, eyes, self._events)


def _eased(values: Floats, blend: float) -> Floats:
    """The mean over a window of ticks that slides smoothly from one to the next."""
    ends = values[0] * blend + values[-1] * (1 - blend)
    eased: Floats = (values.sum(0) - ends) / (len(values) - 1) if len(values) > 1 else ends
    return eased
