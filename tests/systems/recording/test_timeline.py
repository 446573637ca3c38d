import dataclasses
import json
import math

import numpy as np
import pytest

from defilade.engine.behaviour import RUNNING
from defilade.engine.errors import InputError
from defilade.systems.match.trace import json_lines
from defilade.systems.recording import Timeline, write_trace
from defilade.systems.recording.snapshots import lean_snapshot


@pytest.fixture
def timeline(original):
    return Timeline.open(original.path)


def test_scrubbing_simulates_nothing(timeline, original):
    for tick in (400, 3, 222, 150, 151):
        timeline.seek(tick)
        frame, traced = timeline.frame(), json.loads(original.ticks[tick].splitlines()[-1])
        assert frame.position[frame.alive].tolist() == [bot["pos"] for bot in traced["bots"]]
        assert timeline.explain(int(frame.ids[0]), detail=False).state == frame.states[0]
    assert timeline.replayer.ticks_simulated == 0
    assert (timeline.seek(-5), timeline.seek(999), timeline.step()) == (0, 400, False)


def test_any_moment_comes_back_exactly_for_at_most_150_ticks(timeline, original):
    for tick in sorted(original.saves, reverse=True):
        before = timeline.replayer.ticks_simulated
        timeline.seek(tick)
        assert (
            lean_snapshot(timeline.match_now())["world"]["entities"]
            == original.saves[tick]["world"]["entities"]
        )
        assert timeline.replayer.ticks_simulated - before <= 150
    before = timeline.replayer.ticks_simulated
    assert timeline.step() and timeline.match_now() and timeline.replayer.ticks_simulated == before + 1


def test_what_was_stored_explains_as_the_match_itself_does(timeline):
    seen = set()
    for tick in range(61, 400, 48):  # just after a think
        timeline.seek(tick)
        for bot in timeline.frame().ids[timeline.frame().alive].tolist():
            stored, full = timeline.explain(bot, detail=False), timeline.explain(bot)
            assert dataclasses.replace(stored, query=None) == dataclasses.replace(full, query=None)
            running = [node.name for node in stored.trees["priority"] if node.status is RUNNING][-1]
            assert running == (f"{stored.order}_as_ordered" if running.endswith("ordered") else stored.state)
            seen |= {part for part in ("beliefs", "order", "role", "query") if getattr(stored, part)}
            if stored.query and stored.query.chosen is not None:
                winner = full.query.verdicts[0]
                assert len(full.query.verdicts) == stored.query.candidates
                assert (winner.id, winner.outcome) == (stored.query.chosen, "chosen") and winner.terms
            assert all(belief.off_by < 1 for belief in stored.beliefs if belief.visible and belief.truth)
    assert seen == {"beliefs", "order", "role", "query"}


def test_a_query_from_before_a_snapshot_keeps_its_scores(new_match):
    timeline = Timeline.live(new_match())
    for _ in range(150):
        timeline.step()
    exact = {bot.id: bot.mind.query.explain() for bot in timeline.match.bots if bot.mind.query}
    timeline.step()
    timeline.seek(150)
    assert exact
    for bot, verdicts in exact.items():
        kept = timeline.explain(bot).query.verdicts
        for verdict in verdicts:
            twin = min(kept, key=lambda each, verdict=verdict: math.dist(each.position, verdict.position))
            assert (twin.id, twin.outcome) == (verdict.id, verdict.outcome)
            assert twin.terms == pytest.approx(verdict.terms, rel=1e-3, abs=1e-3)
            assert math.dist(twin.position, verdict.position) < 0.01


def test_marks_and_props_follow_the_match(timeline, original):
    marks = timeline.marks
    assert sum(mark.kind == "kill" for mark in marks) == original.trace.count(b'"died"')
    staged = (201, "kill", f"Red 1 kills {original.victim}")
    assert staged in [(mark.tick, mark.kind, mark.text) for mark in marks]
    assert any(mark.kind == "claim" for mark in marks)
    assert [e.name for e in timeline.events_between(200, 201)].count("died") >= 1
    for tick, standing in ((210, False), (1, True)):
        timeline.seek(tick)
        walked = timeline.level_now().navmesh.raycast((0, -3, 0), (0, 3, 0))
        assert (not timeline.frame().props, walked < 1) == (standing, standing)


def test_watching_and_inspecting_never_change_a_trace(new_match, original):
    timeline = Timeline.live(new_match())
    for tick in range(1, 181):
        timeline.step()
        assert json_lines(timeline.match.records()) == original.ticks[tick]
        for moment in (tick - 25, tick) if tick % 45 == 0 else ():
            timeline.seek(moment)
            for bot in timeline.frame().ids.tolist():
                assert (
                    timeline.explain(bot) and timeline.components(bot)["Health"] and timeline.nodes_run(bot)
                )
            drawings = [timeline.draw(layer, focus) for layer in timeline.layers for focus in (None, bot)]
            assert any(drawing.lines for drawing in drawings)


def test_a_branch_with_no_change_is_the_same_match_and_one_with_a_change_is_not(original, tmp_path):
    for changes, is_same in (({}, True), ({"red.difficulty": "easy", "red.cover": False}, False)):
        timeline = Timeline.open(original.path)
        timeline.seek(260)
        timeline.branch(changes)
        assert timeline.is_live and timeline.last_tick == 260
        for _ in range(60):
            timeline.step()
        write_trace(timeline.recording, tmp_path / "trace")
        trace = (tmp_path / "trace").read_bytes()
        assert trace.startswith(b"".join(original.ticks[:261]))
        assert (trace == b"".join(original.ticks[:321])) == is_same
    for tick, difficulty in ((250, "normal"), (270, "easy")):
        timeline.seek(tick)
        assert timeline.settings.red.difficulty == timeline.match_now().settings.red.difficulty == difficulty


def test_the_players_input_and_live_edits_are_recorded(timeline, tmp_path):
    timeline.seek(10)
    player, other = timeline.frame().ids[:2].tolist()
    timeline.take_over(player)
    start = timeline.frame().position[0]
    for tick in range(40):
        if tick == 20:
            for health in (50, 42):
                timeline.edit(other, "Health", "current", health)
            assert timeline.frame().health[1] == 42
        timeline.step({"move": (math.copysign(1, -start[0]), 0), "look": (tick * 1.2345678, 0), "fire": True})
    assert timeline.player == player and abs(timeline.frame().position[0, 0] - start[0]) > 3
    ended = lean_snapshot(timeline.match)
    timeline.save(tmp_path / "played")

    again = Timeline.open(tmp_path / "played")
    again.seek(50)
    assert lean_snapshot(again.match_now())["world"]["entities"] == ended["world"]["entities"]
    edits = [mark.text for mark in again.marks if mark.kind == "edit"]
    assert edits == ["Red 1 is taken over", "Health.current = 42"]


def test_an_edit_just_before_saving_is_kept(new_match, tmp_path):
    timeline = Timeline.live(new_match())
    timeline.step()
    timeline.edit(3, "Transform", "position", [4, 2, 0.5])
    timeline.save(tmp_path / "r")
    again = Timeline.open(tmp_path / "r")
    again.seek(1)
    assert np.allclose(again.match_now().bots[0].position, (4, 2, 0), atol=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.edit(3, "Health", "current", "much"), "Health.current cannot be 'much'"),
        (lambda t: t.edit(3, "Transform", "yaw", math.nan), "cannot be nan"),
        (lambda t: t.edit(3, "Transform", "position", (900, 0, 0)), "not near any walkable ground"),
        (lambda t: t.edit(3, "Helth", "current", 1), 'Did you mean "Health"'),
        (lambda t: t.edit(3, "Team", "index", 7), "cannot be edited"),
        (lambda t: t.edit(3, "Name", "text", "x"), "frozen"),
        (lambda t: t.branch({"red.bots": 9}), '"red.bots" cannot change'),
        (lambda t: t.branch({"bodies.soldier.radius": 1}), "baked"),
    ],
)
def test_a_bad_change_is_refused_and_spoils_nothing(timeline, original, change, message):
    timeline.seek(5)
    with pytest.raises(InputError, match=message):
        change(timeline)
    assert timeline.last_tick == 400 and timeline.match is None
