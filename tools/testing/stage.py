"""Finds and bakes the levels of scenarios, once for all the tests that use them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from defilade.engine.errors import InputError
from defilade.engine.importing import LEVEL_SUFFIXES, Sketch
from defilade.engine.importing.model import ImportedScene
from defilade.engine.level import Level, LevelSettings, build_level, load_level
from defilade.levels import find_level

_KEPT = 24  # levels in memory; other processes share the bakes through the cache folder
_built: dict[tuple[str, str, LevelSettings], Level] = {}


def stage(
    level: Level | Sketch | str | Path, settings: LevelSettings, scale: float, folders: Sequence[Path]
) -> Level:
    if isinstance(level, Level | Sketch) and scale != 1:
        raise InputError(f"{level.name}: scale applies only to a level's file. Save it, and pass its path.")
    if isinstance(level, Level):
        return level
    if isinstance(level, Sketch):
        return _build(level.scene(), settings)
    places = (folder / below for folder in folders for below in ("", "levels"))
    files = (place / f"{level}{suffix}" for place in places for suffix in ("", *LEVEL_SUFFIXES))
    path = next((file for file in files if file.is_file()), None) or find_level(str(level))
    return _load(path.resolve(), path.stat().st_mtime_ns, settings, scale)


@lru_cache(maxsize=_KEPT)
def _load(path: Path, _saved_at: int, settings: LevelSettings, scale: float) -> Level:
    return load_level(path, settings, scale=scale)


def _build(imported: ImportedScene, settings: LevelSettings) -> Level:
    key = (imported.name, imported.digest, settings)
    _built[key] = _built.pop(key) if key in _built else build_level(imported, settings)
    if len(_built) > _KEPT:
        del _built[next(iter(_built))]
    return _built[key]
