"""Skinned meshes, fixed in the pose that their bones stand in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats, Ints
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.placing import cofactors_of, turned_normals
from defilade.engine.importing.source import Primitive
from defilade.engine.wording import counted

BYTES_PER_VERTEX = 512  # a few matrices of doubles
_KINDS = ("JOINTS", "WEIGHTS")
_UNMOVED = 1e-4  # the most by which a bone's matrix differs from that of one in its bind pose


def bone_matrices(document: Document, accessors: Accessors, skin: Entry, poses: Floats) -> Floats:
    """What each bone does to the mesh, given the bones' (n, 4, 4) `poses` in the space of the mesh's node."""
    document.reserve(len(poses) * BYTES_PER_VERTEX)
    if "inverseBindMatrices" not in skin:
        return poses
    unbound = accessors.read(skin, "inverseBindMatrices", 16)[: len(poses)]
    if len(unbound) < len(poses) or not np.isfinite(unbound).all():
        raise skin.error("has inverse bind matrices that are missing, NaN or infinite")
    return np.asarray(poses @ unbound.reshape(-1, 4, 4).transpose(0, 2, 1))


def is_in_bind_pose(bones: Floats) -> bool:
    return bool(np.abs(bones - np.eye(4)).max(initial=0) < _UNMOVED)


def influence_names(primitive: Entry) -> list[str]:
    """The attributes that tie a primitive's vertices to bones, four to each pair."""
    attributes = primitive.child("attributes")
    names: list[str] = []
    while all(map(attributes.__contains__, pair := [f"{kind}_{len(names) // 2}" for kind in _KINDS])):
        names += pair
    return names


def shares(influences: Mapping[str, NDArray[Any]], bone_count: int, mesh: Entry) -> tuple[Ints, Floats]:
    """Each vertex's bones, and their weights, which add up to 1 unless it has none."""
    joints, weights = (
        np.hstack([rows for name, rows in influences.items() if name.startswith(kind)]) for kind in _KINDS
    )
    joints = np.where(weights > 0, joints, 0).astype(np.int64)
    if joints.min() < 0 or joints.max() >= bone_count:
        raise mesh.error(f"has a bone index out of range: its skin has {counted(bone_count, 'bone')}")
    weights = np.where(weights > 0, weights, 0).astype(np.float64)
    totals = weights.sum(axis=1, keepdims=True)
    return joints, weights / np.where(totals > 0, totals, 1)


def posed(
    primitive: Primitive, influences: Mapping[str, NDArray[Any]], bones: Floats, mesh: Entry
) -> Primitive:
    """Move each vertex by the weighted mean of its bones. One that has no weight stays where it is."""
    joints, weights = shares(influences, len(bones), mesh)
    matrices = np.zeros((len(joints), 3, 4))
    for joint, weight in zip(joints.T, weights.T, strict=True):
        matrices += bones[joint, :3] * weight[:, None, None]
    matrices[~weights.any(axis=1)] = np.eye(4)[:3]
    linear = matrices[:, :, :3]
    cofactors, mirrored = cofactors_of(linear)
    faces, normals = primitive.faces, primitive.normals
    return replace(
        primitive,
        vertices=np.einsum("nij,nj->ni", linear, primitive.vertices) + matrices[:, :, 3],
        faces=np.where(mirrored[faces].all(axis=1, keepdims=True), faces[:, ::-1], faces),
        normals=None if normals is None else turned_normals(normals[:, None], cofactors),
    )
