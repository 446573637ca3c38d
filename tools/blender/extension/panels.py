"""The Defilade tab in the 3D viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import commands, overlay, triggers
from .markers import KINDS, MORE_SPAWNS
from .properties import PROPERTIES
from .settings import findings

MOST_ROWS = 30  # of one list, so that a level with thousands of hidden objects stays quick to draw
LETTER_WIDTH = 6.5  # pixels, at an interface scale of 1
MARGIN_LETTERS = 14  # taken up by the panel's edges and a row's icon
ICONS = {"error": "CANCEL", "warning": "ERROR", "finding": "INFO", "": "HIDE_ON"}


def _lines(text: str, context: Any) -> list[str]:
    """Blender's labels do not wrap."""
    letters = context.region.width / (LETTER_WIDTH * (context.preferences.system.ui_scale or 1))
    return textwrap.wrap(text, max(int(letters) - MARGIN_LETTERS, 16))


def _draw_findings(layout: Any, source: str, context: Any) -> None:
    rows = getattr(findings(), source)
    for index, row in enumerate(rows[:MOST_ROWS]):
        column = layout.box().column(align=True)
        for number, line in enumerate(_lines(row.message, context)):
            look = {"text": line, "icon": "BLANK1" if number else ICONS[row.severity], "translate": False}
            strip = column.row()
            strip.alignment = "LEFT"
            if row.node or row.has_position:
                button = strip.operator("defilade.go_to", emboss=False, **look)
                button.source, button.index = source, index
            else:
                strip.label(**look)
    if len(rows) > MOST_ROWS:
        layout.label(text=f"And {len(rows) - MOST_ROWS:,} more")


def _draw_properties(layout: Any, owner: Any, *, on_material: bool = False) -> None:
    for key in ("surface", *PROPERTIES):
        if key in owner:
            row = layout.row(align=True)
            is_share = key in PROPERTIES and PROPERTIES[key].limits == (0, 1)
            path, title = f'["{key}"]', key.replace("_", " ").title()
            if key in PROPERTIES and PROPERTIES[key].names_objects and isinstance(owner[key], str):
                row.prop_search(owner, path, bpy.data, "objects", text=title, results_are_suggestions=True)
            else:
                row.prop(owner, path, text=title, slider=is_share)
            button = row.operator("defilade.remove_property", text="", icon="X")
            button.key, button.on_material = key, on_material


class _InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Defilade"


class LevelPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_level"
    bl_label = "Level"

    def draw(self, context: Any) -> None:
        layout, settings, found = self.layout, context.scene.defilade_settings, findings()
        button = layout.row()
        button.scale_y = 1.6
        button.operator("defilade.view", icon="PLAY")
        layout.operator("defilade.export", icon="EXPORT")
        for name in ("mode", "path", "export_on_save", "check_on_export"):
            layout.prop(settings, name)
        if found.failure:
            alert = layout.box().column(align=True)
            alert.alert = True
            for line in _lines(found.failure, context):
                alert.label(text=line, translate=False)
        if found.exported:
            layout.label(text=f"Left out of {found.exported}: {len(found.left_out) or 'nothing'}")
            _draw_findings(layout, "left_out", context)


class CheckPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_check"
    bl_label = "Check"

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.operator("defilade.check", icon="CHECKMARK")
        layout.operator("defilade.hide_bake" if overlay.is_shown(context.scene) else "defilade.show_bake")
        layout.prop(context.space_data.overlay, "show_face_orientation", text="Show Flipped Faces")
        if commands.running("check") or commands.running("export"):
            layout.label(text="Baking…", icon="TIME")
        elif findings().summary:
            layout.label(text=findings().summary)
        _draw_findings(layout, "problems", context)
        _draw_findings(layout, "checked", context)


class PlaytestPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_playtest"
    bl_label = "Playtest"

    def draw(self, context: Any) -> None:
        layout, found = self.layout, findings()
        row = layout.row(align=True)
        row.operator("defilade.stop_playtest" if commands.running("playtest") else "defilade.playtest")
        row.prop(context.scene.defilade_settings, "matches")
        layout.operator("defilade.open_playtest", icon="FILEBROWSER")
        row = layout.row(align=True)
        if found.heat:
            row.operator_menu_enum("defilade.show_findings", "heat_map", text="Heat Map")
        elif found.drawn:
            row.operator("defilade.show_findings")
        if overlay.is_shown(context.scene, overlay.PLAYTEST):
            row.operator("defilade.hide_findings")
        if found.heat:
            layout.label(text=f"Matches: {found.played:,}. Findings: {len(found.playtest) or 'none'}.")
        _draw_findings(layout, "playtest", context)


class MoreSpawnsMenu(bpy.types.Menu):
    bl_idname = "DEFILADE_MT_more_spawns"
    bl_label = "More Spawns"

    def draw(self, context: Any) -> None:
        for key in MORE_SPAWNS:
            self.layout.operator("defilade.add_marker", text=KINDS[key].title).kind = key


class MarkersPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_markers"
    bl_label = "Markers"

    def draw(self, context: Any) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key, kind in KINDS.items():
            if key not in MORE_SPAWNS:
                grid.operator("defilade.add_marker", text=kind.title).kind = key
        grid.menu(MoreSpawnsMenu.bl_idname)
        if context.object and not (_has_surface(context.object) or triggers.is_trigger(context.object)):
            box = self.layout.box()
            box.prop(context.object, "name", text="", icon="EMPTY_DATA")
            _draw_properties(box, context.object)


class MissionPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_mission"
    bl_label = "Mission Triggers"

    def draw(self, context: Any) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key, (title, *_) in triggers.PRESETS.items():
            grid.operator("defilade.add_trigger", text=title).preset = key
        if triggers.is_trigger(context.object):
            box = self.layout.box()
            box.prop(context.object, "name", text="", icon="CUBE")
            _draw_properties(box, context.object)
            box.operator_menu_enum("defilade.add_trigger_property", "key", text="Add")


class SurfacePanel(_InSidebar, bpy.types.Panel):
    bl_idname = "DEFILADE_PT_surface"
    bl_label = "Surface"

    def draw(self, context: Any) -> None:
        item = context.object
        if item is None or not _has_surface(item):
            self.layout.label(text="Select a mesh")
            return
        for owner, on_material in ((item, False), (item.active_material, True)):
            if owner is not None:
                box = self.layout.box()
                box.label(text=owner.name, icon="MATERIAL" if on_material else "OBJECT_DATA", translate=False)
                row = box.row(align=True)
                row.operator_menu_enum(
                    "defilade.set_preset", "preset", text="Preset"
                ).on_material = on_material
                row.operator_menu_enum("defilade.add_property", "key", text="Add").on_material = on_material
                _draw_properties(box, owner, on_material=on_material)


def _has_surface(item: Any) -> bool:
    """An Empty hands its surface down to the meshes that it groups or instances."""
    if item.type == "EMPTY":
        return item.instance_type == "COLLECTION" or any(child.type == "MESH" for child in item.children)
    return item.type in ("MESH", "CURVE", "SURFACE", "FONT")


CLASSES = (LevelPanel, CheckPanel, PlaytestPanel, MoreSpawnsMenu, MarkersPanel, MissionPanel, SurfacePanel)
