"""Exports the open Blender scene as its author sees it. It runs inside Blender, and imports nothing of ours.

    blender --background --disable-autoexec LEVEL.blend --python blender_export.py -- OUT.glb

The Blender extension carries a copy, so a `.blend` and its export give the same level.
"""

import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import bpy
from mathutils import Matrix

__all__ = ["OVERLAY_KEY", "ExportError", "LeftOut", "export_level", "glTF2ExportUserExtension", "unit_scale"]

STAMP_KEY = "defilade_export"
STAMP_FORMAT = 1
OVERLAY_KEY = "defilade_overlay"  # marks the extension's drawings, which no export may hold
SETTINGS_KEY = "defilade_settings"  # where Blender keeps the extension's settings in a scene
INVISIBLE_BY_DESIGN = re.compile(r"[-_$](colonly|convcolonly|navmesh)(\.\d+)?$", re.IGNORECASE)
UNREADABLE_TYPES = {"META", "VOLUME", "POINTCLOUD", "CURVES", "GPENCIL", "GREASEPENCIL"}

EXPORTER_OPTIONS = {
    "export_format": "GLB",
    "export_yup": True,
    "export_extras": True,  # custom properties
    "export_apply": True,  # modifiers
    "export_gn_mesh": True,  # instances made by geometry nodes
    "export_current_frame": True,
    "export_animations": False,
    "export_skins": False,  # so that a posed mesh is exported as posed
    "use_active_scene": True,
}


class ExportError(Exception):
    """Shown to the author as a message."""


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


def unit_scale(scene: Any) -> float:
    """Metres in one Blender unit."""
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)


class _Visibility:
    """Decides what is part of the level. Local view is a way of looking, so it has no say."""

    def __init__(self, view_layer: Any) -> None:
        self._layer = view_layer
        self._evaluated: set[Any] = set()
        self._shown: set[Any] = set()
        self._rendered: set[Any] = set()
        self._cutters = {cutter for owner in bpy.data.objects for cutter in _cutters_of(owner)}
        self._visit(view_layer.layer_collection, shown=True, rendered=True)

    def _visit(self, layer: Any, *, shown: bool, rendered: bool) -> None:
        if layer.collection.hide_viewport:
            return
        shown, rendered = shown and not layer.hide_viewport, rendered and not layer.collection.hide_render
        members = () if layer.exclude else layer.collection.objects
        self._evaluated.update(members)
        self._shown.update(members if shown else ())
        self._rendered.update(members if rendered else ())
        for child in layer.children:
            self._visit(child, shown=shown, rendered=rendered)

    def fault(self, item: Any, *, instanced: bool) -> str | None:
        """Say why an object is left out. An instanced one shows even if its own collection does not."""
        if item in self._cutters:
            return "a boolean cutter"
        if item.hide_viewport:
            return "disabled in viewports"
        if not instanced and item not in self._evaluated:
            return "in a collection that is excluded or disabled"
        if item.type in UNREADABLE_TYPES:
            return "not a mesh; use Object > Convert > Mesh"
        if INVISIBLE_BY_DESIGN.search(item.name):
            return None
        if not instanced and (item not in self._shown or item.hide_get(view_layer=self._layer)):
            return "hidden"
        is_marker = item.type == "EMPTY" and item.instance_type == "NONE"
        if not is_marker and (item.hide_render or not (instanced or item in self._rendered)):
            return "disabled in renders"
        return None


def _cutters_of(owner: Any) -> Iterator[Any]:
    for modifier in owner.modifiers:
        if modifier.type == "BOOLEAN" and modifier.show_viewport:
            if modifier.operand_type == "OBJECT" and modifier.object:
                yield modifier.object
            elif modifier.operand_type == "COLLECTION" and modifier.collection:
                yield from (item for item in modifier.collection.all_objects if item != owner)


@dataclass
class _Job:
    """One run of `export_level`, which the exporter's hooks carry out."""

    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by name
    finished: bool = False

    def finish(self, tree: Any, visibility: _Visibility) -> None:
        """Apply the scene's unit scale, and account for the objects that the exporter never reached."""
        to_metres = Matrix.Scale(unit_scale(bpy.context.scene), 4)
        for node in tree.nodes.values():
            if node.matrix_world is not None:
                node.matrix_world = to_metres @ node.matrix_world
        reached = {node.blender_object for node in tree.nodes.values()}
        for item in bpy.context.scene.objects:
            if item not in reached and item.type not in ("LIGHT", "CAMERA") and OVERLAY_KEY not in item:
                fault = visibility.fault(item, instanced=False)
                self.left_out[item.name] = fault or "its parent is not in the view layer"
        for node in tree.nodes.values():
            if node.keep_tag and node.blender_object:  # a hidden original may be there as an instance
                self.left_out.pop(node.blender_object.name, None)
        self.finished = True

    def report(self) -> list[LeftOut]:
        return [LeftOut(name, reason) for name, reason in sorted(self.left_out.items())]


class glTF2ExportUserExtension:
    """Blender's glTF exporter looks for this name in each add-on, and calls it on every export."""

    job: ClassVar[_Job | None] = None

    def __init__(self) -> None:
        self._visibility = _Visibility(bpy.context.view_layer)
        self._losses: dict[str, set[str]] = {
            "lost_properties": set(),
            "lost_modifiers": set(),
            "hidden": set(),
        }

    def gather_tree_filter_tag_hook(self, tree: Any, settings: dict[str, Any]) -> None:
        for node, instancer in _walk(tree):
            item = node.blender_object if isinstance(node.blender_object, bpy.types.Object) else None
            fault = (
                self._visibility.fault(item, instanced=bool(instancer)) if item and node.keep_tag else None
            )
            if (item and OVERLAY_KEY in item) or (instancer and not instancer.keep_tag):
                node.keep_tag = False
            elif item and fault and self.job:
                node.keep_tag = False
                self.job.left_out[item.name] = fault
            elif item and fault and item.type not in UNREADABLE_TYPES:
                self._losses["hidden"].add(item.name)
        if self.job:
            self.job.finish(tree, self._visibility)

    def gather_node_hook(self, node: Any, item: Any, settings: dict[str, Any]) -> None:
        if not isinstance(item, bpy.types.Object):
            return
        if not settings["gltf_extras"] and _has_properties(item):
            self._losses["lost_properties"].add(item.name)
        if not settings["gltf_apply"] and any(modifier.show_viewport for modifier in item.modifiers):
            self._losses["lost_modifiers"].add(item.name)
        if shape := _shape_of(item):
            node.extras = (node.extras or {}) | shape

    def gather_scene_hook(self, scene: Any, blender_scene: Any, settings: dict[str, Any]) -> None:
        stamp = {
            "format": STAMP_FORMAT,
            "y_up": bool(settings["gltf_yup"]),
            "unit_scale": 1.0 if self.job else unit_scale(blender_scene),  # what is still to be applied
            "left_out": [asdict(entry) for entry in self.job.report()] if self.job else [],
        } | {loss: sorted(names) for loss, names in self._losses.items()}
        kept = {key: value for key, value in (scene.extras or {}).items() if key != SETTINGS_KEY}
        scene.extras = kept | {STAMP_KEY: stamp}


def _walk(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each of the exporter's nodes, parents first, with the node that instances it, if any."""
    pending: list[tuple[Any, Any]] = [(tree.nodes[root], None) for root in tree.roots]
    while pending:
        node, instancer = pending.pop()
        yield node, instancer
        for child in node.children:
            is_copy = node.children_type.get(child) == node.CHILDREN_IS_IN_COLLECTION
            pending.append((tree.nodes[child], node if is_copy else instancer))


def _has_properties(item: Any) -> bool:
    """Blender and its add-ons keep their own settings among the custom properties, as nested groups."""
    owners = [item, item.data, *(slot.material for slot in item.material_slots)]
    values = (value for owner in owners if owner for value in owner.values())
    return any(value != "" and not hasattr(value, "to_dict") for value in values)


def _shape_of(item: Any) -> dict[str, Any]:
    """What glTF has no place for, in the object's own space and Blender's axes."""
    if item.type == "EMPTY" and item.empty_display_type in ("CUBE", "SPHERE"):
        return {"defilade_size": item.empty_display_size}
    if item.type == "CURVE" and item.data.splines and not (item.data.bevel_depth or item.data.extrude):
        return {"defilade_points": [list(point) for point in _curve_points(item.data.splines[0])]}
    return {}


def _curve_points(spline: Any) -> list[Any]:
    return [point.co.xyz for point in (spline.bezier_points if spline.type == "BEZIER" else spline.points)]


@contextmanager
def _hooked(job: _Job) -> Iterator[None]:
    """Have the exporter call this module, by listing it as an add-on unless an add-on offers its hook."""
    addons = bpy.context.preferences.addons
    hooks = [getattr(sys.modules.get(addon.module), "glTF2ExportUserExtension", None) for addon in addons]
    entry = None if glTF2ExportUserExtension in hooks else addons.new()
    if entry:
        entry.module = __name__
    glTF2ExportUserExtension.job = job
    try:
        yield
    finally:
        glTF2ExportUserExtension.job = None
        if entry:
            addons.remove(entry)


@contextmanager
def _mode_kept() -> Iterator[None]:
    """The exporter drops to Object Mode, which would interrupt someone who saves while modelling."""
    active = bpy.context.view_layer.objects.active
    mode = active.mode if active else "OBJECT"
    try:
        yield
    finally:
        if active and active.mode != mode:
            bpy.ops.object.mode_set(mode=mode)


def export_level(path: Path) -> list[LeftOut]:
    """Write the scene to `path`, whole or not at all, and return what was left out."""
    bpy.context.view_layer.update()
    job = _Job()
    draft = path.with_name(f".{uuid.uuid4().hex}.glb")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        with _hooked(job), _mode_kept():
            bpy.ops.export_scene.gltf(filepath=str(draft), **EXPORTER_OPTIONS)
        if not job.finished:  # the exporter logs a hook's failure and carries on
            raise ExportError(
                f"{path.name}: the glTF exporter of Blender {bpy.app.version_string} could not leave out "
                "hidden objects. Use Blender 4.2 or newer."
            )
        draft.replace(path)
    except OSError as error:
        raise ExportError(f"{path}: cannot be written ({error.strerror}). Choose another folder.") from error
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ExportError(f"{path.name}: Blender's glTF exporter failed ({cause}).") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return job.report()


if __name__ == "__main__":
    export_level(Path(sys.argv[-1]).absolute())
