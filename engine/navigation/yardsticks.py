"""Recast and Detour doing our work with nothing of ours around them, for benchmarks to measure against."""

from collections.abc import Callable, Sequence

from defilade.engine.arrays import Floats
from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Part
from defilade.engine.navigation import _native
from defilade.engine.navigation.bake.geometry import InputGeometry
from defilade.engine.navigation.bake.recast import bake_source
from defilade.engine.navigation.mesh import NavMesh, as_points
from defilade.engine.navigation.settings import BakeSettings

__all__ = ["bare_bake", "bare_crowd", "bare_paths"]


def bare_paths(navmesh: NavMesh, starts: Floats, ends: Floats) -> int:
    """Two nearest polygons, a path and its corners for each pair. Returns how many were complete."""
    return _native.bare_paths(navmesh.native, as_points(starts), as_points(ends), navmesh.filter())


def bare_bake(parts: Sequence[Part], body: BodyShape, settings: BakeSettings) -> Callable[[], int]:
    """Return a call that runs Recast's stages on our tiles, on one thread, and counts the polygons.

    Sorting triangles into tiles is done here, so that timing the call times only Recast.
    """
    geometry = InputGeometry(parts, body, settings)
    sources = [geometry.source(place) for place in geometry.places()]
    return lambda: sum(bake_source(geometry.voxels, source, bare=True).polygon_count for source in sources)


def bare_crowd(navmesh: NavMesh, starts: Floats, goals: Floats, body: BodyShape) -> _native.BareCrowd:
    """A DetourCrowd with avoidance and separation on, whose agents already have their paths.

    Time its `update(seconds)`; `moving()` counts the agents under way.
    """
    return _native.BareCrowd(
        navmesh.native, as_points(starts), as_points(goals), body.radius, body.height, body.run_speed
    )
