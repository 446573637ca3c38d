"""From a level's parts to a navmesh of all its walkable ground."""

from collections.abc import Mapping, Sequence

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation.areas import Areas
from defilade.engine.navigation.ground import Bounds, Ground
from defilade.engine.navigation.leap_memo import surroundings
from defilade.engine.navigation.leaps import find_all_leaps
from defilade.engine.navigation.marked_links import marked_links
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.navigation.tiles import Report, Tiles, bake_tiles
from defilade.engine.physics import Physics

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
    physics: Physics | None = None,
    area_costs: Mapping[str, float] | None = None,
) -> NavMesh:
    """Roofs and the insides of boxes are still there; `engine.level` trims them away.

    The work of `previous` is reused where nothing has changed. Pass `physics` if the parts already have one.
    """
    ground = Ground(parts, body, settings, markers, bounds)
    known = previous.tiles.by_key() if previous else {}
    tiles = Tiles(ground.voxels, ground.grid, bake_tiles(ground, ground.places(), known, progress))
    walkable = NavMesh(tiles, Areas.of(parts, markers, area_costs))
    links, memo = [marked_links(walkable, markers)[0]], previous.leap_memo if previous else {}
    if settings.links:
        if progress:
            progress("Finding jumps and drops", 0.0)
        keys = surroundings(tiles, parts, cropped=bounds is not None)
        leaps, memo = find_all_leaps(walkable, keys, memo, physics or Physics(parts), body, settings)
        links.append(leaps)
    walkable.leap_memo = memo
    return walkable.with_links(Links.joined(links))
