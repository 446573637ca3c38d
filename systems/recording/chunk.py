"""A few seconds of a recording, which need nothing that came before them."""

from __future__ import annotations

import dataclasses
import json
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from defilade.engine.errors import InputError
from defilade.systems.recording.frame import Frame
from defilade.systems.recording.marks import Mark
from defilade.systems.recording.packing import (
    compress,
    compress_pieces,
    decompress,
    json_pieces,
    pack_frames,
    unpack_frames,
)
from defilade.systems.recording.slices import Sliced, at_once
from defilade.systems.recording.snapshots import Snapshot
from defilade.systems.recording.thoughts import Topics

_MISREADINGS = (
    ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError,
    lzma.LZMAError, zlib.error,
)  # fmt: skip


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Report data of the wrong shape as a malformed file."""
    try:
        yield
    except _MISREADINGS as error:
        raise InputError(
            f"{source}: this recording is malformed ({type(error).__name__}: {error}). "
            "Copy it again, or record the match again."
        ) from error


@dataclass(slots=True)
class Summary:
    start: int  # the tick of its snapshot and first frame, which is the last of the chunk before
    end: int
    settings: dict[str, Any]  # the dotted keys that differ from the defaults
    code: dict[str, str]  # fingerprints of what played it
    marks: list[Mark] = field(default_factory=list)


class Chunk:
    """Its three parts are held as objects, as compressed bytes, or as both.

    `frames` is what happened. `log` is what was decided and what came from outside: the trees' shapes, and
    for each frame the notes on minds and the inputs before it. `snapshot` is JSON to restore the match from.
    """

    def __init__(self, summary: Summary, tick_rate: int, source: str = "") -> None:
        self.summary = summary
        self.tick_rate = tick_rate
        self.source = source  # for messages
        self.packed: dict[str, bytes] = {}
        self.taken: Snapshot | None = None  # where a recorder's chunk gets its snapshot from

    @cached_property
    def frames(self) -> list[Frame]:
        with reading(self.source):
            frames = unpack_frames(self.packed["frames"], self.summary.start, self.tick_rate)
            if frames[-1].tick != self.summary.end:
                raise ValueError("frames are missing")
            for frame in {id(frame.facts): frame for frame in frames}.values():
                frame.check()
            return frames

    @cached_property
    def log(self) -> dict[str, Any] | None:
        with reading(self.source):
            return dict(json.loads(decompress(self.packed["log"]))) if "log" in self.packed else None

    @cached_property
    def snapshot(self) -> bytes | None:
        packed = at_once(self.taken.packed()) if self.taken else self.packed.get("snapshot")
        with reading(self.source):
            return None if packed is None else decompress(packed)

    def frame(self, tick: int) -> Frame:
        return self.frames[tick - self.summary.start]

    def topics(self, whose: int | str, tick: int) -> Topics:
        """All that had been noted of one bot or team by then."""
        noted = self.log["notes"][: tick - self.summary.start + 1] if self.log else []
        topics = {topic: value for notes in noted for who, topic, value in notes if who == whose}
        return {topic: value for topic, value in topics.items() if value is not None}

    def pack(self) -> dict[str, bytes]:
        return at_once(self.packing())

    def packing(self) -> Sliced[dict[str, bytes]]:
        if not self.packed:
            self.packed = yield from self._parts()
        return self.packed

    def packed_copy(self) -> dict[str, bytes]:
        return at_once(self._parts())

    def _parts(self) -> Sliced[dict[str, bytes]]:
        parts = {"frames": (yield from pack_frames(self.frames))}
        if self.log:
            parts["log"] = yield from compress_pieces(json_pieces(self.log, "notes"))
        snapshot = (
            (yield from self.taken.packed()) if self.taken else self.snapshot and compress(self.snapshot)
        )
        return parts | {"snapshot": snapshot} if snapshot else parts

    def release(self) -> None:
        """Keep only the compressed bytes."""
        self.pack()
        for part in ("frames", "log", "snapshot"):
            vars(self).pop(part, None)

    def until(self, tick: int) -> Chunk:
        marks = [mark for mark in self.summary.marks if mark.tick <= tick]
        chunk = Chunk(dataclasses.replace(self.summary, end=tick, marks=marks), self.tick_rate, self.source)
        count = tick - self.summary.start + 1
        chunk.frames, chunk.taken = self.frames[:count], self.taken
        if not self.taken:
            chunk.snapshot = self.snapshot
        chunk.log = self.log and self.log | {part: self.log[part][:count] for part in ("notes", "inputs")}
        return chunk
