"""Exports the open Blender scene as its author sees it. It runs inside Blender, and imports nothing of ours.

    blender --background --disable-autoexec LEVEL.blend --python blender_export.py -- OUT.glb

The Blender extension carries a copy, so a `.blend` and its export give the same level.
"""

import json
import re
import struct
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from operator import methodcaller
from pathlib import Path
from typing import Any, ClassVar

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

__all__ = [
    "OVERLAY_KEY",
    "ExportError",
    "LeftOut",
    "export_level",
    "glTF2ExportUserExtension",
    "suffixes",
    "unit_scale",
]

STAMP_KEY = "defilade_export"
STAMP_FORMAT = 1
OVERLAY_KEY = "defilade_overlay"  # marks the extension's drawings, which no export may hold
SHEAR_KEY = "defilade_shear"  # marks the outer of the two nodes that a sheared object is split into
AMENDMENT_KEY = "defilade_amendment"  # what `_amend` is still to do to a node
SETTINGS_KEY = "defilade_settings"  # where Blender keeps the extension's settings in a scene
# The importer's rule for suffixes, from `markup/names.py`. A test holds the two together.
_GODOTS = "convcolonly|colonly|convcol|col|navmesh|noimp"
_OURS = "nocol|concealment|destructible|explosive|movable|door|ladder|lift"
_SUFFIX = re.compile(rf"(?:[-_$]({_GODOTS})|-({_OURS}))(?:[\d\s._]|-(?=0\d\d))*$", re.IGNORECASE)
_DOLLAR_SUFFIX = re.compile(rf"\$({_GODOTS})", re.IGNORECASE)
COLLIDERS = {"colonly", "convcolonly"}
UNREADABLE_TYPES = {"META", "VOLUME", "POINTCLOUD", "CURVES", "GPENCIL", "GREASEPENCIL"}
ROUNDING = 1e-4  # of a transform's size, by which two may differ and be the same
MOST_KEYS = 2000  # of one object's animation
TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])

EXPORTER_OPTIONS = {
    "export_format": "GLB",
    "export_yup": True,
    "export_extras": True,  # custom properties
    "export_apply": True,  # modifiers
    "export_gn_mesh": True,  # instances made by geometry nodes
    "export_current_frame": True,
    "export_animations": False,  # it would step the author's scene through its frames
    "export_skins": False,  # so that a posed mesh is exported as posed
    "export_rest_position_armature": False,  # and so is what is parented to its bones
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
        if _is_never_drawn(item):
            return None
        if not instanced and (item not in self._shown or item.hide_get(view_layer=self._layer)):
            return "hidden"
        is_marker = item.type == "EMPTY" and item.instance_type == "NONE"
        if not is_marker and (item.hide_render or not (instanced or item in self._rendered)):
            return "disabled in renders"
        return None


def suffixes(name: str) -> list[str]:
    found = []
    while suffix := _SUFFIX.search(name):
        found.append(suffix[1] or suffix[2])
        name = name[: suffix.start()]
    return [suffix.lower() for suffix in (*found, *_DOLLAR_SUFFIX.findall(name))]


def _is_never_drawn(item: Any) -> bool:
    """Authors hide colliders to work, so one stays in the level, wherever the importer finds its suffix."""
    endings = suffixes(item.name) or (suffixes(item.data.name) if item.type == "MESH" else [])
    above = item
    while item.type != "EMPTY" and (above := above.parent):
        endings += suffixes(above.name) if above.type == "EMPTY" else []
    materials = [suffixes(slot.name) for slot in item.material_slots]
    is_clip = bool(materials) and all(COLLIDERS.intersection(own) for own in materials)
    return is_clip or bool(COLLIDERS.intersection(endings)) or "navmesh" in endings


def _cutters_of(owner: Any) -> Iterator[Any]:
    for modifier in owner.modifiers:
        if modifier.type == "BOOLEAN" and modifier.show_viewport:
            if modifier.operand_type == "OBJECT" and modifier.object:
                yield modifier.object
            elif modifier.operand_type == "COLLECTION" and modifier.collection:
                yield from (item for item in modifier.collection.all_objects if item != owner)


class _Placer:
    """Where each of the exporter's nodes truly is within its parent, in metres and with Y up."""

    def __init__(self, tree: Any) -> None:
        self._tree = tree
        self._instancers = dict(_walk(tree))
        self._to_metres = np.diag([*[unit_scale(bpy.context.scene)] * 3, 1.0])

    def amendments(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each glTF node that the exporter misplaced or that moves. Call it once the tree is filtered."""
        nodes = [node for node in self._tree.nodes.values() if node.node and self._can_place(node)]
        tracks = self._tracks([node for node in nodes if self._may_move(node)])
        for node in nodes:
            made, local = node.node, self._local(node, lambda item: item)
            x, y, z, w = made.rotation or (0, 0, 0, 1)
            written = Matrix.LocRotScale(made.translation, Quaternion((w, x, y, z)), made.scale)
            amendment = tracks.get(node, {}) | ({} if _alike(local, written) else {"matrix": local.tolist()})
            if amendment:
                yield made, amendment

    def _tracks(self, nodes: list[Any]) -> dict[Any, dict[str, Any]]:
        """The times and locations of those that do move, played in a spare scene to spare the author's."""
        if not nodes:
            return {}
        render, stage = bpy.context.scene.render, bpy.data.scenes.new("Defilade")
        frames = {node: _frames_of(node.blender_object) for node in nodes}
        poses: dict[Any, list[Any]] = {node: [] for node in nodes}
        try:
            for item in {_object_of(each) for node in nodes for each in (node, self._parent(node))} - {None}:
                stage.collection.objects.link(item)
            for frame in sorted({frame for own in frames.values() for frame in own}):
                stage.frame_set(frame)
                evaluated = methodcaller("evaluated_get", stage.view_layers[0].depsgraph)
                for node in (node for node in nodes if frame in frames[node]):
                    poses[node].append(self._local(node, evaluated))
        finally:
            bpy.data.scenes.remove(stage)
        return {
            node: {
                "times": [(frame - frames[node][0]) * render.fps_base / render.fps for frame in frames[node]],
                "locations": [pose[:3, 3].tolist() for pose in own],
            }
            for node, own in poses.items()
            if not all(_alike(pose, own[0]) for pose in own)
        }

    def _parent(self, node: Any) -> Any:
        return self._tree.nodes.get(node.parent_uuid)

    def _can_place(self, node: Any) -> bool:
        """Bones have axes of their own, and nothing can be placed within a parent that is scaled flat."""
        parent = self._parent(node)
        if node.blender_bone or (parent and parent.blender_bone):
            return False
        return parent is None or np.linalg.det(self._world(parent, lambda item: item)) != 0

    def _may_move(self, node: Any) -> bool:
        item, parent = _object_of(node), _object_of(self._parent(node))
        while item and item != parent:  # it takes on the motion of ancestors that are left out
            if item.animation_data or (item.constraints and bpy.data.actions):
                return True
            item = item.parent
        return False

    def _local(self, node: Any, state_of: Callable[[Any], Any]) -> Any:
        parent = self._parent(node)
        frame = self._world(parent, state_of) if parent else np.eye(4)
        return TO_Y_UP @ np.linalg.pinv(frame) @ self._world(node, state_of) @ TO_Y_UP.T

    def _world(self, node: Any, state_of: Callable[[Any], Any]) -> Any:
        item, instancer = _object_of(node), self._instancers[node]
        if item is None or (instancer and instancer.blender_type != node.INST_COLLECTION):
            return np.array(node.matrix_world, float)  # an instance on a point, which only the exporter knows
        frame = self._world(instancer, state_of) if instancer else self._to_metres
        world = frame @ np.array(state_of(item).matrix_world, float)
        if node.blender_type == node.INST_COLLECTION and item.instance_collection:
            world[:3, 3] -= world[:3, :3] @ np.array(item.instance_collection.instance_offset)
        return world


def _object_of(node: Any) -> Any:
    return node.blender_object if node and isinstance(node.blender_object, bpy.types.Object) else None


def _alike(matrix: Any, other: Any) -> bool:
    """Each column is judged by its own length, but the location by that of a metre at least."""
    sizes = np.maximum(np.linalg.norm(matrix[:3], axis=0), (0, 0, 0, 1))
    return bool((np.abs(matrix - np.array(other))[:3] <= ROUNDING * sizes).all())


def _frames_of(item: Any) -> range:
    """Those of its action, or the scene's if anything else may move it."""
    animation, scene = item.animation_data, bpy.context.scene
    has_one_action = animation and animation.action and not animation.nla_tracks
    first, last = map(
        round, animation.action.frame_range if has_one_action else (scene.frame_start, scene.frame_end)
    )
    return range(first, last + 1, 1 + (last - first) // MOST_KEYS)


def _amend(path: Path) -> None:
    """Carry out the amendments that a .glb's nodes hold."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    if AMENDMENT_KEY.encode() not in data[:end]:
        return
    document, binary = json.loads(data[20:end]), bytearray(data[end + 8 :])
    nodes = document["nodes"]
    for index, node in enumerate(nodes[:]):
        amendment = node.get("extras", {}).pop(AMENDMENT_KEY, {})
        if "matrix" in amendment:
            _split(nodes, index, np.array(amendment["matrix"]))
        if "times" in amendment:
            keys = (_accessor(document, binary, amendment[key]) for key in ("times", "locations"))
            sampler = dict(zip(("input", "output"), keys, strict=True))
            channel = {"sampler": 0, "target": {"node": index, "path": "translation"}}
            animation = {"name": node["name"], "samplers": [sampler], "channels": [channel]}
            document.setdefault("animations", []).append(animation)
    if binary:
        document["buffers"] = [{"byteLength": len(binary)}]
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", binary))
    body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for kind, chunk in chunks if chunk)
    path.write_bytes(data[:8] + struct.pack("<I", 12 + len(body)) + body)


def _split(nodes: list[dict[str, Any]], index: int, matrix: Any) -> None:
    """A glTF node cannot shear, but any transform is a turn inside a node that scales, turns and moves."""
    outer, scale, inner = np.linalg.svd(matrix[:3, :3])
    for axis, turn in ((outer[:, 2], outer), (inner[2], inner)):
        if np.linalg.det(turn) < 0:
            axis *= -1
            scale[2] *= -1
    (w, *first), (v, *second) = (Matrix(turn.tolist()).to_quaternion() for turn in (outer, inner))
    own = {key: value for key, value in nodes[index].items() if key not in ("translation", "scale")}
    nodes.append(own | {"rotation": [*second, v]})
    nodes[index] = {
        "name": "Shear",
        "extras": {SHEAR_KEY: True},
        "children": [len(nodes) - 1],
        "translation": matrix[:3, 3].tolist(),
        "rotation": [*first, w],
        "scale": scale.tolist(),
    }


def _accessor(document: dict[str, Any], binary: bytearray, values: list[Any]) -> int:
    rows = np.array(values, "<f4").reshape(len(values), -1)
    views, accessors = document.setdefault("bufferViews", []), document.setdefault("accessors", [])
    views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": rows.nbytes})
    binary += rows.tobytes()
    accessors.append(
        {"bufferView": len(views) - 1, "componentType": 5126, "count": len(rows)}
        | {"type": "VEC3" if rows.shape[1] == 3 else "SCALAR"}
        | {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    )
    return len(accessors) - 1


@dataclass
class _Job:
    """One run of `export_level`, which the exporter's hooks carry out."""

    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by name
    placer: _Placer | None = None
    finished: bool = False

    def prepare(self, tree: Any, visibility: _Visibility) -> None:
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
        self.placer = _Placer(tree)

    def finish(self) -> None:
        if self.placer:
            for node, amendment in self.placer.amendments():
                node.extras = (node.extras or {}) | {AMENDMENT_KEY: amendment}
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
            item = _object_of(node)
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
            self.job.prepare(tree, self._visibility)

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
        if self.job:
            self.job.finish()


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
                "hidden objects and place the rest. Use Blender 4.2 or newer."
            )
        _amend(draft)
        draft.replace(path)
    except OSError as error:
        raise ExportError(
            f"{path}: cannot be written ({error.strerror or error}). Choose another folder."
        ) from error
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ExportError(f"{path.name}: Blender's glTF exporter failed ({cause}).") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return job.report()


if __name__ == "__main__":
    for used in bpy.utils.blend_paths(absolute=True):  # textures and libraries, which no output may replace
        print("Uses the file", json.dumps(used), flush=True)
    export_level(Path(sys.argv[-1]).absolute())
