"""A level file made ready to play: its physics, the navmesh of its play area, and its tactical map."""

import copyreg

from defilade.engine.level.cache import cache_folder
from defilade.engine.level.level import Level
from defilade.engine.level.loading import build_level, load_level
from defilade.engine.level.model import load_scene
from defilade.engine.level.pickling import reduce_level
from defilade.engine.level.settings import LevelSettings

copyreg.pickle(Level, reduce_level)

__all__ = ["Level", "LevelSettings", "build_level", "cache_folder", "load_level", "load_scene"]
