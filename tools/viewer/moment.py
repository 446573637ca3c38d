"""An instant between two ticks, as it is drawn. It is read from recorded frames alone."""

from collections.abc import Iterator, Sequence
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
        self._last: Moment | None = None
        self._key: object = None

    def at(self, timeline: Timeline, blend: float, edits: int) -> Moment:
        """`blend` runs from the tick before the cursor (0) to the cursor (1)."""
        key = (timeline, timeline.tick, blend, edits)
        if self._last is None or key != self._key:
            self._last, self._key = _moment(timeline, blend), key
        return self._last


def _moment(timeline: Timeline, blend: float) -> Moment:
    frame, tick = timeline.frame(), timeline.tick
    earlier = (timeline.frame(t) for t in range(max(tick - _EASING_TICKS, timeline.first_tick), tick))
    frames = [*(other for other in earlier if other.roster.ids == frame.roster.ids), frame]
    before = frames[max(len(frames) - 2, 0)]
    step = frame.position - before.position
    lag = (1 - blend) * (np.abs(step).max(1, initial=0) < _TELEPORT)
    stances = Stances(
        ids=frame.ids,
        team=frame.team,
        position=frame.position - step * lag[:, None],
        velocity=frame.velocity,
        yaw=frame.yaw - ((frame.yaw - before.yaw + 180) % 360 - 180) * lag,
        pitch=frame.pitch - (frame.pitch - before.pitch) * lag,
        height=frame.height,
        crouch=_eased([other.crouched.astype(float) for other in frames], blend),
        lean=_eased([other.lean for other in frames], blend),
        health=frame.health / np.maximum(frame.full_health, 1e-6),
        airborne=frame.airborne,
        reloading=frame.reloading,
        since_throw=frame.since_throw,
        since_wave=frame.since_wave,
        since_death=frame.since_death,
    )
    eyes = stances.position.copy()
    eyes[:, 2] += _eased([other.eye_z - other.position[:, 2] for other in frames], blend)
    events: dict[str, list[Happening]] = {}
    for event in timeline.events_between(tick - round(_REMEMBERED * timeline.tick_rate), tick):
        events.setdefault(event.name, []).append(event)
    return Moment(frame, (tick - 1 + blend) / timeline.tick_rate, timeline.tick_rate, stances, eyes, events)


def _eased(values: Sequence[Floats], blend: float) -> Floats:
    """The mean over a window that slides smoothly from tick to tick."""
    if len(values) == 1:
        return values[0]
    eased: Floats = np.average(values, axis=0, weights=[1 - blend, *[1.0] * (len(values) - 2), blend])
    return eased
