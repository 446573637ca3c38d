"""Saying what meshes and materials do to bodies, sight and shots."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty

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
    "decoration": "Stops nothing",
}
KEYS = (
    "solid", "concealment", "protection", "destructible", "health", "explosive", "movable", "area", "cost",
    "groups",
)  # fmt: skip
_REPLACED_BY_A_PRESET = KEYS[:7]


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
        owner["surface"] = self.preset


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
