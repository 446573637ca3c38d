"""Frames as bytes: whole numbers, differenced along time, sorted into like bytes and compressed."""

import itertools
import json
import lzma
import math
import operator
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.vectors import as_vec3
from defilade.systems.recording.frame import (
    QUANTITIES,
    TRACE_STEPS,
    WIDTH,
    Frame,
    RecordedEvent,
    Roster,
    TeamView,
)
from defilade.systems.recording.slices import Sliced, slices

_LARGEST_PART = 1 << 29  # bytes once unpacked, so that a small file cannot fill the memory
_LARGEST_NUMBER = 1e13
_ESCAPE = 255  # in place of a number that needs more than a byte
_GONE = "-"  # among a frame's changed facts: the names of those that it no longer has
_EFFORT = 4  # zlib's level; more would take half as long again to save a twentieth
_XZ = b"\xfd7zXZ"  # how the parts of formats 1 and 2 begin
_DECOMPRESSOR_MEMORY = 1 << 27  # bytes
_SLICES = 12  # for each stage of the packing
_BYTE_SLICES = 22  # for compressing the frames, whose last bytes are far slower than the rest
# In a slice; fewer would not be worth the calls.
_LEAST_BYTES, _LEAST_NUMBERS, _LEAST_BODIES, _LEAST_NOTES = 32_000, 12_000, 500, 500


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False, default=_plain_number).encode()


def compress(data: bytes) -> bytes:
    return zlib.compress(data, _EFFORT)


def compress_pieces(pieces: Iterable[bytes]) -> Sliced[bytes]:
    """A slice for each piece."""
    compressor, packed = zlib.compressobj(_EFFORT), []
    for piece in pieces:
        packed.append(compressor.compress(piece))
        yield
    return b"".join(packed) + compressor.flush()


def json_pieces(whole: dict[str, Any], name: str) -> Iterator[bytes]:
    """The JSON of `whole`, with the list of lists under that name in slices. The first is the longest."""
    first, *rest = whole[name]
    yield to_json({key: value for key, value in whole.items() if key != name} | {name: [[]]})[:-3]
    for number, items in enumerate(slices(first, _SLICES // 2, _LEAST_NOTES)):
        yield b"," * bool(number) + to_json(items)[1:-1]
    for number, items in enumerate(slices(rest, _SLICES)):
        yield (b"," if number else b"],") + to_json(items)[1:-1]
    yield b"]}" if rest else b"]]}"


def decompress(data: bytes) -> bytes:
    is_xz = data.startswith(_XZ)
    decompressor = lzma.LZMADecompressor(memlimit=_DECOMPRESSOR_MEMORY) if is_xz else zlib.decompressobj()
    unpacked = decompressor.decompress(data, _LARGEST_PART)
    if not decompressor.eof:
        raise ValueError("a part is incomplete or too large")
    return unpacked


def pack_frames(frames: Sequence[Frame]) -> Sliced[bytes]:
    """A line of JSON, then the numbers of each run of frames that share a roster."""
    runs = [list(run) for _, run in itertools.groupby(frames, key=lambda frame: frame.roster)]
    columns = [[name, q.width, q.steps, 2 if q.smooth else 1] for name, q in QUANTITIES.items()]
    descriptions = []
    for run in runs:
        descriptions.append((yield from _describe(run)))
    parts = [b'{"columns":%b,"runs":[%b]}\n' % (to_json(columns), b",".join(descriptions))]
    for run in runs:
        parts += yield from _pack_numbers(run)
    return (yield from compress_pieces(map(bytes, slices(b"".join(parts), _BYTE_SLICES, _LEAST_BYTES))))


def unpack_frames(data: bytes, first_tick: int, tick_rate: int) -> list[Frame]:
    line, _, numbers = decompress(data).partition(b"\n")
    described = json.loads(line)
    width = sum(column[1] for column in described["columns"])
    frames: list[Frame] = []
    for run in described["runs"]:
        roster = _roster(run)
        shape = (width, len(roster.ids), len(run["events"]))
        folded, numbers = _take_folded(numbers, math.prod(shape))
        values = _unpack_numbers(folded.reshape(shape), described["columns"])
        frames += _frames(run, roster, values, first_tick + len(frames), tick_rate)
    return frames


def whole_numbers(values: Floats, steps: Floats) -> Ints:
    """Rounded just as Python's `round` does it, which the trace uses."""
    scaled = np.clip(values, -_LARGEST_NUMBER, _LARGEST_NUMBER) * steps
    scaled[np.isnan(scaled)] = 0
    whole = np.rint(scaled)
    # The product's own rounding can carry a value across a half.
    doubtful = (np.abs(scaled - whole) > 0.499) & (steps == TRACE_STEPS)
    whole[doubtful] = [round(round(value, 4) * TRACE_STEPS) for value in values[doubtful].tolist()]
    return whole.astype(np.int64)


def column_steps() -> Floats:
    return np.array([q.steps for q in QUANTITIES.values() for _ in range(q.width)], float)


def _plain_number(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _describe(run: list[Frame]) -> Sliced[bytes]:
    """As JSON: the roster, and for each frame its events and the facts and states that have changed."""
    roster, pieces = run[0].roster, []
    pairs = list(itertools.pairwise([None, *run]))
    for some in slices(pairs, _SLICES, _LEAST_BODIES // max(len(roster.ids), 1)):
        changes = zip(*itertools.starmap(_changes, some), strict=True)
        pieces.append([to_json(each)[1:-1] for each in changes])
        yield
    whose = {
        "roster": [roster.ids, roster.names, roster.kinds, roster.teams, roster.heights],
        "sides": roster.sides,
        "extras": roster.extras,
        **({"absent": roster.absent} if roster.absent else {}),
    }
    lists = map(b",".join, zip(*pieces, strict=True))
    return b'%b,"facts":[%b],"states":[%b],"events":[%b]}' % (to_json(whose)[:-1], *lists)


def _changes(before: Frame | None, frame: Frame) -> tuple[Any, Any, Any]:
    events = [[event.name, event.fields] for event in frame.events] if frame.events else ()
    if before is None:
        return frame.facts, list(enumerate(frame.states)), events
    facts = {} if frame.facts is before.facts else _changed_facts(before.facts, frame.facts)
    if frame.states == before.states:
        return facts, (), events
    turned = itertools.compress(itertools.count(), map(operator.ne, frame.states, before.states))
    return facts, [(row, frame.states[row]) for row in turned], events


def _changed_facts(before: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    changed = {name: fact for name, fact in now.items() if before.get(name, ...) != fact}
    gone = [name for name in before if name not in now]
    return changed | {_GONE: gone} if gone else changed


def _roster(run: dict[str, Any]) -> Roster:
    ids, names, kinds, teams, heights = map(tuple, run["roster"])
    if "sides" not in run:
        return Roster(ids, names, kinds, teams, heights)
    sides = (
        TeamView(str(name), as_vec3(colour), tuple(map(int, enemies)))
        for name, colour, enemies in run["sides"]
    )
    return Roster(
        ids, names, kinds, teams, heights, tuple(sides), tuple(run["extras"]), tuple(run.get("absent", ()))
    )


def _frames(run: dict[str, Any], roster: Roster, values: Floats, first: int, tick_rate: int) -> list[Frame]:
    if len(set(map(len, run["roster"]))) != 1 or not set(roster.teams) <= set(range(len(roster.sides))):
        raise ValueError("its roster is uneven")
    frames, facts, states = [], dict[str, Any](), [""] * len(roster.ids)
    ticks = zip(values, run["facts"], run["states"], run["events"], strict=True)
    for tick, (numbers, new_facts, new_states, happened) in enumerate(ticks, first):
        facts = facts | new_facts if new_facts else facts
        for name in facts.pop(_GONE, ()):
            del facts[name]
        states = states.copy() if new_states else states
        for row, state in new_states:
            states[row] = str(state)
        events = [RecordedEvent(tick, str(name), dict(fields)) for name, fields in happened]
        frames.append(Frame(tick, tick / tick_rate, roster, numbers, states, events, facts))
    return frames


def _pack_numbers(run: list[Frame]) -> Sliced[list[bytes]]:
    steps = column_steps()[:, None, None]
    smooth = np.array([q.smooth for q in QUANTITIES.values() for _ in range(q.width)])
    small, large = [], []
    for columns in slices(range(WIDTH), 2 * _SLICES, _LEAST_NUMBERS // max(len(run) * len(run[0]), 1)):
        yield
        span = slice(columns[0], columns[-1] + 1)
        values = np.array([frame.values[:, span] for frame in run]).T  # column, body, tick
        changes = np.diff(whole_numbers(np.ascontiguousarray(values), steps[span]), prepend=0)
        changes[smooth[span]] = np.diff(changes[smooth[span]], prepend=0)
        folded = ((changes << 1) ^ (changes >> 63)).astype("<i8").ravel()  # small of either sign is small
        small.append(np.minimum(folded, _ESCAPE).astype(np.uint8).tobytes())
        large.append(folded[folded >= _ESCAPE])
    return [*small, np.concatenate(large).view(np.uint8).reshape(-1, 8).T.tobytes()]


def _take_folded(data: bytes, count: int) -> tuple[Ints, bytes]:
    """A byte for each number, then the first bytes of all the large ones, their second bytes, and so on."""
    folded = np.frombuffer(data, np.uint8, count).astype(np.int64)
    is_large = folded == _ESCAPE
    planes = np.frombuffer(data, np.uint8, 8 * int(is_large.sum()), count).reshape(8, -1)
    folded[is_large] = np.ascontiguousarray(planes.T).reshape(-1).view("<i8")
    return folded, data[count + planes.size :]


def _unpack_numbers(folded: Ints, columns: list[list[Any]]) -> Floats:
    changes = (folded >> 1) ^ -(folded & 1)
    values = np.zeros((folded.shape[2], folded.shape[1], WIDTH))
    first = 0
    for name, width, steps, order in columns:  # by name, so that columns may come and go between releases
        whole, first = changes[first : first + width].cumsum(axis=2), first + width
        if name in QUANTITIES:
            whole = whole.cumsum(axis=2) if order == 2 else whole
            values[:, :, QUANTITIES[name].span] = whole.transpose(2, 1, 0) / max(steps, 1)
    return values
