from dataclasses import dataclass

import numpy as np

from defilade.systems.match.trace import json_lines
from defilade.systems.recording import Recorder, Timeline, read_recording, snapshots, thoughts
from defilade.systems.recording.readable import readable
from defilade.systems.recording.snapshots import lean_snapshot


def test_recording_changes_nothing(new_match, original):
    match = new_match()
    assert [json_lines(match.records()) for _ in match.play(200 / 30)] == original.ticks[1:201]


def test_a_test_may_poke_and_spawn_between_ticks(new_match, tmp_path):
    match, saves = new_match({"blue.bots": 1}), {}
    recorder = Recorder(match)
    for tick in range(1, 61):
        match.bots[0].health.current = 100 - tick
        if tick == 20:
            newcomer = match.spawn("blue", (3, 3, 0))
        if tick == 40:
            match.hurt(newcomer, 1000)
            recorder.touch()
        recorder.step()
        if tick % 15 == 0:
            saves[tick] = lean_snapshot(match)
    assert len(recorder.recording.chunks) == 3  # a poke on every tick costs no snapshot
    recorder.save(tmp_path / "r")

    timeline = Timeline.open(tmp_path / "r")
    assert [len(timeline.frame(tick)) for tick in (19, 20)] == [4, 5]
    assert timeline.frame(39).alive[-1] and abs(timeline.frame(55).since_death[-1] - 0.5) < 0.01
    for tick, saved in saves.items():
        timeline.seek(tick)
        assert lean_snapshot(timeline.match_now())["world"]["entities"] == saved["world"]["entities"]


def test_a_change_that_was_not_recorded_is_noticed(new_match, tmp_path):
    match = new_match()
    recorder = Recorder(match)
    recorder.step()
    match.add_system(lambda world: match.hurt(match.bots[0], 30), "input")
    recorder.step()
    recorder.save(tmp_path / "r")
    timeline = Timeline.open(tmp_path / "r")
    timeline.seek(2)
    assert timeline.frame().health[0] == 70
    assert timeline.match_now() is None and "turns out differently" in timeline.notice


def test_a_component_that_is_not_data_costs_only_the_detail(new_match, tmp_path):
    match = new_match()
    match.world.add(match.bots[0].id, object())
    with Recorder(match, tmp_path / "r") as recorder:
        list(recorder.play(0.5))
    timeline = Timeline.open(tmp_path / "r")
    timeline.seek(10)
    assert timeline.explain(match.bots[0].id).trees["priority"] and "not saved" in timeline.notice


def test_a_match_with_no_bots_and_no_ticks_is_a_recording_too(new_match, tmp_path):
    with Recorder(new_match({"red.bots": 0, "blue.bots": 0}), tmp_path / "r"):
        pass
    recording = read_recording(tmp_path / "r")
    assert (recording.last_tick, len(recording.frame(0)), recording.cut_off) == (0, 0, False)


def test_a_long_session_forgets_its_oldest_moments(new_match):
    timeline = Timeline.live(new_match({"red.bots": 1, "blue.bots": 1}), memory=100_000)
    for tick in range(40):
        timeline.edit(timeline.match.bots[0].id, "Health", "current", 99 - tick)  # each begins a chunk
        timeline.step()
    chunks = timeline.recording.chunks
    assert 0 < timeline.first_tick < 30 and timeline.seek(0) == timeline.first_tick
    assert sum(len(part) for chunk in chunks for part in chunk.packed.values()) <= 100_000
    assert sum("frames" in vars(chunk) for chunk in chunks) <= 12
    assert timeline.match_now().bots[0].health.current == 99 - timeline.first_tick


def test_in_a_crowd_less_is_stored_but_the_decisions_are(new_match, monkeypatch):
    for module in (thoughts, snapshots):
        monkeypatch.setattr(module, "CROWD", 2)
    timeline, decided = Timeline.live(new_match()), {}
    for _ in range(160):
        timeline.step()
        decided[timeline.tick] = [
            (bot.mind.state, bot.mind.query and bot.mind.query.id) for bot in timeline.match.bots
        ]
    for tick in (100, 150, 155):
        timeline.seek(tick)
        whys = [timeline.explain(bot.id) for bot in timeline.match.bots]
        assert [(why.state, why.query and why.query.chosen) for why in whys] == decided[tick]
        assert not timeline.notice and any(why.query for why in whys)


def test_any_value_can_be_read():
    @dataclass
    class Order:
        goal: tuple
        at: float = -1e9

    looped = []
    looped.append(looped)
    shown = readable({1: Order((1.234, np.float32(2))), "set": {2, 1}, "code": print, "far": float("inf")})
    assert shown["1"] == {"goal": [1.23, 2.0], "at": "never"} and shown["set"] == [1, 2]
    assert shown["code"].startswith("<") and shown["far"] == "inf"
    assert len(readable(np.zeros(10_000))) == 25 and "…" in str(readable(looped))


def test_a_blackboards_entry_is_noted_when_it_is_changed_in_place_or_taken_away(new_match):
    match = new_match()
    bot, recorder = match.bots[0], Recorder(match)
    board, loop = bot.blackboard.values, []
    loop.append(loop)
    board |= {"list": [1.0], "arrays": {"a": np.zeros(2)}, "loop": loop, "gone": 1}

    def noted():
        list(recorder.play(0.1))
        return recorder.recording.explain(bot.id, match.world.tick).blackboard

    assert noted().items() >= {"list": [1.0], "arrays": {"a": [0, 0]}, "gone": 1}.items()
    board["list"].append(2.0)
    board["arrays"]["a"][1] = 5
    del board["gone"]
    later = noted()
    assert (later["list"], later["arrays"]) == ([1.0, 2.0], {"a": [0, 5]}) and "gone" not in later
