"""No output replaces an input or another output, and a settings file says what it runs."""

import json
import os
import sys
import typing
from pathlib import Path

import pytest
import typer

from defilade.engine.audio.clips import load_clip
from defilade.tools.cli.app import app
from defilade.tools.cli.files import GuardedCommand

FLOOR = "mtllib paint.mtl\nv -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nusemtl paint\nf 1 2 3 4\n"
GLTF = {"asset": {"version": "2.0"}, "buffers": [{"uri": "rig.bin"}], "images": [{"uri": "skin%20map.png"}]}
FILES = {
    "floor.obj": FLOOR,
    "paint.mtl": "newmtl paint\nmap_Kd paint.png\nmap_Bump -bm 0.5 bumps.png\n",
    "paint.png": "x",
    "bumps.png": "x",
    "rig.gltf": json.dumps(GLTF),
    "rig.bin": "x",
    "skin map.png": "x",
    "mine.toml": "seed = 3\n",
    "orders.toml": "format = 1\n",
    "starts.json": '[{"bots": [{"team": "red", "pos": [0, 0, 0]}]}]',
    "extra.py": "import sys\nprint('it runs', file=sys.stderr)\ndef plugin(match): pass\n",
    "tool": "x",
}


@pytest.fixture
def unharmed(defilade, yard, tmp_path):
    """Runs a command among the files, and checks that it was refused before any bake, and changed none."""

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def unharmed(*command):
        before = contents()
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr("defilade.engine.level.loading.build_level")
            status, _, said = defilade(*command)
        assert (status, "is given as both" in said, contents()) == (2, True, before), said

    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "pew.wav").write_bytes(load_clip("shot").as_wav())
    yield unharmed
    sys.modules.pop("extra", None)


@pytest.mark.parametrize("output", ["run --trace", "run --record", "playtest --report", "view --screenshot"])
@pytest.mark.parametrize(
    ("victim", "given"),
    [
        *((name, "floor.obj") for name in ("floor.obj", "paint.mtl", "paint.png", "bumps.png")),
        *((name, "rig.gltf") for name in ("rig.bin", "skin map.png")),
        *((name, "yard.glb --set kinds.scout.model=rig.gltf") for name in ("rig.gltf", "skin map.png")),
        ("mine.toml", "yard.glb --settings mine.toml"),
        ("starts.json", "yard.glb --starts starts.json"),
        ("starts.json", "yard.glb --set starts=starts.json"),
        ("orders.toml", "yard.glb --set retake.orders=orders.toml"),
        ("pew.wav", "yard.glb --set sounds.shot=pew.wav"),
        ("tool", "yard.glb --set blender=./tool"),
        ("extra.py", "yard.glb --plugin extra.py"),
        ("extra.py", "yard.glb --mode extra:Mode"),
        ("extra.py", "yard.glb --set red.brain=extra.py:brain"),
        ("extra.py", "yard.glb --set bomb.tactics=extra:tactic"),
    ],
)
def test_no_output_replaces_any_kind_of_input(unharmed, output, victim, given):
    unharmed(*output.split(), victim, *given.split())


@pytest.mark.skipif(sys.platform == "win32", reason="links need rights there")
@pytest.mark.parametrize("name", ["soft", "hard", "here/mine.toml", "nowhere/../mine.toml", "MINE.toml"])
def test_nor_does_it_by_another_name(unharmed, name):
    Path("soft").symlink_to("mine.toml")
    Path("hard").hardlink_to("mine.toml")
    Path("here").symlink_to(".")
    unharmed("run", "yard.glb", "--settings", "mine.toml", "--record", name)
    unharmed("run", "yard.glb", "--settings", name, "--record", Path("mine.toml").absolute())


def test_two_outputs_cannot_be_one_file_unless_it_is_a_device(defilade, unharmed):
    unharmed("run", "yard.glb", "--trace", "new", "--record", "./NEW")
    assert defilade("run", "yard.glb", "--seconds", 0, "--trace", os.devnull, "--record", os.devnull)[0] == 0


def test_the_other_commands_keep_their_inputs(defilade, unharmed):
    made = ("run", "floor.obj", "--seconds", 0.1, "--set", "kinds.scout.model=rig.gltf", "--record", "r")
    assert defilade(*made)[0] == defilade(*made)[0] == 0  # an older output is replaced
    for victim in ("r", "floor.obj", "paint.mtl", "rig.bin"):
        unharmed("replay", "r", "--trace", victim)
    unharmed("export", "yard.glb", "--set", "starts=starts.json", "--out", "starts.json")
    unharmed("playtest", "yard.glb", "--against", "floor.obj", "--report", "floor.obj")


def test_both_versions_are_read_before_either_is_baked(unharmed, monkeypatch):
    monkeypatch.delattr("defilade.engine.level.build_level")
    unharmed("playtest", "yard.glb", "--against", "rig.gltf", "--report", "rig.bin")


def test_every_path_option_says_whether_it_is_read_or_written():
    for name, command in typer.main.get_command(app).commands.items():
        assert isinstance(command, GuardedCommand)
        hints = typing.get_type_hints(command.callback)
        paths = [each for each in command.params if hints[each.name] in (Path, Path | None)]
        unclear = [each.name for each in paths if not str(each.metavar).startswith(("OUT", "FILE", "DIR"))]
        assert paths or name not in ("run", "playtest")
        assert not unclear or name == "blender-extension"  # which reads nothing


@pytest.mark.parametrize(
    "command",
    [
        "check yard.glb",
        "run yard.glb",
        "view yard.glb",
        "playtest yard.glb",
        "export yard.glb --out a.json",
        "settings",
    ],
)
def test_a_settings_file_names_its_code_before_any_runs(defilade, unharmed, command):
    Path("theirs.toml").write_text(
        'mode = "extra.py:Missing"\nplugins = ["a.py"]\nblender = "./b"\nkinds.scout.brain = "c:brain"\n'
        'red = { tactics = ["d"], action_tree = "e:tree" }\nbomb.tactics = ["rush", "f:tactic"]\n'
    )
    before, ran, _ = defilade(*command.split(), "--settings", "theirs.toml")[2].partition("it runs")
    names = ("extra.py:Missing", "a.py", "./b", "c:brain", "d", "e:tree", "f:tactic")
    assert ran and "theirs.toml" in before and all(f'"{name}"' in before for name in names)


def test_one_that_runs_nothing_says_nothing(defilade, unharmed):
    Path("theirs.toml").write_text(
        'mode = "extra.py:Replaced"\nred.brain = "fsm"\nretake.orders = "orders.toml"\n'
        'bomb.tactics = ["rush"]\nstarts = "starts.json"\nsounds.shot = "pew.wav"\n'
    )
    status, _, said = defilade(
        "settings", "--settings", "theirs.toml", "--mode", "bomb", "--plugin", "extra.py"
    )
    assert status == 0 and "theirs.toml" not in said
