"""Which code played a match. A recording names it and fingerprints it, but never makes it run."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from defilade import components, engine, systems
from defilade.engine.errors import InputError
from defilade.engine.loading import is_a_model, source_file
from defilade.engine.settings import flattened
from defilade.systems.policies.model import SHIPPED
from defilade.systems.settings import Settings, TeamSettings
from defilade.systems.settings.plugins import PLUGIN

_BUILT_IN_OR_CODE = ("mode", "brain")  # these name code only as module:name, or as a model's file
_PLAIN_TEXT = ("site", "model", "hidden_meshes", "weapon_mesh")


def named_code(settings: Settings) -> dict[str, Any]:
    """The settings that may load a user's code or start a program.

    Any that takes free text is counted among them unless it is known not to, so that a new one is safe.
    """
    return {key: value for key, value in settings.changes().items() if _may_be_code(settings, key, value)}


def runnable(settings: Settings) -> dict[str, Any]:
    """`named_code`, less the orders file and the built-in bomb tactics, which are known to run nothing."""
    return {
        key: value
        for key, value in named_code(settings).items()
        if key != "retake.orders" and (key != "bomb.tactics" or ":" in "".join(value))
    }


def defaults_for(settings: Settings) -> dict[str, Any]:
    """The default of each dotted key, including those of the teams that `settings` adds."""
    return dict(flattened(Settings(teams=dict.fromkeys(settings.teams, TeamSettings()))))


def references(code: Mapping[str, Any]) -> list[str]:
    """All that the result of `named_code` would have `load_object` load."""
    return [one for key, value in code.items() if key != "blender" for one in listed(value)]


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple | list) else [value]


def harmless_settings(recorded: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The recorded settings that this release knows, less those that name code; and those, apart."""
    try:
        settings = Settings().with_values(recorded)
    except InputError:
        settings = Settings()
        for key, value in recorded.items():
            with suppress(InputError):
                settings = settings.with_values({key: value})
    code, defaults = named_code(settings), defaults_for(settings)
    settings = settings.with_values({key: defaults.get(key, "") for key in code})
    code.pop("blender", None)  # it reads levels, and has no part in a match
    return settings, code


def fingerprints(settings: Settings) -> dict[str, str]:
    """Of Defilade, and of the user's files that the settings name, which must have been loaded."""
    files = [file for reference in references(named_code(settings)) if (file := source_file(reference))]
    return {"defilade": own_fingerprint(), "user": _fingerprint(files) if files else ""}


@cache
def own_fingerprint() -> str:
    folders = [Path(package.__path__[0]) for package in (engine, components, systems)]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"), key=Path.as_posix)]
    return _fingerprint(files)


def _may_be_code(settings: Settings, key: str, value: Any) -> bool:
    name = key.rpartition(".")[2]
    if not any(isinstance(one, str) and one for one in listed(value)) or name in _PLAIN_TEXT:
        return False
    if key.startswith(f"{PLUGIN}."):  # only a plugin that the user has allowed reads it
        return False
    if key.startswith("sounds.") or (key.startswith("kinds.") and ".animations." in key):
        return False
    if name == "priority_tree" and value.casefold() in SHIPPED:
        return False
    if name in _BUILT_IN_OR_CODE:
        return ":" in value or is_a_model(value)
    try:
        settings.with_values({key: "no such thing"})
    except InputError:  # it is a choice from a list
        return False
    return True


def _fingerprint(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with suppress(OSError):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
