"""A level that is ready to play on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.affine import IN_PLACE
from defilade.engine.errors import Problem
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.importing.model import ImportedScene, Marker
from defilade.engine.level.model import FromFile, Model
from defilade.engine.level.rebuild import Rebuilder
from defilade.engine.level.settings import LevelSettings
from defilade.engine.navigation import Links, NavMesh
from defilade.engine.navigation.bake.geometry import Bounds
from defilade.engine.physics import Physics
from defilade.engine.physics.pose import Pose
from defilade.engine.tactical import CoverSpots, TacticalMap
from defilade.engine.tactical.cover.bake import with_cover_beside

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
    copied_doors: tuple[Doorway, ...] = ()  # among the meshes that have been instantiated, as they were built
    in_play: bool = False  # a match has changed it, so a new match starts from `as_built`
    copies: Mapping[int, FromFile] = field(default_factory=dict)  # as given to `changed`

    def __repr__(self) -> str:
        return f"<Level {self.name}>"

    @property
    def name(self) -> str:
        return self.imported.name

    @property
    def markers(self) -> tuple[Marker, ...]:
        return self.imported.markers

    @cached_property
    def locked(self) -> frozenset[int]:
        """The nodes of the locked doors, which are walls to the navmesh. Other doors are not in it."""
        return self.imported.fixtures.locked ^ self.relocked

    @cached_property
    def doors(self) -> tuple[Doorway, ...]:
        """Those that are there, shut, and where their nodes are now."""
        doors, props = self.imported.fixtures.doors + self.copied_doors, self.physics.props
        if not props or all(door.node not in props for door in doors):
            return doors
        return tuple(door.placed(at) for door in doors if (at := props.get(door.node, IN_PLACE)))

    @property
    def has_floor(self) -> bool:
        """Whether it was built with any ground to walk on. If not, it has room for no bots."""
        return bool(len((self.as_built or self).navmesh.polygons))

    @cached_property
    def model(self) -> Model:
        return self.as_built.model if self.as_built else Model(self.imported)

    @cached_property
    def bounds(self) -> Bounds:
        """The least and greatest corners of the play area's ground, as built."""
        if self.as_built:
            return self.as_built.bounds
        if not self.has_floor:
            return self.imported.geometry.min, self.imported.geometry.max
        corners = self.navmesh.polygons.corners.reshape(-1, 3)
        (x0, y0, z0), (x1, y1, z1) = np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist()
        return (x0, y0, z0), (x1, y1, z1)

    @cached_property
    def props(self) -> tuple[int, ...]:
        """The nodes that can be destroyed or moved."""
        return tuple(sorted({part.node for part in self.imported.parts if part.surface.is_prop}))

    @cached_property
    def has_concealment(self) -> bool:
        """Whether anything hides a body and lets shots through, as a bush does."""
        parts = self.physics.parts[len(self.imported.parts) if self.as_built else 0 :]
        if self.as_built and self.as_built.has_concealment:
            return True
        return any(part.surface.concealment >= 1 > part.surface.protection for part in parts)

    @cached_property
    def all_ground(self) -> NavMesh:
        """Every walkable surface, roofs and the insides of boxes included."""
        return NavMesh(self.navmesh.tiles, self.navmesh.areas, self.all_links)

    def posed(self, poses: Mapping[int, Pose | None]) -> "Level":
        """The same in play, with these doors and lifts moved or left out (None). It suits every tick."""
        other = object.__new__(Level)
        vars(other).update(vars(self), physics=self.physics.posed(poses), as_built=self.as_built or self)
        vars(other).update(locked=self.locked, doors=self.doors, in_play=True)
        return other

    def changed(
        self,
        props: Mapping[int, ArrayLike | None],
        locked: Collection[int] | None = None,
        copies: Mapping[int, FromFile] | None = None,
    ) -> "Level":
        """The level as built, with these nodes moved by an offset or a 4x4 matrix, or destroyed (None).

        `locked` has the nodes of the doors that are locked, if those are not the ones that were built so.
        `copies` are meshes that it did not have, under node numbers that it does not use.
        """
        built, copies = self.as_built or self, dict(copies or {})
        physics = built.physics.changed(props, built.model.parts_for(copies) if copies else ())
        relocked = frozenset() if locked is None else built.locked.symmetric_difference(locked)
        if not (physics.props or relocked):
            return built
        physics, locked = physics.in_motion({}, (), physics.poses), built.locked ^ relocked
        if not built.has_floor:
            return replace(built, physics=physics, as_built=built, relocked=relocked, copies=copies)
        baked = physics.baked(locked)
        # Of the doors and lifts, only locked doors are in the bake.
        standing = {
            node: None
            if node in physics.fixtures and node not in locked
            else physics.props.get(node, IN_PLACE)
            for node in sorted({*relocked, *physics.props} & physics.meshes.keys())
        }
        navmesh = built._rebuilder.navmesh(baked, standing)
        disturbed = {
            node: None if at == IN_PLACE and node not in copies else at for node, at in standing.items()
        }
        tactical = built.tactical.changed(navmesh, baked, disturbed)
        cover = built.cover.changed(tactical, disturbed)
        if placed := [node for node, at in disturbed.items() if at]:
            cover = with_cover_beside(cover, tactical, placed)
        return replace(
            built,
            physics=physics,
            navmesh=navmesh,
            tactical=tactical,
            cover=cover,
            as_built=built,
            relocked=relocked,
            copied_doors=built.model.doorways_for(copies) if copies else (),
            copies=copies,
        )

    @cached_property
    def _rebuilder(self) -> Rebuilder:
        return Rebuilder(self.imported, self.settings, self.navmesh, self.all_links)
