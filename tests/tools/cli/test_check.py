import json
import sys

import pytest

from defilade.engine.importing import Sketch
from defilade.tools.cli import main


@pytest.fixture
def check(monkeypatch, capsys):
    def check(*arguments):
        monkeypatch.setattr(sys, "argv", ["defilade", "check", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code, *capsys.readouterr())

    return check


@pytest.fixture
def yard(tmp_path):
    sketch = Sketch().floor(20, 20).box("Wall", (0, 0), (4, 0.5, 1.2)).marker("spawn_red", (0, -8))
    return sketch.marker("spawn_blue", (0, 8)).marker("spawn_blue.001", (3, 8, 6)).save(tmp_path / "yard.glb")


def test_warnings_do_not_fail_a_level(check, yard):
    status, out, _ = check(yard)
    assert status == 0 and "24 triangles" in out and 'warning: "spawn_blue.001" is 6.0 m from' in out


def test_json_follows_the_scale_and_the_settings(check, yard):
    status, out, _ = check(yard, "--json", "--scale", 2)
    report = json.loads(out)
    assert status == 0 and report["geometry"]["max"][:2] == [20, 20] and report["cover_spots"] > 0
    assert [(p["severity"], p["node"], p["position"]) for p in report["problems"]] == [
        ("warning", "spawn_blue.001", [6, 16, 12])
    ]
    wider = json.loads(check(yard, "--json", "--scale", 2, "--set", "bodies.soldier.radius=0.8")[1])
    assert wider["play_area"] < report["play_area"]


def test_a_level_with_no_floor_exits_1_and_still_has_geometry(check, tmp_path):
    status, out, err = check(Sketch().box("Wall", (0, 0), (20, 0.1, 3)).save(tmp_path / "a.glb"), "--json")
    report = json.loads(out)
    assert status == 1 and report["geometry"]["triangles"] == 12 and "no floor" in err
    assert report["problems"][0]["severity"] == "error"


def test_an_unreadable_file_exits_2_with_one_message(check, yard):
    yard.write_bytes(yard.read_bytes()[:100])
    status, out, err = check(yard, "--json")
    assert status == 2 and "geometry" not in json.loads(out) and len(err.splitlines()) == 1
    assert check(yard)[:2] == (2, "")


def test_a_match_that_cannot_be_set_up_is_an_error_in_a_full_report(check, tmp_path):
    status, out, _ = check(Sketch().floor(9, 9).save(tmp_path / "a.glb"), "--json", "--bots", "90v90")
    report = json.loads(out)
    assert (
        status == 1
        and report["geometry"]["triangles"] == 12
        and "no room" in report["problems"][0]["message"]
    )


def test_teams_that_cannot_reach_each_other_exit_1(check, tmp_path):
    sketch = Sketch().floor(20, 20).box("Wall", (0, 0), (20, 0.5, 3)).marker("spawn_red", (0, -8))
    status, _, err = check(sketch.marker("spawn_blue", (0, 8)).save(tmp_path / "a.glb"))
    assert status == 1 and err.startswith("error:") and "cut off" in err


def test_it_gives_the_share_that_bots_reach_unless_told_not_to_explore(check, yard):
    assert "Reach      bots reach" in check(yard)[1] and "Reach" not in check(yard, "--no-explore")[1]
    coverage = json.loads(check(yard, "--json")[1])["coverage"]
    assert coverage["share"] > 0.98 and coverage["player"] == pytest.approx(400, rel=0.03)
    assert json.loads(check(yard, "--json", "--no-explore")[1])["coverage"] is None


def test_findings_fail_a_level_only_when_asked(check, tmp_path):
    sketch = Sketch().floor(20, 20).marker("spawn_red", (0, -8)).marker("spawn_blue", (0, 8))
    bare = sketch.save(tmp_path / "bare.glb")
    status, out, _ = check(bare, "--no-explore")
    assert status == 0 and "finding: Red and blue can shoot each other as they start" in out
    assert "No problems" not in out
    status, out, _ = check(bare, "--no-explore", "--strict", "--json")
    report = json.loads(out)
    assert status == 1 and not report["problems"] and report["findings"][0]["kind"] == "spawn_sightline"
    screened = sketch.box("Screen", (0, 0), (12, 0.5, 3)).save(tmp_path / "screened.glb")
    assert check(screened, "--no-explore", "--strict")[0] == 0


def test_a_kinds_missing_model_is_named(check, tmp_path):
    level = Sketch().floor(20, 20).save(tmp_path / "bare.glb")
    status, out, _ = check(level, "--no-explore", "--set", "kinds.rifleman.model=lost.glb")
    assert status == 0 and 'warning: "kinds.rifleman.model": lost.glb: does not exist' in out
