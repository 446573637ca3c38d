import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.tools.cli.app import app

SMALL = ("--size", "320x200", "--bots", "1v1")


@pytest.fixture
def level(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)
    Sketch().floor(20, 20).box("Block", (0, 0, 0), (3, 3, 2)).save(tmp_path / "block.glb")
    return "block.glb"


def defilade(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def picture(path):
    with Image.open(path) as image:
        assert (image.format, image.mode) == ("PNG", "RGB")
        return np.array(image)


def test_a_screenshot_needs_no_display_and_a_replay_gives_the_same_one(level):
    defilade("view", level, *SMALL, "--at", "2", "--screenshot", "live.png", "--record", "match.rec")
    defilade("replay", "match.rec", *SMALL[:2], "--at", "2", "--screenshot", "again.png")
    defilade("replay", "match.rec", *SMALL[:2], "--at", "1", "--screenshot", "earlier.png")
    live = picture("live.png").astype(int)
    assert live.shape == (200, 320, 3)
    assert len(np.unique(live.reshape(-1, 3), axis=0)) > 300
    assert (np.abs(live - picture("again.png")) > 40).sum() < (
        np.abs(live - picture("earlier.png")) > 40
    ).sum() / 5


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--overlay", "navmehs", 'Did you mean "navmesh"'),
        ("--select", "green 1", "--select"),
        ("--cut", "high", "Give a height"),
        ("--size", "big", "1280x720"),
        ("--at", "inf", "--at"),
    ],
)
def test_a_bad_option_is_named(level, option, value, message):
    with pytest.raises(InputError, match=message):
        defilade("view", level, *SMALL, "--quality", "plain", "--screenshot", "out.png", option, value)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_window_without_a_display_suggests_a_screenshot(level):
    with pytest.raises(InputError, match="--screenshot"):
        defilade("view", level)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display and OpenGL")
def test_with_no_display_and_no_opengl_the_bare_command_plays_and_saves_a_picture(level, tmp_path):
    no_opengl = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    command = [sys.executable, "-c", "from defilade.tools.cli import main; main()"]
    done = subprocess.run(command, env=no_opengl, capture_output=True, text=True, check=True)
    assert "no display" in done.stdout
    assert "Kills: red" in done.stdout
    assert picture("defilade.png").std() > 30
