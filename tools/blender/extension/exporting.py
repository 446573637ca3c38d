"""Exporting, by a button or on save, and what follows it: the viewer, the check and the bake."""

from pathlib import Path
from typing import Any

import bpy

from . import commands, overlay, playtest, problems
from .exporter import ExportError, export_level
from .settings import findings


def level_path(scene: Any) -> Path:
    chosen, blend = scene.defilade_settings.path, bpy.data.filepath
    if not blend and (not chosen or not Path(chosen).is_absolute() or chosen.startswith("//")):
        raise ExportError("Save the .blend first: the level is written beside it.")
    path = Path(Path(blend).parent, bpy.path.abspath(chosen))
    if not chosen or path.is_dir() or chosen.endswith(("/", "\\")):
        return path / f"{Path(blend).stem or 'level'}.glb"
    return path if path.suffix.lower() == ".glb" else path.with_name(f"{path.name}.glb")


def _export(scene: Any) -> Path:
    found, path = findings(), level_path(scene)
    found.failure = ""
    left_out = export_level(path)
    found.exported = path.name
    found.left_out.clear()
    for entry in left_out:
        row = found.left_out.add()
        row.node, row.message = entry.name, f"{entry.name}: {entry.reason}"
    return path


def _refresh(level: Path, scene: Any) -> None:
    """Nothing that the panel shows may be left over from an older export."""
    problems.forget_check()
    if scene.defilade_settings.check_on_export:
        problems.start_check(level)
    if overlay.is_shown(scene):
        overlay.start_bake(level, scene)


def _viewer_closed(outcome: commands.CommandResult) -> None:
    if outcome.status:
        findings().failure = outcome.complaint


class _ExportFirst:
    """The base of the operators that work on a fresh export."""

    report: Any

    def follow(self, level: Path, scene: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            level = _export(context.scene)
            self.follow(level, context.scene)
        except (ExportError, commands.CommandError) as error:
            findings().failure = str(error)
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        count = len(findings().left_out)
        self.report({"INFO"}, f"Exported {level.name}" + (f"; left out: {count}" if count else ""))
        return {"FINISHED"}


class ExportAndView(_ExportFirst, bpy.types.Operator):
    """Export the level and open it in the viewer, which reloads on each later export"""

    bl_idname = "defilade.view"
    bl_label = "Export and View"

    def follow(self, level: Path, scene: Any) -> None:
        arguments = ["view", str(level), "--watch", "--mode", scene.defilade_settings.mode]
        if commands.running("view") != arguments:
            commands.start(arguments, _viewer_closed)
        _refresh(level, scene)


class Export(_ExportFirst, bpy.types.Operator):
    """Export the level as you see it, with its modifiers and custom properties"""

    bl_idname = "defilade.export"
    bl_label = "Export"

    def follow(self, level: Path, scene: Any) -> None:
        _refresh(level, scene)


class Check(_ExportFirst, bpy.types.Operator):
    """Export the level, and list what is wrong with it"""

    bl_idname = "defilade.check"
    bl_label = "Check"

    def follow(self, level: Path, scene: Any) -> None:
        _refresh(level, scene)
        if not scene.defilade_settings.check_on_export:
            problems.start_check(level)


class ShowBake(_ExportFirst, bpy.types.Operator):
    """Export the level, and show where bots can walk and take cover"""

    bl_idname = "defilade.show_bake"
    bl_label = "Show Navmesh and Cover"

    def follow(self, level: Path, scene: Any) -> None:
        overlay.start_bake(level, scene)


class Playtest(_ExportFirst, bpy.types.Operator):
    """Export the level, have bots play it, and show the findings and heat maps"""

    bl_idname = "defilade.playtest"
    bl_label = "Playtest"

    def follow(self, level: Path, scene: Any) -> None:
        playtest.start_playtest(level, scene)


class HideBake(bpy.types.Operator):
    """Remove the navmesh and cover spots from the scene"""

    bl_idname = "defilade.hide_bake"
    bl_label = "Hide Navmesh and Cover"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        commands.cancel("export")
        overlay.hide(context.scene)
        return {"FINISHED"}


def export_on_save(saved_path: str, *_: Any) -> None:
    scene = bpy.context.scene
    is_copy = Path(saved_path) != Path(bpy.data.filepath)  # File > Save Copy, or the startup file
    if scene.defilade_settings.export_on_save and not is_copy:
        try:
            _refresh(_export(scene), scene)
        except (ExportError, commands.CommandError) as error:
            findings().failure = str(error)


def forget_level(*_: Any) -> None:
    """Another file is being opened, and results that are on their way would not be about it."""
    commands.cancel("check")
    commands.cancel("playtest")
    commands.cancel("export")
    bpy.context.window_manager.property_unset("defilade")


bpy.app.handlers.persistent(export_on_save)
bpy.app.handlers.persistent(forget_level)

CLASSES = (ExportAndView, Export, Check, ShowBake, Playtest, HideBake)
