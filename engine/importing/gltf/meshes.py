"""glTF meshes as plain triangles: lists, strips and fans, with their default morph weights applied."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats
from defilade.engine.importing.gltf import draco, skins
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.gltf.materials import Look, Materials
from defilade.engine.importing.source import Primitive, SourceMesh

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # lower modes are points and lines
_Unposed = tuple[Primitive, dict[str, NDArray[Any]]]


class Meshes:
    """Decodes each mesh once, however many nodes use it."""

    def __init__(self, document: Document, accessors: Accessors, axes: Floats) -> None:
        self._document = document
        self._accessors = accessors
        self._materials = Materials(document)
        self._to_z_up = axes[:3, :3].T.astype(np.float32)
        self._meshes: dict[tuple[str, tuple[float, ...], str], SourceMesh] = {}
        self._claims: dict[str, tuple[int, int]] = {}

    def claim(self, mesh: Entry) -> tuple[int, int]:
        """How many triangles and primitives a mesh declares, without reading its data."""
        if mesh.where not in self._claims:
            primitives = mesh.children("primitives")
            self._claims[mesh.where] = sum(map(self._claimed_triangles, primitives)), len(primitives)
        return self._claims[mesh.where]

    def of(self, node: Entry, bones: Floats | None = None) -> SourceMesh:
        """`bones` are those of its skin, with Z up."""
        mesh = self._document.follow(node, "mesh", "meshes")
        key = mesh.where, _morph_weights(node, mesh), "" if bones is None else node.where
        if key not in self._meshes:
            primitives = tuple(
                skins.posed(primitive, influences, bones, mesh)
                if influences and bones is not None
                else primitive
                for primitive, influences in self.unposed(node, skinned=bones is not None)
            )
            self._meshes[key] = SourceMesh(primitives, mesh.name, mesh.extras)
        return self._meshes[key]

    def unposed(self, node: Entry, *, skinned: bool) -> Iterator[_Unposed]:
        """Its primitives as they are stored. If `skinned`, each with what ties its vertices to bones."""
        mesh = self._document.follow(node, "mesh", "meshes")
        for primitive in filter(self._claimed_triangles, mesh.children("primitives")):
            yield self._primitive(mesh, primitive, _morph_weights(node, mesh), skinned)

    def _claimed_triangles(self, primitive: Entry) -> int:
        mode, attributes = primitive.count("mode", _TRIANGLES), primitive.child("attributes")
        if mode > _FAN:
            raise primitive.error(f'has the unknown "mode" {mode}')
        if mode < _TRIANGLES or "POSITION" not in attributes:
            return 0
        owner, key = (primitive, "indices") if "indices" in primitive else (attributes, "POSITION")
        corners = self._document.follow(owner, key, "accessors").count("count")
        return corners // 3 if mode == _TRIANGLES else max(corners - 2, 0)

    def _primitive(
        self, mesh: Entry, primitive: Entry, weights: tuple[float, ...], skinned: bool
    ) -> _Unposed:
        look = self._materials.of(primitive)
        uv_name = f"TEXCOORD_{look.uv_set}"
        influences = skins.influence_names(primitive) if skinned else []
        wanted = {"POSITION": (3,), "NORMAL": (3,), uv_name: (2,), "COLOR_0": (3, 4)}
        arrays = self._arrays(primitive, wanted | dict.fromkeys(influences, (4,)))
        count = len(arrays["POSITION"])
        corners = arrays.pop("indices")[:, 0] if "indices" in arrays else np.arange(count, dtype=np.uint32)
        if corners.dtype.kind == "f" or not len(corners) or corners.min() < 0 or corners.max() >= count:
            raise mesh.error(f"has a vertex index out of range: its vertex count is {count:,}")
        compressed = draco.EXTENSION in primitive.child("extensions")
        faces = _faces(corners, _TRIANGLES if compressed else primitive.count("mode", _TRIANGLES))
        used, faces = _compact(faces, count)
        rows = {name: array[used].astype(np.float32) for name, array in arrays.items()}
        self._morph(rows, primitive, weights, used, count)
        if not np.isfinite(rows["POSITION"]).all():
            raise mesh.error("has a vertex whose position is NaN or infinite")
        rows = {name: array for name, array in rows.items() if np.isfinite(array).all()}
        unposed = Primitive(
            (rows["POSITION"] @ self._to_z_up).astype(np.float64),
            faces,
            look.material,
            look.properties,
            rows["NORMAL"] @ self._to_z_up if "NORMAL" in rows else None,
            _transformed(rows[uv_name], look) if uv_name in rows else None,
            _with_alpha(rows["COLOR_0"]) if "COLOR_0" in rows else None,
        )
        if not influences:
            return unposed, {}
        if not rows.keys() >= set(influences):
            raise mesh.error("has a bone weight that is NaN or infinite")
        self._document.reserve(len(unposed.vertices) * (skins.BYTES_PER_VERTEX + 32 * len(influences)))
        return unposed, {name: rows[name] for name in influences}

    def _arrays(self, primitive: Entry, wanted: dict[str, tuple[int, ...]]) -> dict[str, NDArray[Any]]:
        """The wanted attributes that the primitive has, all of one length, and its "indices" if any."""
        attributes = primitive.child("attributes")
        unpacked: dict[str, NDArray[Any]] = {}
        if draco.EXTENSION in primitive.child("extensions"):
            unpacked = draco.decode_draco(self._document, primitive, self._claimed_triangles(primitive))
        elif "indices" in primitive:
            unpacked["indices"] = self._accessors.read(primitive, "indices", 1)
        arrays = {"indices": unpacked["indices"]} if unpacked else {}
        for name, widths in wanted.items():
            if name in attributes:
                rows = unpacked[name] if name in unpacked else self._accessors.read(attributes, name, *widths)
                arrays[name] = rows
                if rows.shape not in [(len(arrays["POSITION"]), width) for width in widths]:
                    raise primitive.error(f"has a {name} that does not match its vertices")
        return arrays

    def _morph(
        self,
        rows: dict[str, NDArray[np.float32]],
        primitive: Entry,
        weights: tuple[float, ...],
        used: NDArray[Any] | slice,
        count: int,
    ) -> None:
        for weight, target in zip(weights, primitive.children("targets"), strict=False):
            for name in ("POSITION", "NORMAL"):
                if weight and name in target and name in rows:
                    offsets = self._accessors.read(target, name, 3)
                    if len(offsets) != count:
                        raise target.error(f"has a {name} that does not match its mesh's vertices")
                    self._document.reserve(rows[name].nbytes)
                    rows[name] += np.float32(weight) * offsets[used]


def _morph_weights(node: Entry, mesh: Entry) -> tuple[float, ...]:
    weighted = node if "weights" in node else mesh
    return tuple(weighted.numbers("weights", [0] * len(weighted.items("weights"))))


def _faces(corners: NDArray[Any], mode: int) -> NDArray[np.int32]:
    corners = corners.astype(np.int32)
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.column_stack([np.full(len(corners) - 2, corners[0]), corners[1:-1], corners[2:]])
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    faces[1::2] = faces[1::2, [0, 2, 1]]  # a strip alternates its winding
    return faces


def _compact(faces: NDArray[np.int32], count: int) -> tuple[NDArray[Any] | slice, NDArray[np.int32]]:
    """Drop the vertices that no face uses: primitives often share one large array of them."""
    if faces.size >= count:
        is_used = np.zeros(count, bool)
        is_used[faces] = True
        if is_used.all():
            return slice(None), faces
    used, renumbered = np.unique(faces, return_inverse=True)
    return used, renumbered.reshape(-1, 3).astype(np.int32)


def _transformed(uvs: NDArray[np.float32], look: Look) -> NDArray[np.float32]:
    if look.uv_transform is None:
        return uvs
    moved: NDArray[np.float32] = (uvs @ look.uv_transform[:2] + look.uv_transform[2]).astype(np.float32)
    return moved


def _with_alpha(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    return colours if colours.shape[1] == 4 else np.column_stack([colours, np.ones(len(colours), np.float32)])
