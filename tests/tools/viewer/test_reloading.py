import itertools
import sys
import threading
import time
from functools import partial

import pytest

from defilade.engine.level import load_level
from defilade.systems import Match, Settings
from defilade.systems.recording import Timeline
from defilade.tools.viewer.reloading import Reloader, Sources
from defilade.tools.viewer.session import Session

BRAIN = "def think(bot):\n    bot.because({!r})\n"


@pytest.fixture
def watched(yard, tmp_path, monkeypatch):
    """A session, and a function that lets its reloader see what has been saved."""
    level, settings = tmp_path / "yard.glb", tmp_path / "settings.toml"
    yard.save(level)
    (tmp_path / "watched_brain.py").write_text(BRAIN.format("first"))
    settings.write_text("red.bots = 1\nblue.bots = 0\nred.brain = 'watched_brain.py:think'\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    read = partial(Settings().with_file, settings)
    session = Session(Timeline.live(Match(load_level(level), read())), (640, 360))
    reloader, clock = Reloader(session, Sources(level, 1.0, settings, read)), itertools.count()

    def notice(wait=True):
        reloader.update(next(clock))
        reloader.update(next(clock))
        while wait and reloader.is_loading:
            time.sleep(0.01)
            reloader.update(next(clock))
        for _ in range(6):
            session.timeline.step()

    notice()
    yield session, notice
    sys.modules.pop("watched_brain", None)


def names(session):
    return {node.name for node in session.timeline.level.imported.scene.nodes}


def test_a_saved_level_is_shown_from_the_same_camera_and_a_broken_one_is_not(watched, yard, tmp_path):
    session, notice = watched
    session.camera.orbit(50, 10)
    eye, whole = session.camera.eye, (tmp_path / "yard.glb").read_bytes()
    (tmp_path / "yard.glb").write_bytes(whole[: len(whole) // 2])
    notice()
    assert "yard.glb" in session.notices.error
    assert "Pillar" in names(session)
    yard.box("New", (-9, -9, 0), (1, 1, 1)).save(tmp_path / "yard.glb")
    notice()
    assert "New" in names(session)
    assert not session.notices.error
    assert session.camera.eye == eye


def test_the_match_plays_on_while_a_level_loads_and_a_later_save_is_not_lost(
    watched, yard, tmp_path, monkeypatch
):
    session, notice = watched
    gate = threading.Event()

    def held_up(*arguments, **options):
        level = load_level(*arguments, **options)
        assert gate.wait(30)
        return level

    monkeypatch.setattr("defilade.tools.viewer.reloading.load_level", held_up)
    yard.box("New", (-9, -9, 0), (1, 1, 1)).save(tmp_path / "yard.glb")
    notice(wait=False)
    notice(wait=False)
    assert session.timeline.tick == 18 and "New" not in names(session)
    assert session.notices.news == "Reloading yard.glb"
    yard.box("Newer", (9, -9, 0), (1, 1, 1)).save(tmp_path / "yard.glb")
    gate.set()
    notice()
    notice()
    assert {"New", "Newer"} <= names(session)


def test_a_saved_levels_problems_are_found_in_the_background(watched, yard, tmp_path):
    session, notice = watched
    yard.marker("link_Nowhere", (0, 0, 30), to=(5, 0, 30)).save(tmp_path / "yard.glb")
    notice()
    deadline = time.monotonic() + 30
    while not session.find_problems() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert any("link_Nowhere" in problem.message for problem in session.known_problems)


def test_a_saved_setting_applies_to_the_running_match_or_else_starts_another(watched, tmp_path):
    session, notice = watched
    settings = tmp_path / "settings.toml"
    settings.write_text(settings.read_text() + "red.difficulty = 'hard'\n")
    notice()
    assert (session.settings.red.difficulty, session.timeline.tick) == ("hard", 12)
    settings.write_text("red.bots = 3\nblue.bots = 0\n")
    notice()
    assert (len(session.moment.frame), session.timeline.tick) == (3, 6)


def test_a_saved_behaviour_takes_over_and_a_broken_one_does_not(watched, tmp_path):
    session, notice = watched
    session.select_next_bot()
    assert session.explanation.reason == "first"
    (tmp_path / "watched_brain.py").write_text("def think(:")
    notice()
    assert "watched_brain.py" in session.notices.error
    assert session.explanation.reason == "first"
    (tmp_path / "watched_brain.py").write_text(BRAIN.format("second"))
    notice()
    assert session.explanation.reason == "second"
    assert session.timeline.tick == 18
