"""Writes a starter project's files."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import defilade.levels
from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.engine.settings import named
from defilade.tools.starter.yard import yard

_HERE = Path(__file__).parent
_LEVEL_SOURCE = Path(defilade.levels.__file__).parent / "source"
MISSION_LEVEL = _HERE / "mission/relay.glb"
_KIT = (
    "relay", "build", "__init__", "architecture", "fixtures", "furniture", "machinery", "palette", "props",
    "shape", "sheds", "stage", "steelwork", "textures",
)  # fmt: skip


# The templates have other names, so that git and pytest do not take them for this project's own.
_SHARED = {
    "pytest.ini": _HERE / "template/pytest.txt",
    ".github/workflows/bots.yml": _HERE / "template/workflow.yml",
    ".gitignore": _HERE / "template/ignored.txt",
}
# Each file is copied from a path, or saved by a function. The level comes first.
TEMPLATES: dict[str, dict[str, Path | Callable[[Path], object]]] = {
    "bots": {
        "levels/yard.glb": lambda path: yard().save(path),
        "README.md": _HERE / "template/readme.md",
        "sentry.py": _HERE / "template/sentry.py",
        "settings.toml": _HERE / "template/settings.toml",
        "tests/test_sentry.py": _HERE / "template/sentry_tests.py",
        **_SHARED,
    },
    "mission": {
        "levels/relay.glb": MISSION_LEVEL,
        **{f"levels/source/{name}.py": _LEVEL_SOURCE / f"{name}.py" for name in _KIT},
        "README.md": _HERE / "mission/readme.md",
        "settings.toml": _HERE / "mission/settings.toml",
        "tests/test_mission.py": _HERE / "mission/mission_tests.py",
        "tests/pilot.py": _HERE / "mission/pilot.py",
        **_SHARED,
    },
}


def write_project(folder: Path, template: str = "bots") -> list[str]:
    """Write all of the files or none, and return their names. Nothing is ever overwritten."""
    files = named(TEMPLATES, template, "--template")
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise InputError(f"{folder}: already has {', '.join(taken)}. Give a new or empty folder.")
    try:
        for name, source in files.items():
            if isinstance(source, Path):
                write_atomically(folder / name, source.read_bytes())
            else:
                source(folder / name)
    except BaseException:
        for name in files:  # half a project would stand in the way of a second try
            with suppress(OSError):
                (folder / name).unlink()
        raise
    return list(files)
