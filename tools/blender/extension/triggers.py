"""Adding a mission's triggers: cube Empties whose properties say what they do."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from .exporter import suffixes
from .markers import add_marker
from .properties import PROPERTIES, TRIGGER_PROPERTIES, add_property

# The title, what it does, and its properties.
PRESETS = {
    "Door": ("Open Door", "Unlocks and opens a door", ("open",)),
    "Lock": ("Lock Door", "Shuts and locks a door", ("lock",)),
    "Wave": ("Spawn Wave", "Brings the bots of some spawn markers to life", ("spawn", "send")),
    "Cleared": ("Wave Cleared", "Unlocks a door once a wave is dead", ("by", "cleared", "unlock")),
    "Switch": ("Switch", "Unlocks a door when the player presses Use here", ("prompt", "unlock")),
    "Objective": ("Objective", "Sets the objective, and points to an object", ("objective", "goal")),
    "Text": ("Text", "Shows a line of text", ("text",)),
    "Checkpoint": ("Checkpoint", "Saves the game for a retry", ("checkpoint",)),
    "Win": ("Win", "Ends the mission as won", ("win", "after", "text")),
    "Lose": ("Lose", "Ends the mission as lost", ("lose", "text")),
}


def is_trigger(item: Any) -> bool:
    return item is not None and (
        item.name.casefold().startswith("trigger") or item.get("marker") == "trigger"
    )


class AddTrigger(bpy.types.Operator):
    bl_idname = "defilade.add_trigger"
    bl_label = "Add Trigger"
    bl_options = {"REGISTER", "UNDO"}

    preset: EnumProperty(name="Does", items=[(key, title, text) for key, (title, text, _) in PRESETS.items()])

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"{PRESETS[properties.preset][1]}. Added at the 3D cursor"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: Any) -> set[str]:
        """The doors or the spawn markers that are selected become the trigger's targets."""
        selected = sorted(context.selected_objects, key=lambda item: item.name)
        doors = ", ".join(item.name for item in selected if _is_door(item))
        spawns = ", ".join(item.name for item in selected if item.name.casefold().startswith("spawn"))
        given = {"by": "none", "spawn": spawns, "cleared": spawns} | dict.fromkeys(
            ("open", "lock", "unlock"), doors
        )
        trigger = add_marker("trigger", self.preset, context)
        for key in PRESETS[self.preset][2]:
            add_property(trigger, key)
            trigger[key] = given.get(key, trigger[key])
        return {"FINISHED"}


def _is_door(item: Any) -> bool:
    return item.get("surface") == "door" or "door" in suffixes(item.name)


class AddTriggerProperty(bpy.types.Operator):
    """Have this trigger do something more, or wait for something"""

    bl_idname = "defilade.add_trigger_property"
    bl_label = "Add to Trigger"
    bl_options = {"REGISTER", "UNDO"}

    key: EnumProperty(
        name="Property", items=[(key, key.title(), PROPERTIES[key].description) for key in TRIGGER_PROPERTIES]
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_trigger(context.object)

    def execute(self, context: Any) -> set[str]:
        if self.key not in context.object:
            add_property(context.object, self.key)
        return {"FINISHED"}


CLASSES = (AddTrigger, AddTriggerProperty)
