"""All that decides what a level file becomes."""

from dataclasses import dataclass, field

from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation import BakeSettings
from defilade.engine.tactical.settings import TacticalSettings

__all__ = ["LevelSettings"]


@dataclass(frozen=True, slots=True)
class LevelSettings:
    body: BodyShape = field(default_factory=BodyShape)  # the navmesh is baked for this one
    bake: BakeSettings = field(default_factory=BakeSettings)
    tactical: TacticalSettings = field(default_factory=TacticalSettings)
    blender: str = ""  # the program that opens .blend files, if it is not on PATH
