"""Where bots can go: the part of the play area that is joined to its spawns."""

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.level.checks.territory import Territory
from defilade.engine.level.islands import Islands
from defilade.engine.navigation.mesh import REACH, RISE

_CELLS = 2  # of the bake, by which the navmesh may stand farther from a wall than a radius


class BotGround:
    def __init__(self, territory: Territory) -> None:
        level, ground = territory.level, territory.ground
        self._mesh, self._rise = level.navmesh, territory.rise
        self.reach = territory.body.radius + _CELLS * level.settings.bake.cell_size  # metres from the navmesh
        polygons = self._mesh.polygons
        under = ground.locate(polygons.centre, self.reach, self._rise)[1]
        islands = Islands(self._mesh, self._mesh.links)
        groups = islands.groups(np.ones(len(islands), np.bool_))[islands.of_polygon]
        spawns = [marker.position for marker in level.markers if marker.kind == "spawn"]
        homes = self._mesh.locate(spawns, REACH, RISE)[1]
        heart = np.argmax(
            islands.size[islands.of_polygon] * (territory.zone_of_polygon[under] == territory.main)
        )
        homes = np.unique(np.append(homes[homes >= 0], heart))
        self._connected = np.isin(groups, groups[homes])

        island_of = ground.polygons.island[under]
        self.islands: Flags = (
            np.bincount(island_of, minlength=ground.polygons.island.max() + 1) > 0
        )  # in play
        self.homes: list[tuple[Vec3, int]] = [  # where the player starts, and the island there
            ((x, y, z), island)
            for (x, y, z), island in zip(
                polygons.centre[homes].tolist(), island_of[homes].tolist(), strict=True
            )
        ]

    def nearest(self, points: Floats) -> tuple[Floats, Flags]:
        """The bots' ground that each point is on or beside, and whether there is any."""
        found, polygons = self._mesh.locate(points, self.reach, self._rise)
        return found, (polygons >= 0) & self._connected[polygons]
