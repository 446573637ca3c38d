"""Defilade's panel in Blender. This package runs in Blender's Python, where Defilade is not installed."""

import bpy

from . import commands, exporting, markers, panels, playtest, problems, settings, surfaces, triggers
from .exporter import glTF2ExportUserExtension

__all__ = ["glTF2ExportUserExtension", "register", "unregister"]

CLASSES = tuple(
    member
    for module in (settings, markers, surfaces, triggers, problems, playtest, exporting, panels)
    for member in module.CLASSES
)


def register() -> None:
    for member in CLASSES:
        bpy.utils.register_class(member)
    bpy.types.Scene.defilade_settings = bpy.props.PointerProperty(type=settings.SceneSettings)
    bpy.types.WindowManager.defilade = bpy.props.PointerProperty(type=settings.Findings)
    bpy.app.handlers.save_post.append(exporting.export_on_save)
    bpy.app.handlers.load_pre.append(exporting.forget_level)


def unregister() -> None:
    commands.cancel_all()
    bpy.app.handlers.load_pre.remove(exporting.forget_level)
    bpy.app.handlers.save_post.remove(exporting.export_on_save)
    del bpy.types.WindowManager.defilade
    del bpy.types.Scene.defilade_settings
    for member in reversed(CLASSES):
        bpy.utils.unregister_class(member)
