"""A glTF file as a character: nodes that animations move, and meshes that follow those nodes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from defilade.engine.animation import Channel
from defilade.engine.arrays import Floats, Ints
from defilade.engine.errors import InputError, Problem
from defilade.engine.files import is_on_a_share
from defilade.engine.importing.gltf import skins
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.animations import Animations
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.meshes import Meshes
from defilade.engine.importing.gltf.nodes import (
    AT_REST,
    compose,
    default_scene,
    local_matrices,
    node_indices,
    walk,
)
from defilade.engine.importing.gltf.reader import check_claims
from defilade.engine.importing.level_files import read_bytes
from defilade.engine.importing.source import Y_UP_TO_Z_UP, Primitive
from defilade.engine.transform import Transform, matrix_of

_MOST_NODES = 2000
_MOST_VERTICES = 500_000
_FROM_Y_UP = [0, 2, 1, 3, 5, 4, 6, 7, 9, 8], (1, -1, 1, 1, -1, 1, 1, 1, 1, 1)  # of a pose: columns and signs


@dataclass(frozen=True, slots=True, eq=False)
class RigMesh:
    name: str
    node: int
    primitive: Primitive
    bones: Ints  # (vertices, influences), into `Rig.bone_nodes`
    weights: Floats  # each row adds up to 1
    is_skinned: bool  # or else it is fixed to its node


@dataclass(frozen=True, slots=True, eq=False)
class Rig:
    """Z is up, and parents come before their children."""

    names: list[str]
    parents: list[int]  # -1 for none
    rest: Floats  # (nodes, 10): a translation, a rotation (x, y, z, w) and a scale
    frames: Floats  # (nodes, 4, 4): what lies between each node's pose and its parent's
    meshes: list[RigMesh]
    bone_nodes: Ints
    unbound: Floats  # (bones, 4, 4): from a mesh's space to each bone's
    animations: list[str]
    channels: Callable[[str], list[tuple[int, Channel]]]  # of an animation, with their nodes; it may raise
    problems: list[Problem]

    def matrices(self, poses: Floats) -> Floats:
        """For several poses like `rest`: where each node is in the rig's space."""
        worlds = self.frames @ compose(*np.split(poses, (3, 7), axis=-1)).reshape(len(poses), -1, 4, 4)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                worlds[:, node] = worlds[:, parent] @ worlds[:, node]
        return np.asarray(worlds)

    def turned(self, yaw: float) -> "Rig":
        frames = self.frames.copy()
        frames[np.less(self.parents, 0)] = matrix_of(Transform(yaw=yaw)) @ frames[np.less(self.parents, 0)]
        return replace(self, frames=frames)


def import_rig(path: str) -> Rig:
    try:
        if is_on_a_share(path):
            raise InputError("is on a network share. Copy it to this machine.")
        with np.errstate(all="ignore"):
            return _read(Document(read_bytes(Path(path)), Path(path).parent))
    except InputError as error:
        raise InputError(f"{path}: {str(error).replace('the level', 'the model')}") from error


def _read(document: Document) -> Rig:
    axes, accessors = Y_UP_TO_Z_UP, Accessors(document)
    meshes, animations = Meshes(document, accessors, axes), Animations(document, accessors, axes)
    tree = walk(document, None)  # a bone may be outside the scene
    if len(tree) > _MOST_NODES:
        raise InputError(
            f"has {len(tree):,} nodes, and a character may have {_MOST_NODES:,}. Export only it."
        )
    nodes, table = [node for node, _ in tree], document.table("nodes")
    index_of = {node.where: index for index, node in enumerate(nodes)}
    drawn = [node for node, _ in walk(document, default_scene(document)) if "mesh" in node]
    check_claims(document, meshes, drawn)
    # Each node is a bone for whatever is fixed to it. The bones of skins follow.
    bone_nodes, unbound = list(range(len(nodes))), [np.tile(np.eye(4), (len(nodes), 1, 1))]
    spans: dict[str, range] = {}
    found = []
    for node in drawn:
        index, span = index_of[node.where], None
        if "skin" in node:
            skin = document.follow(node, "skin", "skins")
            if skin.where not in spans:
                joints = [index_of[table[each].where] for each in node_indices(skin, "joints", len(table))]
                spans[skin.where] = range(len(bone_nodes), len(bone_nodes) + len(joints))
                bone_nodes += joints
                at_rest = np.tile(np.eye(4), (len(joints), 1, 1))
                unbound.append(axes @ skins.bone_matrices(document, accessors, skin, at_rest) @ axes.T)
            span = spans[skin.where]
        for primitive, influences in meshes.unposed(node, skinned=bool(span)):
            count = len(primitive.vertices)
            bones, weights = np.full((count, 1), index), np.ones((count, 1))
            if span and influences:
                bones, weights = skins.shares(influences, len(span), node)
                bones += span.start
                loose = weights.sum(axis=1) == 0
                bones[loose, 0], weights[loose, 0] = index, 1
            found.append(RigMesh(node.name, index, primitive, bones, weights, bool(influences)))
    vertices = sum(len(mesh.bones) for mesh in found)
    if not vertices:
        raise InputError("has no mesh. Export the character together with its armature.")
    if vertices > _MOST_VERTICES:
        raise InputError(
            f"has {vertices:,} vertices, and a character may have {_MOST_VERTICES:,}. Decimate it."
        )
    # A node that gives a matrix is never animated.
    is_fixed = np.array(["matrix" in node for node in nodes])
    rest = np.array(
        [[x for key, at_rest in AT_REST.items() for x in node.numbers(key, at_rest)] for node in nodes]
    )
    rest[is_fixed] = np.concatenate(list(AT_REST.values()))
    return Rig(
        [node.name for node in nodes],
        [parent for _, parent in tree],
        rest[:, _FROM_Y_UP[0]] * _FROM_Y_UP[1],
        np.where(is_fixed[:, None, None], axes @ local_matrices(nodes) @ axes.T, np.eye(4)),
        found,
        np.array(bone_nodes),
        np.concatenate(unbound),
        animations.names,
        lambda name: [
            (i, each) for i, node in enumerate(nodes) for each in animations.channels_in(name, node)
        ],
        document.problems,
    )
