"""Draws the very triangles that the simulation uses, in as few batches as their materials allow."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from panda3d.core import AlphaTestAttrib, CullFaceAttrib, NodePath, Texture, TransparencyAttrib

from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Material, Part
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.tools.viewer.scene.lighting import SKY_CAMERA, SUN_CAMERA
from defilade.tools.viewer.scene.meshes import mesh_node, unit
from defilade.tools.viewer.scene.textures import decode_image, texture_of

__all__ = ["LevelView"]

_Look: TypeAlias = tuple[bytes | None, "_Alpha", bool, Vec3]  # texture, alpha, double-sided, emission
_BATCH_TRIANGLES = 250_000
_BLACK, _MASK_FLOOR = 0.01, 0.2  # linear
_GAMMA = 1 / 2.2
_GLASS_OPACITY = 0.25  # of a material that lets all light through, so that it can still be seen


class _Alpha(NamedTuple):
    blended: bool
    cutoff: float  # there are holes where the alpha is less


class LevelView:
    def __init__(self, parent: NodePath) -> None:
        self.root = parent.attach_new_node("level")
        self._props: dict[int, NodePath] = {}
        self._placed: dict[int, Vec3 | None] = {}
        self.posed: dict[int, NodePath] = {}
        self._poses: Mapping[int, Pose | None] = {}
        self._textures: dict[bytes, Texture | None] = {}

    def show(self, parts: Sequence[Part], props: Collection[int] = (), posed: Collection[int] = ()) -> None:
        """Replace the level. The nodes `props` can then move or vanish, and those `posed` can take a pose."""
        self.root.get_children().detach()
        self._placed, self._poses = {}, {}
        self._props = {node: self.root.attach_new_node(f"prop {node}") for node in {*props, *posed}}
        self.posed = {node: self._props[node].attach_new_node("pose") for node in posed}
        holders = self._props | self.posed
        batches: dict[tuple[int, _Look], list[Part]] = {}
        for part in parts:
            if part.visible and len(part.faces):
                material = part.material
                texture = material.texture if part.uvs is not None else None
                look: _Look = (texture, _alpha_of(material), material.double_sided, material.emission)
                batches.setdefault((part.node if part.node in self._props else -1, look), []).append(part)
        used = {look[0] for _, look in batches}
        self._textures = {image: texture for image, texture in self._textures.items() if image in used}
        for (node, look), members in batches.items():
            for batch in _split(members):
                self._dress(_merged(batch), look).reparent_to(holders.get(node, self.root))

    def place_props(self, offsets: Mapping[int, Vec3 | None]) -> bool:
        """Move props from where they were built; None removes one. Returns whether anything changed."""
        if offsets == self._placed:
            return False
        for node in self._props.keys() & (offsets.keys() | self._placed.keys()):
            offset = offsets.get(node, (0.0, 0.0, 0.0))
            if offset is None:
                self._props[node].hide()
            else:
                self._props[node].show()
                self._props[node].set_pos(*offset)
        self._placed = dict(offsets)
        return True

    def pose(self, poses: Mapping[int, Pose | None]) -> None:
        """Swing doors and move lifts. None removes one, and one that is left out stands as built."""
        for node in self.posed.keys() & (poses.keys() | self._poses.keys()):
            if (pose := poses.get(node, AS_BUILT)) is None:
                self.posed[node].detach_node()
            else:
                self.posed[node].reparent_to(self._props[node])
                self.posed[node].set_pos_hpr(tuple(pose.of_points(np.zeros((1, 3)))[0]), (pose.yaw, 0, 0))
        self._poses = poses

    def show_insides(self, *, at_all: bool, filled: bool) -> None:
        """Where a cut opens solids, draw their insides dark, as on an architect's plan."""
        if at_all:
            self.root.set_attrib(CullFaceAttrib.make(CullFaceAttrib.M_cull_none), 1)
        else:
            self.root.clear_attrib(CullFaceAttrib.get_class_type())
        self.root.set_shader_input("capped", float(filled))

    def _dress(self, node: NodePath, look: _Look) -> NodePath:
        image, alpha, double_sided, emission = look
        if image is not None and image not in self._textures:
            self._textures[image] = None if (decoded := decode_image(image)) is None else texture_of(decoded)
        if image is not None and (texture := self._textures[image]):
            node.set_texture(texture)
        else:
            node.set_shader_input("ruled", 1.0)
        if any(emission):
            node.set_shader_input("glow", emission)
        if double_sided:
            node.set_two_sided(True)
        if any(alpha):
            node.set_shader_input("capped", 0.0)
        if alpha.cutoff:
            node.set_attrib(AlphaTestAttrib.make(AlphaTestAttrib.M_greater_equal, alpha.cutoff))
        if alpha.blended:
            node.set_transparency(TransparencyAttrib.M_alpha if alpha.cutoff else TransparencyAttrib.M_dual)
            node.hide(SUN_CAMERA | SKY_CAMERA)
        return node


def _alpha_of(material: Material) -> _Alpha:
    cutoff = material.alpha_cutoff * _opacity(material) if material.alpha_mode == "MASK" else 0.0
    return _Alpha(material.alpha_mode == "BLEND" or material.transmission > 0, cutoff)


def _opacity(material: Material) -> float:
    """What transmission leaves of its alpha."""
    return 1 - material.transmission * (1 - _GLASS_OPACITY * (2 if material.frosted else 1))


def _split(parts: list[Part]) -> list[list[Part]]:
    totals = np.cumsum([len(part.faces) for part in parts]) // _BATCH_TRIANGLES
    batches: dict[int, list[Part]] = {}
    for number, part in zip(totals.tolist(), parts, strict=True):
        batches.setdefault(number, []).append(part)
    return list(batches.values())


def _merged(parts: list[Part]) -> NodePath:
    pieces = [_arrays(part) for part in parts]
    starts = np.cumsum([0, *(len(piece[0]) for piece in pieces[:-1])])
    vertices, _, colours, normals, uvs = (np.concatenate(column) for column in zip(*pieces, strict=True))
    faces = np.concatenate([piece[1] + start for piece, start in zip(pieces, starts, strict=True)])
    colours[:, :3] = np.maximum(colours[:, :3], 0) ** _GAMMA
    uvs[:, 1] = 1 - uvs[:, 1]
    return mesh_node("batch", vertices, faces, colours, normals, uvs)


def _arrays(part: Part) -> tuple[NDArray[Any], ...]:
    """Vertices, faces, linear colours, normals and texture coordinates."""
    rows: Any = slice(None) if part.normals is not None else part.faces.ravel()
    vertices = part.vertices[rows].astype(np.float32)
    if part.normals is not None:
        faces, normals = part.faces, part.normals
    else:  # flat shading, for which faces share no vertices
        faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
        normals = unit(np.cross(vertices[1::3] - vertices[::3], vertices[2::3] - vertices[::3])).repeat(3, 0)
    colours = np.empty((len(vertices), 4), np.float32)
    colours[:] = part.material.colour
    if part.colours is not None:
        colours *= _tints(part.colours)[rows]
    if part.material.alpha_mode == "OPAQUE":
        colours[:, 3] = 1
    colours[:, 3] *= _opacity(part.material)
    uvs = np.zeros((len(vertices), 2), np.float32) if part.uvs is None else part.uvs[rows]
    return vertices, faces, colours, normals, uvs


def _tints(painted: NDArray[np.float32]) -> NDArray[np.float32]:
    """Vertex colours that are mostly black are a mask for some game's shader, and would hide the shape."""
    is_mask = (painted[:, :3].max(1) < _BLACK).mean() > 0.5
    return np.maximum(painted, np.float32(_MASK_FLOOR)) if is_mask else painted
