"""What the extension remembers: for the user, for a scene, and for the moment."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

# From 4.5, a path that may start with // has to say so.
_RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class ExtensionPreferences(bpy.types.AddonPreferences):
    """The program to run is the user's choice, so it is never stored in a .blend."""

    bl_idname = __package__

    program: StringProperty(
        name="Defilade command",
        description="The defilade program. Empty: the one that built this extension, or else the one on PATH",
        subtype="FILE_PATH",
    )

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "program")


class SceneSettings(bpy.types.PropertyGroup):
    path: StringProperty(
        name="File",
        description="The .glb to write. Empty: beside the .blend, with its name",
        subtype="FILE_PATH",
        options=_RELATIVE_PATH,
    )
    export_on_save: BoolProperty(
        name="Export on Save", description="Export each time the .blend is saved, so that the viewer reloads"
    )
    check_on_export: BoolProperty(
        name="Check after Export", description="List the level's problems after each export", default=True
    )
    matches: IntProperty(name="Matches", description="How many a playtest plays", default=30, min=1)
    mode: EnumProperty(
        name="Mode",
        description="The match that the viewer opens with, and that a playtest plays",
        items=[
            ("deathmatch", "Deathmatch", "Two teams, with respawns"),
            ("assault", "Assault", "Red attacks a position that blue holds"),
            ("retake", "Retake", "Red must defuse a bomb that blue defends"),
            ("bomb", "Bomb", "Red must plant a bomb at a site, and blue must stop it or defuse it"),
            ("mission", "Mission", "You play as red, and the triggers run the round"),
        ],
    )


class Finding(bpy.types.PropertyGroup):
    severity: StringProperty()  # "error", "warning", "finding", or empty for an object that was left out
    message: StringProperty()
    node: StringProperty()  # an object's name, or its path in the level
    has_position: BoolProperty()
    position: FloatVectorProperty(size=3)  # metres


class Findings(bpy.types.PropertyGroup):
    """The results of the last export, check and playtest."""

    exported: StringProperty()
    summary: StringProperty()
    failure: StringProperty()
    left_out: CollectionProperty(type=Finding)
    problems: CollectionProperty(type=Finding)
    checked: CollectionProperty(type=Finding)  # the findings that need no match
    playtest: CollectionProperty(type=Finding)
    played: IntProperty()  # matches
    drawn: StringProperty()  # the findings to draw, as JSON
    heat: StringProperty()  # the heat maps, likewise


def findings() -> Any:
    return bpy.context.window_manager.defilade


def chosen_program() -> str:
    return str(bpy.context.preferences.addons[__package__].preferences.program)


CLASSES = (ExtensionPreferences, SceneSettings, Finding, Findings)
