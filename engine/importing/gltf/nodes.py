"""The nodes of a glTF file: their tree, and their transforms."""

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Floats
from defilade.engine.importing import ceilings
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def default_scene(document: Document) -> Entry | None:
    if "scene" in document.root:
        return document.follow(document.root, "scene", "scenes")
    return next(iter(document.table("scenes")), None)


def walk(document: Document, scene: Entry | None) -> list[tuple[Entry, int]]:
    """The scene's nodes, depth first, each with its parent's place in the list."""
    ceilings.NODES.check(len(document.root.items("nodes")))
    nodes = document.table("nodes")
    children = [node_indices(node, "children", len(nodes)) for node in nodes]
    parents = _parents(nodes, children)
    if scene is None:
        roots = [index for index in range(len(nodes)) if index not in parents]
    else:
        listed = dict.fromkeys(node_indices(scene, "nodes", len(nodes)))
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


def node_indices(entry: Entry, key: str, count: int) -> list[int]:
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


def local_matrices(nodes: list[Entry]) -> Floats:
    matrices = compose(*([node.numbers(key, rest) for node in nodes] for key, rest in AT_REST.items()))
    for matrix, node in zip(matrices, nodes, strict=True):
        if "matrix" in node:
            matrix[:3] = np.reshape(node.numbers("matrix", [0] * 16), (4, 4)).T[:3]
    return matrices


def compose(translations: ArrayLike, rotations: ArrayLike, scales: ArrayLike) -> Floats:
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
