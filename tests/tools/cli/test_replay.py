import json
import sys

import pytest

from defilade.engine.importing import Sketch
from defilade.tools.cli import main


@pytest.fixture
def defilade(monkeypatch, capsys, tmp_path):
    def defilade(command):
        monkeypatch.setattr(sys, "argv", ["defilade", *command.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    Sketch().floor(10, 10).box("Wall", (0, 0), (2, 0.3, 0.6)).save("yard.glb")
    assert defilade("run yard.glb --scale 2 --bots 2v2 --seconds 2 --trace run.jsonl --record r")[0] == 0
    return defilade


def test_a_replay_gives_the_runs_trace_even_without_its_level(defilade, tmp_path):
    assert defilade("replay r --trace first.jsonl") == (0, "", "")
    (tmp_path / "yard.glb").rename(tmp_path / "moved.glb")
    assert defilade("replay r --trace second.jsonl --level moved.glb") == (0, "", "")
    status, out, said = defilade("replay r --trace third.jsonl --json")
    assert status == 0 and json.loads(out)["seconds"] == 2 and "yard.glb, is not there" in said
    assert len({path.read_bytes() for path in tmp_path.glob("*.jsonl")}) == 1


def test_a_cut_recording_says_so(defilade, tmp_path):
    (tmp_path / "r").write_bytes((tmp_path / "r").read_bytes()[:-20])
    status, _, said = defilade("replay r --trace cut.jsonl")
    assert status == 0 and "cut off" in said and "up to 2 s" in said


def test_mistakes_exit_with_2_and_overwrite_nothing(defilade, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for command, message in {
        "replay nothing --trace t": "cannot be read",
        "replay run.jsonl --trace t": "is a trace, not a recording",
        "replay r --trace r": "given as both",
        "replay r --trace t --level courtyard": "not the level that it was recorded on",
        "replay r --trace t --set red.difficulty=hard": "plays as it was recorded",
        "replay r --at inf": "--at cannot be inf",
        "run yard.glb --record yard.glb": "given as both",
        "run yard.glb --record .": "cannot be written",
        "run yard.glb --record yard.glb/r": "cannot be written",
    }.items():
        status, _, said = defilade(command)
        assert status == 2 and message in said, command
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
