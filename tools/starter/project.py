"""Writes the starter project's files."""

import os
from contextlib import suppress
from pathlib import Path

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.tools.starter.yard import yard

_TEMPLATE = Path(__file__).parent / "template"
_LEVEL = "levels/yard.glb"
# The templates have other names, so that git and pytest do not take them for this project's own.
_FILES = {
    "README.md": "readme.md",
    "sentry.py": "sentry.py",
    "settings.toml": "settings.toml",
    "tests/test_sentry.py": "sentry_tests.py",
    "pytest.ini": "pytest.txt",
    ".github/workflows/bots.yml": "workflow.yml",
    ".gitignore": "ignored.txt",
}


def write_project(folder: Path) -> list[str]:
    """Write all of the files or none, and return their names. Nothing is ever overwritten."""
    names = [_LEVEL, *_FILES]
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError(f"{folder}: already has {', '.join(taken)}. Give a new or empty folder.")
    try:
        yard().save(folder / _LEVEL)
        for name, template in _FILES.items():
            write_atomically(folder / name, (_TEMPLATE / template).read_bytes())
    except BaseException:
        for name in names:  # half a project would stand in the way of a second try
            with suppress(OSError):
                (folder / name).unlink()
        raise
    return names
