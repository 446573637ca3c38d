"""From a level's parts to a navmesh of all its walkable ground."""

from collections.abc import Mapping, Sequence

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.fixtures import NO_FIXTURES, Fixtures
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation.areas import Areas
from defilade.engine.navigation.bake.geometry import Bounds, InputGeometry
from defilade.engine.navigation.bake.recast import Report, bake_tiles
from defilade.engine.navigation.leap_memo import surroundings
from defilade.engine.navigation.links.breaches import glass_links
from defilade.engine.navigation.links.fixtures import fixture_links
from defilade.engine.navigation.links.leaps import find_all_leaps
from defilade.engine.navigation.links.marked import marked_links
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Links
from defilade.engine.navigation.settings import BakeSettings
from defilade.engine.navigation.tiles import Tiles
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
    fixtures: Fixtures = NO_FIXTURES,
) -> NavMesh:
    """Bake all walkable ground, including roofs and the insides of boxes, which `engine.level` trims later.

    The work of `previous` is reused where nothing has changed. Pass `physics` if the parts already have one.
    """
    geometry = InputGeometry(parts, body, settings, markers, bounds, fixtures)
    known = previous.tiles.by_key() if previous else {}
    tiles = Tiles(geometry.voxels, geometry.grid, bake_tiles(geometry, geometry.places(), known, progress))
    walkable = NavMesh(tiles, Areas.of(parts, markers, area_costs))
    physics = (physics or Physics(parts)).baked(fixtures.locked)
    links = [marked_links(walkable, markers, physics)[0], fixture_links(walkable, fixtures, physics, body)]
    memo = previous.leap_memo if previous else {}
    if settings.links:
        if progress:
            progress("Finding jumps and drops", 0.0)
        keys = surroundings(tiles, parts, cropped=bounds is not None)
        leaps, memo = find_all_leaps(walkable, keys, memo, physics, body, settings)
        panes = sorted({part.node for part in parts if part.surface.is_pane})
        links += [leaps, glass_links(walkable, panes, physics, body, settings)]
    walkable.leap_memo = memo
    return walkable.with_links(Links.joined(links))
