"""A scene's nodes with their paths, world transforms and markup worked out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import InputError, Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.markup.names import suffixes
from defilade.engine.importing.markup.properties import Markup, read_markup
from defilade.engine.importing.markup.surfaces import property_traits, suffix_traits
from defilade.engine.importing.source import SourceMesh, SourceNode, SourceScene

_INHERITED = (
    "team",
    "kind",
    "weight",
    "site",
    "style",
    "wait",
    "one_way",
    "rounds",
    "slide",
    "locked",
    "speed",
)


@dataclass(slots=True, eq=False)
class Item:
    """One node, with what its ancestors hand down to it."""

    source: SourceNode
    parent: "Item | None"
    name: str  # unique among its siblings
    path: str
    world: Floats
    markup: Markup  # of the node, over that of its mesh
    suffixes: list[str]
    left_out: bool
    inherited: dict[str, Any]  # marker values from its ancestors
    children: list["Item"] = field(default_factory=list)
    holds_meshes: bool = False  # it, or anything under it, is a mesh

    @property
    def position(self) -> Vec3:
        x, y, z = self.world[:3, 3].tolist()
        return x, y, z

    @property
    def traits(self) -> dict[str, Any]:
        """What its own name and properties say of its surface."""
        return suffix_traits(self.suffixes) | property_traits(self.markup.values)

    def vertices(self) -> Floats:
        """Of its mesh, in its own frame."""
        assert self.source.mesh is not None
        return np.concatenate([primitive.vertices for primitive in self.source.mesh.primitives])

    def value(self, key: str, default: Any = None) -> Any:
        return self.markup.values.get(key, self.inherited.get(key, default))

    def descendants(self) -> Iterator["Item"]:
        pending = self.children[::-1]
        while pending:
            yield (item := pending.pop())
            pending += item.children[::-1]

    def warning(self, complaint: str) -> Problem:
        return Problem("warning", f'"{self.path}" {complaint}', self.path, self.position)


class SiblingNames:
    """Makes names unique under each parent, the way Blender does."""

    def __init__(self) -> None:
        self._copies: dict[tuple[int, str], int] = {}

    def claim(self, parent: int, wanted: str) -> str:
        name = wanted
        while (parent, name) in self._copies:
            self._copies[parent, wanted] += 1
            name = f"{wanted}.{self._copies[parent, wanted]:03}"
        self._copies[parent, name] = 0
        return name


def outline(scene: SourceScene, scale: float) -> list[Item]:
    items: list[Item] = []
    names = SiblingNames()
    mesh_markup: dict[SourceMesh, Markup] = {}
    scaling = np.diag([scale, scale, scale, 1.0])
    letters = 0
    for node in scene.nodes:
        parent = items[node.parent] if node.parent >= 0 else None
        name = names.claim(node.parent, _name(node))
        path = f"{parent.path}/{name}" if parent else name
        ceilings.PATH_LETTERS.check(letters := letters + len(path))
        world = (parent.world if parent else scaling) @ node.matrix
        if not np.abs(world).max() <= ceilings.FARTHEST:
            raise too_far(path)
        markup = read_markup(node.properties)
        if node.mesh and node.mesh.properties:
            if node.mesh not in mesh_markup:
                mesh_markup[node.mesh] = read_markup(node.mesh.properties)
            markup = _layered(mesh_markup[node.mesh], markup)
        endings = suffixes(node.name) or (suffixes(node.mesh.name) if node.mesh else [])
        left_out = "noimp" in endings or not node.visible or (parent is not None and parent.left_out)
        item = Item(node, parent, name, path, world, markup, endings, left_out, _handed_down(parent))
        items.append(item)
        if parent and not left_out:
            parent.children.append(item)
    for item in reversed(items):
        item.holds_meshes = item.source.mesh is not None or any(c.holds_meshes for c in item.children)
    return items


def too_far(path: str) -> InputError:
    return InputError(
        f'"{path}" reaches more than {ceilings.FARTHEST / 1000:,.0f} km from the origin, which is the limit. '
        "Check its position and its scale."
    )


def _name(node: SourceNode) -> str:
    name = (node.name.strip() or (node.mesh.name.strip() if node.mesh else "")).replace("/", "_")
    return name if name.strip(".") else "Node"


def _handed_down(parent: Item | None) -> dict[str, Any]:
    if parent is None:
        return {}
    return parent.inherited | {
        key: parent.markup.values[key] for key in _INHERITED if key in parent.markup.values
    }


def _layered(below: Markup, above: Markup) -> Markup:
    values = {**below.values, **(property_traits(above.values) | above.values)}
    values["groups"] = (*below.values.get("groups", ()), *above.values.get("groups", ()))
    components = {
        name: below.components.get(name, {}) | above.components.get(name, {})
        for name in below.components | above.components
    }
    return Markup(values, components, below.complaints | above.complaints)
