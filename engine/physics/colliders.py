"""A level's parts, grouped so that moving or destroying a prop rebuilds little or nothing."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Part
from defilade.engine.physics.embree import EmbreeMesh
from defilade.engine.physics.layers import Layer, share_stopped
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.physics.soup import Placement, Soup

if TYPE_CHECKING:
    from defilade.engine.physics.bullet import BulletMesh

__all__ = ["Collider", "ColliderStore", "Placed"]

HEAVY_PART_TRIANGLES = 400  # above this, shifting the rays costs less than rebuilding the moved part
COLLIDERS_KEPT = 32  # for props; enough for a few matches that share a level


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Panda3D turns a Ctrl-C that comes while it is being imported into some other error."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed.is_set():
            signal.raise_signal(signal.SIGINT)


class Collider:
    """Some parts as one mesh, handed to each library when first needed."""

    def __init__(self, parts: Sequence[Part], placements: tuple[Placement, ...], embree: bool) -> None:
        self._parts, self._placements, self._embree = parts, placements, embree

    @cached_property
    def single(self) -> "BulletMesh":
        with _ctrl_c_deferred():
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
        self.fixtures = {part.node: part.surface.fixture for part in parts if part.surface.moves}
        self._props = frozenset(part.node for part in parts if part.surface.is_prop).difference(self.fixtures)

        # Layers that hold the same parts, as they do in a level without markup, share one collider.
        def build(placements: tuple[Placement, ...]) -> Collider:
            return Collider(self.parts, placements, embree)

        self._fixed_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._resting_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._moved_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._door_collider = lru_cache(COLLIDERS_KEPT)(build)
        self._lift_collider = lru_cache(None)(build)
        self._fixed = lru_cache(COLLIDERS_KEPT)(self._gather_fixed)
        self._resting = lru_cache(COLLIDERS_KEPT)(self._gather_resting)

    def colliders(self, layer: Layer, whole: bool, props: Mapping[int, Vec3 | None]) -> list[Placed]:
        """The parts that stop all of a layer, or those that stop only some of it."""
        changed = frozenset(props)
        placed = self._fixed(layer, whole, changed - self._props) + self._resting(layer, whole, changed)
        light: list[Placement] = []
        for node, offset in props.items():
            if offset is None or node in self.fixtures:
                continue
            for index in self.parts_of[node]:
                if not self._belongs(index, layer, whole):
                    continue
                if len(self.parts[index].faces) > HEAVY_PART_TRIANGLES:
                    placed.append((self._resting_collider(((index, AS_BUILT),)), offset))
                else:
                    light.append((index, Pose(offset)))
        if light:
            placed.append((self._moved_collider(tuple(light)), None))
        return placed

    def moving_colliders(
        self, layer: Layer, whole: bool, props: Mapping[int, Vec3 | None], poses: Mapping[int, Pose | None]
    ) -> list[Placed]:
        """The same for doors, which seldom move and share one collider, and lifts, which have one each."""
        placed: list[Placed] = []
        doors: list[Placement] = []
        for node, fixture in self.fixtures.items():
            pose = poses.get(node, AS_BUILT)
            if pose is None or props.get(node, ()) is None:
                continue
            indices = [index for index in self.parts_of[node] if self._belongs(index, layer, whole)]
            if fixture == "door":
                doors += [(index, pose) for index in indices]
            elif indices:
                placed.append(
                    (self._lift_collider(tuple((index, AS_BUILT) for index in indices)), pose.offset)
                )
        return [(self._door_collider(tuple(doors)), None), *placed] if doors else placed

    def _belongs(self, index: int, layer: Layer, whole: bool) -> bool:
        share = self.stops.item(layer, index)
        return bool(share == 1 if whole else 0 < share < 1)

    def _gather_fixed(self, layer: Layer, whole: bool, changed: frozenset[int]) -> list[Placed]:
        return self._gather(
            self._fixed_collider,
            layer,
            whole,
            frozenset(self.parts_of).difference(self._props, self.fixtures, changed),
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
        return [(build(tuple((index, AS_BUILT) for index in indices)), None)] if indices else []
