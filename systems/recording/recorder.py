"""Records a match as it is played, changing nothing in it."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Any

from defilade.engine.collector import collector_paused
from defilade.engine.errors import InputError
from defilade.systems.match import trace
from defilade.systems.match.match import Match
from defilade.systems.recording.capture import Capturer, capture
from defilade.systems.recording.chunk import Chunk, Summary
from defilade.systems.recording.code import fingerprints
from defilade.systems.recording.file import Writer, write_recording
from defilade.systems.recording.frame import Frame
from defilade.systems.recording.inputs import Input, InputWatch
from defilade.systems.recording.level_reference import LevelReference
from defilade.systems.recording.marks import Mark, marks_of
from defilade.systems.recording.packing import to_json
from defilade.systems.recording.recording import Recording
from defilade.systems.recording.slices import Sliced, at_once
from defilade.systems.recording.snapshots import Snapshot, Snapshots
from defilade.systems.recording.thoughts import Notebook, tree_shapes

CHUNK_TICKS = 150  # between snapshots, and so the most that a seek simulates
MEMORY = 256 << 20  # bytes of compressed chunks; beyond that, the oldest are forgotten
_MOST_MARKS = 60  # in a chunk, before claims go unmarked


class Recorder:
    """Step the match through `step` or `play`. With a `path`, use it in a `with` block.

    Whatever is done between ticks to the bots' columns or to the scene tree is recorded. After any other
    change from outside, call `touch`. `earlier` is a recording to carry on, which ends at the match's tick.
    """

    def __init__(
        self,
        match: Match,
        path: str | Path | None = None,
        *,
        memory: int = MEMORY,
        earlier: Recording | None = None,
    ) -> None:
        self.match = match
        self.recording = earlier or self._blank_recording()
        self._writer = Writer(Path(path), self.recording) if path else None
        self.memory = 0 if path else memory
        self._settings = json.loads(to_json(match.settings.changes()))
        self._code = fingerprints(match.settings)
        self._notebook, self._watch = Notebook(match.arena), InputWatch(match.arena)
        self._frames = Capturer(match.arena, earlier.frame(earlier.last_tick) if earlier else None)
        self._chunk: Chunk | None = None  # the one being written
        self._finished: Chunk | None = None  # the one before, until it has been packed and is in the file
        self._snapshots = Snapshots(match, self.recording.scenery, is_new=earlier is None)
        self._backlog: Iterator[None] = iter(())  # a slice of it is done after each tick
        self._inputs: list[Input] = []
        self._minds: dict[int, Any] = {}  # copied for the snapshot that is about to be taken
        self.edits: list[Mark] = []  # that no chunk holds yet
        self._touched = True

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> None:
        if self._writer is None:
            return
        self._backlog = iter(())
        at_once(self._put_away())
        if self._chunk is None and error is None:
            self.catch_up()
        if self._chunk and (error is None or self._chunk.summary.end > self.recording.first_tick):
            self._writer.add(self._chunk.until(self._chunk.summary.end))  # Ctrl-C may leave half a tick
        if error is None:
            self._writer.finish()

    def step(self) -> None:
        self._before_tick()
        self.match.step()
        self._after_tick()

    def play(self, seconds: float | None = None, rounds: int | None = None) -> Iterator[int]:
        """As `Match.play`."""
        self._before_tick()
        for tick in self.match.play(seconds, rounds):
            self._after_tick()
            yield tick
            self._before_tick()

    def touch(self, edit: str = "", bot: int | None = None) -> None:
        """Say that the match may have been changed from outside. An `edit` is marked on the timeline."""
        self._touched = True
        if edit:
            subject = edit.partition("=")[0]  # dragging a value is one edit
            self.edits = [m for m in self.edits if (m.bot, m.text.partition("=")[0]) != (bot, subject)]
            self.edits.append(Mark(self.match.world.tick, "edit", bot, None, edit))

    def catch_up(self) -> None:
        """Bring the recording up to the match as it stands, with any changes from outside."""
        if (last := self._frames.last) is not None and last.tick != self.match.world.tick:
            self._start_again()
        if self._touched or self._chunk is None:
            self._begin_chunk()

    def current_frame(self) -> Frame:
        """The last tick's frame, with any changes made since."""
        recorded, last = self.recording.frame(self.recording.last_tick), self._frames.last
        frame = capture(self.match.arena, last, with_events=False) if self._touched else last
        if frame is None or frame is recorded:
            return recorded
        return dataclasses.replace(frame, events=recorded.events)

    def save(self, path: str | Path, level_file: str | Path | None = None) -> None:
        """`level_file` is where the level has been saved, if it did not come from a file."""
        if self._chunk is None:
            self.catch_up()
        if level_file:
            self.recording.level = self.recording.level.kept_in(Path(level_file))
        write_recording(self.recording, Path(path))

    def _blank_recording(self) -> Recording:
        arena = self.match.arena
        arena.refresh()
        return Recording(LevelReference.of(arena.built.imported), trace.header(arena))

    def _start_again(self) -> None:
        if self._writer:
            raise InputError("The match was stepped or loaded behind its recorder. Use Recorder.step().")
        self.recording, self._chunk, self._touched = self._blank_recording(), None, True
        self._frames = Capturer(self.match.arena)
        self._snapshots = Snapshots(self.match, self.recording.scenery, is_new=True)

    def _before_tick(self) -> None:
        inputs = self._watch.changes()
        self._touched |= inputs is None
        chunk = self._chunk
        self.catch_up()
        if chunk and self._chunk is chunk and len(chunk.frames) > CHUNK_TICKS:
            self._begin_chunk()
        self._inputs = (inputs or []) if self._chunk is chunk else []

    def _after_tick(self) -> None:
        chunk, before = self._chunk, self._frames.last
        assert chunk and chunk.log and before is not None
        frame = self._frames.capture()
        chunk.frames.append(frame)
        chunk.log["notes"].append(self._notebook.note_tick(frame, before))
        chunk.log["inputs"].append(self._inputs)
        if frame.events:
            marks = chunk.summary.marks
            marks += [mark for mark in marks_of(frame) if mark.kind != "claim" or len(marks) < _MOST_MARKS]
        chunk.summary.end = frame.tick
        self._watch.remember()
        next(self._backlog, None)
        if len(chunk.frames) > CHUNK_TICKS:
            with collector_paused():
                self._minds = self._snapshots.copy_minds()

    @collector_paused()
    def _begin_chunk(self) -> None:
        recording, arena, finished = self.recording, self.match.arena, self._chunk
        if finished and finished.summary.start == finished.summary.end:
            self._chunk, self.edits[:0] = None, recording.chunks.pop().summary.marks
        else:
            self._clear_backlog()
            self._finished, self._chunk = finished, None
        frame = self._frames.capture(with_events=False)
        summary = Summary(frame.tick, frame.tick, self._settings, self._code, self.edits)
        chunk = Chunk(summary, recording.tick_rate, recording.source)
        minds, self._minds = {} if self._touched else self._minds, {}
        chunk.frames, chunk.taken = [frame], self._snapshots.take(minds)
        notes = self._notebook.note_everyone(afresh=self._touched)
        chunk.log = {"trees": tree_shapes(arena), "notes": [notes], "inputs": [[]]}
        recording.chunks.append(chunk)
        recording.use(chunk)
        self._backlog = self._chores(chunk, chunk.taken)
        self._chunk, self.edits, self._touched = chunk, [], False
        self._watch.remember()

    def _chores(self, chunk: Chunk, snapshot: Snapshot) -> Sliced[None]:
        """They take less than a chunk's ticks. None falls on its first, which has had to copy the match."""
        yield
        yield from self._put_away()
        yield from snapshot.packed()
        yield
        self.recording.make_room(chunk, spare=1)

    def _clear_backlog(self) -> None:
        for _ in self._backlog:
            pass
        at_once(self._put_away())  # in case Ctrl-C cut it short

    def _put_away(self) -> Sliced[None]:
        if self._finished:
            yield from self._finished.packing()
            if self._writer:
                self._writer.add(self._finished)
            self._finished = None
            self.recording.trim(self.memory)
