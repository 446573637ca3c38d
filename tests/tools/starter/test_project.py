import re

import pytest

from defilade.engine import InputError
from defilade.engine.level import load_level
from defilade.engine.level.checks import level_problems
from defilade.systems import Settings
from defilade.tools.starter import write_project


def test_the_starter_passes_its_own_tests(pytester):
    names = write_project(pytester.path)
    pytester.runpytest_subprocess("--defilade-seeds=1", "-p", "no:hypothesispytest").assert_outcomes(passed=4)
    assert not level_problems(load_level(pytester.path / "levels/yard.glb"))
    assert Settings().with_file("settings.toml").blue.brain == "sentry:brain"
    assert set(re.findall(r"^\| `(.*?)`", (pytester.path / "README.md").read_text(), re.M)) <= set(names)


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
