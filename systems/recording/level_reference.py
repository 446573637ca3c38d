"""Names a recording's level by its path and its content, and finds it again."""

from __future__ import annotations

import dataclasses
import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from defilade.engine.errors import InputError
from defilade.engine.files import is_on_a_share
from defilade.engine.importing import ImportedScene, import_scene
from defilade.levels import find_level, shipped_levels


@dataclass(frozen=True, slots=True)
class LevelReference:
    name: str
    scale: float
    digest: str  # of what the importer understood
    path: str = ""  # absolute; empty for a level that was never a file
    relative: str = ""  # to the recording's folder
    checksum: str = ""  # of the file's bytes, which outlasts changes to the importer

    @classmethod
    def of(cls, imported: ImportedScene) -> LevelReference:
        reference = cls(imported.name, imported.scale, imported.digest)
        if not imported.sources:
            return reference
        path = imported.sources[0].resolve().as_posix()
        return dataclasses.replace(reference, path=path, checksum=_checksum(imported.sources))

    def kept_in(self, file: Path) -> LevelReference:
        """The same level, written to `file`."""
        return dataclasses.replace(self, path=file.resolve().as_posix(), checksum=_checksum((file,)))

    def seen_from(self, recording: Path) -> LevelReference:
        relative = ""
        with suppress(ValueError):  # no path, or on another drive
            relative = Path(os.path.relpath(self.path, recording.resolve().parent)).as_posix()
        return dataclasses.replace(self, relative=relative)

    def find(self, recording: Path, given: str | Path | None = None, blender: str = "") -> ImportedScene:
        """Import the level from `given`, or else from wherever a file with its content is."""
        differing = None
        for path in [find_level(given)] if given else self._places(recording):
            imported = import_scene(path, scale=self.scale, blender=blender or None)
            if imported.digest == self.digest or self.checksum == _checksum(imported.sources) != "":
                return imported
            differing = differing or path
        cure = "Give the level as it was then with --level."
        if differing:
            raise InputError(f"{recording}: {differing} is not the level that it was recorded on. {cure}")
        raise InputError(f"{recording}: its level, {self.path or self.name}, is not there. {cure}")

    def _places(self, recording: Path) -> list[Path]:
        name = PureWindowsPath(self.path or self.name).name
        named = [path for path in (self.relative, self.path) if path and not is_on_a_share(path)]
        places = [*(recording.parent / path for path in named), recording.parent / name, Path(name)]
        places += [path for path in shipped_levels().values() if path.name == name]
        return list({os.path.realpath(path): path for path in places if os.path.isfile(path)}.values())  # noqa: PTH113


def _checksum(files: tuple[Path, ...]) -> str:
    try:
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    except OSError:
        return ""
