"""Cutting concave faces into triangles."""

import mapbox_earcut
import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats, Ints

_ROUNDING = 1e-5  # share of a face's area that may fold over because its corners were rounded


def fans_fold_over(faces: Floats) -> NDArray[np.bool_]:
    """For which of (n, corners, 3) `faces` a fan from the first corner would cover what the face does not."""
    fans = _fans(faces)
    normals = fans.sum(axis=1)
    folded = np.einsum("nij,nj->ni", fans, normals).clip(max=0).sum(axis=1)
    return np.asarray(-folded > _ROUNDING * np.einsum("nj,nj->n", normals, normals))


def triangulate(face: Floats) -> Ints:
    """Triangles as (n, 3) numbers of corners, wound as the face is. It may have holes, joined by slits."""
    normal = _fans(face[None])[0].sum(axis=0)
    plane = np.linalg.svd(normal[None])[2][1:]
    # Adding the products by hand gives a repeated corner exactly the same place each time.
    flat = ((face - face[0])[:, None] * plane).sum(axis=2)
    ends = np.array([len(face)], np.uint32)
    triangles = mapbox_earcut.triangulate_float64(flat, ends).astype(np.int64).reshape(-1, 3)
    is_reversed = _fans(face[triangles]).sum(axis=(0, 1)) @ normal < 0
    return triangles[:, ::-1] if is_reversed else triangles


def _fans(faces: Floats) -> Floats:
    """The normal of each triangle of each face's fan, twice as long as its area."""
    spokes = faces[:, 1:] - faces[:, :1]
    return np.asarray(np.cross(spokes[:, :-1], spokes[:, 1:]))
