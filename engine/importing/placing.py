"""Moving a mesh's triangles into the world, and the shapes that colliders are made of."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats, box_round
from defilade.engine.importing.model import GeometrySummary
from defilade.engine.importing.source import Primitive
from defilade.engine.triangles import face_normals

_FACES_AT_ONCE = 20_000  # keeps the area's temporary arrays small
_BOX_CORNERS = np.array([[x, y, z] for z in (-1.0, 1.0) for y in (-1.0, 1.0) for x in (-1.0, 1.0)])
_BOX_SIDES = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
# The four entries of a flattened 3 by 3 matrix that make each cofactor. This is far quicker than np.cross.
_MINORS = np.array(
    [
        3 * rows[:, None] + columns
        for rows, columns in ((_NEXT, _NEXT), (_LAST, _LAST), (_NEXT, _LAST), (_LAST, _NEXT))
    ]
)


def place(primitive: Primitive, matrices: Floats) -> Primitive:
    """One copy of `primitive` at each of the (n, 4, 4) `matrices`, still wound outwards."""
    copies, linear = len(matrices), matrices[:, :3, :3]
    vertices = primitive.vertices @ linear.transpose(0, 2, 1)
    vertices += matrices[:, None, :3, 3]
    cofactors, mirrored = cofactors_of(linear)
    faces = primitive.faces + (np.arange(copies, dtype=np.int32) * len(primitive.vertices))[:, None, None]
    if mirrored.any():
        faces[mirrored] = faces[mirrored][:, :, ::-1]
    return replace(
        primitive,
        vertices=vertices.reshape(-1, 3),
        faces=faces.reshape(-1, 3),
        normals=None if primitive.normals is None else turned_normals(primitive.normals, cofactors),
        uvs=_repeated(primitive.uvs, copies),
        colours=_repeated(primitive.colours, copies),
    )


def cofactors_of(linear: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """What turns the normals for each of (n, 3, 3) matrices, and which of the matrices are mirrors.

    Cofactors turn normals as the inverse transpose does, and exist for flattened objects too.
    """
    a, b, c, d = linear.reshape(-1, 9).take(_MINORS, axis=1).swapaxes(0, 1)
    cofactors = a * b - c * d
    mirrored = np.einsum("ij,ij->i", linear[:, 0], cofactors[:, 0]) < 0
    cofactors[mirrored] *= -1
    return cofactors, mirrored


def turned_normals(normals: NDArray[np.float32], cofactors: Floats) -> NDArray[np.float32]:
    turned = (normals @ cofactors.transpose(0, 2, 1)).reshape(-1, 3)
    turned /= np.maximum(_lengths(turned), sys.float_info.min)[:, None]
    return turned.astype(np.float32)


def summarise(primitives: Iterable[Primitive]) -> GeometrySummary:
    triangles, area, boxes = 0, 0.0, []
    for corners in _in_batches(primitives):
        triangles += len(corners)
        boxes.append(box_round(corners.reshape(-1, 3)))
        area += float(_lengths(face_normals(corners)).sum()) / 2
    if not triangles:
        return GeometrySummary(0, 0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    low, high = (box_round(np.concatenate(boxes)) + 0.0).tolist()
    return GeometrySummary(triangles, area, tuple(low), tuple(high))


def _in_batches(primitives: Iterable[Primitive]) -> Iterator[Floats]:
    """The corners of every triangle, (n, 3, 3), with small meshes put together and large ones cut up."""
    waiting, count = [], 0
    for primitive in primitives:
        for start in range(0, len(primitive.faces), _FACES_AT_ONCE):
            waiting.append(primitive.vertices.take(primitive.faces[start : start + _FACES_AT_ONCE], axis=0))
            count += len(waiting[-1])
            if count >= _FACES_AT_ONCE:
                yield np.concatenate(waiting)
                waiting, count = [], 0
    if waiting:
        yield np.concatenate(waiting)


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


def _lengths(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths


def _repeated(rows: NDArray[np.float32] | None, copies: int) -> NDArray[np.float32] | None:
    return rows if rows is None or copies == 1 else np.tile(rows, (copies, 1))
