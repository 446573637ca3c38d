"""Which code played a match. A recording names it and fingerprints it, but never makes it run."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from defilade import components, engine, systems
from defilade.engine.errors import InputError
from defilade.engine.loading import source_file
from defilade.engine.settings import flattened
from defilade.systems.settings import Settings


def named_code(settings: Settings) -> dict[str, Any]:
    """The settings that would load a user's code or start a program."""
    return {
        key: value
        for key, value in flattened(settings)
        if value and (key in ("plugins", "blender") or key.endswith("_tree") or _is_reference(value))
    }


def harmless_settings(recorded: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The recorded settings that this release knows, less those that name code; and those, apart."""
    try:
        settings = Settings().with_values(recorded)
    except InputError:
        settings = Settings()
        for key, value in recorded.items():
            with suppress(InputError):
                settings = settings.with_values({key: value})
    code, defaults = named_code(settings), dict(flattened(Settings()))
    settings = settings.with_values({key: defaults.get(key, "") for key in code})
    code.pop("blender", None)  # it reads levels, and has no part in a match
    return settings, code


def fingerprints(settings: Settings) -> dict[str, str]:
    """Of Defilade, and of the user's files that the settings name, which must have been loaded."""
    references = [
        reference
        for key, value in named_code(settings).items()
        for reference in (value if isinstance(value, tuple) else [value])
        if key != "blender"
    ]
    files = [file for reference in references if (file := source_file(reference))]
    return {"defilade": _own_fingerprint(), "user": _fingerprint(files)}


def _is_reference(value: object) -> bool:
    return isinstance(value, str) and ":" in value


@cache
def _own_fingerprint() -> str:
    folders = [Path(package.__path__[0]) for package in (engine, components, systems)]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"), key=Path.as_posix)]
    return _fingerprint(files)


def _fingerprint(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with suppress(OSError):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
