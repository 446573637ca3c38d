"""A level for a scene that has nothing to walk on: it has rays and meshes, and room for no bots."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from defilade.engine.errors import Problem
from defilade.engine.importing import ImportedScene, Sketch
from defilade.engine.level.level import Level
from defilade.engine.level.settings import LevelSettings
from defilade.engine.physics import Physics

__all__ = ["floorless_level"]

PAD = 16.0  # body radii across


def floorless_level(
    imported: ImportedScene, settings: LevelSettings, cause: str, build: Callable[..., Level]
) -> Level:
    """Every point must lie in some cell, so its tactical map is that of a pad which is not there."""
    side = PAD * settings.body.radius
    pad = build(Sketch().floor(side, side).scene(), settings, cache=False)
    navmesh = pad.navmesh.trimmed(np.zeros(len(pad.all_ground.polygons), np.bool_), pad.all_links)
    problems = (*imported.problems, Problem("warning", f"{cause} Until then it has no bots."))
    return replace(
        pad, imported=imported, physics=Physics(imported.parts), navmesh=navmesh, problems=problems
    )
