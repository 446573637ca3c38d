"""The cache as real processes share it."""

import os
import signal
import subprocess
import sys

import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level

# It stops at its first baked tile until it is told to go on, so that a test can act in the middle of a bake.
BAKER = """
import signal, sys
from defilade.engine.level import load_level

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may start the tests with it ignored
paused = []

def progress(stage, share):
    if share and not paused:
        paused.append(stage)
        print("baking", flush=True)
        sys.stdin.readline()

try:
    print(len(load_level(sys.argv[1], progress=progress).cover))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEFILADE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def yard(tmp_path):
    return Sketch().floor(60, 60).box("Wall", (0, 0, 0), (6, 0.5, 2)).save(tmp_path / "yard.glb")


@pytest.fixture
def start_baker(yard):
    bakers = []

    def start():
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        bakers.append(subprocess.Popen([sys.executable, "-c", BAKER, str(yard)], text=True, **pipes))
        return bakers[-1]

    yield start
    for baker in bakers:
        with baker:
            baker.kill()


def spots_and_whether_baked(path):
    stages = set()
    level = load_level(path, progress=lambda stage, share: stages.add(stage))
    return len(level.cover), "Baking the navmesh" in stages


def test_two_processes_baking_one_level_leave_one_good_file(folder, yard, start_baker):
    bakers = [start_baker(), start_baker()]
    assert [baker.stdout.readline() for baker in bakers] == ["baking\n"] * 2
    for baker in bakers:
        print(file=baker.stdin, flush=True)
    said = [baker.communicate(timeout=60) for baker in bakers]
    assert len(list(folder.iterdir())) == 1
    spots, baked = spots_and_whether_baked(yard)
    assert spots and not baked and said == [(f"{spots}\n", "")] * 2


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_during_a_bake_ends_it_and_leaves_nothing(folder, yard, start_baker):
    baker = start_baker()
    assert baker.stdout.readline() == "baking\n"
    baker.send_signal(signal.SIGINT)
    assert baker.wait(timeout=60) == 130 and baker.communicate() == ("", "")
    assert not list(folder.glob("*"))
    assert spots_and_whether_baked(yard)[1] and not spots_and_whether_baked(yard)[1]


def test_a_match_is_played_though_the_cache_cannot_be_written(folder, yard):
    folder.mkdir(mode=0o555)
    if os.access(folder, os.W_OK):  # as it is for root, and on Windows
        folder.rmdir()
        folder.write_text("a file is in the way")
    command = [sys.executable, "-m", "defilade", "run", str(yard), "--seconds", "0.1", "--bots", "1v1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert not list(folder.glob("*"))
