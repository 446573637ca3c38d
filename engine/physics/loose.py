"""Meshes that are on the move. Each keeps its collider as built, and queries are carried into its frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from defilade.engine.affine import Placement, as_affine, inverse, is_upright, placed_point
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.kernels import Boxes
from defilade.engine.physics.hits import Hit, Hits, Singles

if TYPE_CHECKING:
    from defilade.engine.physics.colliders import Collider

__all__ = ["LooseMesh", "LooseMeshes"]

_PADDING = 0.01  # metres round a mesh's ball, for rounding


class LooseMesh(NamedTuple):
    collider: Collider  # as built
    centre: Vec3  # of a ball round it, as built
    radius: float
    rebuilt: Callable[[Placement], Collider]


class LooseMeshes:
    """It answers as a `Collider` does. Only the meshes whose balls a query passes through are asked."""

    def __init__(self, meshes: Sequence[tuple[LooseMesh, Placement]]) -> None:
        self._meshes = meshes
        self._balls = [
            (*placed_point(placement, mesh.centre), mesh.radius * _stretch(placement) + _PADDING)
            for mesh, placement in meshes
        ]

    @property
    def single(self) -> LooseMeshes:
        return self

    bulk = single

    @cached_property
    def boxes(self) -> Boxes:
        centres, radii = self._ball_rows[:, :3], self._ball_rows[:, 3:]
        return Boxes((centres - radii).astype(np.float32), (centres + radii).astype(np.float32))

    def is_blocked(self, start: Vec3, end: Vec3) -> bool:
        return self.ray(start, end) is not None

    def ray(self, start: Vec3, end: Vec3) -> Hit | None:
        nearest = None
        for mesh, placement in self._near(start, end, 0.0):
            back = inverse(as_affine(placement))
            hit = mesh.collider.single.ray(placed_point(back, start), placed_point(back, end))
            if hit and (nearest is None or hit.fraction < nearest.fraction):
                nearest = _in_the_world(hit, placement, back)
        return nearest

    def sweep(self, start: Vec3, end: Vec3, radius: float, height: float) -> Hit | None:
        nearest = None
        for mesh, placement in self._near(start, end, height / 2):
            if is_upright(placement):
                back = inverse(as_affine(placement))
                ends = placed_point(back, start), placed_point(back, end)
                hit = mesh.collider.single.sweep(*ends, radius, height)
                hit = hit and _in_the_world(hit, placement, back)
            else:
                hit = mesh.rebuilt(placement).single.sweep(start, end, radius, height)
            if hit and (nearest is None or hit.fraction < nearest.fraction):
                nearest = hit
        return nearest

    def blocked(self, starts: Singles, spans: Singles) -> Flags:
        blocked = np.zeros(len(starts), np.bool_)
        for collider, rays, _ in self._crossed(starts, spans):
            blocked |= collider.bulk.blocked(*rays)
        return blocked

    def cast(self, starts: Singles, spans: Singles) -> Hits:
        hits = Hits.misses(spans)
        for collider, rays, turn in self._crossed(starts, spans):
            found = collider.bulk.cast(*rays)
            if turn is not None:
                found.across = found.across @ turn
            hits.keep_nearer(found)
        return hits

    def _near(self, start: Vec3, end: Vec3, margin: float) -> Iterator[tuple[LooseMesh, Placement]]:
        sx, sy, sz = start
        dx, dy, dz = end[0] - sx, end[1] - sy, end[2] - sz
        squared = dx * dx + dy * dy + dz * dz
        for (x, y, z, radius), mesh in zip(self._balls, self._meshes, strict=True):
            x, y, z, radius = x - sx, y - sy, z - sz, radius + margin
            along = x * dx + y * dy + z * dz
            share = 0.0 if along <= 0 else 1.0 if along >= squared else along / squared
            if x * x + y * y + z * z + share * (share * squared - 2 * along) <= radius * radius:
                yield mesh

    @cached_property
    def _ball_rows(self) -> Floats:
        return np.array(self._balls)

    def _crossed(
        self, starts: Singles, spans: Singles
    ) -> Iterator[tuple[Collider, tuple[Singles, Singles], Singles | None]]:
        """Each mesh that some ray comes near, the rays in its frame, and what turned them into it."""
        balls, ways = self._ball_rows, spans.astype(np.float64)
        to_centres = balls[:, None, :3] - starts
        along, squared = np.vecdot(to_centres, ways), np.vecdot(ways, ways) + 1e-12
        share = np.minimum(np.maximum(along / squared, 0.0), 1.0)
        gaps = np.vecdot(to_centres, to_centres) + share * (share * squared - 2 * along)
        nearest = np.fmin.reduce(gaps, axis=1, initial=np.inf).tolist()
        for gap, ball, (mesh, placement) in zip(nearest, self._balls, self._meshes, strict=True):
            if gap > ball[3] * ball[3]:
                continue
            if len(placement) == 3:
                yield mesh.collider, (starts - np.array(placement, np.float32), spans), None
            else:
                back = np.array(inverse(placement), np.float32).reshape(3, 4)
                turn = back[:, :3]
                yield mesh.collider, (starts @ turn.T + back[:, 3], spans @ turn.T), turn


def _stretch(placement: Placement) -> float:
    """At least the most by which it lengthens anything."""
    if len(placement) == 3:
        return 1.0
    a, b, c, _, d, e, f, _, g, h, i, _ = placement
    skew = abs(a * b + d * e + g * h) + abs(a * c + d * f + g * i) + abs(b * c + e * f + h * i)
    return math.sqrt(max(a * a + d * d + g * g, b * b + e * e + h * h, c * c + f * f + i * i) + skew)


def _in_the_world(hit: Hit, placement: Placement, back: Placement) -> Hit:
    (u, v, w), (a, b, c, _, d, e, f, _, g, h, i, _) = hit.normal, back
    x, y, z = a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w
    length = math.hypot(x, y, z) or 1.0
    return Hit(
        hit.fraction, placed_point(placement, hit.point), (x / length, y / length, z / length), hit.part
    )
