"""Where bodies can walk: Recast bakes it, and Detour answers questions about it."""

from defilade.engine.navigation.bake.pipeline import bake
from defilade.engine.navigation.mesh import NavMesh, Path, Paths, PathStatus
from defilade.engine.navigation.polygons import Edges, LinkKind, Links, Polygons
from defilade.engine.navigation.settings import BakeSettings

__all__ = [
    "BakeSettings",
    "Edges",
    "LinkKind",
    "Links",
    "NavMesh",
    "Path",
    "PathStatus",
    "Paths",
    "Polygons",
    "bake",
]
