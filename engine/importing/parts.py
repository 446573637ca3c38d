"""Turning placed meshes into parts: each with its surface, and the node that breaks or moves it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.markup.names import MarkerName, suffixes
from defilade.engine.importing.markup.properties import SURFACE_KEYS, read_markup
from defilade.engine.importing.markup.surfaces import (
    PROP_KEYS,
    Treatment,
    property_traits,
    suffix_traits,
    treatment,
)
from defilade.engine.importing.model import Material, Part, Surface
from defilade.engine.importing.outline import Item, SiblingNames
from defilade.engine.importing.placing import convex_hull, place, unit_box
from defilade.engine.importing.see_through import SeeThrough
from defilade.engine.importing.source import Primitive
from defilade.engine.packed_scene import PackedNode

_TOUCHING = 0.05  # metres between the boxes of two pieces of one prop
_MOST_PIECES = 500  # of one prop
_STAND_IN = {"solid": False, "visible": False}  # a mesh that only shows where a marker is
_MOVING = ("door", "lift")
_NOT_FOR_MATERIALS = ("col", "navmesh", *_MOVING)  # "_col" is colour, and "oak-door" is a kind of wood
_INERT = Surface(solid=False, concealment=0.0, protection=0.0)


class PartBuilder:
    def __init__(
        self,
        items: list[Item],
        placed: Mapping[Item, list[Primitive]],
        markers: Mapping[Item, MarkerName],
        scale: float,
    ) -> None:
        self._index = {item: index for index, item in enumerate(items)}
        self._placed = placed
        self._markers = markers
        self._names = SiblingNames()
        self._material_traits: dict[Material, dict[str, Any]] = {}
        self._see_through = SeeThrough()
        self.nodes = [self._packed(item, scale) for item in items]
        self._items = items
        self._solid: set[Item] = set()
        self.pieces: dict[int, int] = {}
        self.problems: list[Problem] = []
        self.area_costs: dict[str, float] = {}

    def build(self) -> list[Part]:
        parts: list[Part] = []
        handed_down: dict[Item | None, dict[str, Any]] = {None: {}}
        props: dict[Item | None, Item | None] = {None: None}  # the prop that each item is a piece of
        wholes: dict[Item | None, tuple[Item, dict[str, Any]] | None] = {
            None: None
        }  # the door or lift, likewise
        for item in self._index:
            inherited, own = handed_down[item.parent], item.traits
            # As in Godot, a mesh's collision suffix is its own; an Empty's is for the meshes that it groups.
            handed_down[item] = inherited | (property_traits(item.markup.values) if item.source.mesh else own)
            if own.get("fixture") in _MOVING or not (whole := wholes[item.parent]):
                moves = (inherited | own).get("fixture") in _MOVING and self._holds_together(item)
                whole = (item, inherited | own) if moves else None
            wholes[item] = whole
            if any(key in own for key in PROP_KEYS) or props[item.parent] is None:
                is_prop = any((inherited | own).get(key) for key in PROP_KEYS)
                props[item] = item if is_prop and self._holds_together(item) else None
            else:
                props[item] = props[item.parent]
            handed_down[item] |= {key: own[key] for key in PROP_KEYS if key in own}
            if item in self._markers:
                own = ({"solid": False} if self._markers[item].kind == "ammo" else _STAND_IN) | own
            if whole:  # a door's window moves with it, and breaks only if the door does
                own = own | {key: whole[1].get(key, False) for key in (*PROP_KEYS, "fixture")}
            made = self._parts(item, inherited, own, whole[0] if whole else props[item] or item)
            if any(part.surface.solid for part in made):
                self._note_solid(item)
            parts += made
        self.problems += self._see_through.problems()
        return parts

    def item_of(self, node: int) -> Item:
        """The item that a node stands for, or that it was split from."""
        return self._items[node] if node < len(self._items) else self.item_of(self.nodes[node].parent)

    def is_solid(self, item: Item) -> bool:
        """Whether it, or anything under it, stops bodies."""
        return item in self._solid

    def _note_solid(self, item: Item | None) -> None:
        while item and item not in self._solid:
            self._solid.add(item)
            item = item.parent

    def _packed(self, item: Item, scale: float) -> PackedNode:
        parent = self._index[item.parent] if item.parent else -1
        return PackedNode(
            self._names.claim(parent, item.name),
            parent,
            item.source.matrix if item.parent else np.diag([scale, scale, scale, 1.0]) @ item.source.matrix,
            frozenset(item.markup.values.get("groups", ())),
            item.markup.components,
            item.source.properties,
        )

    def _parts(self, item: Item, inherited: dict[str, Any], own: dict[str, Any], prop: Item) -> list[Part]:
        primitives = self._placed.get(item) or _empty_collider(item)
        treatments = [
            self._treatment(item, p, inherited | self._traits_of(p, item) | own) for p in primitives
        ]
        breakable = [t.surface.is_prop or t.surface.moves for t in treatments]
        node = self._index[item]
        if not any(breakable):
            return list(_dressed(node, primitives, treatments))
        if item.source.instances is not None:
            return self._each_instance(item, treatments)
        if all(breakable):
            self.pieces |= {} if prop is item else {node: self._index[prop]}
            return list(_dressed(self._index[prop], primitives, treatments))
        # A window's material must not take its wall with it when it breaks.
        parts: list[Part] = []
        for primitive, treated, breaks in zip(primitives, treatments, breakable, strict=True):
            owner = self._add_node(node, primitive.material.name or "Prop", np.eye(4)) if breaks else node
            parts += _dressed(owner, [primitive], [treated])
        return parts

    def _each_instance(self, item: Item, treatments: list[Treatment]) -> list[Part]:
        """Instances that can break or move each need a node."""
        assert item.source.mesh is not None and item.source.instances is not None
        ceilings.NODES.check(len(self.nodes) + len(item.source.instances))
        ceilings.PARTS.check(len(treatments) * len(item.source.instances))
        parts: list[Part] = []
        for matrix in item.source.instances:
            primitives = [place(p, (item.world @ matrix)[None]) for p in item.source.mesh.primitives]
            parts += _dressed(self._add_node(self._index[item], item.name, matrix), primitives, treatments)
        return parts

    def _add_node(self, parent: int, name: str, matrix: Floats) -> int:
        self.nodes.append(PackedNode(self._names.claim(parent, name.replace("/", "_")), parent, matrix))
        return len(self.nodes) - 1

    def _treatment(self, item: Item, primitive: Primitive, traits: dict[str, Any]) -> Treatment:
        if traits.get("area") and "cost" in traits:
            self.area_costs.setdefault(traits["area"], traits["cost"])
        return treatment(traits | self._see_through.traits(item, primitive, traits))

    def _traits_of(self, primitive: Primitive, user: Item) -> dict[str, Any]:
        material = primitive.material
        if material not in self._material_traits:
            markup = read_markup(primitive.material_properties)
            endings = [s for s in suffixes(material.name) if s not in _NOT_FOR_MATERIALS]
            self._material_traits[material] = suffix_traits(endings) | property_traits(markup.values)
            self.problems += [
                user.warning(f'uses the material "{material.name}", which {complaint}')
                for key, complaint in markup.complaints.items()
                if key in SURFACE_KEYS
            ]
        return self._material_traits[material]

    def _holds_together(self, item: Item) -> bool:
        """Whether the meshes under `item` touch, as a truck's do and a yard of crates' do not."""
        pieces = [p.vertices for piece in (item, *item.descendants()) for p in self._placed.get(piece, ())]
        if not 1 < len(pieces) <= _MOST_PIECES or item.source.mesh:
            return item.source.mesh is not None or len(pieces) == 1
        lows = np.array([vertices.min(axis=0) for vertices in pieces]) - _TOUCHING
        highs = np.array([vertices.max(axis=0) for vertices in pieces])
        touches = ((lows[:, None] <= highs) & (lows <= highs[:, None])).all(axis=2)
        joined = touches[0]
        while (grown := touches[joined].any(axis=0)).sum() > joined.sum():
            joined = grown
        return bool(joined.all())


def _empty_collider(item: Item) -> list[Primitive]:
    """An Empty with a collider's suffix is an invisible box, as in Godot."""
    if item.holds_meshes or not {"colonly", "convcolonly"} & set(item.suffixes):
        return []
    size = item.markup.values.get("defilade_size", 1.0)
    return [place(unit_box(), (item.world @ np.diag([size, size, size, 1.0]))[None])]


def _dressed(node: int, primitives: list[Primitive], treatments: list[Treatment]) -> Iterator[Part]:
    convex = [(p, t) for p, t in zip(primitives, treatments, strict=True) if t.convex]
    for primitive, treated in zip(primitives, treatments, strict=True):
        surface = treated.surface
        if treated.convex and surface.protection < 1:  # the hull takes its share of a shot, once
            surface = replace(surface, protection=0.0)
        if treated.visible or not (treated.convex or surface == _INERT):
            yield Part(
                node, primitive.vertices, primitive.faces, surface, primitive.material, treated.visible,
                primitive.normals, primitive.uvs, primitive.colours,
            )  # fmt: skip
    if convex:
        surface = replace(convex[0][1].surface, concealment=0.0)
        for hull in convex_hull([primitive for primitive, _ in convex]):
            yield Part(node, hull.vertices, hull.faces, surface, visible=False)
