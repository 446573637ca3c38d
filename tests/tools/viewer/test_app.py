import itertools
import sys

import numpy as np
import pytest

from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.recording import Timeline, write_trace
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.camera import CAMERA_MODES
from defilade.tools.viewer.overlays.catalogue import overlay_entries

SMALL = {"size": (320, 240), "visible": False, "quality": "plain"}
TABS = ("Why", "Beliefs", "Query", "Inspector", "Scene", "Problems", "Overlays")


@pytest.mark.parametrize("mode", ["deathmatch", "assault", "retake"])
def test_watching_and_inspecting_never_change_a_trace(yard_file, tmp_path, mode):
    pytest.importorskip("imgui_bundle")
    settings = {"red.bots": 3, "blue.bots": 2, "mode": mode}
    timeline = Timeline.live(Match(load_level(yard_file), settings))
    with Viewer(timeline, panels=True, **SMALL) as viewer:
        session = viewer.session
        session.overlays = {entry.name for entry in overlay_entries(session.layers)}
        session.threat = (0.0, 0.0, 0.0)
        for number, camera, tab in zip(range(18), itertools.cycle(CAMERA_MODES), itertools.cycle(TABS)):
            session.select_next_bot()
            session.use_camera(camera)
            viewer.panels.raised_tab = tab
            viewer.panels.tool = {5: "Settings", 9: "Monitors", 13: "Keys"}.get(number)
            for _ in range(10):
                session.playback.step()
            viewer.step(0.05)
            if number % 9 == 8:
                session.seek(timeline.tick - 7)
                viewer.step(0.0)
                session.seek(timeline.last_tick)
        assert not session.notices.error
    write_trace(timeline.recording, tmp_path / "watched.jsonl")
    alone = Match(load_level(yard_file), settings)
    alone.run(timeline.time, trace_to=tmp_path / "alone.jsonl")
    assert b'"spotted"' in (tmp_path / "alone.jsonl").read_bytes()
    assert (tmp_path / "watched.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()


def test_the_why_panel_shows_a_policys_choices_live_and_in_the_past(yard_file):
    pytest.importorskip("imgui_bundle")
    from defilade.tools.viewer.panels.widgets import landmarks

    timeline = Timeline.live(Match(load_level(yard_file), {"red.brain": "random"}))
    for _ in range(40):
        timeline.step()
    with Viewer(timeline, panels=True, visible=False, size=(900, 600)) as viewer:
        viewer.session.playback.paused = True
        viewer.session.select(timeline.match.bots[0].id)
        for tick in (40, 5):
            viewer.session.seek(tick)
            viewer.pixels()
            choices = viewer.session.explanation.blackboard["policy"]["choices"]
            assert len(choices) >= 5 and {f"policy {choice}" for choice in choices} <= landmarks.keys()


def test_the_viewer_starts_without_imgui(yard_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "imgui_bundle", None)
    with Viewer(Timeline.live(Match(load_level(yard_file))), panels=True, **SMALL) as viewer:
        assert np.ptp(viewer.pixels()) > 100
        assert viewer.panels is None
        assert "kills" in viewer.canvas.written


def test_a_users_failing_code_pauses_the_match_and_is_shown(yard_file):
    match = Match(load_level(yard_file))
    match.add_system(lambda world: 1 / (world.tick - 3))
    with Viewer(Timeline.live(match), **SMALL) as viewer:
        for _ in range(5):
            viewer.step(0.1)
        assert viewer.session.playback.paused
        assert any("ZeroDivisionError" in words and "test_app.py" in words for words in viewer.canvas.written)
