import json
from collections import Counter

import pytest

from defilade.engine.scene_tree import Name
from defilade.systems.recording import Recorder, packing, read_recording
from defilade.systems.recording.recorder import CHUNK_TICKS
from defilade.systems.recording.snapshots import lean_snapshot


def test_a_snapshot_that_is_packed_later_holds_the_match_as_it_was(new_match):
    match = new_match()
    moved, renamed, still = (match.tree.add(name) for name in "abc")
    recorder = Recorder(match)
    list(recorder.play(1))
    moved.move_to((1, 2, 3))
    match.world.add(renamed.entity, Name("d"))
    expected = json.loads(json.dumps(lean_snapshot(match)))
    list(recorder.play(1))
    moved.move_to((4, 5, 6))
    chunk = recorder.recording.chunk_from(30)
    assert recorder.recording.snapshot(chunk) == expected
    assert still.entity in json.loads(chunk.snapshot)["world"]["entities"]


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_snapshot_that_is_copied_in_two_halves_holds_what_came_between_them(new_match, is_touched):
    match = new_match()
    bot, recorder = match.bots[0], Recorder(match)
    bot.side.blackboard.values["many"] = {number: [number] for number in range(40)}
    bot.side.blackboard.values["long"] = [(number, [0.5]) for number in range(40)]
    for _ in range(CHUNK_TICKS):
        recorder.step()
    bot.health.current = 37.0
    if is_touched:
        bot.blackboard.values["told"] = True
        recorder.touch()
    expected = json.loads(json.dumps(lean_snapshot(match)))
    recorder.step()
    assert recorder.recording.snapshot(recorder.recording.chunk_from(CHUNK_TICKS)) == expected


def test_no_tick_does_much_of_the_packing_and_none_is_left_for_the_next_chunk(new_match, monkeypatch):
    match, ticks, to_json = new_match(), [], packing.to_json
    recorder = Recorder(match)
    for module in ("packing", "snapshots"):
        monkeypatch.setattr(
            f"defilade.systems.recording.{module}.to_json",
            lambda value: ticks.append(match.world.tick) or to_json(value),
        )
    for _ in range(2 * CHUNK_TICKS + 1):
        recorder.step()
    assert max(Counter(ticks).values()) <= 3 and len(set(ticks)) > 30 and max(ticks) < 2 * CHUNK_TICKS
    assert recorder.recording.chunks[0].packed.keys() == {"frames", "log", "snapshot"}


def test_ctrl_c_while_a_chunk_is_being_packed_loses_nothing(new_match, monkeypatch, tmp_path):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(packing, "whole_numbers", interrupt)
    match = new_match()
    with pytest.raises(KeyboardInterrupt), Recorder(match, tmp_path / "r") as recorder:
        list(recorder.play(9))
    recording = read_recording(tmp_path / "r")
    assert [frame.tick for frame in recording.frames()] == list(range(1, match.world.tick + 1))
    assert match.world.tick > CHUNK_TICKS and all(map(recording.snapshot, recording.chunks))
