import os
import re
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

from defilade.engine import InputError
from defilade.engine.importing import import_scene
from defilade.engine.level import load_level
from defilade.engine.level.checks import level_problems
from defilade.systems import Match, Settings
from defilade.tools.starter import write_project

BPY_PYTHON = os.environ.get("DEFILADE_BPY_PYTHON", "")


def test_the_starter_passes_its_own_tests(pytester):
    names = write_project(pytester.path)
    pytester.runpytest_subprocess("--defilade-seeds=1", "-p", "no:hypothesispytest").assert_outcomes(passed=4)
    assert not level_problems(load_level(pytester.path / "levels/yard.glb"))
    assert Settings().with_file("settings.toml").blue.brain == "sentry:brain"
    assert set(re.findall(r"^\| `(.*?)`", (pytester.path / "README.md").read_text(), re.M)) <= set(names)


def test_the_starter_mission_is_sound_and_uses_only_what_is_public(tmp_path):
    names = write_project(tmp_path, "mission")
    match = Match(tmp_path / names[0], Settings().with_file(tmp_path / "settings.toml"))
    assert not match.problems and not match.level.problems
    assert set(re.findall(r"^\| `(.*?)`", (tmp_path / "README.md").read_text(), re.M)) <= set(names)
    manual = (Path(__file__).parents[3] / "docs/api.md").read_text(encoding="utf-8")
    code = "".join((tmp_path / name).read_text() for name in names if name.endswith(".py"))
    for module, imported in re.findall(r"^from (defilade\S*) import (.*)", code, re.M):
        assert f"`{module}`" in manual or f"`.{module.rpartition('.')[2]}`" in manual
        assert all(name in getattr(import_module(module), "__all__", [name]) for name in imported.split(", "))


@pytest.mark.slow
def test_the_starter_mission_passes_its_own_tests(pytester):
    write_project(pytester.path, "mission")
    pytester.runpytest_subprocess("--defilade-seeds=1", "-p", "no:hypothesispytest").assert_outcomes(passed=9)


@pytest.mark.skipif(not BPY_PYTHON, reason="set DEFILADE_BPY_PYTHON to a Python that has bpy")
def test_the_starter_missions_script_builds_its_level(tmp_path):
    level = tmp_path / write_project(tmp_path, "mission")[0]
    committed = import_scene(level)
    command = [BPY_PYTHON, tmp_path / "levels/source/build.py", "--", "--out", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    built = import_scene(tmp_path / level.name)
    assert built.scene.paths() == committed.scene.paths()
    assert [marker.options for marker in built.markers] == [marker.options for marker in committed.markers]
    assert built.geometry.area == pytest.approx(committed.geometry.area)


def test_the_workflow_installs_only_from_where_the_user_says(tmp_path):
    write_project(tmp_path)
    workflow = (tmp_path / ".github/workflows/bots.yml").read_text()
    assert re.findall(r"pip install (.*?) ;;", workflow) == ['-- "$DEFILADE_SOURCE" pytest']
    assert workflow.count("pip install") == 1


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match=r"already has README\.md"):
        write_project(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_failure_leaves_no_half_project(tmp_path):
    (tmp_path / ".github").write_text("in the way")
    with pytest.raises(InputError, match="cannot be written"):
        write_project(tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [".github"]
