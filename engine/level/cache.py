"""Bakes kept on disk by content. The cache only saves time: whatever is wrong with it, baking goes on."""

import hashlib
import io
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from defilade.engine.errors import InputError
from defilade.engine.files import atomic_writer
from defilade.engine.importing.model import ImportedScene
from defilade.engine.kernels import _kernels
from defilade.engine.level.settings import LevelSettings
from defilade.engine.navigation.tiles import NATIVE_FILE, RECAST_FILES

__all__ = ["Arrays", "cache_folder", "cache_key", "read_bake", "write_bake"]

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

HEADER = b"defilade bake, format 1\n"
SUFFIX = ".bake"
MOST_BYTES = 1_000_000_000  # past this, the bakes used longest ago are deleted
BAKING_PACKAGES = ("level", "navigation", "physics", "tactical")


def cache_folder() -> Path:
    return Path(os.environ.get("DEFILADE_CACHE") or user_cache_path("defilade", appauthor=False))


def cache_key(imported: ImportedScene, settings: LevelSettings) -> str:
    """Covers all that a bake reads, and nothing else: a new texture or file name changes nothing."""
    digest = hashlib.sha256(HEADER + _code_digest())
    digest.update(repr((settings.body, settings.bake, settings.tactical, imported.markers)).encode())
    digest.update(repr((sorted(imported.area_costs.items()), imported.fixtures)).encode())
    surfaces = {surface: repr(surface) for surface in {part.surface for part in imported.parts}}
    for part in imported.parts:
        digest.update(repr((part.node, surfaces[part.surface], len(part.vertices), len(part.faces))).encode())
        digest.update(np.ascontiguousarray(part.vertices).data)
        digest.update(np.ascontiguousarray(part.faces).data)
    return digest.hexdigest()[:40]


@cache
def _code_digest() -> bytes:
    """A match must not depend on whether the cache was warm, so a bake by other code is never used."""
    engine = Path(__file__).parent.parent
    sources = [path for package in BAKING_PACKAGES for path in sorted((engine / package).rglob("*.py"))]
    digest = hashlib.sha256()
    for path in (*sources, Path(_kernels.__file__), NATIVE_FILE, *RECAST_FILES):
        with suppress(OSError):
            digest.update(path.read_bytes())
    return digest.digest()


def read_bake(key: str) -> Arrays | None:
    path = cache_folder() / (key + SUFFIX)
    try:
        with path.open("rb") as stream:
            header, checksum, payload = stream.read(len(HEADER)), stream.read(32), stream.read()
        if header != HEADER or checksum != _checksum(key, payload):
            return None
        with np.load(io.BytesIO(payload), allow_pickle=False) as archive:
            arrays = dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        path.touch()
    return arrays


def write_bake(key: str, arrays: Arrays) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    payload = buffer.getvalue()
    with suppress(InputError, OSError):
        with atomic_writer(cache_folder() / (key + SUFFIX), durable=False) as stream:  # it has a checksum
            stream.write(HEADER + _checksum(key, payload))
            stream.write(payload)
        _prune(cache_folder())


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + hashlib.sha256(payload).digest()).digest()


def _prune(folder: Path) -> None:
    bakes = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may be pruning too
            status = path.stat()
            if path.suffix == SUFFIX and len(path.stem) == 40:
                bakes.append((status.st_mtime, status.st_size, path))
    total = 0
    for age, (_, size, path) in enumerate(sorted(bakes, reverse=True)):
        total += size
        if age and total > MOST_BYTES:
            path.unlink(missing_ok=True)
