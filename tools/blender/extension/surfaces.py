"""Saying what meshes and materials do to bodies, sight and shots."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from mathutils import Vector

from .exporter import unit_scale
from .markers import add_empty
from .properties import PROPERTIES, add_property

PRESETS = {
    "rock": "Stops bodies, sight and shots, as every unmarked mesh does",
    "wood": "Stops sight, and lets weakened shots through",
    "fence": "Partly hides, and lets weakened shots through",
    "bush": "Stops bodies and sight, but not shots",
    "foliage": "Stops only sight",
    "glass": "Stops bodies until it is shot out",
    "crate": "Can be shot to pieces",
    "barrel": "Explodes when shot",
    "vehicle": "Can be moved",
    "door": "Swings or slides open; stops sight and shots while shut",
    "ladder": "Climbed from its foot to its top",
    "lift": "Carries bodies along its animation, or to its other stop",
    "decoration": "Stops nothing",
}
KEYS = (
    "solid", "concealment", "protection", "destructible", "health", "explosive", "movable", "area", "cost",
    "groups", "slide", "locked", "to", "speed", "wait",
)  # fmt: skip
_REPLACED_BY_A_PRESET = KEYS[:7]
_FIXTURE_KEYS = {"door": ("slide", "locked"), "lift": ("to", "speed", "wait")}  # which its preset adds
_LIFT_RISE = 3.0  # metres up to a new lift's other stop
_LIFT_WAIT = 2.5  # seconds


class _OnSurfaces:
    """The base of the operators that change every selected object, or the active one's material."""

    bl_options = {"REGISTER", "UNDO"}

    on_material: BoolProperty(name="On the Material", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None

    def change(self, owner: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        active = context.object
        owners = [active.active_material] if self.on_material else {active, *context.selected_objects}
        editable = [owner for owner in owners if owner is not None and owner.library is None]
        for owner in editable:
            self.change(owner)
        return {"FINISHED" if editable else "CANCELLED"}


class SetPreset(_OnSurfaces, bpy.types.Operator):
    """Say what kind of thing this is"""

    bl_idname = "defilade.set_preset"
    bl_label = "Surface"

    preset: EnumProperty(name="Surface", items=[(key, key.title(), text) for key, text in PRESETS.items()])

    def change(self, owner: Any) -> None:
        for key in _REPLACED_BY_A_PRESET:
            owner.pop(key, None)
        if (before := str(owner.get("surface"))) != self.preset:
            for key in _FIXTURE_KEYS.get(before, ()):
                owner.pop(key, None)
        owner["surface"] = self.preset
        if not self.on_material:
            _equip(owner, self.preset)


def _equip(item: Any, preset: str) -> None:
    """Give a door or a lift the properties that it lacks, and a lift that goes nowhere a second stop."""
    missing = [key for key in _FIXTURE_KEYS.get(preset, ()) if key not in item]
    for key in missing:
        add_property(item, key)
    if "wait" in missing:
        item["wait"] = _LIFT_WAIT
    if preset == "lift" and item["to"] == "" and not _is_animated(item):
        metre = 1 / unit_scale(bpy.context.scene)
        # The brackets keep a suffix in the lift's name from applying to the Empty.
        stop = add_empty(f"Stop ({item.name})", "PLAIN_AXES", 0.6 * metre, bpy.context)
        stop.location = item.matrix_world.translation + Vector((0, 0, _LIFT_RISE * metre))
        item["to"] = stop.name


def _is_animated(item: Any) -> bool:
    return item is not None and (item.animation_data is not None or _is_animated(item.parent))


class AddProperty(_OnSurfaces, bpy.types.Operator):
    """Set one property by itself, over the preset"""

    bl_idname = "defilade.add_property"
    bl_label = "Add Property"

    key: EnumProperty(
        name="Property", items=[(key, key.title(), PROPERTIES[key].description) for key in KEYS]
    )

    def change(self, owner: Any) -> None:
        if self.key not in owner:
            add_property(owner, self.key)


class RemoveProperty(_OnSurfaces, bpy.types.Operator):
    """Remove this property"""

    bl_idname = "defilade.remove_property"
    bl_label = "Remove Property"

    key: EnumProperty(name="Property", items=[(key, key.title(), "") for key in ("surface", *PROPERTIES)])

    def change(self, owner: Any) -> None:
        owner.pop(self.key, None)


CLASSES = (SetPreset, AddProperty, RemoveProperty)
