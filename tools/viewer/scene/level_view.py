"""Draws the very triangles that the simulation uses, in as few batches as their materials allow."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from panda3d.core import AlphaTestAttrib, CullFaceAttrib, LMatrix4f, NodePath, Texture, TransparencyAttrib

from defilade.engine.affine import IN_PLACE, is_mirror, matrix_from
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Material, Part
from defilade.engine.level.model import FromFile
from defilade.engine.physics.colliders import Props
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.triangles import face_normals
from defilade.tools.viewer.scene.lighting import SKY_CAMERA, SUN_CAMERA
from defilade.tools.viewer.scene.meshes import mesh_node, unit
from defilade.tools.viewer.scene.textures import GAMMA, decode_image, texture_of

__all__ = ["LevelView"]

_Look: TypeAlias = tuple[bytes | None, "_Alpha", bool, Vec3]  # texture, alpha, double-sided, emission
_CULL_AS_USUAL = CullFaceAttrib.make_default()
_BATCH_TRIANGLES = 250_000
_BLACK, _MASK_FLOOR = 0.01, 0.2  # linear
_GLASS_OPACITY = 0.25  # of a material that lets all light through, so that it can still be seen


class _Alpha(NamedTuple):
    blended: bool
    cutoff: float  # there are holes where the alpha is less


class LevelView:
    def __init__(self, parent: NodePath) -> None:
        self.root = parent.attach_new_node("level")
        self.posed: dict[int, NodePath] = {}
        self.times_split = 0  # that meshes have been taken out of the batches
        self._holders: dict[int, NodePath] = {}  # of the nodes that are drawn by themselves
        self._placed: Props = {}
        self._poses: Mapping[int, Pose | None] = {}
        self._copies: Mapping[int, object] = {}
        self._batches: dict[_Look, tuple[list[Part], NodePath]] = {}  # of all the other nodes
        self._textures: dict[bytes, Texture | None] = {}

    @property
    def still_parts(self) -> list[Part]:
        """The visible parts that have never been seen to change."""
        return [part for parts, _ in self._batches.values() for part in parts]

    def show(self, parts: Sequence[Part], props: Collection[int] = (), posed: Collection[int] = ()) -> None:
        """Replace the level. The nodes `props` and `posed` are likely to change, so each is drawn alone."""
        self.root.get_children().detach()
        self._placed, self._poses, self._copies, self._holders, self._batches = {}, {}, {}, {}, {}
        self.posed, used = {}, {part.material.texture for part in parts}
        self._textures = {image: texture for image, texture in self._textures.items() if image in used}
        loose = {*props, *posed}
        self._hold([part for part in parts if part.node in loose])
        for look, members in _by_look([part for part in parts if part.node not in loose]).items():
            self._batches[look] = members, self._drawn(members, look, self.root)

    def show_copies(
        self, copies: Mapping[int, FromFile], parts_for: Callable[[dict[int, FromFile]], list[Part]]
    ) -> None:
        """Make the meshes that have been instantiated, by their nodes, and drop those that are no more."""
        if copies == self._copies:
            return
        for node in [node for node, source in self._copies.items() if copies.get(node) != source]:
            self._holders.pop(node, NodePath()).remove_node()
            self.posed.pop(node, None)
        new = {node: source for node, source in copies.items() if self._copies.get(node) != source}
        self._hold(parts_for(new))
        self._copies, self._poses = copies, {n: pose for n, pose in self._poses.items() if n not in new}
        self._placed = {**self._placed, **dict.fromkeys(new, ())}

    def place_props(self, placements: Props) -> bool:
        """Move meshes from where they were built; None removes one. Returns whether anything changed."""
        if placements == self._placed:
            return False
        if loosened := placements.keys() - self._placed.keys() - self._holders.keys():
            self._take_out_of_batches(loosened)
        for node in self._holders.keys() & (placements.keys() | self._placed.keys()):
            holder, placement = self._holders[node], placements.get(node, IN_PLACE)
            if placement is None:
                holder.stash()
            elif placement != self._placed.get(node):
                holder.unstash()
                holder.set_mat(LMatrix4f(*matrix_from(placement).T.ravel().tolist()))
                holder.set_attrib(CullFaceAttrib.make_reverse() if is_mirror(placement) else _CULL_AS_USUAL)
                if is_mirror(placement):  # its outside is made of back faces
                    holder.set_shader_input("capped", 0.0)
        self._placed = placements
        return True

    def pose(self, poses: Mapping[int, Pose | None]) -> None:
        """Swing doors and move lifts. None removes one, and one that is left out stands as built."""
        for node in self.posed.keys() & (poses.keys() | self._poses.keys()):
            if (pose := poses.get(node, AS_BUILT)) is None:
                self.posed[node].detach_node()
            else:
                self.posed[node].reparent_to(self._holders[node])
                self.posed[node].set_pos_hpr(tuple(pose.of_points(np.zeros((1, 3)))[0]), (pose.yaw, 0, 0))
        self._poses = poses

    def show_insides(self, *, at_all: bool, filled: bool) -> None:
        """Where a cut opens solids, draw their insides dark, as on an architect's plan."""
        if at_all:
            self.root.set_attrib(CullFaceAttrib.make(CullFaceAttrib.M_cull_none), 1)
        else:
            self.root.clear_attrib(CullFaceAttrib.get_class_type())
        self.root.set_shader_input("capped", float(filled))

    def _hold(self, parts: Sequence[Part]) -> None:
        by_node: dict[int, list[Part]] = {}
        for part in parts:
            by_node.setdefault(part.node, []).append(part)
        for node, own in by_node.items():
            holder = self._holders[node] = self.root.attach_new_node(f"prop {node}")
            if own[0].surface.moves:
                holder = self.posed[node] = holder.attach_new_node("pose")
            for look, members in _by_look(own).items():
                self._drawn(members, look, holder)

    def _take_out_of_batches(self, nodes: Collection[int]) -> None:
        self.times_split += 1
        self._hold([part for part in self.still_parts if part.node in nodes])
        for look, (members, drawn) in self._batches.items():
            if len(rest := [part for part in members if part.node not in nodes]) < len(members):
                drawn.remove_node()
                self._batches[look] = rest, self._drawn(rest, look, self.root)

    def _drawn(self, parts: list[Part], look: _Look, parent: NodePath) -> NodePath:
        node = parent.attach_new_node("look")
        for batch in _split(parts):
            self._dress(_merged(batch), look).reparent_to(node)
        return node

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


def _by_look(parts: Sequence[Part]) -> dict[_Look, list[Part]]:
    batches: dict[_Look, list[Part]] = {}
    for part in parts:
        if part.visible and len(part.faces):
            material = part.material
            texture = material.texture if part.uvs is not None else None
            look: _Look = (texture, _alpha_of(material), material.double_sided, material.emission)
            batches.setdefault(look, []).append(part)
    return batches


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
    colours[:, :3] = np.maximum(colours[:, :3], 0) ** GAMMA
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
        normals = unit(face_normals(vertices.reshape(-1, 3, 3))).repeat(3, 0)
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
