"""Godot's scene tree on entities. Only names and parents are stored; the rest is derived."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from defilade.engine.affine import IDENTITY, Affine, inverse, matrix_from, placed_point, times
from defilade.engine.anchored import Anchored
from defilade.engine.animation import AnimationPlayer
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.columns import ColumnComponent, Write
from defilade.engine.errors import InputError, suggestion
from defilade.engine.packed_scene import PackedNode, PackedScene
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import settable_fields, with_values
from defilade.engine.transform import Transform, affine_of, matrix_of, transform_of, transforms_of
from defilade.engine.tween import Tween
from defilade.engine.vectors import checked_point
from defilade.engine.world import World

C = TypeVar("C")
Standing: TypeAlias = tuple[
    Affine, bool, bool
]  # in the world; whether it is visible; and if a body carries it
_AT_THE_TOP: Standing = (IDENTITY, True, False)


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


@saved_as("Hidden")
@dataclass(frozen=True, slots=True)
class Hidden:
    """Its node, and all below it, are as if they were not there."""


@saved_as("Instantiated")
@dataclass(frozen=True, slots=True)
class Instantiated:
    """Its node is at the top of a scene that was instantiated."""


@dataclass(slots=True, unsafe_hash=True)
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
    def visible(self) -> bool:
        """A node that is not, and all below it, are not drawn and stop nothing."""
        return not self.tree.world.has(self.entity, Hidden)

    @visible.setter
    def visible(self, visible: bool) -> None:
        world = self.tree.world
        if visible and not self.visible:
            world.remove(self.entity, Hidden)
        elif self.visible and not visible:
            self.tree.check_free_to_be("hidden", self.entity)
            for body in (node for node in self.walk() if world.is_in_table(node.entity, Transform)):
                raise InputError(f'"{body.path}" is a body, which cannot be hidden. Free it instead.')
            world.add(self.entity, Hidden())

    def hide(self) -> None:
        self.visible = False

    def show(self) -> None:
        self.visible = True

    def is_visible_in_tree(self) -> bool:
        return self.tree.standing(self.entity)[1]

    @property
    def global_matrix(self) -> Floats:
        return matrix_from(self.tree.standing(self.entity)[0])

    @property
    def global_position(self) -> Vec3:
        frame = self.tree.standing(self.entity)[0]
        return frame[3], frame[7], frame[11]

    def move_to(self, position: Vec3) -> None:
        """Set the position in the world, whatever the parents' transforms."""
        point, link = (
            checked_point(position, "A node's position"),
            self.tree.world.try_get(self.entity, ChildOf),
        )
        frame = self.tree.standing(link.parent)[0] if link else IDENTITY
        self.get(Transform).position = point if frame is IDENTITY else placed_point(inverse(frame), point)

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
        self.tree.check_free_to_be("reparented", self.entity)
        if self.tree.world.is_in_table(self.entity, Transform):
            if not np.allclose(parent.global_matrix, np.eye(4)):
                raise InputError(
                    f'"{self.path}" is a body, and moves itself. Put it under a node at the origin.'
                )
            self.tree.world.add(self.entity, ChildOf(parent.entity))
            return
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
        self.tree.check_free_to_be("freed", self.entity)
        self.tree.world.queue_free(self.entity)

    def create_tween(self) -> Tween:
        """A new tween, which starts in the next tick and ends if this node is freed."""
        self.tree.world.spawn(tween := Tween(owner=self.entity))
        return tween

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
        self.disturbed: set[int] = set()  # may have been moved, hidden, made or freed; its reader empties it
        self.copy_checks: list[Callable[[Any], object]] = []  # each may refuse a component to be instantiated
        self._standings: dict[int, Standing] = {}
        self._relied_on: set[int] = set()  # the parents that those were worked out from
        self.register(Hidden, Anchored, AnimationPlayer)
        world.watch((Transform, ChildOf, Hidden), self.disturb)
        world.after_load.append(self._standings.clear)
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

    def standing(self, entity: int) -> Standing:
        """It is remembered until the node or one above it changes."""
        if known := self._standings.get(entity):
            return known
        world = self.world
        link, transform = world.try_get(entity, ChildOf), world.try_get(entity, Transform)
        frame, visible, carried = self.standing(link.parent) if link else _AT_THE_TOP
        self._relied_on.add(link.parent if link else 0)
        standing = (
            times(frame, affine_of(transform)) if transform else frame,
            visible and world.try_get(entity, Hidden) is None,
            carried or world.is_in_table(entity, Transform),
        )
        if not standing[2]:
            self._standings[entity] = standing
        return standing

    def check_free_to_be(self, change: str, entity: int) -> None:
        if anchored := self.world.try_get(entity, Anchored):
            raise anchored.refusal(f'"{self.node(entity).path}"', change)

    def roots(self) -> list[Node]:
        nodes = (Node(self, entity) for entity, _ in self.world.query(Name))
        return [node for node in nodes if node.parent is None]

    def children_of(self, entity: int) -> list[Node]:
        return [Node(self, child) for child in self._children_by_parent().get(entity, ())]

    def with_descendants(self, entities: Iterable[int]) -> set[int]:
        children, found = self._children_by_parent(), set(entities)
        waiting = [entity for entity in found if entity in children]
        while waiting:
            below = [child for child in children[waiting.pop()] if child not in found]
            found.update(below)
            waiting += [child for child in below if child in children]
        return found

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
        paths = scene.paths()
        made = [list(self.components_for(*each)) for each in zip(scene.nodes, paths, strict=True)]
        for path, components in zip(paths, made, strict=True):  # so that a refusal leaves nothing half made
            for component in components:
                if isinstance(component, Anchored) and component.whole not in path.split("/")[:-1]:
                    raise component.refusal(f'"{path}"', "instantiated")
                for check in self.copy_checks:
                    check(component)
        nodes: list[Node] = []
        for packed, components, transform in zip(scene.nodes, made, transforms_of(scene), strict=True):
            if packed.groups:
                components.append(Groups(set(packed.groups)))
            components += [Instantiated()] if packed.parent < 0 else []
            above = nodes[packed.parent] if packed.parent >= 0 else parent
            nodes.append(self.add(packed.name, transform, *components, parent=above))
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

    def _children_by_parent(self) -> dict[int, list[int]]:
        links = self.world.query(ChildOf)
        if links is not self._indexed:
            self._indexed, self._children = links, {}
            for child, link in links:
                self._children.setdefault(link.parent, []).append(child)
        return self._children

    def disturb(self, entity: int, write: Write | None) -> None:
        """The watcher of whatever bears on where a node is."""
        if write and self.world.try_get(entity, Anchored) is not None:
            self.check_free_to_be("moved", entity)
        self.disturbed.add(entity)
        if entity in self._relied_on:
            self._standings.clear()
            self._relied_on.clear()
        else:
            self._standings.pop(entity, None)

    def components_for(self, packed: PackedNode, path: str) -> Iterable[Any]:
        """The registered components that a packed node has."""
        for name, values in packed.components.items():
            if kind := self._kinds.get(name.casefold()):
                yield with_values(kind, values, source=f'"{path}"', prefix=f"{kind.__name__}.")
