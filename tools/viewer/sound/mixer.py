"""Chooses the voices of each moment from a session's frames, so that a replay sounds as the match did."""

import itertools

import numpy as np

from defilade.engine.audio.clips import Clip
from defilade.systems.perception.audio_players import clip_for
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.tools.viewer.session import Session
from defilade.tools.viewer.sound.cues import HISTORY, Cue, Cues
from defilade.tools.viewer.sound.listener import Listener
from defilade.tools.viewer.sound.speakers import Voice

__all__ = ["MOST_VOICES", "Mixer"]

MOST_VOICES = 24
_SPEEDS = (0.25, 2.0)  # of the playback; the pitch follows it, and beyond these all is quiet
_CATCH_UP = 0.3  # seconds of frames that are listened to after a stall or a skip


class Mixer:
    _cues: Cues

    def __init__(self, session: Session) -> None:
        self._session = session
        self._made_for: object = None
        self._tick = session.timeline.tick  # the last that has been listened to
        self._ringing: dict[object, Cue] = {}
        self._numbers = itertools.count()
        self._clips: dict[tuple[str, bool], Clip] = {}
        self._told: set[str] = set()

    def voices(self) -> dict[object, Voice]:
        """All that should be playing now, each under a key that stays the same while it does."""
        session, playback = self._session, self._session.playback
        is_stopped = playback.paused or session.is_scrubbing or not _SPEEDS[0] <= playback.speed <= _SPEEDS[1]
        if is_stopped or not session.preferences.volume or session.timeline.tick < self._tick:
            self._tick, self._ringing = session.timeline.tick, {}
            return {}
        self._catch_up()
        frame = session.moment.frame
        cues = self._ringing | self._cues.lasting(frame)
        if not cues:
            return {}
        listener, sight = Listener.of(session.camera, session.moment, session.row), self._sight()
        gains, muffled = listener.hear(list(cues.values()), sight, session.settings.senses)
        keys, audible = list(cues), {}
        for index in np.flatnonzero(gains).tolist():
            cue = cues[keys[index]]
            clip, offset = self._clip(cue), max(frame.time - cue.began, 0) * cue.pitch
            # The tail of a short sound gives way to the start of another.
            left = 1 - offset / clip.seconds * (keys[index] in self._ringing)
            if left > 0 and (cue.loop or offset < clip.seconds):
                audible[index] = gains[index] * left, clip, offset
        voices: dict[object, Voice] = {}
        for index in sorted(audible, key=lambda index: -audible[index][0])[:MOST_VOICES]:
            cue, (_, clip, offset) = cues[keys[index]], audible[index]
            gain, rate = float(gains[index]) * session.preferences.volume, cue.pitch * playback.speed
            voices[keys[index]] = Voice(
                clip, offset, cue.loop, gain, bool(muffled[index]), rate, listener.bearing(cue)
            )
        self._ringing = {key: cue for key, cue in self._ringing.items() if key in voices}
        return voices

    def _catch_up(self) -> None:
        timeline, settings = self._session.timeline, self._session.settings
        if self._made_for != (timeline, settings):
            self._made_for, self._cues = (timeline, settings), Cues(timeline.level, settings)
            self._clips = {}
        first = max(self._tick, timeline.tick - round(_CATCH_UP * timeline.tick_rate)) + 1
        for tick in range(first, timeline.tick + 1):
            frames = [
                timeline.frame(t) for t in range(max(tick + 1 - HISTORY, timeline.first_tick), tick + 1)
            ]
            self._ringing |= {("short", next(self._numbers)): cue for cue in self._cues.starting(frames)}
        self._tick = timeline.tick

    def _sight(self) -> LineOfSight:
        session = self._session
        return LineOfSight(session.level, session.level.physics.posed(session.moment.frame.poses))

    def _clip(self, cue: Cue) -> Clip:
        key, session = (cue.name, cue.loop), self._session
        if key not in self._clips:
            self._clips[key], message = clip_for(*key, session.timeline.level, session.settings)
            if message and message not in self._told:
                self._told.add(message)
                session.notices.tell(message)
        return self._clips[key]
