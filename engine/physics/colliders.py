"""A level's parts, grouped so that moving or destroying a prop rebuilds little or nothing."""

import copy
import math
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from defilade.engine.affine import IN_PLACE, Placement
from defilade.engine.arrays import Vec3, box_round
from defilade.engine.importing.model import Part
from defilade.engine.kernels import Boxes
from defilade.engine.physics.embree import EmbreeMesh
from defilade.engine.physics.layers import Layer, share_stopped
from defilade.engine.physics.loose import LooseMesh, LooseMeshes
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.physics.soup import PlacedPart, Soup
from defilade.engine.vectors import as_vec3

if TYPE_CHECKING:
    from defilade.engine.physics.bullet import BulletMesh

__all__ = ["Collider", "ColliderStore", "Placed", "Props"]

COLLIDERS_KEPT = 32  # for props; enough for a few matches that share a level
LOOSE_KEPT = 4096  # of meshes that have moved, each by itself
MOST_BOXES = 48  # testing a ray against more costs as much as tracing it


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

    def __init__(self, parts: Sequence[Part], placements: tuple[PlacedPart, ...], embree: bool) -> None:
        self._parts, self._placements, self._embree = parts, placements, embree

    @cached_property
    def single(self) -> "BulletMesh":
        with _ctrl_c_deferred():
            from defilade.engine.physics.bullet import BulletMesh  # Panda3D is slow to import

        return BulletMesh(self._soup)

    @cached_property
    def bulk(self) -> "EmbreeMesh | BulletMesh":
        return EmbreeMesh(self._soup) if self._embree else self.single

    @cached_property
    def boxes(self) -> Boxes | None:
        """Round each of its meshes, if they are few. Most queries miss a level's props, doors and lifts."""
        parts = [self._parts[index] for index, _, _ in self._placements]
        nodes = np.array([part.node for part in parts])
        firsts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
        firsts = firsts[np.append(True, nodes[1:] != nodes[:-1])]
        if len(firsts) > MOST_BOXES:
            return None
        vertices = self._soup.vertices
        return Boxes(np.minimum.reduceat(vertices, firsts), np.maximum.reduceat(vertices, firsts))

    @cached_property
    def _soup(self) -> Soup:
        return Soup.of(self._parts, self._placements)


Placed: TypeAlias = tuple[
    Collider | LooseMeshes, Vec3 | None
]  # and its offset, where queries must be shifted
Props: TypeAlias = Mapping[int, Placement | None]  # by node: where it is, or None if it is gone
_Build: TypeAlias = Callable[[tuple[PlacedPart, ...]], Collider]


class ColliderStore:
    """Shared by a level as built and by every changed copy of it."""

    def __init__(self, parts: Sequence[Part], embree: bool) -> None:
        self.parts: tuple[Part, ...] = ()
        self.rays_cast = 0
        self.stops = np.zeros((len(Layer), 0))
        self.parts_of: dict[int, list[int]] = {}
        self.meshes: dict[int, tuple[Part, ...]] = {}
        self.fixtures: dict[int, str] = {}
        self.added: frozenset[int] = frozenset()  # the nodes that are not the level's own
        self._embree = embree
        self._take_in(tuple(parts))
        self._props = frozenset(part.node for part in parts if part.surface.is_prop).difference(self.fixtures)
        # Layers that hold the same parts, as they do in a level without markup, share one collider.
        self._fixed_collider = lru_cache(COLLIDERS_KEPT)(self._build)
        self._resting_collider = lru_cache(COLLIDERS_KEPT)(self._build)
        self._lift_collider = lru_cache(None)(self._build)
        self._fixed = lru_cache(COLLIDERS_KEPT)(self._gather_fixed)
        self._resting = lru_cache(COLLIDERS_KEPT)(self._gather_resting)
        self.extended = lru_cache(COLLIDERS_KEPT)(self._extended)

    def colliders(self, layer: Layer, whole: bool, props: Props) -> list[Placed]:
        """The parts that stop all of a layer, or those that stop only some of it."""
        changed = frozenset(props).difference(self.added, self.fixtures)
        placed = self._fixed(layer, whole, changed - self._props)
        placed = placed + self._resting(layer, whole, changed & self._props)
        moved = tuple(
            (index, AS_BUILT, placement)
            for node, placement in props.items()
            if placement is not None and node not in self.fixtures
            for index in self._stopping(node, layer, whole)
        )
        return [*placed, (self._moved_collider(moved), None)] if moved else placed

    def fixture_colliders(
        self, layer: Layer, whole: bool, props: Props, poses: Mapping[int, Pose | None]
    ) -> list[Placed]:
        """The same for doors, which seldom move and share one collider, and lifts, which have one each."""
        placed: list[Placed] = []
        doors: list[PlacedPart] = []
        for node, fixture in self.fixtures.items():
            pose, placement = poses.get(node, AS_BUILT), props.get(node, IN_PLACE)
            if pose is None or placement is None:
                continue
            indices = self._stopping(node, layer, whole)
            if fixture == "door" or node in props:
                doors += [(index, pose, placement) for index in indices]
            elif indices:
                placed.append((self._lift_collider(_as_built(indices)), pose.offset))
        return [(self._door_collider(tuple(doors)), None), *placed] if doors else placed

    def loose_colliders(self, layer: Layer, whole: bool, loose: Props) -> list[Placed]:
        """The same for meshes that are on the move."""
        known = self._loose_mesh
        meshes = [(mesh, at) for node, at in loose.items() if at and (mesh := known(node, layer, whole))]
        return [(LooseMeshes(meshes), None)] if meshes else []

    def _take_in(self, parts: tuple[Part, ...]) -> None:
        stops = [[share_stopped(p.surface, layer) * bool(len(p.faces)) for p in parts] for layer in Layer]
        self.stops, self.parts_of = np.hstack([self.stops, stops]), dict(self.parts_of)
        for index, part in enumerate(parts, len(self.parts)):
            self.parts_of.setdefault(part.node, []).append(index)
        self.fixtures = self.fixtures | {p.node: p.surface.fixture for p in parts if p.surface.moves}
        self.parts += parts
        new = {part.node for part in parts}
        self.meshes = self.meshes | {n: tuple(self.parts[i] for i in self.parts_of[n]) for n in new}
        self._moved_collider = lru_cache(COLLIDERS_KEPT)(self._build)
        self._door_collider = lru_cache(COLLIDERS_KEPT)(self._build)
        self._loose_collider = lru_cache(LOOSE_KEPT)(self._build)
        self._known_stopping: dict[tuple[int, Layer, bool], list[int]] = {}
        self._loose_mesh = lru_cache(LOOSE_KEPT)(self._gather_loose)

    def _extended(self, parts: tuple[Part, ...]) -> "ColliderStore":
        """With these parts of new nodes too. It shares the colliders of the level's own."""
        other = copy.copy(self)
        other._take_in(parts)
        other.added = frozenset(part.node for part in parts)
        return other

    def _build(self, placements: tuple[PlacedPart, ...]) -> Collider:
        return Collider(self.parts, placements, self._embree)

    def _stopping(self, node: int, layer: Layer, whole: bool) -> list[int]:
        found = self._known_stopping.get(key := (node, layer, whole))
        if found is None:
            shares = ((index, self.stops.item(layer, index)) for index in self.parts_of.get(node, ()))
            found = [index for index, share in shares if (share == 1 if whole else 0 < share < 1)]
            self._known_stopping[key] = found
        return found

    def _gather_fixed(self, layer: Layer, whole: bool, changed: frozenset[int]) -> list[Placed]:
        nodes = frozenset(self.parts_of).difference(self._props, self.fixtures, changed)
        return self._gather(self._fixed_collider, layer, whole, nodes)

    def _gather_resting(self, layer: Layer, whole: bool, changed: frozenset[int]) -> list[Placed]:
        return self._gather(self._resting_collider, layer, whole, self._props - changed)

    def _gather(self, build: _Build, layer: Layer, whole: bool, nodes: frozenset[int]) -> list[Placed]:
        indices = sorted(index for node in nodes for index in self._stopping(node, layer, whole))
        return [(build(_as_built(indices)), None)] if indices else []

    def _gather_loose(self, node: int, layer: Layer, whole: bool) -> LooseMesh | None:
        indices = self._stopping(node, layer, whole)
        if not indices or node in self.fixtures:
            return None
        low, high = box_round(np.concatenate([self.parts[index].vertices for index in indices]))

        def rebuilt(placement: Placement) -> Collider:
            return self._door_collider(tuple((index, AS_BUILT, placement) for index in indices))

        collider = self._loose_collider(_as_built(indices))
        return LooseMesh(collider, as_vec3((low + high) / 2), math.dist(low, high) / 2, rebuilt)


def _as_built(indices: Sequence[int]) -> tuple[PlacedPart, ...]:
    return tuple((index, AS_BUILT, IN_PLACE) for index in indices)
