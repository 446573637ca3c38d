import json
import sys
from pathlib import Path

import pytest

from defilade.engine.importing import Sketch
from defilade.systems import Settings, policies
from defilade.tools.cli import main
from defilade.tools.playtest.user_code import gather_user_code


@pytest.fixture
def defilade(monkeypatch, capfd, tmp_path):
    def defilade(command):
        monkeypatch.setattr(sys, "argv", ["defilade", *command.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code, *capfd.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for name in ("mirrored", "unfair"):
        sketch = Sketch().floor(16, 24)
        for team, side in (("red", -1), ("blue", 1)):
            is_exposed = (name, team) == ("unfair", "red")  # with no wall, and facing away
            for number, x in enumerate((-3, 3)):
                sketch.marker(
                    f"spawn_{team}.{number:03}", (x, 10 * side), 180 if is_exposed else 90 + 90 * side
                )
            if not is_exposed:
                sketch.box(f"Wall {team}", (0, 8.5 * side), (10, 0.5, 1.15))
        sketch.save(f"{name}.glb")
    return defilade


def test_it_finds_the_bias_of_an_unfair_level_and_none_on_a_mirrored_one(defilade, tmp_path):
    options = "--bots 2v2 --seconds 10 --seed 11"
    status, out, said = defilade(
        f"playtest mirrored.glb --against unfair.glb {options} --matches 16 --workers 2 "
        "--max-win-rate 75% --report r.html --markdown r.md --json"
    )
    mirrored = json.loads(out)
    assert mirrored["balance"]["favours"] is None and mirrored["against"]["balance"]["favours"] == "blue"
    assert mirrored["balance"]["red"]["count"] and mirrored["balance"]["blue"]["count"]

    changes = {change["measure"]: change for change in mirrored["changes"]}
    lead, length = changes["Red's kills less blue's"], changes["Seconds in a round"]
    assert lead["significant"] and lead["difference"] < -1 and not length["significant"]

    (breach,) = mirrored["breaches"]
    assert status == 1 and breach.startswith("unfair.glb: Blue won") and breach in said
    first, second = (tmp_path / "r.html").read_text(encoding="utf-8").split('class="variant"')[1:]
    assert "Favours" not in first and "Favours blue" in second

    assert mirrored["versions"] == ["mirrored.glb", "unfair.glb"]
    assert {"node": "Wall red", "how": "removed"} in mirrored["changed_objects"]
    summary = (tmp_path / "r.md").read_text(encoding="utf-8")
    assert "| Mean of | mirrored.glb | unfair.glb |" in summary and "Wall red (removed)" in summary

    alone = json.loads(defilade(f"run mirrored.glb {options} --json")[1])
    del alone["timing"]
    assert mirrored["matches"][0] == alone and mirrored["seeds"] == list(range(11, 27))


def test_comparing_settings_with_a_plugin_that_prints_and_raises(defilade, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "def plugin(match):\n"
        "    print('hello')\n"
        "    match.add_system(lambda world: 1 / (world.seed != 2 or match.settings.red.cover))\n"
    )
    status, out, said = defilade(
        "playtest mirrored.glb --against-set red.cover=false --matches 3 --seconds 1 --workers 1 "
        "--plugin chatty.py"
    )
    del sys.modules["chatty"]
    assert "mirrored.glb, red.cover=True: 3 matches" in out and "red.cover=False: 2 matches" in out
    assert status == 1 and "red.cover=False: Seed 2 failed: ZeroDivisionError" in said and "hello" not in out


def test_mistakes_exit_with_2_before_any_match(defilade):
    for options, message in {
        "--matches 0": "--matches",
        "--max-win-rate 140": "not a share",
        "--report mirrored.glb": "given as both",
        "--report mirrored.glb/r.html": "cannot be written",
        "--against-set red.covr=false": 'Did you mean "red.cover"',
        "--against-set seed=5": "same ones",
        "--against nowhere.glb": "no such file",
    }.items():
        status, _, said = defilade(f"playtest mirrored.glb {options}")
        assert status == 2 and message in said and "played." not in said, options


def test_a_policys_file_is_compared_like_any_brain(defilade, tmp_path):
    pytest.importorskip("onnxruntime")
    shipped = Path(policies.__file__).with_name("shipped") / "cloned.onnx"
    (tmp_path / "mine.onnx").write_bytes(shipped.read_bytes())
    options = "--bots 2v2 --seconds 4 --matches 2 --workers 1 --json"
    status, out, _ = defilade(
        f"playtest mirrored.glb --set red.brain=./mine.onnx --against-set red.brain=random {options}"
    )
    assert (status, json.loads(out)["failures"]) == (0, [])
    code = gather_user_code(Settings().with_values({"red.brain": "./mine.onnx"}))
    assert (
        code.files[code.moved["./mine.onnx"]] == shipped.read_bytes()
    )  # for a cluster, and the journal's key
