"""A character's meshes: bent by its bones, and with its shirt in its team's colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import AlphaTestAttrib, NodePath, Texture
from PIL import Image
from scipy.sparse import csr_array, vstack

from defilade.engine.arrays import Flags, Floats
from defilade.engine.importing.gltf.rig import Rig, RigMesh
from defilade.engine.importing.model import Material
from defilade.engine.triangles import face_normals
from defilade.tools.viewer.characters.naming import words_of
from defilade.tools.viewer.scene.meshes import mesh_node, unit
from defilade.tools.viewer.scene.textures import GAMMA, decode_image, texture_of

__all__ = ["Skin"]

_SHIRT_BRIGHTNESS = 0.92  # of a bleached image, on average
_SHIRT_CONTRAST = 0.5  # the power to which the shirt's own shades are raised


@dataclass(frozen=True, slots=True, eq=False)
class _Piece:
    """Some faces of a mesh, with only their own vertices."""

    faces: NDArray[Any]
    colours: Floats
    uvs: Floats
    to_points: Any  # sparse: a row for each vertex, and four columns for each bone
    to_normals: Any


@dataclass(frozen=True, slots=True, eq=False)
class _Batch:
    rows: slice  # of the skin's vertices
    faces: NDArray[Any]
    colours: Floats
    uvs: Floats
    texture: Texture | None
    material: Material
    is_shirt: bool


class Skin:
    def __init__(self, rig: Rig, meshes: Sequence[RigMesh], trunk: Flags) -> None:
        """Meshes or materials that have "team" in their name are the shirt; or else all on the `trunk` is."""
        self._rig = rig
        named = ["team" in words_of(f"{mesh.name} {mesh.primitive.material.name}") for mesh in meshes]
        groups: dict[tuple[Material, bool], list[_Piece]] = {}
        for mesh, is_named in zip(meshes, named, strict=True):
            faces = mesh.primitive.faces
            on_trunk = (trunk[rig.bone_nodes[mesh.bones]] * mesh.weights).sum(axis=1)[faces].mean(
                axis=1
            ) > 0.5
            shirt = np.full(len(faces), is_named) if any(named) else on_trunk
            for is_shirt in np.unique(shirt).tolist():
                part = _piece(mesh, faces[shirt == is_shirt], len(rig.bone_nodes))
                groups.setdefault((mesh.primitive.material, is_shirt), []).append(part)
        images = {each: decode_image(each) for each in {material.texture for material, _ in groups} if each}
        self._batches: list[_Batch] = []
        self.vertex_count = 0
        for (material, is_shirt), parts in groups.items():
            starts = np.cumsum([0, *(len(part.uvs) for part in parts)])
            faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)])
            colours = np.concatenate([part.colours for part in parts])
            uvs = np.concatenate([part.uvs for part in parts])
            image = images.get(material.texture or b"")
            if is_shirt:
                image = _bleach(colours, uvs, image)
            rows = slice(self.vertex_count, self.vertex_count + len(colours))
            self._batches.append(
                _Batch(rows, faces, colours, uvs, texture_of(image) if image else None, material, is_shirt)
            )
            self.vertex_count = rows.stop
        # Each vertex is a weighted sum of rows of its bones' matrices, so one product bends every body.
        pieces = [part for parts in groups.values() for part in parts]
        self._to_points = vstack([piece.to_points for piece in pieces])
        self._to_normals = vstack([piece.to_normals for piece in pieces])

    def points(self, worlds: Floats) -> Floats:
        """Each body's vertices, given the matrices of its nodes."""
        return self._bent(self._to_points, worlds)

    def nodes(self, worlds: Floats, colours: Floats) -> list[NodePath]:
        bodies = []
        for points, normals, team in zip(
            self.points(worlds), self._bent(self._to_normals, worlds), colours, strict=True
        ):
            bodies.append(body := NodePath("character"))
            for batch in self._batches:
                painted = batch.colours * (*team, 1) if batch.is_shirt else batch.colours
                node = mesh_node(
                    "skin", points[batch.rows], batch.faces, painted, unit(normals[batch.rows]), batch.uvs
                )
                node.reparent_to(body)
                if batch.texture:
                    node.set_texture(batch.texture)
                if batch.material.double_sided:
                    node.set_two_sided(True)
                if batch.material.alpha_mode != "OPAQUE":
                    node.set_attrib(
                        AlphaTestAttrib.make(AlphaTestAttrib.M_greater_equal, batch.material.alpha_cutoff)
                    )
        return bodies

    def _bent(self, weights: Any, worlds: Floats) -> Floats:
        bones = (worlds[:, self._rig.bone_nodes] @ self._rig.unbound)[..., :3, :]
        columns = bones.transpose(1, 3, 0, 2).reshape(-1, 3 * len(worlds)).astype(np.float32)
        return np.asarray(weights @ columns).reshape(-1, len(worlds), 3).transpose(1, 0, 2)


def _piece(mesh: RigMesh, faces: NDArray[Any], bone_count: int) -> _Piece:
    shape = mesh.primitive
    if shape.normals is None:  # flat shading, for which faces share no vertices
        used, corners = faces.ravel(), shape.vertices[faces]
        normals = unit(face_normals(corners)).repeat(3, 0)
        faces = np.arange(len(used))
    else:
        used, faces = np.unique(faces, return_inverse=True)
        normals = shape.normals[used]
    colours = np.tile(shape.material.colour, (len(used), 1)) * (
        1 if shape.colours is None else shape.colours[used]
    )
    colours[:, :3] = np.maximum(colours[:, :3], 0) ** GAMMA
    uvs = np.zeros((len(used), 2)) if shape.uvs is None else shape.uvs[used] * (1, -1) + (0, 1)
    columns: Any = (mesh.bones[used, :, None] * 4 + np.arange(4)).ravel()
    rows: Any = np.arange(len(used)).repeat(len(columns) // len(used))
    weights = []
    for vectors, last in ((shape.vertices[used], 1), (normals, 0)):
        values: Any = (
            mesh.weights[used, :, None] * np.column_stack([vectors, np.full(len(used), last)])[:, None]
        )
        weights.append(
            csr_array((values.ravel().astype(np.float32), (rows, columns)), shape=(len(used), 4 * bone_count))
        )
        weights[-1].eliminate_zeros()
    return _Piece(faces.reshape(-1, 3), colours, uvs, *weights)


def _bleach(colours: Floats, uvs: Floats, image: Image.Image | None) -> Image.Image | None:
    """Leave only light greys in the colours and in a copy of the image, for a team's colour to dye."""
    shades = np.maximum(colours[:, :3].max(axis=1, keepdims=True), 1e-3) ** _SHIRT_CONTRAST
    colours[:, :3] = np.minimum(shades / shades.mean(), 1 / _SHIRT_BRIGHTNESS)
    if image is None:
        return None
    pixels = np.array(image)
    shades = np.maximum(pixels[..., :3].max(axis=2), 1) ** np.float32(_SHIRT_CONTRAST)
    across, down = (np.column_stack([uvs[:, 0], -uvs[:, 1]]) % 1 * (np.array(image.size) - 1)).astype(int).T
    pixels[..., :3] = np.minimum(shades / shades[down, across].mean() * _SHIRT_BRIGHTNESS, 1)[..., None] * 255
    return Image.fromarray(pixels)
