"""Writing .glb files: named nodes with triangles, lines or points, and custom properties."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from defilade.engine.arrays import Vec3
from defilade.engine.files import write_atomically
from defilade.engine.importing.gltf.document import (
    BINARY_CHUNK,
    CHUNK_HEADER,
    GLB_HEADER,
    GLB_MAGIC,
    JSON_CHUNK,
)
from defilade.engine.importing.source import Y_UP_TO_Z_UP

_MODES = {1: 0, 2: 1, 3: 4}  # corners of a face -> points, lines, triangles
_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_TARGET, _INDEX_TARGET = 34962, 34963


@dataclass(frozen=True, slots=True, eq=False)
class GlbNode:
    """A node to write, Z up like everything else. With no faces it is an Empty."""

    name: str
    vertices: ArrayLike = ()  # (n, 3), relative to the node
    faces: ArrayLike = ()  # (m, 3) triangles, (m, 2) lines or (m, 1) points
    position: Vec3 = (0.0, 0.0, 0.0)  # relative to the parent
    yaw: float = 0.0  # degrees
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)  # linear RGBA
    properties: Mapping[str, Any] = field(default_factory=dict)
    children: Sequence["GlbNode"] = ()


def write_glb(
    path: Path | str, nodes: Sequence[GlbNode], properties: Mapping[str, Any] | None = None
) -> None:
    """Write `nodes` as one scene, whose own custom properties are `properties`."""
    write_atomically(Path(path), encode_glb(nodes, properties))


def encode_glb(nodes: Sequence[GlbNode], properties: Mapping[str, Any] | None = None) -> bytes:
    builder = _Builder()
    scene = _filled({"nodes": [builder.node(node) for node in nodes], "extras": dict(properties or {})})
    document = {
        "asset": {"version": "2.0", "generator": "Defilade"},
        "scene": 0,
        "scenes": [scene],
        **builder.tables,
        **({"buffers": [{"byteLength": len(builder.binary)}]} if builder.binary else {}),
    }
    text = json.dumps(document, separators=(",", ":"), default=_plain).encode()
    chunks = [(JSON_CHUNK, text + b" " * (-len(text) % 4)), (BINARY_CHUNK, bytes(builder.binary))]
    body = b"".join(CHUNK_HEADER.pack(len(data), kind) + data for kind, data in chunks if data)
    return GLB_HEADER.pack(GLB_MAGIC, 2, GLB_HEADER.size + len(body)) + body


class _Builder:
    def __init__(self) -> None:
        self.tables: dict[str, list[dict[str, Any]]] = {}
        self.binary = bytearray()
        self._materials: dict[tuple[float, ...], int] = {}

    def node(self, node: GlbNode) -> int:
        half_turn = np.radians(node.yaw) / 2
        entry = {
            "name": node.name,
            "translation": _y_up(node.position)[0].tolist(),
            "rotation": [0.0, np.sin(half_turn), 0.0, np.cos(half_turn)],
            "children": [self.node(child) for child in node.children],
            "extras": dict(node.properties),
        }
        return self._add(
            "nodes", _filled(entry) | ({"mesh": self._mesh(node)} if np.size(node.faces) else {})
        )

    def _mesh(self, node: GlbNode) -> int:
        vertices, faces = _y_up(node.vertices).astype("<f4"), np.asarray(node.faces, "<u4")
        bounds = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
        positions = self._accessor(vertices, _VERTEX_TARGET, type="VEC3", componentType=_FLOAT, **bounds)
        primitive = {
            "attributes": {"POSITION": positions},
            "indices": self._accessor(
                faces.ravel(), _INDEX_TARGET, type="SCALAR", componentType=_UNSIGNED_INT
            ),
            "mode": _MODES[faces.shape[1]],
            "material": self._material(node.colour),
        }
        return self._add("meshes", {"name": node.name, "primitives": [primitive]})

    def _material(self, colour: tuple[float, ...]) -> int:
        if colour not in self._materials:
            look = {
                "pbrMetallicRoughness": {"baseColorFactor": colour, "metallicFactor": 0},
                "alphaMode": "BLEND" if colour[3] < 1 else "OPAQUE",
            }
            self._materials[colour] = self._add("materials", look)
        return self._materials[colour]

    def _accessor(self, rows: NDArray[Any], target: int, **fields: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": rows.nbytes, "target": target}
        self.binary += rows.tobytes()
        return self._add(
            "accessors", {"bufferView": self._add("bufferViews", view), "count": len(rows), **fields}
        )

    def _add(self, table: str, entry: dict[str, Any]) -> int:
        self.tables.setdefault(table, []).append(entry)
        return len(self.tables[table]) - 1


def _y_up(points: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.reshape(points, (-1, 3)) @ Y_UP_TO_Z_UP[:3, :3], np.float64)


def _filled(entry: dict[str, Any]) -> dict[str, Any]:
    """glTF forbids empty lists."""
    return {key: value for key, value in entry.items() if value}


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a custom property cannot hold a {type(value).__name__}")
