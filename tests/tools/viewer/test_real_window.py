"""The viewer in a real window under Xvfb, driven by xdotool as a user would drive it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

WIDTH, HEIGHT = 800, 500
PATIENCE = 120  # seconds; only a failure waits this long
STILL_BOTS = """
def plugin(match):
    def restrain(world):
        for bot in match.bots:
            held = bot.restraints
            held.mind = held.movement = held.aim = held.trigger = not bot.soldier.player
    match.add_system(restrain, "input")
"""


class User:
    def __init__(self, folder, environment, process):
        self.folder, self.environment, self.process = folder, environment, process

    def until(self, holds):
        deadline, state = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline and self.process.poll() is None:
            if (self.folder / "state.json").exists():
                state = json.loads((self.folder / "state.json").read_text())
                if holds(state):
                    return state
            time.sleep(0.02)
        pytest.fail(f"It never happened. {state}\n{(self.folder / 'log').read_text()}")

    @property
    def state(self):
        return self.until(lambda _: True)

    def do(self, *words):
        """Returns once the viewer has drawn whole frames since."""
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True, timeout=PATIENCE)
        frame = self.state["frame"]
        return self.until(lambda state: state["frame"] > frame + 3)

    def point(self, x, y):
        return self.do("mousemove", round(x), round(y))

    def point_at(self, control, share=0.5):
        left, top, right, bottom = self.until(lambda state: control in state["controls"])["controls"][control]
        return self.point(left + (right - left) * share, (top + bottom) / 2)

    def click(self, control):
        self.point_at(control)
        return self.do("click", 1)


@pytest.fixture(scope="module")
def display():
    reading, writing = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writing),
        "-screen",
        "0",
        f"{WIDTH}x{HEIGHT}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        with os.fdopen(reading) as told:
            number = told.readline().strip()
        yield f":{number}"
        server.terminate()


@contextmanager
def viewer(display, folder, level, *options):
    (folder / "still.py").write_text(STILL_BOTS)
    environment = os.environ | {"DISPLAY": display, "DEFILADE_CONFIG": str(folder)}
    script = Path(__file__).with_name("reporting_viewer.py")
    command = [sys.executable, script, folder / "state.json", "view", level, "--bots", "1v1", *options]
    command += ["--plugin", "still.py", "--size", f"{WIDTH}x{HEIGHT}", "--quality", "plain"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            user = User(folder, environment, process)
            user.until(lambda state: state["frame"] > 2)
            yield user
        finally:
            process.kill()


@pytest.fixture(scope="module")
def watching(display, yard_file, tmp_path_factory):
    pytest.importorskip("imgui_bundle")
    with viewer(display, tmp_path_factory.mktemp("watching"), yard_file, "--at", "10") as user:
        yield user


@pytest.fixture
def user(watching):
    """In front of a paused match, with nothing selected and the whole level in view."""
    watching.point(WIDTH - 5, 45)
    watching.do("key", "Escape", "Escape", "1", "f")
    if not watching.state["paused"]:
        watching.do("key", "p")
    return watching


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xprop"), reason="needs xprop")
def test_the_panels_follow_the_displays_scale_and_still_take_clicks(display, yard_file, tmp_path):
    pytest.importorskip("imgui_bundle")
    xprop = ["xprop", "-display", display, "-root"]
    subprocess.run(
        [*xprop, "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi:\t144"], check=True
    )
    try:
        with viewer(display, tmp_path, yard_file) as user:
            left, top, right, bottom = user.state["controls"]["toolbar Map"]
            user.point((left + right) / 2 * 1.5, (top + bottom) / 2 * 1.5)
            assert user.do("click", 1)["camera"] == "top"
    finally:
        subprocess.run([*xprop, "-remove", "RESOURCE_MANAGER"], check=True)


def test_the_player_walks_and_shoots_a_bot_dead(display, yard_file, tmp_path):
    with viewer(
        display,
        tmp_path,
        yard_file,
        "--play",
        "--no-panels",
        "--set",
        "kinds.rifleman.health=20",
        "--set",
        "respawn_delay=999",
    ) as user:
        assert user.until(lambda state: state["has_mouse"])["playing"]
        start = user.state["bots"]["Red 1"]["position"]
        user.do("key", "w")
        user.until(lambda state: state["bots"]["Red 1"]["position"][1] > start[1])
        for _ in range(20):
            x, y = user.state["bots"]["Blue 1"]["pixel"]
            user.do("mousemove_relative", "--", round((x - WIDTH / 2) * 0.9), round((y - HEIGHT / 2) * 0.9))
            if user.do("click", "--repeat", 2, "--delay", 120, 1)["score"] == [1, 0]:
                break
        state = user.state
        assert state["score"] == [1, 0]
        assert {"You", "killed", "Blue 1"} <= set(state["written"])
        state = user.do("key", "Escape")
        assert state["paused"]
        assert not state["has_mouse"]


def test_clicking_a_bot_selects_it_and_shows_its_trees(user):
    assert "Why" not in user.state["controls"]
    user.point(*user.state["bots"]["Blue 1"]["pixel"])
    state = user.do("click", 1)
    assert state["selected"] == "Blue 1"
    assert any(control.startswith("tree ") for control in state["controls"])
    assert user.do("key", "Escape")["selected"] == ""


def test_an_overlay_is_toggled_from_the_menu_and_by_its_key(user):
    assert "Walkable" not in user.state["written"]
    assert "Walkable" in user.click("overlay navmesh")["written"]
    assert "Walkable" not in user.do("key", "n")["written"]


def test_the_timeline_scrubs_both_ways_and_steps_by_one_tick(user):
    user.point_at("track", 0.25)
    middle = user.do("mousedown", 1)["tick"]
    earlier, later = user.point_at("track", 0.1)["tick"], user.point_at("track", 0.3)["tick"]
    user.do("mouseup", 1)
    assert 0 < earlier < middle < later < user.state["last_tick"]
    assert user.do("key", "comma")["tick"] == later - 1
    assert user.click("step")["tick"] == later


def test_hovering_names_the_cell_and_a_threat_can_be_dropped(user):
    x, y = user.state["bots"]["Red 1"]["pixel"]
    user.point(x + 20, y)
    assert any(": cell " in words for words in user.do("key", "g")["written"])
    assert any(words.startswith("Threat: ") for words in user.do("key", "g", "g", "g", "g", "t")["written"])


def test_a_value_typed_in_the_inspector_changes_the_match_and_its_keys_do_nothing_else(user):
    user.do("key", "Tab")
    user.click("Inspector")
    user.point_at("Health.current")
    user.do("keydown", "ctrl")
    user.do("click", 1)
    user.do("keyup", "ctrl")
    user.do("type", "32")
    state = user.do("key", "Return")
    assert state["bots"]["Red 1"]["health"] == 32
    assert state["camera"] == "orbit"
    user.click("Why")


def test_a_key_can_be_rebound_and_is_saved(user):
    user.click("toolbar Keys")
    user.click("bind forward")
    user.do("key", "i")
    assert json.loads((user.folder / "viewer.json").read_text())["keys"] == {"forward": ["i"]}
    user.click("Default keys")
    user.click("toolbar Keys")
    assert json.loads((user.folder / "viewer.json").read_text())["keys"] == {}


def test_the_level_is_walked_up_the_stairs(user):
    user.do("key", "6")
    face(user, -90)
    assert user.state["feet"][2] < 0.1
    x, _, z = hold(user, "w", lambda state: state["feet"][0] > 11.5)["feet"]
    assert x > 11.5
    assert z == pytest.approx(2, abs=0.1)


def hold(user, key, holds):
    user.do("keydown", key)
    user.until(holds)
    return user.do("keyup", key)


def face(user, yaw):
    """Turn with the mouse, in steps that keep the pointer inside the window."""
    for _ in range(30):
        turn = (user.state["yaw"] - yaw + 180) % 360 - 180
        if abs(turn) < 1:
            return
        user.do("mousemove_relative", "--", max(-250, min(round(turn / 0.14), 250)), 0)
    pytest.fail("The mouse did not turn the camera.")
