import hashlib
import json
import random
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.systems.recording import Recorder, Timeline, read_recording, write_trace
from defilade.systems.recording.packing import compress, decompress, whole_numbers

FORMAT_1 = Path(__file__).parent / "format_1"


def trace_of(path, tmp_path):
    write_trace(read_recording(path), tmp_path / "trace.jsonl")
    return (tmp_path / "trace.jsonl").read_bytes()


def test_the_trace_is_the_originals_byte_for_byte(original, tmp_path):
    assert trace_of(original.path, tmp_path) == original.trace
    assert b'"cover":{' in original.trace and b'"died"' in original.trace and b'"goal":[' in original.trace


def test_numbers_round_as_the_trace_rounds_them():
    halves = (np.arange(-20_000, 20_000) + 0.5) / 10_000
    expected = [round(value, 4) for value in halves.tolist()]
    assert (whole_numbers(halves, np.array(10_000.0)) / 10_000).tolist() == expected
    assert (np.rint(halves * 10_000) / 10_000).tolist() != expected


def test_it_is_compact(original):
    per_bot_second = original.path.stat().st_size / (6 * 400 / 30)
    assert per_bot_second * 10 * 600 < 9e6  # a short one spends more on its opening


def test_a_file_cut_anywhere_plays_up_to_the_cut(original, tmp_path):
    whole, lengths = original.path.read_bytes(), set()
    for share in (0.2, 0.45, 0.7, 0.9999):
        (tmp_path / "cut").write_bytes(whole[: int(len(whole) * share)])
        recording = read_recording(tmp_path / "cut")
        assert recording.cut_off and recording.explain(3, recording.last_tick).state
        assert trace_of(tmp_path / "cut", tmp_path) == b"".join(original.ticks[: recording.last_tick + 1])
        lengths.add(recording.last_tick)
    assert len(lengths) >= 3 and not read_recording(original.path).cut_off


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_interrupted_match_is_kept_to_its_last_whole_tick(new_match, original, tmp_path, error):
    def fail(world):
        if world.tick == 21:
            raise error

    match = new_match()
    match.add_system(fail, "fire")
    with pytest.raises(error), Recorder(match, tmp_path / "r") as recorder:
        list(recorder.play(5))
    assert read_recording(tmp_path / "r").cut_off
    assert trace_of(tmp_path / "r", tmp_path) == b"".join(original.ticks[:21])


def test_an_older_file_stays_until_there_is_something_to_replace_it(new_match, tmp_path):
    path = tmp_path / "r"
    path.write_text("older")
    match = new_match()
    match.add_system(lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError), Recorder(match, path) as recorder:
        recorder.step()
    assert path.read_text() == "older" and list(tmp_path.iterdir()) == [path]

    unclosed = Recorder(new_match(), path)
    for _ in range(150):
        unclosed.step()
    assert path.read_text() == "older"
    for _ in range(75):  # in which the first chunk is packed, a little at a time
        unclosed.step()
    assert read_recording(path).last_tick == 150


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "is not a recording"),
        (lambda data: b'{"type": "header"}' * 9, "is a trace, not a recording"),
        (lambda data: data[:23] + struct.pack("<I", 99) + data[27:], "format 99.*Upgrade"),
        (lambda data: data[:600], "before its first tick"),
    ],
)
def test_a_bad_file_gets_a_clear_message(original, tmp_path, spoil, message):
    (tmp_path / "bad").write_bytes(spoil(original.path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_recording(tmp_path / "bad")


def blocks_of(data):
    at = 27
    while at < len(data):
        name, length, _ = struct.unpack_from("<8sII", data, at)
        yield name, data[at + 16 : at + 16 + length]
        at += 16 + length


def spoiled(value, chance):
    if isinstance(value, list | dict) and value and chance.random() < 0.8:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = spoiled(value[key], chance)
        return value
    return chance.choice([None, -1, "x", [], {}, [[1]], 1e300])


@pytest.mark.parametrize("seed", range(40))
def test_nonsense_with_good_checksums_is_an_error_or_harmless(tmp_path, seed):
    chance, data = random.Random(seed), (FORMAT_1 / "match.dfr").read_bytes()
    blocks = list(blocks_of(data))
    index = chance.randrange(3)
    name, content = blocks[index]
    if index == 0:
        content = json.dumps(spoiled(json.loads(content), chance)).encode()
    elif index == 2:
        content = compress(json.dumps(spoiled(json.loads(decompress(content)), chance)).encode())
    else:
        summary, _, frames = content.partition(b"\n")
        line, _, numbers = decompress(frames).partition(b"\n")
        summary, line = _either(summary, line, chance)
        content = summary + b"\n" + compress(line + b"\n" + numbers)
    blocks[index] = name, content
    packed = (struct.pack("<8sII", name, len(body), zlib.crc32(body)) + body for name, body in blocks)
    (tmp_path / "bad").write_bytes(data[:27] + b"".join(packed))
    try:
        recording = read_recording(tmp_path / "bad")
        frame = recording.frame(20)
        recording.explain(3, 20)
    except InputError as error:
        assert str(tmp_path / "bad") in str(error)
    else:
        assert len(frame.score) == 2 and len(frame.ids) == len(frame.position) == len(frame.height)
        assert isinstance(frame.props, dict) and frame.round_number is not None


def _either(summary, line, chance):
    parts = [summary, line]
    index = int(chance.random() < 0.8)
    parts[index] = json.dumps(spoiled(json.loads(parts[index]), chance)).encode()
    return parts


def test_the_level_is_found_beside_a_moved_recording_or_by_name(new_match, yard_file, tmp_path):
    home, away = tmp_path / "home", tmp_path / "away"
    (home / "maps").mkdir(parents=True)
    recorder = Recorder(new_match())
    recorder.save(home / "r", level_file=shutil.copy(yard_file, home / "maps" / "arena.glb"))
    home.rename(away)
    assert Timeline.open(away / "r").level.name == "arena.glb"

    moved = (away / "maps" / "arena.glb").rename(tmp_path / "renamed.glb")
    with pytest.raises(InputError, match=r"arena\.glb, is not there.*--level"):
        Timeline.open(away / "r")
    assert Timeline.open(away / "r", moved).match_now()

    Sketch().floor(18, 26).save(away / "maps" / "arena.glb")
    with pytest.raises(InputError, match="not the level that it was recorded on"):
        Timeline.open(away / "r")


def test_a_recording_of_format_1_still_plays(tmp_path):
    """The files were made once, by code that has changed since. Never make them again."""
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    assert hashlib.sha256(trace_of(FORMAT_1 / "match.dfr", tmp_path)).hexdigest() == expected["trace"]
    timeline = Timeline.open(FORMAT_1 / "match.dfr")
    timeline.seek(expected["tick"])
    why = timeline.explain(expected["bot"])
    assert [why.state, why.reason] == expected["decision"]
    assert [node.name for node in why.trees["priority"] if node.status] == expected["nodes"]
    assert why.beliefs and why.query.chosen == expected["chosen"] and why.query.verdicts is None
    assert "Another version" in timeline.notice
