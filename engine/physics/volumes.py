"""Meshes that a body can stand inside, such as a field of maize. A ray within one meets none of its faces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from defilade.engine.affine import IN_PLACE, as_affine, inverse, placed_points
from defilade.engine.arrays import Flags, Floats, box_round
from defilade.engine.importing.model import Part
from defilade.engine.physics.colliders import Props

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

    def concealment(self, starts: Floats, ends: Floats, props: Props) -> Floats:
        """For each ray, that of the densest volume that it runs within. `props` are those moved or gone."""
        changed = [index for index, part in enumerate(self._parts if props else ()) if part.node in props]
        boxed = _within(starts[:, None], ends[:, None], self._boxes[:, 0], self._boxes[:, 1])
        middles = {}
        for index in changed:
            placement = props[self._parts[index].node]
            first, last = placed_points(inverse(as_affine(placement or IN_PLACE)), np.array([starts, ends]))
            boxed[:, index] = bool(placement) & _within(first, last, *self._boxes[index])
            middles[index] = (first + last) / 2
        shares = np.zeros(len(starts))
        for ray, index in np.argwhere(boxed).tolist():
            middle = middles[index][ray] if index in middles else (starts[ray] + ends[ray]) / 2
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


def _within(starts: Floats, ends: Floats, low: Floats, high: Floats) -> Flags:
    return np.asarray(((np.minimum(starts, ends) >= low) & (np.maximum(starts, ends) <= high)).all(axis=-1))


def _is_volume(part: Part, least_width: float) -> bool:
    surface = part.surface
    if surface.solid or surface.navigation_only or surface.concealment <= 0 or not len(part.faces):
        return False
    low, high = box_round(part.vertices)
    a, b, c = (part.vertices[part.faces] - (low + high) / 2).transpose(1, 0, 2)
    enclosed = abs(np.vecdot(a, np.cross(b, c)).sum()) / 6
    return bool(math.dist(low, high) > least_width and enclosed > _FILLED * np.prod(high - low) > 0)
