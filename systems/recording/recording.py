"""A recording in memory: chunks end to end, all but the last few used held compressed."""

from __future__ import annotations

import bisect
import json
from collections.abc import Iterator
from typing import Any

from defilade.systems.recording.chunk import Chunk, reading
from defilade.systems.recording.explanation import Explanation, explain
from defilade.systems.recording.frame import Frame, RecordedEvent
from defilade.systems.recording.level_reference import LevelReference
from defilade.systems.recording.marks import Mark

_MOST_UNPACKED = 12  # chunks
_MOST_UNPACKED_ROWS = 400_000  # bodies times ticks, at about 300 bytes each
_LEAST_UNPACKED = 3  # chunks: the one being written, and two that a viewer looks across


class Recording:
    def __init__(self, level: LevelReference, trace_header: dict[str, Any], source: str = "") -> None:
        self.level = level
        self.trace_header = trace_header
        self.tick_rate = int(trace_header["tick_rate"])
        self.source = source or "The match"  # for messages
        self.chunks: list[Chunk] = []
        self.scenery: dict[int, Any] = {}  # entities as first saved; snapshots leave out those unchanged
        self.cut_off = False  # the file ended early, or was damaged from some point on
        self._unpacked: dict[Chunk, None] = {}  # the least recently used first

    @property
    def first_tick(self) -> int:
        return self.chunks[0].summary.start

    @property
    def last_tick(self) -> int:
        return self.chunks[-1].summary.end

    @property
    def marks(self) -> list[Mark]:
        return [mark for chunk in self.chunks for mark in chunk.summary.marks]

    def frame(self, tick: int) -> Frame:
        tick = self.clamp(tick)
        index = bisect.bisect_left(self.chunks, tick, key=lambda chunk: chunk.summary.end)
        return self.use(self.chunks[index]).frame(tick)

    def frames(self) -> Iterator[Frame]:
        """Of every tick that was played."""
        for chunk in self.chunks:
            yield from self.use(chunk).frames[1:]

    def events_between(self, after: int, until: int) -> list[RecordedEvent]:
        ticks = range(max(after, self.first_tick) + 1, min(until, self.last_tick) + 1)
        return [event for tick in ticks for event in self.frame(tick).events]

    def chunk_from(self, tick: int) -> Chunk:
        """The chunk with the latest snapshot at or before `tick`."""
        index = bisect.bisect_right(self.chunks, self.clamp(tick), key=lambda chunk: chunk.summary.start)
        return self.use(self.chunks[index - 1])

    def explain(self, bot: int, tick: int) -> Explanation | None:
        """From what was stored, with no simulation. None if there was no such bot."""
        tick = self.clamp(tick)
        chunk = self.chunk_from(tick)
        frame = chunk.frame(tick)
        if (row := frame.row(bot)) is None:
            return None
        with reading(self.source):
            shapes = chunk.log["trees"] if chunk.log else {}
            return explain(frame, row, lambda whose: chunk.topics(whose, tick), shapes)

    def snapshot(self, chunk: Chunk) -> dict[str, Any] | None:
        """What `Match.save` returned at the chunk's start."""
        if chunk.snapshot is None:
            return None
        with reading(self.source):
            saved: dict[str, Any] = json.loads(chunk.snapshot)
            entities = saved["world"]["entities"]
            saved["world"]["entities"] = [[e, self.scenery[e]] if type(e) is int else e for e in entities]
            return saved

    def clamp(self, tick: int) -> int:
        return max(self.first_tick, min(tick, self.last_tick))

    def use(self, chunk: Chunk) -> Chunk:
        """Note that the chunk is wanted as objects, and compress others to make room."""
        known = self._unpacked.pop(chunk, False) is None
        self._unpacked[chunk] = None
        if not known:
            self.make_room(chunk)
        return chunk

    def make_room(self, wanted: Chunk, spare: int = 0) -> None:
        """Compress the least recently used chunks, until there is room for `spare` more."""
        rows = len(wanted.frames[0]) * max(c.summary.end - c.summary.start + 1 for c in self._unpacked)
        room = max(_LEAST_UNPACKED, min(_MOST_UNPACKED, _MOST_UNPACKED_ROWS // max(rows, 1)))
        idle = [other for other in self._unpacked if other is not self.chunks[-1] and other is not wanted]
        for other in idle[: max(len(self._unpacked) + spare - room, 0)]:
            other.release()
            del self._unpacked[other]

    def trim(self, most_bytes: int) -> None:
        """Forget the oldest chunks until the compressed ones fit."""
        sizes = [sum(map(len, chunk.packed.values())) for chunk in self.chunks]
        excess = sum(sizes) - most_bytes
        for size in sizes[:-1]:
            if excess <= 0:
                return
            self._unpacked.pop(self.chunks.pop(0), None)
            excess -= size

    def until(self, tick: int) -> Recording:
        """A copy that ends at `tick`."""
        copy = Recording(self.level, self.trace_header, self.source)
        copy.scenery = self.scenery
        copy.chunks = [chunk for chunk in self.chunks if chunk.summary.start < tick] or self.chunks[:1]
        copy.chunks[-1] = copy.chunks[-1].until(tick)
        kept = set(copy.chunks)
        copy._unpacked = {chunk: None for chunk in (*self._unpacked, copy.chunks[-1]) if chunk in kept}
        return copy
