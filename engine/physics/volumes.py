"""Meshes that a body can stand inside, such as a field of maize. A ray within one meets none of its faces."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from defilade.engine.arrays import Floats, Vec3, box_round
from defilade.engine.importing.model import Part

_FILLED = 0.05  # of its bounding box that a mesh must enclose; leaf cards and sheets enclose nothing
_GRID = 0.25  # metres; points are rounded to this, so that the answers can be kept
_ANSWERS_KEPT = 1 << 16


class Volumes:
    """The parts that conceal, that bodies pass through, and that are over `least_width` metres across."""

    def __init__(self, parts: Sequence[Part], least_width: float) -> None:
        self._parts = [part for part in parts if _is_volume(part, least_width)]
        self._boxes = np.array([box_round(part.vertices) for part in self._parts]).reshape(-1, 2, 3)
        self._is_inside = lru_cache(_ANSWERS_KEPT)(self._encloses)
        self.widest = max((math.dist(*box) for box in self._boxes.tolist()), default=0.0)  # metres

    def concealment(self, starts: Floats, ends: Floats, props: Mapping[int, Vec3 | None]) -> Floats:
        """For each ray, that of the densest volume that it runs within. `props` are those moved or gone."""
        offsets = np.zeros((len(self._parts), 3))
        for index, part in enumerate(self._parts if props else ()):
            offsets[index] = props.get(part.node, (0.0, 0.0, 0.0)) or np.nan
        low, high = self._boxes[:, 0] + offsets, self._boxes[:, 1] + offsets
        boxed = (np.minimum(starts, ends)[:, None] >= low) & (np.maximum(starts, ends)[:, None] <= high)
        shares = np.zeros(len(starts))
        for ray, index in np.argwhere(boxed.all(axis=2)).tolist():
            middle = (starts[ray] + ends[ray]) / 2 - offsets[index]
            if self._is_inside(index, *np.rint(middle / _GRID).tolist()):
                shares[ray] = max(shares[ray], self._parts[index].surface.concealment)
        return shares

    def _encloses(self, index: int, *steps: float) -> bool:
        """By the mesh's winding number round the point, which forgives an open bottom and flipped faces."""
        part = self._parts[index]
        a, b, c = (part.vertices[part.faces] - np.multiply(steps, _GRID)).transpose(1, 0, 2)
        la, lb, lc = (np.linalg.norm(corner, axis=1) for corner in (a, b, c))
        spread = la * lb * lc + np.vecdot(a, b) * lc + np.vecdot(b, c) * la + np.vecdot(c, a) * lb
        solid_angle = 2 * np.arctan2(np.vecdot(a, np.cross(b, c)), spread).sum()
        return bool(abs(solid_angle) > math.tau)


def _is_volume(part: Part, least_width: float) -> bool:
    surface = part.surface
    if surface.solid or surface.navigation_only or surface.concealment <= 0 or not len(part.faces):
        return False
    low, high = box_round(part.vertices)
    a, b, c = (part.vertices[part.faces] - (low + high) / 2).transpose(1, 0, 2)
    enclosed = abs(np.vecdot(a, np.cross(b, c)).sum()) / 6
    return bool(math.dist(low, high) > least_width and enclosed > _FILLED * np.prod(high - low) > 0)
