"""run.py's decisions. The install itself is exercised by .ci/run."""

import importlib.util
import os
import shutil
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """run.py in a small checkout, with the commands that it runs recorded in `run.commands`."""
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "engine/navigation/native").mkdir(parents=True)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands = []

    def record(command, failure):
        module.commands.append(" ".join(command))
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()

    monkeypatch.setattr(module, "quietly", record)
    monkeypatch.setattr(module, "hand_over", lambda arguments: 0)
    return module


def steps(run, *arguments):
    run.commands.clear()
    assert run.main(list(arguments)) == 0
    words = ("-m venv", "--editable", "pytest-xdist")
    return [next(word for word in words if word in command) for command in run.commands]


def test_it_installs_only_what_is_missing_or_stale(run):
    assert steps(run) == ["-m venv", "--editable"]
    assert steps(run, "run", "courtyard") == []
    assert steps(run, "test") == ["pytest-xdist"]
    assert steps(run, "test") == []
    (run.ROOT / "engine/navigation/native/new.cpp").write_text("int added;")
    assert steps(run, "test") == ["--editable"]


def test_an_interrupted_install_is_done_again(run, monkeypatch):
    def interrupt(arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run, "pip_install", interrupt)
        assert run.main([]) == 130
    assert steps(run) == ["--editable"]


@pytest.mark.skipif(shutil.which("c++") is None, reason="Windows leaves the search to CMake")
def test_a_missing_compiler_is_named_before_anything_is_installed(run, monkeypatch, capsys):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert run.main([]) == 2
    assert "No C++ compiler" in capsys.readouterr().err
    assert run.commands == []


def test_its_range_of_pythons_is_the_packages(run):
    (_, oldest), (_, newest) = run.OLDEST_PYTHON, run.NEWEST_PYTHON
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


@pytest.fixture
def pythons(run, tmp_path, monkeypatch):
    """Pretends to be a version of Python, with stand-ins on PATH. Returns the commands handed over to."""
    if os.name == "nt":
        pytest.skip("the stand-ins are shell scripts")

    def pythons(version, scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        this = SimpleNamespace(version_info=version, version=".".join(map(str, version)), stderr=sys.stderr)
        monkeypatch.setattr(run, "sys", this)
        monkeypatch.setattr(run, "become", lambda command: started.append(command) or 0)
        return started

    started = []
    return pythons


@pytest.mark.parametrize("version", [(3, 9, 0), (3, 15, 0)])
def test_an_unsupported_python_hands_over_to_the_newest_that_works(run, pythons, version):
    broken, headerless = "exit 127", "echo 3 13 0"
    found = {
        "python3.14": broken,
        "python3.13": headerless,
        "python3.12": "echo 3 12 1",
        "python3.11": "echo 3 11 1",
    }
    started = pythons(version, found)
    assert run.main(["run", "my level.glb"]) == 0
    assert started == [[str(run.ROOT / "python3.12"), str(run.ROOT / "run.py"), "run", "my level.glb"]]
    assert run.commands == []


@pytest.mark.parametrize(("version", "blames_panda"), [((3, 9, 0), False), ((3, 15, 0), True)])
def test_with_no_supported_python_it_says_why(run, capsys, pythons, version, blames_panda):
    started = pythons(version, {"python3": "echo 3 15 1", "python": "echo nonsense"})
    assert run.main([]) == 2
    message = capsys.readouterr().err
    assert "3.11 to 3.14" in message and ("Panda3D" in message) == blames_panda
    assert started == run.commands == []


def test_a_real_python_answers_the_probe(run, monkeypatch):
    monkeypatch.setattr(run, "other_pythons", lambda: [["no-such-python"], [sys.executable]])
    assert run.find_python() == [sys.executable]


@pytest.mark.parametrize(("version", "remade"), [("3.15.0", True), ("3.12.1", False)])
def test_an_environment_of_an_unsupported_python_is_made_again(run, version, remade):
    steps(run)
    (run.VENV / "pyvenv.cfg").write_text(f"home = /usr/bin\nversion = {version}\n")
    assert ("-m venv" in steps(run)) == remade
