"""Carries a user's plugins, brains and modes to workers on other machines."""

import hashlib
import site
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from defilade.engine.loading import is_a_model, source_file
from defilade.systems import Settings
from defilade.systems.recording.code import named_code, references


@dataclass(frozen=True)
class UserCode:
    files: dict[str, bytes]  # by "N/path", where N numbers the folder that a file was imported from
    moved: dict[str, str]  # maps each reference to a file to its path in `files`

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()


def gather_user_code(settings: Settings) -> UserCode:
    """The files that the settings name and the loaded modules beside them; not installed packages."""
    folders: list[Path] = []
    files, moved = {}, {}
    for reference in references(named_code(settings)):
        file = source_file(reference)
        if file is None or _is_installed(file.resolve()):
            continue
        file, (where, colon, name) = file.resolve(), _split(reference)
        is_file = where.endswith(".py") or is_a_model(where)
        folder = file.parent if is_file else _import_root(where, file)
        folders += [folder] * (folder not in folders)
        for source in (file, *_loaded_from(folder)):
            files[f"{folders.index(folder)}/{source.relative_to(folder).as_posix()}"] = source.read_bytes()
        if is_file:
            moved[reference] = f"{folders.index(folder)}/{file.name}{colon}{name}"
    return UserCode(files, moved)


class CodeInstaller:
    """Keeps one `UserCode` importable at a time, in a worker that outlives many playtests."""

    def __init__(self) -> None:
        self._digest = ""
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def install(self, code: UserCode, settings: Settings) -> Settings:
        """Copy the code to a temporary folder, and return settings that refer to the copies."""
        if self._folder is None or code.digest != self._digest:
            self._uninstall()
            self._digest, self._folder = code.digest, tempfile.TemporaryDirectory(prefix="defilade-code-")
            for name, content in code.files.items():
                (self._root / name).parent.mkdir(parents=True, exist_ok=True)
                (self._root / name).write_bytes(content)
            sys.path += [str(folder) for folder in sorted(self._root.iterdir())]
        moved = {reference: f"{self._root}/{copy}" for reference, copy in code.moved.items()}
        values: dict[str, Any] = {
            key: [moved.get(one, one) for one in value]
            if isinstance(value, tuple)
            else moved.get(value, value)
            for key, value in named_code(settings).items()
        }
        return settings.with_values(values)

    @property
    def _root(self) -> Path:
        assert self._folder is not None
        return Path(self._folder.name).resolve()

    def _uninstall(self) -> None:
        if self._folder is None:
            return
        root = str(self._root)
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(root)]
        for name in [name for name, file in _module_files().items() if file.startswith(root)]:
            del sys.modules[name]
        self._folder.cleanup()


def _split(reference: str) -> tuple[str, str, str]:
    parts = reference.rpartition(":")
    return parts if parts[1] and parts[2].isidentifier() else (reference, "", "")


def _import_root(module: str, file: Path) -> Path:
    return file.parents[min(module.count(".") + (file.stem == "__init__"), len(file.parents) - 1)]


def _module_files() -> dict[str, str]:
    files = {
        name: getattr(module, "__dict__", {}).get("__file__") for name, module in sys.modules.copy().items()
    }
    return {name: file for name, file in files.items() if isinstance(file, str)}


def _loaded_from(folder: Path) -> list[Path]:
    """The modules that were found by looking in that folder."""
    files = {name: Path(file) for name, file in _module_files().items() if file.endswith(".py")}
    inside = {name: file for name, file in files.items() if file.is_relative_to(folder) and file.is_file()}
    return sorted(file for name, file in inside.items() if _import_root(name, file) == folder)


def _is_installed(file: Path) -> bool:
    homes = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    homes += [str(Path(path).parent) for name, path in _module_files().items() if name == "defilade.systems"]
    return any(file.is_relative_to(Path(home).resolve()) for home in homes)
