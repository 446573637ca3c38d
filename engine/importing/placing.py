"""Moving a mesh's triangles into the world, and the shapes that colliders are made of."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats
from defilade.engine.importing.model import GeometrySummary
from defilade.engine.importing.source import Primitive

_FACES_AT_ONCE = 200_000  # keeps the area's temporary arrays small
_BOX_CORNERS = np.array([[x, y, z] for z in (-1.0, 1.0) for y in (-1.0, 1.0) for x in (-1.0, 1.0)])
_BOX_SIDES = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def place(primitive: Primitive, matrices: Floats) -> Primitive:
    """One copy of `primitive` at each of the (n, 4, 4) `matrices`, still wound outwards."""
    copies, linear = len(matrices), matrices[:, :3, :3]
    vertices = primitive.vertices @ linear.transpose(0, 2, 1)
    vertices += matrices[:, None, :3, 3]
    mirrored = np.linalg.det(linear) < 0
    faces = primitive.faces + (np.arange(copies, dtype=np.int32) * len(primitive.vertices))[:, None, None]
    if mirrored.any():
        faces[mirrored] = faces[mirrored][:, :, ::-1]
    normals = None
    if primitive.normals is not None:
        # Cofactors turn normals as the inverse transpose does, and exist for flattened objects too.
        cofactors = _cross(linear[:, _NEXT], linear[:, _LAST]) * np.where(mirrored, -1, 1)[:, None, None]
        turned = (primitive.normals @ cofactors.transpose(0, 2, 1)).reshape(-1, 3)
        turned /= np.maximum(_lengths(turned), np.finfo(float).tiny)[:, None]
        normals = turned.astype(np.float32)
    return replace(
        primitive,
        vertices=vertices.reshape(-1, 3),
        faces=faces.reshape(-1, 3),
        normals=normals,
        uvs=_repeated(primitive.uvs, copies),
        colours=_repeated(primitive.colours, copies),
    )


def summarise(primitives: Iterable[Primitive]) -> GeometrySummary:
    triangles, area = 0, 0.0
    lows, highs = [], []
    for primitive in primitives:
        triangles += len(primitive.faces)
        lows.append(primitive.vertices.min(axis=0))
        highs.append(primitive.vertices.max(axis=0))
        for start in range(0, len(primitive.faces), _FACES_AT_ONCE):
            a, b, c = primitive.vertices[primitive.faces[start : start + _FACES_AT_ONCE].T]
            area += float(_lengths(_cross(b - a, c - a)).sum()) / 2
    if not triangles:
        return GeometrySummary(0, 0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    low, high = (np.min(lows, axis=0) + 0.0).tolist(), (np.max(highs, axis=0) + 0.0).tolist()
    return GeometrySummary(triangles, area, tuple(low), tuple(high))


def unit_box() -> Primitive:
    """The box from -1 to 1, as Blender draws a cube Empty."""
    faces = np.concatenate([_BOX_SIDES[:, [0, 1, 2]], _BOX_SIDES[:, [0, 2, 3]]])
    return Primitive(_BOX_CORNERS.copy(), faces.astype(np.int32))


def convex_hull(primitives: list[Primitive]) -> list[Primitive]:
    """The hull round all of `primitives`, or they themselves where they are too flat to have one."""
    from scipy.spatial import QhullError
    from trimesh import convex  # takes a second to import, and few levels need it

    points = np.concatenate([primitive.vertices for primitive in primitives])
    if np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3:
        return primitives
    try:
        hull = convex.convex_hull(points)
    except QhullError:
        return primitives
    return [Primitive(np.array(hull.vertices), np.array(hull.faces, np.int32))]


def _cross(a: Floats, b: Floats) -> Floats:
    """Several times quicker than `np.cross` on the small arrays of which levels have thousands."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def _lengths(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths


def _repeated(rows: NDArray[np.float32] | None, copies: int) -> NDArray[np.float32] | None:
    return rows if rows is None or copies == 1 else np.tile(rows, (copies, 1))
