"""Panda3D geometry from NumPy arrays, in one copy."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.core import (
    Geom,
    GeomLines,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    InternalName,
    NodePath,
)

__all__ = ["fan_faces", "mesh_node", "repeated_faces", "unit"]

_ROW = np.dtype([("vertex", "f4", 3), ("normal", "f4", 3), ("colour", "u1", 4), ("uv", "f4", 2)])


def mesh_node(
    name: str,
    vertices: ArrayLike,
    indices: ArrayLike,
    colours: ArrayLike,
    normals: ArrayLike = (0, 0, 1),
    uvs: ArrayLike = (0, 0),
) -> NodePath:
    """Triangles, or lines if `indices` has two columns. Colours are RGBA from 0 to 1, one or one each."""
    node = GeomNode(name)
    corners = np.ascontiguousarray(indices, np.uint32)
    if corners.size:
        points = np.reshape(vertices, (-1, 3))
        rows = np.empty(len(points), _ROW)
        rows["vertex"], rows["normal"], rows["uv"] = points, normals, uvs
        rows["colour"] = np.clip(colours, 0, 1) * 255 + 0.5
        data = GeomVertexData(name, _format(), Geom.UH_static)
        data.modify_array_handle(0).copy_data_from(rows.view(np.uint8).data)
        primitive = (GeomLines if corners.shape[-1] == 2 else GeomTriangles)(Geom.UH_static)
        primitive.set_index_type(Geom.NT_uint32)
        primitive.modify_vertices().modify_handle().copy_data_from(corners.reshape(-1).view(np.uint8).data)
        geom = Geom(data)
        geom.add_primitive(primitive)
        node.add_geom(geom)
    return NodePath(node)


def repeated_faces(faces: NDArray[Any], vertices_each: int, copies: int) -> NDArray[np.uint32]:
    """The faces of `copies` of one shape whose vertices follow each other."""
    offsets = np.arange(copies, dtype=np.uint32) * np.uint32(vertices_each)
    repeated: NDArray[np.uint32] = faces.astype(np.uint32) + offsets[:, None, None]
    return repeated.reshape(-1, faces.shape[1])


def fan_faces(corners: int) -> NDArray[np.int64]:
    return np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: NDArray[Any] = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


@cache
def _format() -> GeomVertexFormat:
    row = GeomVertexArrayFormat()
    row.add_column(InternalName.get_vertex(), 3, Geom.NT_float32, Geom.C_point)
    row.add_column(InternalName.get_normal(), 3, Geom.NT_float32, Geom.C_normal)
    row.add_column(InternalName.get_color(), 4, Geom.NT_uint8, Geom.C_color)
    row.add_column(InternalName.get_texcoord(), 2, Geom.NT_float32, Geom.C_texcoord)
    return GeomVertexFormat.register_format(GeomVertexFormat(row))
