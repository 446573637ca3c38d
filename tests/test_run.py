"""run.py's decisions. The install itself is exercised by .ci/run."""

import importlib.util
import shutil
from pathlib import Path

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


def test_an_old_python_is_told_so(run, monkeypatch, capsys):
    monkeypatch.setattr(run, "OLDEST_PYTHON", (99, 0))
    assert run.main([]) == 2
    assert "or newer" in capsys.readouterr().err
