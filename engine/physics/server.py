"""The one interface to rays and sweeps. Batches go to Embree and single queries to Bullet."""

import copy
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.importing.model import Part
from defilade.engine.physics.colliders import ColliderStore, Placed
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
        self._store = ColliderStore(parts, embree=backend == "auto" and embree_is_installed())
        self._placed: dict[tuple[Layer, bool], list[Placed]] = {}
        self._unmoving: dict[tuple[Layer, bool], list[Placed]] = {}
        self.props: Mapping[int, Vec3 | None] = {}
        self.poses: Mapping[int, Pose | None] = {}

    @property
    def parts(self) -> tuple[Part, ...]:
        """As built; see `props` for those that have since moved or gone."""
        return self._store.parts

    @property
    def rays_cast(self) -> int:
        """A running count, which changed copies share."""
        return self._store.rays_cast

    @property
    def fixtures(self) -> Collection[int]:
        """The nodes of the doors and lifts."""
        return self._store.fixtures

    def parts_of(self, node: int) -> Sequence[int]:
        return self._store.parts_of.get(node, ())

    def changed(self, props: Mapping[int, Vec3 | None]) -> "Physics":
        """The level as built, but with these nodes moved by an offset, or destroyed (None)."""
        other = copy.copy(self)
        other._placed, other._unmoving = {}, {}
        other.props = {
            node: None if offset is None else (float(offset[0]), float(offset[1]), float(offset[2]))
            for node, offset in sorted(props.items())
            if node in self._store.parts_of and (offset is None or any(offset))
        }
        return other

    def posed(self, poses: Mapping[int, Pose | None]) -> "Physics":
        """The same, with these doors and lifts moved or left out (None), and the others as built."""
        other = copy.copy(self)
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
        clear = ~_blocked(self._colliders(layer, True), origins, spans)
        shares = clear.astype(np.float64)
        if screens := self._colliders(layer, False):
            screened = (clear & _blocked(screens, origins, spans)).nonzero()[0]
            if len(screened):
                stops = self._store.stops[layer]
                shares[screened] = _filtered(screens, stops, origins[screened], spans[screened])
        return shares

    def ray(self, start: Vec3, end: Vec3, layer: Layer) -> Hit | None:
        """The first part that wholly stops one ray."""
        self._store.rays_cast += 1
        return _nearest(self._colliders(layer, True), start, end, None)

    def sweep(self, start_feet: Vec3, end_feet: Vec3, radius: float, height: float) -> Hit | None:
        """The first solid part that an upright capsule touches on its way."""
        if not 0 < radius < math.inf or not 0 < height < math.inf:
            raise ValueError(f"A capsule needs a positive radius and height, not {radius} and {height}.")
        radius, half = min(radius, height / 2), height / 2
        start = (start_feet[0], start_feet[1], start_feet[2] + half)
        end = (end_feet[0], end_feet[1], end_feet[2] + half)
        return _nearest(self._colliders(Layer.MOVEMENT, True), start, end, (radius, height))

    def _colliders(self, layer: Layer, whole: bool) -> list[Placed]:
        found = self._placed.get((layer, whole))
        if found is None:
            if (layer, whole) not in self._unmoving:
                self._unmoving[layer, whole] = self._store.colliders(layer, whole, self.props)
            moving = self._store.moving_colliders(layer, whole, self.props, self.poses)
            found = self._placed[layer, whole] = self._unmoving[layer, whole] + moving
        return found

    def _rays(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Singles, Singles]:
        origins, tips = np.asarray(starts, np.float32), np.asarray(ends, np.float32)
        if origins.shape != tips.shape or origins.shape[1:] != (3,):
            origins, tips = origins.reshape(-1, 3), tips.reshape(-1, 3)
            if len(origins) == 1:
                origins = origins.repeat(len(tips), axis=0)
        self._store.rays_cast += len(origins)
        return origins, tips - origins


def _shifted(origins: Singles, offset: Vec3 | None) -> Singles:
    return origins if offset is None else origins - np.array(offset, np.float32)


def _blocked(colliders: list[Placed], origins: Singles, spans: Singles) -> Flags:
    blocked = None
    for collider, offset in colliders:
        found = collider.bulk.blocked(_shifted(origins, offset), spans)
        blocked = found if blocked is None else blocked | found
    return np.zeros(len(origins), np.bool_) if blocked is None else blocked


def _cast(colliders: list[Placed], origins: Singles, spans: Singles) -> Hits:
    hits = None
    for collider, offset in colliders:
        found = collider.bulk.cast(_shifted(origins, offset), spans)
        if hits is None:
            hits = found
        else:
            hits.keep_nearer(found)
    return Hits.misses(spans) if hits is None else hits


def _filtered(screens: list[Placed], stops: Floats, origins: Singles, spans: Singles) -> Floats:
    """Follow each ray from surface to surface, and take each part's share from it."""
    shares, rows, ends = np.ones(len(origins)), np.arange(len(origins)), origins + spans
    crossings = []
    for _ in range(MOST_CROSSINGS):
        hits = _cast(screens, origins, spans)
        crossings.append((rows * len(stops) + hits.part)[hits.part >= 0])
        onward = hits.fraction + PAST_SURFACE / np.maximum(np.linalg.norm(spans, axis=1), 1e-9)
        going = onward < 1
        if not going.any():
            break
        rows, origins = rows[going], (origins + spans * onward[:, None])[going].astype(np.float32)
        spans = ends[rows] - origins
    crossed_rows, crossed_parts = np.divmod(np.unique(np.concatenate(crossings)), len(stops))
    np.multiply.at(shares, crossed_rows, 1 - stops[crossed_parts])
    return shares


def _nearest(
    colliders: list[Placed], start: Vec3, end: Vec3, capsule: tuple[float, float] | None
) -> Hit | None:
    (sx, sy, sz), (ex, ey, ez) = start, end
    if not 0 < abs(ex - sx) + abs(ey - sy) + abs(ez - sz) < math.inf:
        return None
    nearest = None
    for collider, offset in colliders:
        x, y, z = offset or (0.0, 0.0, 0.0)
        ends = (sx - x, sy - y, sz - z), (ex - x, ey - y, ez - z)
        hit = collider.single.sweep(*ends, *capsule) if capsule else collider.single.ray(*ends)
        if hit and (nearest is None or hit.fraction < nearest.fraction):
            px, py, pz = hit.point
            nearest = hit._replace(point=(px + x, py + y, pz + z)) if offset else hit
    return nearest
