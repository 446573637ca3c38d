"""Brings back the whole match at a recorded tick, by playing on from the snapshot before it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from defilade.engine.command_line import command_line
from defilade.engine.level import Level
from defilade.systems.match.match import Match
from defilade.systems.recording.capture import capture
from defilade.systems.recording.chunk import Chunk
from defilade.systems.recording.code import (
    fingerprints,
    harmless_settings,
    listed,
    named_code,
    own_fingerprint,
    references,
)
from defilade.systems.recording.frame import Frame
from defilade.systems.recording.inputs import repeat_inputs
from defilade.systems.recording.recording import Recording
from defilade.systems.recording.thoughts import tree_shapes
from defilade.systems.settings import Settings

_TOLERANCE = 1e-4  # what a recording rounds to
_OPTIONS = {"plugins": "--plugin", "mode": "--mode"}


class NotRecomputable(Exception):
    """Says why, in words for the user."""


class Replayer:
    """`allowed` holds the settings that name code, as the user gave them: a recording's own are never loaded.

    `options` are the plugins, brains and mode that were passed to `Match` as objects.
    """

    def __init__(self, level: Level, allowed: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        self.level, self.allowed, self.options = level, dict(allowed), dict(options)
        self.ticks_simulated = 0
        self._trusted: set[str] = set()
        self._match: Match | None = None
        self._chunk: Chunk | None = None  # that the match is in
        self._obstacles: dict[Chunk, str] = {}

    def trust(self, settings: Settings) -> None:
        """Allow the code that the user has set a live match to use."""
        self._trusted |= set(references(named_code(settings)))

    def settings_of(self, chunk: Chunk) -> Settings:
        settings, code = harmless_settings(chunk.summary.settings)
        # A test's plugins were objects, which the recording could not name.
        chosen = {key: value for key, value in self.allowed.items() if key in code or key == "plugins"}
        chosen |= {key: value for key, value in code.items() if self._trusted.issuperset(listed(value))}
        missing = [_option(key, value) for key, value in code.items() if key not in chosen]
        if missing:
            raise NotRecomputable(
                "This match was played with code that a recording is not allowed to load. "
                f"If you trust it, pass it again: {' '.join(missing)}"
            )
        return settings.with_values(chosen)

    def match_at(self, recording: Recording, tick: int) -> Match:
        """Exactly as it was. Only look at it: it is used again."""
        chunk = recording.chunk_from(tick)
        if chunk in self._obstacles:
            raise NotRecomputable(self._obstacles[chunk])
        try:
            if chunk.summary.code.get("defilade") != own_fingerprint():
                raise NotRecomputable("Another version of Defilade recorded this.")
            if self._match is None or self._chunk is not chunk or self._match.world.tick > tick:
                self._match, self._chunk = self.restore(recording, chunk), chunk
                self._check_code(self._match, chunk)
            if not self.advance(self._match, chunk, tick):
                raise NotRecomputable("Played again, this moment turns out differently.")
        except NotRecomputable as obstacle:
            self._match, self._obstacles = None, {chunk: str(obstacle)}
            raise
        return self._match

    def restore(self, recording: Recording, chunk: Chunk) -> Match:
        """A new match, at the chunk's start."""
        settings, snapshot = self.settings_of(chunk), recording.snapshot(chunk)
        if snapshot is None or chunk.log is None:
            raise NotRecomputable("The match was not saved near this moment.")
        snapshot["level"] = {
            **snapshot.get("level", {}),
            "name": self.level.name,
            "digest": self.level.imported.digest,
        }
        try:
            return Match(self.level, settings, snapshot=snapshot, **self.options)
        except Exception as error:  # it was saved by other code, so anything may fail
            raise NotRecomputable(f"The saved match does not fit today's code ({error}).") from error

    def advance(self, match: Match, chunk: Chunk, tick: int) -> bool:
        """Play on with the recorded inputs, and say whether that led to the recorded frame."""
        assert chunk.log is not None
        try:
            for next_tick in range(match.world.tick + 1, tick + 1):
                repeat_inputs(
                    match.arena.table, chunk.log["inputs"][next_tick - chunk.summary.start], match.world
                )
                match.step()
                self.ticks_simulated += 1
        except Exception:
            return False
        return _agree(capture(match.arena, with_events=False), chunk.frame(tick))

    def _check_code(self, match: Match, chunk: Chunk) -> None:
        assert chunk.log is not None
        same_trees = chunk.log.get("trees") == tree_shapes(match.arena)
        if chunk.summary.code.get("user") not in ("", fingerprints(match.settings)["user"]) or not same_trees:
            raise NotRecomputable("The bots' code is not what it was when this was recorded.")


def _option(key: str, value: Any) -> str:
    """Quoted, as the user may well paste it into a shell."""
    if key in _OPTIONS:
        return " ".join(command_line([_OPTIONS[key], one]) for one in listed(value))
    return command_line(["--set", f"{key}={','.join(listed(value))}"])


def _agree(played: Frame, recorded: Frame) -> bool:
    return (
        played.roster.ids == recorded.roster.ids
        and list(played.states) == list(recorded.states)
        and all(
            np.allclose(getattr(played, name), getattr(recorded, name), rtol=0, atol=_TOLERANCE)
            for name in ("position", "yaw", "pitch", "health", "loaded", "cover_spot")
        )
    )
