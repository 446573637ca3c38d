"""The file: a signature and a version, then checksummed blocks, so that any beginning of one can be read."""

import dataclasses
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from defilade.engine.errors import InputError
from defilade.engine.files import atomic_writer, check_writable, read_error, write_error
from defilade.engine.overwriting import note_input
from defilade.engine.plain_data import fields_of
from defilade.systems.recording.chunk import Chunk, Summary, reading
from defilade.systems.recording.level_reference import LevelReference
from defilade.systems.recording.marks import Mark
from defilade.systems.recording.packing import compress, decompress, to_json
from defilade.systems.recording.recording import Recording

RECORDING_FORMAT = 3
_SIGNATURE = b"\x89Defilade recording\r\n\x1a\n"
_VERSION = struct.Struct("<I")
_BLOCK = struct.Struct("<8sII")  # its name, then the length and the CRC-32 of what follows


class Writer:
    """Writes a chunk at a time. An older file of the same name is kept until the first chunk is whole."""

    def __init__(self, path: Path, recording: Recording) -> None:
        self._path, self._recording = path, recording
        self._begun = False
        self._end: int | None = None  # the last tick in the file, unless a write was cut short
        check_writable(path)

    def add(self, chunk: Chunk) -> None:
        """A chunk that does not follow what is there, as after Ctrl-C, is left out."""
        if self._begun and chunk.summary.start != self._end:
            return
        blocks, self._end = _chunk_blocks(chunk, chunk.pack()), None
        if self._begun:
            self._append(blocks)
        else:
            with atomic_writer(self._path) as stream:
                stream.write(_opening(self._recording, self._path) + blocks + _scenery(self._recording))
        self._begun, self._end = True, chunk.summary.end

    def finish(self) -> None:
        if self._begun:
            self._append(_block("end", b""))

    def _append(self, data: bytes) -> None:
        try:
            with self._path.open("ab") as stream:
                stream.write(data)
        except OSError as error:
            raise write_error(self._path, error) from error


def write_recording(recording: Recording, path: Path) -> None:
    with atomic_writer(path) as stream:
        stream.write(_opening(recording, path))
        for number, chunk in enumerate(recording.chunks):
            is_growing = chunk is recording.chunks[-1] and not chunk.packed
            stream.write(_chunk_blocks(chunk, chunk.packed_copy() if is_growing else chunk.pack()))
            stream.write(_scenery(recording) if number == 0 else b"")
        stream.write(_block("end", b""))


def is_a_recording(path: Path) -> bool:
    """By how the file begins, whatever it is called."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(_SIGNATURE)) == _SIGNATURE
    return False


def read_recording(path: str | Path) -> Recording:
    """Read as much of the file as is whole. It needs no level, and runs nothing that the file names."""
    source = str(path)
    recording, ended = None, False
    with reading(source):
        for name, content in _blocks(_content(Path(path))):
            if recording is None:
                recording = _empty_recording(json.loads(content), source)
            elif name == "chunk":
                _add_chunk(recording, content)
            elif name in ("log", "snapshot"):
                recording.chunks[-1].packed[name] = content
            elif name == "scenery":
                recording.scenery = dict(json.loads(decompress(content)))
            ended = name == "end"
    if recording is None or not recording.chunks:
        raise InputError(
            f"{source}: this recording is cut off or damaged before its first tick. Copy it again."
        )
    recording.cut_off = not ended
    return recording


def _block(name: str, content: bytes) -> bytes:
    return _BLOCK.pack(name.encode(), len(content), zlib.crc32(content)) + content


def _opening(recording: Recording, path: Path) -> bytes:
    header = {"level": dataclasses.asdict(recording.level.seen_from(path)), "trace": recording.trace_header}
    return _SIGNATURE + _VERSION.pack(RECORDING_FORMAT) + _block("header", to_json(header))


def _scenery(recording: Recording) -> bytes:
    return _block("scenery", compress(to_json(list(recording.scenery.items()))))


def _chunk_blocks(chunk: Chunk, parts: dict[str, bytes]) -> bytes:
    # What happened comes first, as it is the most worth having if the file ends here.
    first = _block("chunk", to_json(fields_of(chunk.summary)) + b"\n" + parts["frames"])
    return first + b"".join(_block(name, parts[name]) for name in ("log", "snapshot") if name in parts)


def _content(path: Path) -> memoryview:
    note_input(path)
    try:
        with path.open("rb") as stream:
            opening = stream.read(len(_SIGNATURE) + _VERSION.size)
            if not opening.startswith(_SIGNATURE) or len(opening) < len(_SIGNATURE) + _VERSION.size:
                kind = "is a trace, not" if opening.startswith(b'{"type"') else "is not"
                raise InputError(f'{path}: {kind} a recording. Make one with "defilade run --record".')
            (version,) = _VERSION.unpack_from(opening, len(_SIGNATURE))
            if not 1 <= version <= RECORDING_FORMAT:
                raise InputError(
                    f"{path}: is a recording of format {version}, and this release reads formats "
                    f"up to {RECORDING_FORMAT}. Upgrade Defilade to play it."
                )
            return memoryview(stream.read())
    except OSError as error:
        raise read_error(path, error) from error


def _blocks(data: memoryview) -> Iterator[tuple[str, bytes]]:
    while len(data) >= _BLOCK.size:
        name, length, checksum = _BLOCK.unpack_from(data)
        content, data = bytes(data[_BLOCK.size : _BLOCK.size + length]), data[_BLOCK.size + length :]
        if len(content) < length or zlib.crc32(content) != checksum:
            return
        yield name.rstrip(b"\0").decode("latin-1"), content


def _empty_recording(header: dict[str, Any], source: str) -> Recording:
    level = header["level"]
    texts = {name: str(level[name]) for name in ("name", "digest", "path", "relative", "checksum")}
    recording = Recording(LevelReference(scale=float(level["scale"]), **texts), header["trace"], source)
    if recording.tick_rate < 1:
        raise ValueError("its tick rate is not positive")
    return recording


def _add_chunk(recording: Recording, content: bytes) -> None:
    line, _, frames = content.partition(b"\n")
    told = json.loads(line)
    marks = [Mark(int(tick), kind, bot, team, str(text)) for tick, kind, bot, team, text in told["marks"]]
    summary = Summary(int(told["start"]), int(told["end"]), dict(told["settings"]), dict(told["code"]), marks)
    if summary.end < summary.start or (recording.chunks and summary.start != recording.last_tick):
        raise ValueError("its chunks do not follow one another")
    chunk = Chunk(summary, recording.tick_rate, recording.source)
    chunk.packed["frames"] = frames
    recording.chunks.append(chunk)
