"""Level files in; nodes, triangles, markup and problems out."""

from defilade.engine.importing.gltf.writer import GlbNode, write_glb
from defilade.engine.importing.importer import LEVEL_SUFFIXES, import_scene
from defilade.engine.importing.model import (
    GeometrySummary,
    ImportedScene,
    Marker,
    MarkerKind,
    Material,
    Part,
    Surface,
)
from defilade.engine.importing.sketch import Sketch

__all__ = [
    "LEVEL_SUFFIXES",
    "GeometrySummary",
    "GlbNode",
    "ImportedScene",
    "Marker",
    "MarkerKind",
    "Material",
    "Part",
    "Sketch",
    "Surface",
    "import_scene",
    "write_glb",
]
