"""A level pickles as its scene and its bake, so that another process need neither read nor bake it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from defilade.engine.errors import Problem
from defilade.engine.importing import ImportedScene
from defilade.engine.level.cache import Arrays
from defilade.engine.level.level import Level
from defilade.engine.level.loading import build_level, from_arrays, to_arrays
from defilade.engine.level.settings import LevelSettings

__all__ = ["reduce_level"]


def reduce_level(level: Level) -> tuple[Callable[..., Level], tuple[Any, ...]]:
    """What a match has done to a level is kept in that match, so such a level comes back as it was built."""
    built = level.as_built or level
    if level is not built and not level.in_play:
        return Level.changed, (built, dict(level.physics.props), level.locked, dict(level.copies))
    if not built.has_floor:
        return partial(build_level, needs_floor=False), (built.imported, built.settings)
    return _restored, (dict(to_arrays(built)), built.imported, built.settings, built.problems)


def _restored(
    arrays: Arrays, imported: ImportedScene, settings: LevelSettings, problems: tuple[Problem, ...]
) -> Level:
    return replace(from_arrays(arrays, imported, settings, ()), problems=problems)
