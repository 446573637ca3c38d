"""The default scene of a glTF file, as a tree of nodes with decoded meshes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.importing import ceilings
from defilade.engine.importing.export_stamp import was_exported_z_up
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.animations import Animations
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.gltf.meshes import Meshes
from defilade.engine.importing.gltf.nodes import (
    AT_REST,
    compose,
    default_scene,
    local_matrices,
    node_indices,
    walk,
)
from defilade.engine.importing.gltf.skins import bone_matrices, is_in_bind_pose
from defilade.engine.importing.shear import with_shear_joined
from defilade.engine.importing.source import Y_UP_TO_Z_UP, SourceNode, SourceScene

_INSTANCING = "EXT_mesh_gpu_instancing"
_INSTANCE_BYTES = 512  # a few 4 by 4 matrices of doubles


def read_gltf(data: bytes, folder: Path) -> SourceScene:
    """Read a .glb or a .gltf, told apart by content. External files are looked for in `folder`."""
    document = Document(data, folder)
    scene = default_scene(document)
    tree = walk(document, scene)
    properties: Mapping[str, Any] = {**document.root.extras, **(scene.extras if scene else {})}
    axes = np.eye(4) if was_exported_z_up(properties) else Y_UP_TO_Z_UP
    accessors = Accessors(document)
    meshes = Meshes(document, accessors, axes)
    animations = Animations(document, accessors, axes)
    entries = [entry for entry, _ in tree]
    check_claims(document, meshes, entries)
    skeletons = _Skeletons(document, accessors, axes)
    bare_bones = _bare_bones(
        tree, {joint.where for entry in entries if "mesh" in entry for joint in skeletons.joints_of(entry)}
    )
    nodes = []
    for (entry, parent), matrix in zip(tree, axes @ local_matrices(entries) @ axes.T, strict=True):
        has_mesh = "mesh" in entry
        instances = _instances(document, accessors, entry) if has_mesh else None
        joints = skeletons.joints_of(entry) if has_mesh else []
        if joints and np.linalg.det(matrix) == 0:  # a skin ignores it, even if it is scaled to nothing
            matrix = np.eye(4)
        nodes.append(
            SourceNode(
                entry.name,
                parent,
                matrix,
                meshes.of(entry, skeletons.bones_of(entry, matrix) if joints else None) if has_mesh else None,
                entry.extras,
                None if instances is None else axes @ instances @ axes.T,
                visible=entry.extension("KHR_node_visibility").fields.get("visible") is not False,
                is_device="camera" in entry or "KHR_lights_punctual" in entry.child("extensions"),
                animated=any(map(animations.moves, [entry, *joints])),
                track=animations.track(entry) if entry.where not in bare_bones else None,
                channels=animations.channels(entry) if entry.where not in bare_bones else (),
            )
        )
    generator = str(document.root.child("asset").fields.get("generator", ""))
    return SourceScene(
        with_shear_joined(nodes), properties, tuple(document.problems), tuple(document.files), generator
    )


class _Skeletons:
    """Where the bones of skins stand. A bone may be any node of the file, even one outside the scene."""

    def __init__(self, document: Document, accessors: Accessors, axes: Floats) -> None:
        self._document, self._accessors, self._axes = document, accessors, axes
        self._worlds: dict[str, Floats] = {}
        self._frames: dict[str, Floats] = {}  # the world matrix of each node's parent
        tree = walk(document, None) if document.root.items("skins") else []
        for (node, parent), matrix in zip(tree, local_matrices([node for node, _ in tree]), strict=True):
            self._frames[node.where] = self._worlds[tree[parent][0].where] if parent >= 0 else np.eye(4)
            self._worlds[node.where] = self._frames[node.where] @ matrix

    def joints_of(self, node: Entry) -> list[Entry]:
        if "skin" not in node:
            return []
        skin, nodes = self._document.follow(node, "skin", "skins"), self._document.table("nodes")
        return [nodes[index] for index in node_indices(skin, "joints", len(nodes))]

    def bones_of(self, node: Entry, matrix: Floats) -> Floats | None:
        """They undo the node's own transform, `matrix` within its parent. None if they change nothing."""
        axes, skin = self._axes, self._document.follow(node, "skin", "skins")
        world = self._frames[node.where] @ axes.T @ matrix @ axes
        if not (np.isfinite(world).all() and np.linalg.det(world)):
            return None
        poses = np.linalg.inv(world) @ np.array([self._worlds[joint.where] for joint in self.joints_of(node)])
        bones = axes @ bone_matrices(self._document, self._accessors, skin, poses) @ axes.T
        return None if is_in_bind_pose(bones) else bones


def _bare_bones(tree: list[tuple[Entry, int]], joints: set[str]) -> set[str]:
    """The joints with no mesh below them. Skins are not animated, so their keys need not be read."""
    holding: set[int] = set()
    for index, (entry, parent) in reversed(list(enumerate(tree))):
        if "mesh" in entry or index in holding:
            holding |= {index, parent}
    return joints - {tree[index][0].where for index in holding if index >= 0}


def check_claims(document: Document, meshes: Meshes, nodes: list[Entry]) -> None:
    """Refuse a scene that declares too much, before any of it is unpacked."""
    triangles = parts = 0
    for node in nodes:
        if "mesh" in node:
            mesh_triangles, primitives = meshes.claim(document.follow(node, "mesh", "meshes"))
            triangles += mesh_triangles * max(_instance_counts(document, node), default=1)
            parts += primitives
    ceilings.TRIANGLES.check(triangles)
    ceilings.PARTS.check(parts)


def _instance_counts(document: Document, node: Entry) -> set[int]:
    attributes = node.extension(_INSTANCING).child("attributes")
    return {document.follow(attributes, key, "accessors").count("count") for key in attributes.fields}


def _instances(document: Document, accessors: Accessors, node: Entry) -> Floats | None:
    counts = _instance_counts(document, node)
    if not counts:
        return None
    if len(counts) > 1:
        raise node.error("has instance attributes of different lengths")
    count = counts.pop()
    document.reserve(count * _INSTANCE_BYTES)
    attributes = node.extension(_INSTANCING).child("attributes")
    columns = [
        accessors.read(attributes, key.upper(), len(rest))
        if key.upper() in attributes
        else np.broadcast_to(rest, (count, len(rest)))
        for key, rest in AT_REST.items()
    ]
    if not all(np.isfinite(column).all() for column in columns):
        raise node.error("has an instance whose transform is NaN or infinite")
    return compose(*columns)
