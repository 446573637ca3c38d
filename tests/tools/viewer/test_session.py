import pytest

from defilade.engine.errors import Problem
from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.objective import bomb_of
from defilade.tools.viewer.session import Session


@pytest.fixture
def session(yard_file):
    return Session(Timeline.live(Match(load_level(yard_file), {"red.bots": 2, "blue.bots": 2})), (640, 360))


def play(session, seconds, controls=None):
    for _ in range(round(seconds * 30)):
        session.playback.advance(1 / 30, lambda: controls)


def test_speed_and_pause_set_how_many_ticks_pass(session):
    play(session, 1)
    assert session.timeline.tick == pytest.approx(30, abs=1)
    session.playback.shift_speed(-1)
    play(session, 1)
    assert session.timeline.tick == pytest.approx(45, abs=1)
    tick = session.timeline.tick
    session.step(1)
    play(session, 1)
    assert session.timeline.tick == tick + 1


def test_a_breakpoint_on_a_signal_pauses_on_its_very_tick(session):
    session.playback.break_signals.add("shot")
    play(session, 10)
    timeline = session.timeline
    assert session.playback.paused
    assert {e.tick for e in timeline.events_between(0, timeline.last_tick) if e.name == "shot"} == {
        timeline.tick
    }


def test_a_breakpoint_on_a_node_pauses_when_it_starts_to_run(session):
    play(session, 0.1)
    session.select_next_bot()
    bot, early = session.selected, session.timeline.nodes_run(session.selected)
    play(session, 3)
    node = min(session.timeline.nodes_run(bot) - early)
    session.seek(3)
    session.playback.break_nodes.add((bot, node))
    play(session, 4)
    assert session.playback.stopped_by == (bot, f"ran {node}")
    assert node in session.timeline.nodes_run(bot)
    session.step(-1)
    assert node not in session.timeline.nodes_run(bot)


def test_taking_over_in_the_past_plays_on_differently(session):
    play(session, 2)
    session.select_next_bot()
    session.seek(5)
    start = session.moment.frame.position[session.row].copy()
    session.take_over()
    assert session.is_playing
    assert session.timeline.last_tick == 5
    play(session, 0.7, {"move": (0.0, -1.0)})
    assert session.moment.frame.position[session.row, 1] < start[1] - 1.5
    session.use_camera("orbit")
    assert session.timeline.player is None


def test_a_body_that_was_left_during_a_rewind_goes_back_to_its_brain(session):
    session.play("red")
    play(session, 0.5)
    session.seek(3)
    session.use_camera("orbit")
    play(session, 1)
    session.settle()
    assert session.timeline.player is None
    assert not session.has_mouse


def test_a_player_can_join_a_team_that_has_no_bots(yard_file):
    session = Session(Timeline.live(Match(load_level(yard_file), {"blue.bots": 0})), (640, 360))
    session.play("blue")
    assert session.is_playing
    assert session.moment.team_of(session.selected) == 1


def test_a_problem_is_flown_to(session):
    session.go_to_problem(Problem("warning", "Look here.", "Pillar"))
    session.viewpoint.update(1.0, session.moment, None)
    assert session.camera.target == pytest.approx((-5, -5, 1.5), abs=0.01)
    assert session.match.tree.node(session.selected).name == "Pillar"


def test_a_retake_shows_its_bomb_and_each_bots_order(yard_file):
    session = Session(Timeline.live(Match(load_level(yard_file), {"mode": "retake"})), (640, 360))
    play(session, 2)
    session.select_next_bot()
    assert bomb_of(session.moment.frame).seconds_left == pytest.approx(38, abs=0.2)
    assert session.last_order().keys() == {"order", "personality"}


def test_a_saved_moment_opens_a_round_without_those_who_were_dead(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session.save_start()
    match = session.timeline.match
    match.hurt(match.bots[0], 1000)
    play(session, 0.5)
    session.save_start()
    living = sorted(bot.position for bot in match.bots if bot.alive)
    session.restart({"starts": next(tmp_path.glob("*-starts.json")), "first_start": 2})
    for place, bot in zip(living, sorted(bot.position for bot in session.timeline.match.bots), strict=True):
        assert bot == pytest.approx(place, abs=0.2)
    assert (len(session.moment.members(0)), session.moment.present.sum()) == (1, 3)
