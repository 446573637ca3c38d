"""Drawings over the level, such as its navmesh. They cannot be selected, and are never exported."""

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
    "Findings": (1.0, 0.08, 0.02, 1.0),
    "Heat 1": (0.06, 0.0, 0.09, 0.8),
    "Heat 2": (0.04, 0.08, 0.26, 0.8),
    "Heat 3": (0.02, 0.28, 0.26, 0.8),
    "Heat 4": (0.11, 0.59, 0.12, 0.8),
    "Heat 5": (0.98, 0.8, 0.02, 0.8),
}
BAKE, PLAYTEST = 1, 2  # the two drawings, as the values of OVERLAY_KEY
TITLES = {BAKE: "Defilade bake", PLAYTEST: "Defilade findings"}
OUT_OF_DATE = 'This extension is out of date. Install the one from "defilade blender-extension".'


def is_shown(scene: Any, which: int = BAKE) -> bool:
    return any(collection.get(OVERLAY_KEY) == which for collection in scene.collection.children)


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
        findings().failure = OUT_OF_DATE
        return
    spots = bake["cover_spots"]
    meshes = {
        "Navmesh": (bake["navmesh"]["vertices"], bake["navmesh"]["triangles"]),
        "Cover": _wedges([spot for spot in spots if spot["weight"] >= WEAK]),
        "Weak cover": _wedges([spot for spot in spots if spot["weight"] < WEAK]),
    }
    draw(scene, BAKE, meshes)


def draw(scene: Any, which: int, meshes: dict[str, tuple[list[Any], list[Any]]]) -> None:
    """Replace one of the drawings. Each mesh is its vertices and faces, under the name of its colour."""
    hide(scene, which)
    collection = bpy.data.collections.new(TITLES[which])
    collection[OVERLAY_KEY] = which
    collection.hide_select = collection.hide_render = True
    scene.collection.children.link(collection)
    for name, (vertices, faces) in meshes.items():
        if faces:
            item = _drawing(name, vertices, faces)
            item[OVERLAY_KEY], item.show_wire = which, which == BAKE
            item.matrix_world = Matrix.Scale(1 / unit_scale(scene), 4) @ Matrix.Translation((0, 0, LIFT))
            collection.objects.link(item)


def hide(scene: Any, which: int = BAKE) -> None:
    for item in [item for item in scene.objects if item.get(OVERLAY_KEY) == which]:
        bpy.data.meshes.remove(item.data)  # which takes the object with it
    for collection in [child for child in scene.collection.children if child.get(OVERLAY_KEY) == which]:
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
    item.color, item.show_all_edges = COLOURS[name], True
    return item
