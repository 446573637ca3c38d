"""A level that is ready to play on."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from defilade.engine.errors import Problem
from defilade.engine.importing.model import ImportedScene, Marker
from defilade.engine.level.rebuild import Rebuilder
from defilade.engine.level.settings import LevelSettings
from defilade.engine.navigation import Links, NavMesh
from defilade.engine.navigation.bake.geometry import Bounds, Props
from defilade.engine.physics import Physics
from defilade.engine.tactical import CoverSpots, TacticalMap

__all__ = ["Level"]


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    """It never changes, so any number of matches can share one."""

    imported: ImportedScene
    settings: LevelSettings
    physics: Physics
    navmesh: NavMesh  # of the play area only
    tactical: TacticalMap
    cover: CoverSpots
    problems: tuple[Problem, ...]
    all_links: Links  # of the level as built, in the play area or not
    as_built: "Level | None" = field(default=None)  # what this one was changed from
    relocked: frozenset[int] = frozenset()  # the doors that have been locked or unlocked since

    def __repr__(self) -> str:
        return f"<Level {self.name}>"

    @property
    def name(self) -> str:
        return self.imported.name

    @property
    def markers(self) -> tuple[Marker, ...]:
        return self.imported.markers

    @property
    def locked(self) -> frozenset[int]:
        """The nodes of the locked doors, which are walls to the navmesh. Other doors are not in it."""
        return self.imported.fixtures.locked ^ self.relocked

    @cached_property
    def bounds(self) -> Bounds:
        """The least and greatest corners of the play area's ground, as built."""
        if self.as_built:
            return self.as_built.bounds
        corners = self.navmesh.polygons.corners.reshape(-1, 3)
        (x0, y0, z0), (x1, y1, z1) = np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist()
        return (x0, y0, z0), (x1, y1, z1)

    @cached_property
    def props(self) -> tuple[int, ...]:
        """The nodes that can be destroyed or moved."""
        surfaces = ((part.node, part.surface) for part in self.imported.parts)
        return tuple(sorted({node for node, s in surfaces if s.destructible or s.explosive or s.movable}))

    @cached_property
    def has_concealment(self) -> bool:
        """Whether anything hides a body and lets shots through, as a bush does."""
        if self.as_built:
            return self.as_built.has_concealment
        return any(part.surface.concealment >= 1 > part.surface.protection for part in self.imported.parts)

    @cached_property
    def all_ground(self) -> NavMesh:
        """Every walkable surface, roofs and the insides of boxes included."""
        return NavMesh(self.navmesh.tiles, self.navmesh.areas, self.all_links)

    def changed(self, props: Props, locked: Collection[int] | None = None) -> "Level":
        """The level as built, with these nodes moved by an offset or destroyed (None).

        `locked` has the nodes of the doors that are locked, if those are not the ones that were built so.
        """
        built = self.as_built or self
        physics = built.physics.changed(props)
        relocked = frozenset() if locked is None else built.locked.symmetric_difference(locked)
        if not (physics.props or relocked):
            return built
        baked = physics.baked(built.locked ^ relocked)
        doors = {node: None if node in built.locked else (0.0, 0.0, 0.0) for node in sorted(relocked)}
        navmesh = built._rebuilder.navmesh(baked, doors | dict(physics.props))
        disturbed = dict.fromkeys(doors) | dict(physics.props)
        tactical = built.tactical.changed(navmesh, baked, disturbed)
        cover = built.cover.changed(tactical, disturbed)
        return replace(
            built,
            physics=physics,
            navmesh=navmesh,
            tactical=tactical,
            cover=cover,
            as_built=built,
            relocked=relocked,
        )

    @cached_property
    def _rebuilder(self) -> Rebuilder:
        return Rebuilder(self.imported, self.settings, self.navmesh, self.all_links)
