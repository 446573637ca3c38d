"""The navmesh after props have moved or been destroyed: only the tiles that they touch are baked again."""

import numpy as np

from defilade.engine.affine import IN_PLACE, placed_points
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.importing.model import ImportedScene
from defilade.engine.level.extent import find_extent
from defilade.engine.level.islands import Islands
from defilade.engine.level.play_area import grown_from
from defilade.engine.level.settings import LevelSettings
from defilade.engine.level.survey import inside_solids
from defilade.engine.navigation import LinkKind, Links, NavMesh
from defilade.engine.navigation.bake.geometry import InputGeometry, is_ground
from defilade.engine.navigation.bake.recast import bake_tiles
from defilade.engine.navigation.links.breaches import glass_links
from defilade.engine.navigation.links.leaps import find_leaps
from defilade.engine.navigation.links.marked import marked_links
from defilade.engine.navigation.tiles import Place, Tile, joined_flags
from defilade.engine.physics import Physics
from defilade.engine.physics.colliders import Props

__all__ = ["Rebuilder"]

REMEMBERED_TILES = 512  # so that each change bakes its own tiles, and not those of every earlier one
SAME_FLOOR = 0.3  # metres
NEAR_PROP = 3.0  # metres round a changed prop within which links are looked for afresh
FLIGHT_CHECKS = np.linspace(0, 1, 5)[:, None, None]  # shares of the way along a link


class Rebuilder:
    """Its results depend only on the props that it is given; what it remembers only saves time."""

    def __init__(
        self, imported: ImportedScene, settings: LevelSettings, built: NavMesh, links: Links
    ) -> None:
        """`links` are all those of the level as built, in the play area or not."""
        bounds, _ = find_extent(imported, settings)
        self._geometry = InputGeometry(
            imported.parts, settings.body, settings.bake, imported.markers, bounds, imported.fixtures
        )
        self._markers, self._settings, self._built = imported.markers, settings, built
        lasting = np.isin(links.kind, (LinkKind.LADDER, LinkKind.LIFT))
        self._lasting = links[lasting]
        self._leaps = leaps = links[(links.kind != LinkKind.MARKED) & ~lasting]
        paths = {path: node for node, path in enumerate(imported.scene.paths())}
        self._carriers = [(lift.node, lift.box, lift.stops) for lift in imported.fixtures.lifts]
        self._carriers += [
            (paths.get(each.path, -1), each.box, [IN_PLACE]) for each in imported.fixtures.ladders
        ]
        self._flights = (leaps.start + (leaps.end - leaps.start) * FLIGHT_CHECKS).reshape(-1, 3)
        ends = [point[:2] for marker in imported.markers if marker.kind == "link" for point in marker.points]
        self._link_ends = np.array(ends).reshape(-1, 1, 2).repeat(2, axis=1)  # as boxes
        self._remembered: dict[bytes, Tile] = {}

    def navmesh(self, physics: Physics, props: Props) -> NavMesh:
        """`props` are those that `physics` has, and the doors that have come into the bake or left it."""
        sources = self._geometry.changed_sources(props, physics.meshes)
        baked = bake_tiles(self._geometry, sources, self._remembered)
        if not baked:
            return self._built
        recent = dict(baked.values())
        older = [item for item in self._remembered.items() if item[0] not in recent]
        self._remembered = dict(older[-REMEMBERED_TILES:]) | recent
        tiles, areas = self._built.tiles.replaced(baked), self._built.areas
        boxes = _boxes_of_props(physics, props)
        touched = tiles.under(np.concatenate([boxes, self._link_ends])) | set(baked)
        # Links and the play area are worked out among the tiles that a link can reach from there.
        nearby = NavMesh(tiles.only(tiles.around(touched, tiles.voxels.tile_size)), areas)
        links = self._links(nearby, boxes, physics)
        kept = self._play_area(nearby, links, set(baked), physics)
        if any(flags != self._built.kept[place] for place, flags in kept.items() if place not in baked):
            # A breach has opened new ground, which may run on beyond what is nearby.
            kept = self._play_area(NavMesh(tiles, areas), links, set(baked), physics)
        kept = self._built.kept | kept
        return NavMesh(tiles, areas, links, joined_flags(kept[place] for place in tiles.places()))

    def _links(self, walkable: NavMesh, boxes: Floats, physics: Physics) -> Links:
        old = self._leaps
        crossed = _within(self._flights, boxes).reshape(len(FLIGHT_CHECKS), len(old)).sum(axis=0) > 0
        links = [
            marked_links(walkable, self._markers, physics)[0],
            self._still_in_use(physics),
            old[~crossed],
        ]
        if self._settings.bake.links:
            edges = walkable.polygons.boundary
            near = _within(edges.start, boxes) | _within(edges.end, boxes)
            near |= _within((edges.start + edges.end) / 2, boxes)
            starts = walkable.locate(old.start[crossed])[1]
            edges = edges[near | np.isin(edges.polygon, starts)]
            body, settings = self._settings.body, self._settings.bake
            panes = sorted({part.node for part in physics.parts if part.surface.is_pane})
            panes = [node for node in panes if physics.props.get(node, ()) is not None]
            links.append(find_leaps(walkable, edges, physics, body, settings))
            links.append(glass_links(walkable, panes, physics, body, settings, edges))
        return Links.joined(links)

    def _still_in_use(self, physics: Physics) -> Links:
        """The ways by ladder or lift, less those of any that has been moved or is gone."""
        links = self._lasting
        if not any(node in physics.props for node, _, _ in self._carriers):
            return links

        def carrier_of(end: Vec3) -> int:
            gaps = (
                (box.moved(stop).gap_to(end), node) for node, box, stops in self._carriers for stop in stops
            )
            return min(gaps)[1]

        return links[
            np.array([carrier_of(end) not in physics.props for end in links.start.tolist()], np.bool_)
        ]

    def _play_area(
        self, walkable: NavMesh, links: Links, changed: set[Place], physics: Physics
    ) -> dict[Place, bytes]:
        """Ground that was in play stays so even if it is now cut off, since bots may be standing on it."""
        islands, tiles = Islands(walkable, links), walkable.tiles
        fresh = np.repeat(
            [place in changed for place in tiles.places()], [tile.polygon_count for tile in tiles.in_order()]
        )
        was_in_play = np.zeros(len(fresh), np.bool_)
        was_in_play[~fresh] = joined_flags(
            self._built.kept[place] for place in tiles.places() if place not in changed
        )
        settled = islands.flag(islands.of_polygon[was_in_play])
        was_in_play[fresh] = self._built.nearest_many(walkable.polygons.centre[fresh], 0, SAME_FLOOR)[1]
        new = (islands.flag(islands.of_polygon[was_in_play]) & ~settled).nonzero()[0]
        settled[new] = inside_solids(islands, new, physics) < 0.5
        # What was left out on purpose, such as the top of a boundary wall, stays out.
        allowed = settled | ~islands.flag(islands.of_polygon[~fresh])
        return tiles.split(grown_from(islands, settled, allowed)[islands.of_polygon])


def _boxes_of_props(physics: Physics, props: Props) -> Floats:
    """(n, 2, 2): in plan, round where each changed, solid prop was and where it is."""
    boxes: list[Floats] = []
    for node, placement in props.items():
        parts = physics.meshes[node]
        if not any(map(is_ground, parts)):
            continue
        vertices = np.concatenate([part.vertices for part in parts])
        for at in filter(None, (None if node in physics.added else IN_PLACE, placement)):
            points = placed_points(at, vertices)[:, :2]
            boxes.append(np.array([points.min(axis=0) - NEAR_PROP, points.max(axis=0) + NEAR_PROP]))
    return np.array(boxes).reshape(-1, 2, 2)


def _within(points: Floats, boxes: Floats) -> Flags:
    x, y = points[:, 0], points[:, 1]
    inside = np.zeros(len(points), np.bool_)
    for (x0, y0), (x1, y1) in boxes.tolist():
        inside |= (x >= x0) & (x <= x1) & (y >= y0) & (y <= y1)
    return inside
