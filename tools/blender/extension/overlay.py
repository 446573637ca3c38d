"""The baked navmesh and cover spots, shown as objects that cannot be selected and are never exported."""

import json
import tempfile
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import commands
from .exporter import OVERLAY_KEY, unit_scale
from .settings import findings

FORMAT = 1
LIFT = 0.05  # metres above the floor, to stay clear of it
SPOT_SIZE = 0.25  # metres from a cover spot to its corners
LOW_SPOT, HIGH_SPOT = 0.8, 1.6  # metres tall
WEAK = 0.6  # the weight below which cover is drawn as unsafe
COLOURS = {
    "Navmesh": (0.05, 0.6, 0.9, 0.45),
    "Cover": (0.1, 0.8, 0.2, 1.0),
    "Weak cover": (1.0, 0.55, 0.05, 1.0),
}


def is_shown(scene: Any) -> bool:
    return any(OVERLAY_KEY in collection for collection in scene.collection.children)


def start_bake(level: Path, scene: Any) -> None:
    folder = tempfile.TemporaryDirectory(prefix="defilade-")
    scene_name = scene.name  # the scene itself may not outlive an undo

    def finish(outcome: commands.CommandResult) -> None:
        with folder:
            if outcome.status:
                findings().failure = outcome.complaint
            elif scene_name in bpy.data.scenes:
                show(json.loads(Path(folder.name, "bake.json").read_bytes()), bpy.data.scenes[scene_name])

    commands.start(["export", str(level), "--out", str(Path(folder.name, "bake.json"))], finish)


def show(bake: dict[str, Any], scene: Any) -> None:
    if bake.get("format") != FORMAT:
        findings().failure = (
            'This extension is out of date. Install the one from "defilade blender-extension".'
        )
        return
    hide(scene)
    collection = bpy.data.collections.new("Defilade bake")
    collection[OVERLAY_KEY] = True
    collection.hide_select = collection.hide_render = True
    scene.collection.children.link(collection)
    spots = bake["cover_spots"]
    for name, (vertices, faces) in {
        "Navmesh": (bake["navmesh"]["vertices"], bake["navmesh"]["triangles"]),
        "Cover": _wedges([spot for spot in spots if spot["weight"] >= WEAK]),
        "Weak cover": _wedges([spot for spot in spots if spot["weight"] < WEAK]),
    }.items():
        if faces:
            item = _drawing(name, vertices, faces)
            item.matrix_world = Matrix.Scale(1 / unit_scale(scene), 4) @ Matrix.Translation((0, 0, LIFT))
            collection.objects.link(item)


def hide(scene: Any) -> None:
    for item in [item for item in scene.objects if OVERLAY_KEY in item]:
        bpy.data.meshes.remove(item.data)  # which takes the object with it
    for collection in [child for child in scene.collection.children if OVERLAY_KEY in child]:
        for stray in collection.objects:  # the author's own, made while this collection was active
            if stray.name not in scene.collection.objects:
                scene.collection.objects.link(stray)
        bpy.data.collections.remove(collection)


def _wedges(spots: list[dict[str, Any]]) -> tuple[list[Any], list[Any]]:
    """A wedge for each spot, pointing at its obstacle, and tall where it hides a standing body."""
    vertices: list[Any] = []
    faces: list[Any] = []
    for spot in spots:
        foot, ahead = Vector(spot["position"]), Vector((*spot["normal"][:2], 0)) * SPOT_SIZE
        left = Vector((-ahead.y, ahead.x, 0)) * 0.7
        top = foot + ahead + Vector((0, 0, HIGH_SPOT if spot["high"] else LOW_SPOT))
        first = len(vertices)
        vertices += [foot + ahead, foot - ahead + left, foot - ahead - left, top]
        faces += [(first + side, first + (side + 1) % 3, first + 3) for side in range(3)]
    return vertices, faces


def _drawing(name: str, vertices: list[Any], faces: list[Any]) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    material = bpy.data.materials.get(f"Defilade {name}") or bpy.data.materials.new(f"Defilade {name}")
    material.diffuse_color = COLOURS[name]
    mesh.materials.append(material)
    # The suffix keeps it out of the level even if it is exported by a Blender without this extension.
    item = bpy.data.objects.new(f"{name}-noimp", mesh)
    item[OVERLAY_KEY] = True
    item.color, item.show_wire, item.show_all_edges = COLOURS[name], True, True
    return item
