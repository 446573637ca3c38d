"""Godot's scene tree on entities. Only names and parents are stored; the rest is derived."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import Any, TypeVar

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.columns import ColumnComponent
from defilade.engine.errors import InputError, suggestion
from defilade.engine.packed_scene import PackedNode, PackedScene
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import settable_fields, with_values
from defilade.engine.transform import Transform, matrix_of, transform_of, transforms_of
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World

C = TypeVar("C")


@saved_as("Name")
@dataclass(frozen=True, slots=True)
class Name:
    text: str


@saved_as("ChildOf")
@dataclass(frozen=True, slots=True)
class ChildOf:
    parent: int


@saved_as("Groups")
@dataclass(slots=True)
class Groups:
    labels: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Node:
    """A thin handle on an entity that has a `Name`."""

    tree: SceneTree = field(repr=False)
    entity: int

    @property
    def name(self) -> str:
        return self.get(Name).text

    @property
    def parent(self) -> Node | None:
        link = self.tree.world.try_get(self.entity, ChildOf)
        return Node(self.tree, link.parent) if link and self.tree.world.exists(link.parent) else None

    @property
    def children(self) -> list[Node]:
        return self.tree.children_of(self.entity)

    @property
    def path(self) -> str:
        return "/".join(node.name for node in reversed(self._lineage()))

    @property
    def groups(self) -> set[str]:
        groups = self.tree.world.try_get(self.entity, Groups)
        return set(groups.labels) if groups else set()

    @property
    def global_matrix(self) -> Floats:
        matrix = np.eye(4)
        for node in self._lineage():
            if transform := self.tree.world.try_get(node.entity, Transform):
                matrix = matrix_of(transform) @ matrix
        return matrix

    @property
    def global_position(self) -> Vec3:
        return as_vec3(self.global_matrix[:3, 3])

    def move_to(self, position: Vec3) -> None:
        """Set the position in the world, whatever the parents' transforms."""
        frame = parent.global_matrix if (parent := self.parent) else np.eye(4)
        self.get(Transform).position = as_vec3((np.linalg.pinv(frame) @ (*position, 1.0))[:3])

    def get(self, kind: type[C]) -> C:
        return self.tree.world.get(self.entity, kind)

    def get_node(self, path: str) -> Node:
        return self.tree.get_node(path, self)

    def add_to_group(self, label: str) -> None:
        self.tree.world.add(self.entity, Groups(self.groups | {label}))

    def remove_from_group(self, label: str) -> None:
        self.tree.world.add(self.entity, Groups(self.groups - {label}))

    def reparent(self, parent: Node) -> None:
        """Move under `parent`, staying where it is in the world."""
        if self in parent._lineage():
            raise InputError(f'"{self.path}" cannot be put under "{parent.path}", which is inside it.')
        local = transform_of(np.linalg.pinv(parent.global_matrix) @ self.global_matrix)
        self.tree.world.add(self.entity, ChildOf(parent.entity))
        for name, value in local.values().items():
            setattr(self.get(Transform), name, value)

    def walk(self) -> Iterator[Node]:
        """This node, then all below it, parents first."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting.extend(reversed(node.children))

    def queue_free(self) -> None:
        """Free this node and all below it at the end of the tick."""
        self.tree.world.queue_free(self.entity)

    def _lineage(self) -> list[Node]:
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes


class SceneTree:
    def __init__(self, world: World) -> None:
        self.world = world
        self._kinds: dict[str, type] = {}
        self._indexed: object = None
        self._children: dict[int, list[int]] = {}
        world.free_together(lambda entity: [child.entity for child in self.children_of(entity)])

    def register(self, *kinds: type) -> None:
        """Let packed scenes, and so a level's custom properties, set fields of these components."""
        for kind in kinds:
            if not (is_dataclass(kind) or issubclass(kind, ColumnComponent)):
                raise TypeError(f"{kind.__name__} cannot be a component of a scene. Make it a @dataclass.")
        self._kinds |= {kind.__name__.casefold(): kind for kind in kinds}

    def knows(self, component: str) -> bool:
        return component.casefold() in self._kinds

    def add(self, name: str, *components: object, parent: Node | None = None) -> Node:
        given: list[object] = [Name(name), *components]
        if not any(isinstance(component, Transform) for component in components):
            given.append(Transform())
        if parent:
            given.append(ChildOf(parent.entity))
        return Node(self, self.world.spawn(*given))

    def node(self, entity: int) -> Node:
        return Node(self, entity)

    def roots(self) -> list[Node]:
        nodes = (Node(self, entity) for entity, _ in self.world.query(Name))
        return [node for node in nodes if node.parent is None]

    def children_of(self, entity: int) -> list[Node]:
        links = self.world.query(ChildOf)
        if links is not self._indexed:
            self._indexed, self._children = links, {}
            for child, link in links:
                self._children.setdefault(link.parent, []).append(child)
        return [Node(self, child) for child in self._children.get(entity, ())]

    def get_node(self, path: str, start: Node | None = None) -> Node:
        """Follow a path such as "Level/Props/Crate" or "../Barrel"; a leading "/" starts at the top."""
        node = None if path.startswith("/") else start
        for step in path.split("/"):
            if step == "..":
                node = node.parent if node else None
            elif step not in ("", "."):
                named = {child.name: child for child in reversed(node.children if node else self.roots())}
                if step not in named:
                    raise InputError(f'"{path}": no node there is called "{step}".{suggestion(step, named)}')
                node = named[step]
        if node is None:
            raise InputError(f'"{path}" names no node. Give a path such as "Level/Crate".')
        return node

    def in_group(self, label: str) -> list[Node]:
        return [Node(self, entity) for entity, groups in self.world.query(Groups) if label in groups.labels]

    def instantiate(self, scene: PackedScene, parent: Node | None = None) -> list[Node]:
        """Make the scene's nodes, in its order. Components that are not registered are left out."""
        nodes: list[Node] = []
        for packed, path, transform in zip(scene.nodes, scene.paths(), transforms_of(scene), strict=True):
            components = [transform, *self._components(packed, path)]
            if packed.groups:
                components.append(Groups(set(packed.groups)))
            above = nodes[packed.parent] if packed.parent >= 0 else parent
            nodes.append(self.add(packed.name, *components, parent=above))
        return nodes

    def pack(self, top: Node) -> PackedScene:
        """Describe a node and all below it, with their registered components."""
        index: dict[int, int] = {}
        packed = []
        for node in top.walk():
            index[node.entity] = len(index)
            components = {
                type(component).__name__: copy.deepcopy(settable_fields(component))
                for component in self.world.components(node.entity)
                if self.knows(type(component).__name__) and not isinstance(component, Transform)
            }
            above = index.get(parent.entity, -1) if (parent := node.parent) else -1
            matrix = matrix_of(node.get(Transform))
            packed.append(PackedNode(node.name, above, matrix, frozenset(node.groups), components))
        return PackedScene(tuple(packed))

    def _components(self, packed: PackedNode, path: str) -> Iterable[Any]:
        for name, values in packed.components.items():
            if kind := self._kinds.get(name.casefold()):
                yield with_values(kind, values, source=f'"{path}"', prefix=f"{kind.__name__}.")
