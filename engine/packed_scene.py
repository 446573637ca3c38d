"""Inert descriptions of nodes. A glTF import and a hand-built prefab are the same type."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats


@dataclass(frozen=True, slots=True, eq=False)
class PackedNode:
    name: str  # unique among its siblings and free of "/", so that a path finds one node
    parent: int = -1  # the index of an earlier node, or -1 at the top
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # to the parent; Z up, column vectors
    groups: frozenset[str] = frozenset()
    components: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # class name -> fields
    properties: Mapping[str, Any] = field(default_factory=dict)  # custom properties, as written


@dataclass(frozen=True, slots=True, eq=False)
class PackedScene:
    nodes: tuple[PackedNode, ...]  # parents before their children

    def paths(self) -> list[str]:
        """Each node's path, such as "Props/Crate.002"."""
        paths: list[str] = []
        for node in self.nodes:
            paths.append(node.name if node.parent < 0 else f"{paths[node.parent]}/{node.name}")
        return paths
