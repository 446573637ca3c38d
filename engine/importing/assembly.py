"""From a file's scene to a level's: place the meshes, apply the markup, and collect the warnings."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from defilade.engine.animation import Channel
from defilade.engine.errors import Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.export_stamp import stamp_problems
from defilade.engine.importing.fixtures import Fixtures
from defilade.engine.importing.markup.fixtures import read_fixtures, still_mesh_problems
from defilade.engine.importing.markup.lost_properties import lost_property_problems
from defilade.engine.importing.markup.markers import find_markers, read_markers
from defilade.engine.importing.markup.names import MarkerName
from defilade.engine.importing.markup.properties import FIXTURE_KEYS, MARKER_KEYS
from defilade.engine.importing.markup.routes import Places
from defilade.engine.importing.markup.triggers import read_triggers
from defilade.engine.importing.model import ImportedScene, Marker, Part
from defilade.engine.importing.outline import Item, outline, too_far
from defilade.engine.importing.parts import PartBuilder
from defilade.engine.importing.placing import place, summarise
from defilade.engine.importing.source import Primitive, SourceScene
from defilade.engine.packed_scene import PackedScene
from defilade.engine.wording import counted

_MOST_WARNINGS = 200
_ONLY_FOR_FIXTURES = FIXTURE_KEYS.keys() - MARKER_KEYS.keys()


def assemble(source: SourceScene, name: str, scale: float = 1.0) -> ImportedScene:
    items = outline(source, scale)
    placed = _place_all(items)
    problems = [*source.problems, *stamp_problems(source.properties, scale, {i.name: i.path for i in items})]
    kept = [item for item in items if not item.left_out]
    found = find_markers(kept, problems)
    markers = read_markers(found, kept, scale, problems)
    problems += _complaints(kept, found)
    problems += lost_property_problems(source, kept, found)
    builder = PartBuilder(kept, placed, found, scale)
    parts = builder.build()
    fixtures = read_fixtures(parts, builder.item_of, Places(kept, scale), problems)
    markers = read_triggers(markers, kept, fixtures, problems)
    problems += still_mesh_problems([item for item in kept if builder.is_solid(item)], fixtures)
    scene = PackedScene(tuple(builder.nodes))
    return ImportedScene(
        name=name,
        scene=scene,
        parts=tuple(parts),
        markers=tuple(markers),
        geometry=summarise(primitive for primitives in placed.values() for primitive in primitives),
        problems=_shortened([*problems, *builder.problems]),
        digest=_digest(scene, parts, markers, fixtures),
        sources=source.files,
        scale=scale,
        area_costs=builder.area_costs,
        fixtures=fixtures,
        channels={node: _channels(item, scale) for node, item in enumerate(kept) if item.source.channels},
        pieces=builder.pieces,
    )


def _place_all(items: list[Item]) -> dict[Item, list[Primitive]]:
    meshes = {item: item.source.mesh.primitives for item in items if item.source.mesh}
    copies = {item: 1 if item.source.instances is None else len(item.source.instances) for item in meshes}
    ceilings.TRIANGLES.check(sum(len(p.faces) * copies[item] for item in meshes for p in meshes[item]))
    placed: dict[Item, list[Primitive]] = {}
    for item, primitives in meshes.items():
        instances = item.source.instances
        matrices = item.world[None] if instances is None else item.world @ instances
        placed[item] = [place(primitive, matrices) for primitive in primitives if copies[item]]
        if not all(max(p.vertices.max(), -p.vertices.min()) <= ceilings.FARTHEST for p in placed[item]):
            raise too_far(item.path)
    return placed


def _channels(item: Item, scale: float) -> tuple[Channel, ...]:
    """The scale of an import is in the transforms of its top nodes."""
    factor = 1.0 if item.parent else scale
    return tuple(
        each if each.target == "rotation" else each._replace(keys=np.multiply(each.keys, factor).tolist())
        for each in item.source.channels
    )


def _complaints(items: list[Item], markers: dict[Item, MarkerName]) -> Iterator[Problem]:
    for item in items:
        # On a plain mesh, "size" or "style" is some other tool's property.
        is_scenery = item.source.mesh is not None and item not in markers
        for key, complaint in item.markup.complaints.items():
            if (
                (key in FIXTURE_KEYS and item.traits.get("fixture"))
                or key == "marker"
                or not ((key in MARKER_KEYS and is_scenery) or key in _ONLY_FOR_FIXTURES)
            ):
                yield item.warning(complaint)


def _shortened(problems: list[Problem]) -> tuple[Problem, ...]:
    unique = list(dict.fromkeys(problems))
    if len(unique) > _MOST_WARNINGS:
        more = f"And {counted(len(unique) - _MOST_WARNINGS, 'more warning')}. Mend these, then check again."
        unique[_MOST_WARNINGS:] = [Problem("warning", more)]
    return tuple(unique)


def _digest(scene: PackedScene, parts: Sequence[Part], markers: Sequence[Marker], fixtures: Fixtures) -> str:
    """Hash what was understood, not the bytes, so that a file saved another way is the same level."""
    digest = hashlib.sha256(ascii(markers).encode())
    digest.update(ascii(fixtures).encode() if fixtures else b"")
    for node in scene.nodes:
        digest.update(ascii((node.name, node.parent, sorted(node.groups), node.components)).encode())
        digest.update(np.ascontiguousarray(node.matrix).data)
    materials = {material: index for index, material in enumerate(dict.fromkeys(p.material for p in parts))}
    for material in materials:
        digest.update(ascii(replace(material, texture=None)).encode())
    for texture in dict.fromkeys(material.texture for material in materials):
        digest.update(texture or b"")
    surfaces = {surface: ascii(surface) for surface in {part.surface for part in parts}}
    for part in parts:
        traits = part.node, surfaces[part.surface], part.visible, materials[part.material]
        digest.update(ascii(traits).encode())
        for rows in (part.vertices, part.faces, part.uvs, part.colours):
            digest.update(b"" if rows is None else np.ascontiguousarray(rows).data)
    return digest.hexdigest()
