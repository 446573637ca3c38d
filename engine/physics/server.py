"""The one interface to rays and sweeps. Batches go to Embree and single queries to Bullet."""

import functools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.affine import IDENTITY, IN_PLACE, as_placement, placed_point, placed_points
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.importing.model import Part
from defilade.engine.kernels import shares_left
from defilade.engine.physics.colliders import ColliderStore, Placed, Props
from defilade.engine.physics.embree import embree_is_installed
from defilade.engine.physics.hits import Hit, Hits, Singles
from defilade.engine.physics.layers import Layer
from defilade.engine.physics.pose import Pose

__all__ = ["Physics"]

PAST_SURFACE = 2e-3  # metres that a ray skips to carry on beyond a surface
MOST_CROSSINGS = 128  # surfaces that one ray is followed through


class Physics:
    """A level's triangles, all two-sided. It never changes: `changed` returns another.

    Batches take points as arrays of shape (n, 3); either side may be one point, shared by every ray.
    A "part" is an index into `parts`.
    """

    def __init__(self, parts: Sequence[Part], *, backend: Literal["auto", "bullet"] = "auto") -> None:
        self._store = self._own = ColliderStore(parts, embree=backend == "auto" and embree_is_installed())
        self._placed: dict[tuple[Layer, bool], list[Placed]] = {}
        self._unmoving: dict[tuple[Layer, bool], list[Placed]] = {}
        self._still: Props = {}  # what `_unmoving` shows
        self._moving: Props = {}
        self._carried: Collection[int] = ()
        self.props: Props = {}
        self.unbaked: Collection[int] = ()  # the props that bodies must steer round, as no navmesh shows them
        self.poses: Mapping[int, Pose | None] = {}

    @property
    def parts(self) -> tuple[Part, ...]:
        """As built, then those of instantiated meshes; see `props` for where they are now."""
        return self._store.parts

    @property
    def rays_cast(self) -> int:
        """A running count, which changed copies share."""
        return self._own.rays_cast

    @property
    def fixtures(self) -> Mapping[int, str]:
        """The nodes of the doors and lifts, and which each is."""
        return self._store.fixtures

    @property
    def meshes(self) -> Mapping[int, tuple[Part, ...]]:
        """The parts of each node that has any."""
        return self._store.meshes

    @property
    def added(self) -> Collection[int]:
        """The nodes of the meshes that have been instantiated."""
        return self._store.added

    @property
    def is_in_motion(self) -> bool:
        """Whether some mesh has left the place where the navmesh and the tactical map have it."""
        return bool(self._moving)

    def parts_of(self, node: int) -> Sequence[int]:
        return self._store.parts_of.get(node, ())

    def points_of(self, node: int) -> Floats:
        """The vertices of a node's mesh where it is now, leaving aside any pose; none if it is gone."""
        placement = self.props.get(node, IN_PLACE)
        vertices = [part.vertices for part in self.meshes.get(node, ())]
        return (
            placed_points(placement, np.concatenate(vertices)) if placement and vertices else np.zeros((0, 3))
        )

    def changed(
        self, props: Mapping[int, ArrayLike | None], added: Sequence[Part] | None = None
    ) -> "Physics":
        """The level as built, but with these nodes moved by an offset or a 4x4 matrix, or destroyed (None).

        `added` are the parts of nodes that the level does not have, in place of any given before.
        """
        other = self._copy()
        if added is not None:
            other._store = self._own.extended(tuple(added)) if added else self._own
        store, given = other._store, dict.fromkeys(other._store.added, IN_PLACE) | dict(props)
        placements = ((n, None if given[n] is None else as_placement(given[n])) for n in sorted(given))  # type: ignore[arg-type]
        other.props = other._still = other.unbaked = {
            node: placement
            for node, placement in placements
            if node in store.added or (node in store.parts_of and placement not in (IN_PLACE, IDENTITY))
        }
        other._placed, other._unmoving, other._moving, other._carried = {}, {}, {}, ()
        return other

    def in_motion(
        self, moving: Props, carried: Collection[int], poses: Mapping[int, Pose | None]
    ) -> "Physics":
        """The same, with nodes that `changed` has left out put back here. This builds nothing, so it suits
        every tick. The other props are taken to be in the navmesh. Those `carried` by bodies stop no body.
        """
        other = self._copy()
        other._placed, other._moving, other._carried, other.poses = {}, moving, carried, poses
        other.props = {**self._still, **moving}
        other.unbaked = [node for node in moving if node not in carried] if carried else moving
        return other

    def posed(self, poses: Mapping[int, Pose | None]) -> "Physics":
        """The same, with these doors and lifts moved or left out (None), and the others as built."""
        other = self._copy()
        other._placed, other.poses = {}, poses
        return other

    def baked(self, locked: Collection[int] = ()) -> "Physics":
        """What the navmesh and the tactical map are made from: no lifts, and no doors but the `locked`."""
        return self.posed({node: None for node in self._store.fixtures if node not in locked})

    def blocked(self, starts: ArrayLike, ends: ArrayLike, layer: Layer) -> Flags:
        """Whether each ray meets a part that wholly stops the layer."""
        return _blocked(self._colliders(layer, True), *self._rays(starts, ends))

    def cast(self, starts: ArrayLike, ends: ArrayLike, layer: Layer, *, partial: bool = False) -> Hits:
        """The first part that wholly stops each ray; with `partial`, the first that stops any of it."""
        colliders = self._colliders(layer, True)
        if partial:
            colliders = colliders + self._colliders(layer, False)
        return _cast(colliders, *self._rays(starts, ends))

    def clearness(self, starts: ArrayLike, ends: ArrayLike, layer: Layer) -> Floats:
        """The share of each ray that gets through. A part takes its share once, however often crossed."""
        origins, spans = self._rays(starts, ends)
        blocked = _blocked(self._colliders(layer, True), origins, spans)
        shares = (~blocked).astype(np.float64)
        screens = self._colliders(layer, False)
        if screens and (stopped := _blocked(screens, origins, spans, blocked)) is not blocked:
            screened = (stopped > blocked).nonzero()[0]
            if len(screened):
                rays, stops = (origins[screened], spans[screened]), self._store.stops[layer]
                cast = functools.partial(_cast, screens)
                shares[screened] = shares_left(*rays, stops, PAST_SURFACE, MOST_CROSSINGS, cast)
        return shares

    def is_blocked(self, start: Vec3, end: Vec3, layer: Layer) -> bool:
        """Whether one ray meets a part that wholly stops it. It costs half what finding the part does."""
        self._own.rays_cast += 1
        if not 0 < math.dist(start, end) < math.inf:
            return False
        for collider, offset in self._colliders(layer, True):
            a, b = _relative(start, end, offset) if offset else (start, end)
            if (not collider.boxes or collider.boxes.meet(a, b, 0.0)) and collider.single.is_blocked(a, b):
                return True
        return False

    def ray(self, start: Vec3, end: Vec3, layer: Layer) -> Hit | None:
        """The first part that wholly stops one ray."""
        self._own.rays_cast += 1
        return _nearest(self._colliders(layer, True), start, end, None)

    def sweep(self, start_feet: Vec3, end_feet: Vec3, radius: float, height: float) -> Hit | None:
        """The first solid part that an upright capsule touches on its way."""
        if not 0 < radius < math.inf or not 0 < height < math.inf:
            raise ValueError(f"A capsule needs a positive radius and height, not {radius} and {height}.")
        radius, half = min(radius, height / 2), height / 2
        start = (start_feet[0], start_feet[1], start_feet[2] + half)
        end = (end_feet[0], end_feet[1], end_feet[2] + half)
        return _nearest(self._colliders(Layer.MOVEMENT, True), start, end, (radius, height))

    def _copy(self) -> "Physics":
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def _colliders(self, layer: Layer, whole: bool) -> list[Placed]:
        found = self._placed.get((layer, whole))
        if found is None:
            store, moving = self._store, self._moving
            if (layer, whole) not in self._unmoving:
                self._unmoving[layer, whole] = store.colliders(layer, whole, self._still)
            found = self._unmoving[layer, whole] + store.fixture_colliders(
                layer, whole, self.props, self.poses
            )
            if self._carried and layer is Layer.MOVEMENT:
                moving = {node: moving[node] for node in self.unbaked}
            if moving:
                found += store.loose_colliders(layer, whole, moving)
            self._placed[layer, whole] = found
        return found

    def _rays(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Singles, Singles]:
        origins, tips = np.asarray(starts, np.float32), np.asarray(ends, np.float32)
        if origins.shape != tips.shape or origins.shape[1:] != (3,):
            origins, tips = origins.reshape(-1, 3), tips.reshape(-1, 3)
            if len(origins) == 1:
                origins = origins.repeat(len(tips), axis=0)
        self._own.rays_cast += len(origins)
        return origins, tips - origins


def _relative(start: Vec3, end: Vec3, offset: Vec3) -> tuple[Vec3, Vec3]:
    x, y, z = offset
    return (start[0] - x, start[1] - y, start[2] - z), (end[0] - x, end[1] - y, end[2] - z)


def _blocked(
    colliders: list[Placed], origins: Singles, spans: Singles, blocked: Flags | None = None
) -> Flags:
    """With rays that are `blocked` already, it returns that same array if no other comes near a collider."""
    for collider, offset in colliders:
        starts = origins if offset is None else origins - np.array(offset, np.float32)
        if not collider.boxes or collider.boxes.meet_any(starts, spans, blocked):
            found = collider.bulk.blocked(starts, spans)
            blocked = found if blocked is None else blocked | found
    return np.zeros(len(origins), np.bool_) if blocked is None else blocked


def _cast(colliders: list[Placed], origins: Singles, spans: Singles) -> Hits:
    hits = None
    for collider, offset in colliders:
        starts = origins if offset is None else origins - np.array(offset, np.float32)
        if collider.boxes and not collider.boxes.meet_any(starts, spans, None):
            continue
        found = collider.bulk.cast(starts, spans)
        if hits is None:
            hits = found
        else:
            hits.keep_nearer(found)
    return Hits.misses(spans) if hits is None else hits


def _nearest(
    colliders: list[Placed], start: Vec3, end: Vec3, capsule: tuple[float, float] | None
) -> Hit | None:
    if not 0 < math.dist(start, end) < math.inf:
        return None
    nearest, margin = None, capsule[1] if capsule else 0.0
    for collider, offset in colliders:
        a, b = _relative(start, end, offset) if offset else (start, end)
        if collider.boxes and not collider.boxes.meet(a, b, margin):
            continue
        hit = collider.single.sweep(a, b, *capsule) if capsule else collider.single.ray(a, b)
        if hit and (nearest is None or hit.fraction < nearest.fraction):
            nearest = hit._replace(point=placed_point(offset, hit.point)) if offset else hit
    return nearest
