"""The default scene of a glTF file, as a tree of nodes with decoded meshes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Floats
from defilade.engine.importing import ceilings
from defilade.engine.importing.export_stamp import was_exported_z_up
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.animations import Animations
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.gltf.meshes import Meshes
from defilade.engine.importing.gltf.skins import bone_matrices, is_in_bind_pose
from defilade.engine.importing.shear import with_shear_joined
from defilade.engine.importing.source import Y_UP_TO_Z_UP, SourceNode, SourceScene

_INSTANCING = "EXT_mesh_gpu_instancing"
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_INSTANCE_BYTES = 512  # a few 4 by 4 matrices of doubles


def read_gltf(data: bytes, folder: Path) -> SourceScene:
    """Read a .glb or a .gltf, told apart by content. External files are looked for in `folder`."""
    document = Document(data, folder)
    scene = _default_scene(document)
    tree = _walk(document, scene)
    properties: Mapping[str, Any] = {**document.root.extras, **(scene.extras if scene else {})}
    axes = np.eye(4) if was_exported_z_up(properties) else Y_UP_TO_Z_UP
    accessors = Accessors(document)
    meshes = Meshes(document, accessors, axes)
    animations = Animations(document, accessors, axes)
    entries = [entry for entry, _ in tree]
    _check_claims(document, meshes, entries)
    skeletons = _Skeletons(document, accessors, axes)
    bare_bones = _bare_bones(
        tree, {joint.where for entry in entries if "mesh" in entry for joint in skeletons.joints_of(entry)}
    )
    nodes = []
    for (entry, parent), matrix in zip(tree, axes @ _matrices(entries) @ axes.T, strict=True):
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
                track=animations.track(entry),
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
        tree = _walk(document, None) if document.root.items("skins") else []
        for (node, parent), matrix in zip(tree, _matrices([node for node, _ in tree]), strict=True):
            self._frames[node.where] = self._worlds[tree[parent][0].where] if parent >= 0 else np.eye(4)
            self._worlds[node.where] = self._frames[node.where] @ matrix

    def joints_of(self, node: Entry) -> list[Entry]:
        if "skin" not in node:
            return []
        skin, nodes = self._document.follow(node, "skin", "skins"), self._document.table("nodes")
        return [nodes[index] for index in _node_indices(skin, "joints", len(nodes))]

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


def _default_scene(document: Document) -> Entry | None:
    if "scene" in document.root:
        return document.follow(document.root, "scene", "scenes")
    return next(iter(document.table("scenes")), None)


def _walk(document: Document, scene: Entry | None) -> list[tuple[Entry, int]]:
    """The scene's nodes, depth first, each with its parent's place in the list."""
    ceilings.NODES.check(len(document.root.items("nodes")))
    nodes = document.table("nodes")
    children = [_node_indices(node, "children", len(nodes)) for node in nodes]
    parents = _parents(nodes, children)
    if scene is None:
        roots = [index for index in range(len(nodes)) if index not in parents]
    else:
        listed = dict.fromkeys(_node_indices(scene, "nodes", len(nodes)))
        # Some exporters list children among the roots too.
        roots = [index for index in listed if parents.get(index) not in listed]
    tree: list[tuple[Entry, int]] = []
    pending = [(root, -1, 1) for root in reversed(roots)]
    seen: set[int] = set()
    while pending:
        index, parent, depth = pending.pop()
        ceilings.DEPTH.check(depth)
        if index in seen:
            raise nodes[index].error("is in the scene twice")
        seen.add(index)
        pending.extend((child, len(tree), depth + 1) for child in reversed(children[index]))
        tree.append((nodes[index], parent))
    return tree


def _node_indices(entry: Entry, key: str, count: int) -> list[int]:
    indices = entry.counts(key)
    if indices and max(indices) >= count:
        raise entry.error(f"refers to nodes[{max(indices)}], which is out of range: there are {count}")
    return indices


def _parents(nodes: list[Entry], children: list[list[int]]) -> dict[int, int]:
    """Each child's parent, once it is sure that the nodes form trees."""
    parents: dict[int, int] = {}
    for parent, indices in enumerate(children):
        for child in indices:
            if parents.setdefault(child, parent) != parent:
                raise nodes[child].error("has two parents, or is part of a cycle of nodes")
    reached_from: dict[int, int] = {}
    for start in parents:
        index = start
        while index in parents and index not in reached_from:
            reached_from[index] = start
            index = parents[index]
        if reached_from.get(index) == start:
            raise nodes[index].error("is its own ancestor: the nodes form a cycle")
    return parents


def _check_claims(document: Document, meshes: Meshes, nodes: list[Entry]) -> None:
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
        for key, rest in _AT_REST.items()
    ]
    if not all(np.isfinite(column).all() for column in columns):
        raise node.error("has an instance whose transform is NaN or infinite")
    return _compose(*columns)


def _matrices(nodes: list[Entry]) -> Floats:
    matrices = _compose(*([node.numbers(key, rest) for node in nodes] for key, rest in _AT_REST.items()))
    for matrix, node in zip(matrices, nodes, strict=True):
        if "matrix" in node:
            matrix[:3] = np.reshape(node.numbers("matrix", [0] * 16), (4, 4)).T[:3]
    return matrices


def _compose(translations: ArrayLike, rotations: ArrayLike, scales: ArrayLike) -> Floats:
    """Matrices from rows of translations, quaternions (x, y, z, w) and scales."""
    quaternions = np.asarray(rotations, np.float64).reshape(-1, 4)
    lengths = np.linalg.norm(quaternions, axis=1, keepdims=True)
    x, y, z, w = (quaternions / np.where(lengths > 0, lengths, 1)).T
    turns = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.zeros((len(quaternions), 4, 4))
    matrices[:, :3, :3] = np.moveaxis(np.array(turns), 2, 0) * np.reshape(scales, (-1, 1, 3))
    matrices[:, :3, 3] = np.reshape(translations, (-1, 3))
    matrices[:, 3, 3] = 1
    return matrices
