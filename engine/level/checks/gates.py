"""Locked doors and movable gates, which shut a way only until the game opens it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.errors import UnplayableLevel
from defilade.engine.level import build_level
from defilade.engine.level.checks.territory import Territory
from defilade.engine.navigation import NavMesh, PathStatus
from defilade.engine.physics import Layer, Physics


class Gates:
    def __init__(self, territory: Territory) -> None:
        self._territory, imported = territory, territory.level.imported
        locked = imported.fixtures.locked
        self._parts = [
            part
            for part in imported.parts
            if part.surface.solid and (part.surface.movable or part.node in locked)
        ]

    def between(self, start: Vec3, end: Vec3) -> list[str]:
        """The gates on the way that there would be if all of them were open. Empty if there would be none."""
        if not self._parts or self._opened is None:
            return []
        path = self._opened.path(start, end)
        if path.status is not PathStatus.COMPLETE or len(path.points) < 2:
            return []
        waists = np.array(path.points) + self._territory.waist
        met = Physics(self._parts).cast(waists[:-1], waists[1:], Layer.MOVEMENT).part
        paths = self._territory.level.imported.scene.paths()
        return list(dict.fromkeys(paths[self._parts[part].node] for part in met[met >= 0].tolist()))

    @cached_property
    def _opened(self) -> NavMesh | None:
        level, gone = self._territory.level, {part.node for part in self._parts}
        imported = level.imported
        doors = tuple(door for door in imported.fixtures.doors if door.node not in gone)
        parts = tuple(part for part in imported.parts if part.node not in gone)
        opened = replace(imported, parts=parts, fixtures=replace(imported.fixtures, doors=doors))
        try:
            return build_level(opened, level.settings, cache=False).all_ground
        except UnplayableLevel:
            return None
