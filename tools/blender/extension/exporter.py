"""The export routine. The engine uses it too, so it lives there, and the zip holds a copy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from defilade.engine.importing import blender_export
else:
    from . import blender_export

OVERLAY_KEY = blender_export.OVERLAY_KEY
ExportError = blender_export.ExportError
export_level = blender_export.export_level
glTF2ExportUserExtension = blender_export.glTF2ExportUserExtension
suffixes = blender_export.suffixes
unit_scale = blender_export.unit_scale
