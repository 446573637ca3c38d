"""A level's parts, grouped so that moving or destroying a prop rebuilds little or nothing."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Part
from defilade.engine.physics.embree import EmbreeMesh
from defilade.engine.physics.layers import Layer, share_stopped
from defilade.engine.physics.soup import Placement, Soup

if TYPE_CHECKING:
    from defilade.engine.physics.bullet import BulletMesh

__all__ = ["Collider", "ColliderStore", "Placed"]

IN_PLACE: Vec3 = (0.0, 0.0, 0.0)
HEAVY_PART_TRIANGLES = 400  # above this, shifting the rays costs less than rebuilding the moved part
COLLIDERS_KEPT = 32  # for props; enough for a few matches that share a level


class Collider:
    """Some parts as one mesh, handed to each library when first needed."""

    def __init__(self, parts: Sequence[Part], placements: tuple[Placement, ...], embree: bool) -> None:
        self._parts, self._placements, self._embree = parts, placements, embree

    @cached_property
    def single(self) -> "BulletMesh":
        from defilade.engine.physics.bullet import BulletMesh  # Panda3D is slow to import

        return BulletMesh(Soup.of(self._parts, self._placements))

    @cached_property
    def bulk(self) -> "EmbreeMesh | BulletMesh":
        return EmbreeMesh(Soup.of(self._parts, self._placements)) if self._embree else self.single


Placed: TypeAlias = tuple[Collider, Vec3 | None]  # and its offset, where queries must be shifted


class ColliderStore:
    """Shared by a level as built and by every changed copy of it."""

    def __init__(self, parts: Sequence[Part], embree: bool) -> None:
        self.parts = tuple(parts)
        self.rays_cast = 0
        self.stops = np.array(
            [
                [share_stopped(part.surface, layer) * bool(len(part.faces)) for part in parts]
                for layer in Layer
            ]
        )
        self.parts_of: dict[int, list[int]] = {}
        for index, part in enumerate(parts):
            self.parts_of.setdefault(part.node, []).append(index)
        self._props = frozenset(part.node for part in parts if part.surface.is_prop)

        # Layers that hold the same parts, as they do in a level without markup, share one collider.
        def build(placements: tuple[Placement, ...]) -> Collider:
            return Collider(self.parts, placements, embree)

        self._fixed_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._resting_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._moved_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._fixed = lru_cache(COLLIDERS_KEPT)(self._gather_fixed)
        self._resting = lru_cache(COLLIDERS_KEPT)(self._gather_resting)

    def colliders(self, layer: Layer, whole: bool, props: Mapping[int, Vec3 | None]) -> list[Placed]:
        """The parts that stop all of a layer, or those that stop only some of it."""
        changed = frozenset(props)
        placed = self._fixed(layer, whole, changed - self._props) + self._resting(layer, whole, changed)
        light: list[Placement] = []
        for node, offset in props.items():
            if offset is None:
                continue
            for index in self.parts_of[node]:
                if not self._belongs(index, layer, whole):
                    continue
                if len(self.parts[index].faces) > HEAVY_PART_TRIANGLES:
                    placed.append((self._resting_collider(((index, IN_PLACE),)), offset))
                else:
                    light.append((index, offset))
        if light:
            placed.append((self._moved_collider(tuple(light)), None))
        return placed

    def _belongs(self, index: int, layer: Layer, whole: bool) -> bool:
        share = self.stops.item(layer, index)
        return bool(share == 1 if whole else 0 < share < 1)

    def _gather_fixed(self, layer: Layer, whole: bool, changed: frozenset[int]) -> list[Placed]:
        return self._gather(
            self._fixed_collider, layer, whole, frozenset(self.parts_of) - self._props - changed
        )

    def _gather_resting(self, layer: Layer, whole: bool, changed: frozenset[int]) -> list[Placed]:
        return self._gather(self._resting_collider, layer, whole, self._props - changed)

    def _gather(
        self,
        build: Callable[[tuple[Placement, ...]], Collider],
        layer: Layer,
        whole: bool,
        nodes: frozenset[int],
    ) -> list[Placed]:
        indices = sorted(i for node in nodes for i in self.parts_of[node] if self._belongs(i, layer, whole))
        return [(build(tuple((index, IN_PLACE) for index in indices)), None)] if indices else []
