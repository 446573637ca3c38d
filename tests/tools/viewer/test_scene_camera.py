"""`Camera3D`: the match says where the viewer looks from."""

import json

import numpy as np
import pytest

from defilade.engine import Camera3D, InputError, Transform
from defilade.engine.level import load_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.moment import Moments

BOTS = {"red.bots": 1, "blue.bots": 0}


def cutscene(match):
    """From tick 10 to 40, a camera hangs from a crane that turns."""

    def direct(world):
        if world.tick == 5:
            crane = match.tree.add("Crane", Transform((0, 0, 5)))
            match.tree.add("Eye", Transform((0, -10, 0), pitch=-25, roll=10), Camera3D(fov=40), parent=crane)
        if world.tick >= 5:
            match.tree.get_node("Crane").get(Transform).yaw = 3.0 * world.tick
            match.tree.get_node("Crane/Eye").get(Camera3D).current = 10 <= world.tick < 40

    match.add_system(direct, "input")


@pytest.fixture
def timeline(yard_file):
    timeline = Timeline.live(Match(load_level(yard_file), BOTS, plugins=[cutscene]), plugins=[cutscene])
    for _ in range(50):
        timeline.step()
    return timeline


def at_yaw(timeline, yaw):
    return next(t for t in range(50) if (view := timeline.frame(t).camera) and round(view.angles[0]) == yaw)


def test_the_viewer_looks_through_the_current_camera_live_and_in_a_recording(timeline, tmp_path):
    timeline.save(tmp_path / "scene.dfr")
    tick, pictures = at_yaw(timeline, 90), []
    with Viewer(timeline, size=(240, 160), visible=False, quality="fast") as viewer:
        session = viewer.session
        session.playback.paused = True
        for shown in (timeline, Timeline.open(tmp_path / "scene.dfr")):
            session.replace(shown)
            session.seek(45)
            own = viewer.pixels().astype(int)
            assert session.camera.mode == "orbit"
            session.seek(tick)
            pictures.append(viewer.pixels().astype(int))
            assert session.camera.eye == pytest.approx((10, 0, 5), abs=1e-3)
            assert session.camera.field_of_view == pytest.approx(40)
            assert np.abs(pictures[-1] - own).mean() > 10
        assert np.abs(pictures[0] - pictures[1]).mean() < 0.5
        drawn = np.array(viewer.window.base.camera.get_mat())[:3, :3]
        assert drawn == pytest.approx(session.camera.axes, abs=1e-4)
        session.use_camera("top")
        viewer.pixels()
        assert session.camera.is_map


def test_a_player_keeps_the_body_through_a_cutscene(timeline):
    timeline.seek(8)
    with Viewer(timeline, size=(160, 120), visible=False, quality="plain") as viewer:
        viewer.session.play("red")
        modes = []
        for _ in range(12):
            viewer.step(0.1)
            modes.append(viewer.session.camera.mode)
        assert viewer.session.is_playing
        assert (modes[3], modes[-1]) == ("scene", "eyes")


def test_a_camera_moves_smoothly_between_ticks(timeline):
    timeline.seek(at_yaw(timeline, 90))
    assert Moments().at(timeline, 0.5, 0).camera.angles == pytest.approx((88.5, -25, 10), abs=0.01)


def test_the_camera_made_current_last_wins_and_that_is_saved(yard, tmp_path):
    yard.marker("Wide", (0, 0, 9), **{"Camera3D.current": True, "Camera3D.fov": 90})
    yard.marker("Close", (0, 0, 2), components="Camera3D").save(tmp_path / "yard.glb")
    match = Match(tmp_path / "yard.glb", BOTS)
    timeline = Timeline.live(match)
    timeline.step()
    assert timeline.frame().camera.fov == 90
    match.tree.get_node("Level/Close").get(Camera3D).current = True
    twin = Match.restore(json.loads(json.dumps(match.save())), tmp_path / "yard.glb")
    timeline = Timeline.live(twin)
    timeline.step()
    assert timeline.frame().camera.position == (0, 0, 2)
    assert not twin.tree.get_node("Level/Wide").get(Camera3D).current
    twin.tree.get_node("Level/Close").queue_free()
    timeline.step()
    assert timeline.frame().camera is None


def test_an_impossible_field_of_view_names_its_node(yard, tmp_path):
    yard.marker("Wide", (0, 0, 9), **{"Camera3D.fov": 200}).save(tmp_path / "yard.glb")
    with pytest.raises(InputError, match=r"Wide.*fov.*179"):
        Match(tmp_path / "yard.glb", BOTS)
