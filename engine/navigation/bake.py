"""From a level's parts to a navmesh of all its walkable ground."""

from collections.abc import Sequence

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation.ground import Bounds, Ground
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.navigation.tiles import Report, Tiles, bake_tiles

__all__ = ["bake"]

DEFAULT_BODY = BodyShape()
DEFAULT_SETTINGS = BakeSettings()


def bake(
    parts: Sequence[Part],
    body: BodyShape = DEFAULT_BODY,
    settings: BakeSettings = DEFAULT_SETTINGS,
    markers: Sequence[Marker] = (),
    bounds: Bounds | None = None,
    progress: Report | None = None,
    previous: NavMesh | None = None,
) -> NavMesh:
    """Roofs and the insides of boxes are still there; `engine.level` trims them away."""
    ground = Ground(parts, body, settings, markers, bounds)
    known = previous.tiles.by_key() if previous else {}
    tiles = Tiles(ground.voxels, ground.grid, bake_tiles(ground, ground.places(), known, progress))
    return NavMesh(tiles, ground.areas)
