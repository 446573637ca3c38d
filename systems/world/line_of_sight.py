"""The one place that is asked whether a point can be seen from another, and whether it can be hit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.importing import Part
from defilade.engine.kernels import stopped_by_clouds
from defilade.engine.level import Level
from defilade.engine.physics import Hit, Hits, Layer, Physics
from defilade.engine.physics.layers import share_stopped
from defilade.engine.physics.volumes import Volumes

_CLEAR_DEPTH = 2.0  # metres that can be seen inside foliage
SMOKE_HEART = 1.4  # metres above the ground: the middle of a cloud
_SMOKE_DEPTH = 1.5  # metres that can be seen inside smoke
_ALONG_CHORD = (0.15, 0.5, 0.85)  # where a line is tested for smoke that no wall has kept out


class _Materials:
    """What a level's parts do to sight and shots, beyond what a ray finds."""

    def __init__(self, parts: tuple[Part, ...]) -> None:
        self.parts = parts
        self.volumes = Volumes(parts, _CLEAR_DEPTH)
        stopped = np.array(
            [[share_stopped(p.surface, layer) for layer in (Layer.SIGHT, Layer.SHOTS)] for p in parts]
        )
        sight, shots = stopped.reshape(-1, 2).T
        breaks = np.array([part.surface.destructible for part in parts], np.bool_)
        see_through = (sight < 1) & (shots == 1)
        self.has_shields = bool((see_through & ~breaks).any())
        self.worth_shooting = np.append(see_through & breaks, True)  # by part; the last stands for none


_materials: WeakKeyDictionary[Level, dict[bool, _Materials]] = WeakKeyDictionary()  # as built, and the latest


class LineOfSight:
    """On one level, as it stands. Batches take points of shape (n, 3); either side may be one point."""

    def __init__(self, level: Level, physics: Physics | None = None) -> None:
        self._physics = physics = physics or level.physics
        known, is_extended = _materials.setdefault(level.as_built or level, {}), bool(physics.added)
        if is_extended not in known or known[is_extended].parts is not physics.parts:
            known[is_extended] = _Materials(physics.parts)
        self._materials = known[is_extended]
        self._widest = self._materials.volumes.widest
        self.has_shields = self._materials.has_shields  # something can be seen through and not shot through
        self._clouds: list[tuple[float, float, float, float]] = []  # each the middle, then the radius
        self._smokeless: LineOfSight | None = None

    def through(self, smokes: Sequence[tuple[Vec3, float]]) -> LineOfSight:
        """The same level with these clouds in it, each a place on the ground and a radius."""
        if not smokes:
            return self.without_smoke
        smoked = object.__new__(type(self))
        vars(smoked).update(vars(self))
        smoked._clouds = [(x, y, z + SMOKE_HEART, radius) for (x, y, z), radius in smokes]
        smoked._smokeless = self.without_smoke
        return smoked

    @property
    def without_smoke(self) -> LineOfSight:
        return self._smokeless or self

    def sees(self, start: Vec3, end: Vec3) -> bool:
        if self._physics.is_blocked(start, end, Layer.SIGHT):
            return False
        if self._clouds and self._smoke_concealment(start, end)[0] >= 1:
            return False
        return not (
            self._widest
            and math.dist(start, end) < self._widest
            and self._volume_concealment(start, end)[0] >= 1
        )

    def hidden(self, starts: ArrayLike, ends: ArrayLike) -> Flags:
        """Whether something wholly stops each view."""
        blocked = self._physics.blocked(starts, ends, Layer.SIGHT)
        if self._clouds:
            blocked = blocked | (self._smoke_concealment(starts, ends) >= 1)
        return blocked | (self._volume_concealment(starts, ends) >= 1) if self._widest else blocked

    def clearness(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The share of each view that is left by fences, thin foliage and the edge of smoke."""
        shares = self._physics.clearness(starts, ends, Layer.SIGHT)
        if self._clouds:
            shares = np.minimum(shares, 1 - self._smoke_concealment(starts, ends))
        return np.minimum(shares, 1 - self._volume_concealment(starts, ends)) if self._widest else shares

    def first_sight_blocker(self, start: Vec3, end: Vec3) -> Hit | None:
        """The first surface that wholly stops the view."""
        return self._physics.ray(start, end, Layer.SIGHT)

    def first_sight_blockers(self, starts: ArrayLike, ends: ArrayLike) -> Hits:
        """The first surface that stops any of each view."""
        return self._physics.cast(starts, ends, Layer.SIGHT, partial=True)

    def first_shield(self, start: Vec3, end: Vec3) -> Hit | None:
        """The first surface that wholly stops a bullet or a blast."""
        return self._physics.ray(start, end, Layer.SHOTS)

    def shielded(self, starts: ArrayLike, ends: ArrayLike) -> Flags:
        """Whether something wholly stops each bullet or blast. It muffles a sound too."""
        return self._physics.blocked(starts, ends, Layer.SHOTS)

    def exposure(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The share of each bullet or blast that gets through."""
        return self._physics.clearness(starts, ends, Layer.SHOTS)

    def hittable(self, starts: ArrayLike, ends: ArrayLike) -> Flags:
        """Whether bullets would get there, if only by first breaking a pane."""
        return np.asarray(self._materials.worth_shooting[self._physics.cast(starts, ends, Layer.SHOTS).part])

    def has_shot(self, start: Vec3, end: Vec3) -> bool:
        """Whether the point can be both seen and hit."""
        return self.sees(start, end) and (not self.has_shields or bool(self.hittable(start, end)[0]))

    def has_shots(self, starts: ArrayLike, ends: ArrayLike) -> Flags:
        """Whether each point can be both seen and hit."""
        seen = ~self.hidden(starts, ends)
        return seen & self.hittable(starts, ends) if self.has_shields else seen

    def _smoke_concealment(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The share of each view that smoke stops. A cloud is a ball, less what walls keep it from."""
        first, last = np.asarray(starts, float).reshape(-1, 3), np.asarray(ends, float).reshape(-1, 3)
        return stopped_by_clouds(first, last, self._clouds, _SMOKE_DEPTH, _ALONG_CHORD, self.shielded)

    def _volume_concealment(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """The share of each view that is stopped by a volume which it runs within."""
        starts, ends = np.broadcast_arrays(np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3)))
        spans = ends - starts
        lengths = np.einsum("ij,ij->i", spans, spans)
        rays = ((lengths > _CLEAR_DEPTH**2) & (lengths < self._widest**2)).nonzero()[0]
        shares = np.zeros(len(spans))
        if len(rays):
            shares[rays] = self._materials.volumes.concealment(starts[rays], ends[rays], self._physics.props)
        return shares


def every_pair(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    """The ends of a ray from each point of `first` to each of `second`, in the order of a table's cells."""
    starts, ends = np.reshape(first, (-1, 3)), np.reshape(second, (-1, 3))
    return starts.repeat(len(ends), axis=0), np.tile(ends, (len(starts), 1))
