#!/usr/bin/env python3
"""Set Defilade up in .venv, where that is needed, and run it.

python run.py                  the viewer, with a match running
python run.py ARGUMENTS        the `defilade` command
python run.py test [OPTIONS]   the tests; options go to pytest
python run.py setup            only install, with the tools for development
"""

# Only the standard library, and only syntax that an old Python can read far enough to be told so.
import hashlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)  # as in pyproject.toml
# Prints a Python's version, and whether it has what the install needs.
PROBE = (
    "import importlib.util, os, sys, sysconfig;"
    "has_headers = os.path.exists(sysconfig.get_path('include') + '/Python.h');"
    "print(*sys.version_info[:2], int(has_headers and bool(importlib.util.find_spec('ensurepip'))))"
)
PROBE_SECONDS = 20
BUILD_INPUTS = (
    "pyproject.toml",
    "CMakeLists.txt",
    "cmake/*.cmake",
    "cmake/*/*.py",
    "engine/*/native/*",
)
FAILURE_LINES = 40  # of pip's output, shown when it fails


class SetupError(Exception):
    """Shown as a message, never as a traceback."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # standard output may be someone's --json


def debian_package(suffix: str) -> str:
    return f"sudo apt-get install python{sys.version_info[0]}.{sys.version_info[1]}-{suffix}"


def is_supported(version: "tuple[int, ...]") -> bool:
    return OLDEST_PYTHON <= version <= NEWEST_PYTHON


def other_pythons() -> "list[list[str]]":
    """Commands that may start a supported Python: the environment's own, and then the newest first."""
    own = [[str(PYTHON)]] if is_done("environment", str(ROOT)) else []
    versions = [f"3.{minor}" for minor in range(NEWEST_PYTHON[1], OLDEST_PYTHON[1] - 1, -1)]
    named = [[f"python{version}"] for version in versions] + [["py", f"-{version}"] for version in versions]
    return [*own, *named, ["python3"], ["python"]]


def find_python() -> "list[str]":
    """Each is run, since a name such as pyenv's may stand for a Python that is not there."""
    incomplete = []
    for name, *options in other_pythons():
        command = [shutil.which(name) or name, *options]
        try:
            printed = subprocess.check_output(
                [*command, "-c", PROBE],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=PROBE_SECONDS,
            )
            major, minor, is_complete = map(int, printed.split())
        except (OSError, ValueError, subprocess.SubprocessError):
            continue
        if is_supported((major, minor)):
            if is_complete:
                return command
            incomplete.append(command)
    if incomplete:
        return incomplete[0]  # which will say what it lacks
    oldest, newest = (".".join(map(str, version)) for version in (OLDEST_PYTHON, NEWEST_PYTHON))
    cause = ", for which Panda3D has no wheel" if sys.version_info[:2] > NEWEST_PYTHON else ""
    raise SetupError(
        f"Defilade needs Python {oldest} to {newest}. This is {sys.version.split()[0]}{cause}, and no other "
        f"on PATH will do. Install Python {newest}, or name one that you have: PATH/TO/python run.py"
    )


def switch_python(arguments: "list[str]") -> int:
    command = find_python()
    if command != [str(PYTHON)]:
        say(f"Defilade does not run on Python {sys.version.split()[0]}, so it will use {' '.join(command)}")
    return become([*command, str(ROOT / "run.py"), *arguments])


def environment_is_supported() -> bool:
    """An install that failed on an unsupported Python leaves an environment that is of no use."""
    config = VENV / "pyvenv.cfg"
    found = config.is_file() and re.search(rb"^version\w* = (\d+)\.(\d+)", config.read_bytes(), re.MULTILINE)
    return not found or is_supported((int(found[1]), int(found[2])))


def check_build_tools() -> None:
    if os.name == "nt":
        return  # Visual Studio is not on PATH; CMake finds it, or says that it is missing
    compilers = shlex.split(os.environ.get("CXX", ""))[:1] or ["c++", "g++", "clang++"]
    if not any(shutil.which(compiler) for compiler in compilers):
        cure = "xcode-select --install" if sys.platform == "darwin" else "sudo apt-get install g++"
        raise SetupError(f"No C++ compiler was found, and the Recast binding needs one. Install one: {cure}")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise SetupError(f"Python's C headers are missing. On Debian or Ubuntu: {debian_package('dev')}")


def quietly(command: "list[str]", failure: str) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=ROOT)
    if done.returncode:
        output = done.stdout.decode(errors="replace").splitlines()[-FAILURE_LINES:]
        raise SetupError("\n".join([*output, "", failure]))


def make_environment() -> None:
    if importlib.util.find_spec("ensurepip") is None:
        raise SetupError(f"Python's venv module is incomplete. On Debian or Ubuntu: {debian_package('venv')}")
    say(f"Making a Python environment in {VENV}")
    quietly([sys.executable, "-m", "venv", "--clear", str(VENV)], "Check that you can write to this folder.")


def pip_install(arguments: "list[str]") -> None:
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    quietly(command, "The install failed; the cause is above. docs/install.md lists what it needs.")


def forget_parent_folder() -> None:
    """The editable install puts the checkout's parent on sys.path, where any neighbour could be imported."""
    for path in VENV.glob("[Ll]ib/**/site-packages/*editable*defilade.pth"):
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(line for line in lines if line.startswith(b"import ")))


def is_done(step: str, state: str) -> bool:
    stamp = VENV / f"defilade-{step}.stamp"
    return PYTHON.exists() and stamp.is_file() and stamp.read_bytes() == os.fsencode(state)


def mark_done(step: str, state: str) -> None:
    (VENV / f"defilade-{step}.stamp").write_bytes(os.fsencode(state))


def build_digest() -> str:
    """Python files are used where they lie, so only these can make an install stale."""
    digest = hashlib.sha256()
    for pattern in BUILD_INPUTS:
        for path in sorted(ROOT.glob(pattern)):
            if path.is_file():
                digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def extras_for(arguments: "list[str]") -> "list[str]":
    if arguments[:1] in (["test"], ["setup"]):
        return ["dev"]
    if arguments[:1] == ["bench"]:
        return ["bench", "learn"]
    if any(argument.lower().endswith((".onnx", "=learned", "=cloned")) for argument in arguments):
        return ["learn"] + ["cluster"] * any(argument.startswith("--cluster") for argument in arguments)
    return ["cluster"] if any(argument.startswith("--cluster") for argument in arguments) else []


def set_up(extras: "list[str]") -> None:
    import tomllib

    # An environment does not survive a move.
    if not (is_done("environment", str(ROOT)) and environment_is_supported()):
        check_build_tools()
        make_environment()
        mark_done("environment", str(ROOT))
    digest = build_digest()
    if not is_done("build", digest):
        check_build_tools()
        say("Installing Defilade and compiling its Recast binding. This takes a minute or two.")
        mark_done("build", "unfinished")
        pip_install(["--editable", str(ROOT)])
        forget_parent_folder()
        mark_done("build", digest)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for extra in extras:
        requirements = project["optional-dependencies"][extra]
        if not is_done(extra, repr(requirements)):
            say(f"Installing the '{extra}' extra.")
            pip_install(requirements)
            mark_done(extra, repr(requirements))


def hand_over(arguments: "list[str]") -> int:
    # -P keeps the current folder off sys.path, as the installed commands do.
    command = [str(PYTHON), "-P", "-m", "defilade", *arguments]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        # Many tests start a process, and each would otherwise compile the whole project again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [str(PYTHON), "-P", "-m", "pytest", "-n", "auto", "--maxprocesses", "8", *arguments[1:]]
    os.environ["PATH"] = str(PYTHON.parent) + os.pathsep + os.environ.get("PATH", os.defpath)
    return become(command)


def become(command: "list[str]") -> int:
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals reach the program itself
    return subprocess.call(command)


def main(arguments: "list[str]") -> int:
    try:
        if not is_supported(sys.version_info[:2]):
            return switch_python(arguments)
        set_up(extras_for(arguments))
        return 0 if arguments == ["setup"] else hand_over(arguments)
    except (SetupError, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
