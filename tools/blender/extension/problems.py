"""The problems that `defilade check` finds, and going to the object that each is about."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from mathutils import Vector

from . import commands, overlay, playtest
from .exporter import unit_scale
from .settings import findings


def start_check(level: Path) -> None:
    commands.start(["check", str(level), "--json"], _show)


def forget_check() -> None:
    found = findings()
    found.problems.clear()
    found.checked.clear()
    found.summary = ""


def _show(outcome: commands.CommandResult) -> None:
    forget_check()
    found = findings()
    try:
        result = json.loads(outcome.output)
        listed = result["problems"]
    except (ValueError, KeyError, TypeError):
        found.failure = outcome.complaint
        return
    for problem in sorted(listed, key=lambda problem: problem["severity"] != "error"):
        row = found.problems.add()
        row.severity, row.message, row.node = problem["severity"], problem["message"], problem["node"] or ""
        if problem.get("position"):
            row.has_position, row.position = True, problem["position"]
    warned, judged = {problem["message"] for problem in listed}, result.get("findings", [])
    playtest.list_findings([f for f in judged if f"{f['message']} {f['cure']}" not in warned], found.checked)
    if not found.heat:  # a playtest's findings stay until the next
        found.drawn = json.dumps(judged)
        if overlay.is_shown(bpy.context.scene, overlay.PLAYTEST):
            playtest.draw(bpy.context.scene)
    found.summary = f"Problems: {len(listed) or 'none'}. Cover spots: {result.get('cover_spots') or 0:,}."


def find_object(node: str, scene: Any) -> Any:
    """The deepest object along a node's path that is in the scene. Inside an instance, that is its Empty."""
    by_name = {item.name.strip().replace("/", "_"): item for item in scene.objects}
    along = [by_name[name] for name in node.split("/") if name in by_name]
    deepest = scene.objects.get(node) or (along[-1] if along else None)
    instancers = (item for item in along if item.instance_type == "COLLECTION")
    return next((item for item in instancers if deepest not in item.children_recursive), deepest)


class GoToFinding(bpy.types.Operator):
    """Select the object, and look at the place"""

    bl_idname = "defilade.go_to"
    bl_label = "Go To"
    bl_options = {"INTERNAL", "UNDO"}

    source: StringProperty(default="problems")
    index: IntProperty()

    def execute(self, context: Any) -> set[str]:
        row = getattr(findings(), self.source)[self.index]
        item = find_object(row.node, context.scene)
        if item is None and not row.has_position:
            self.report({"WARNING"}, f'"{row.node}" is not in this scene. Check the level again.')
            return {"CANCELLED"}
        if item is not None:
            self._select(item, context)
        place = Vector(row.position) / unit_scale(context.scene) if row.has_position else None
        if place is not None:
            context.scene.cursor.location = place
        if context.area and context.area.type == "VIEW_3D":
            context.space_data.region_3d.view_location = (
                item.matrix_world.translation if place is None else place
            )
        return {"FINISHED"}

    def _select(self, item: Any, context: Any) -> None:
        if item.name not in context.view_layer.objects:
            self.report({"INFO"}, f'"{item.name}" is in an excluded collection. Tick it in the Outliner.')
            return
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(item, context)
        if not item.visible_get():
            self.report({"INFO"}, f'"{item.name}" is hidden. It is now the active object in the Outliner.')


def select_only(item: Any, context: Any) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    item.select_set(True)
    context.view_layer.objects.active = item


CLASSES = (GoToFinding,)
