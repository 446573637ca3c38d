"""The Blender extension, and the building of its zip."""

from defilade.tools.blender.archive import ARCHIVE_NAME, build_extension

__all__ = ["ARCHIVE_NAME", "build_extension"]
