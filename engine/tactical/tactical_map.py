"""What a bot can know of a level: cells, sight between them, regions, distances and routes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError, suggestion
from defilade.engine.navigation import NavMesh
from defilade.engine.physics import Physics
from defilade.engine.physics.colliders import Props
from defilade.engine.tactical.batches import lengths, ranges
from defilade.engine.tactical.cells import Graph, perches
from defilade.engine.tactical.layers import Layers, follow_props, pack_layers, unpack_layers
from defilade.engine.tactical.locator import Locator
from defilade.engine.tactical.memo import Memo
from defilade.engine.tactical.navmesh_arrays import NavMeshArrays
from defilade.engine.tactical.point_index import PointIndex
from defilade.engine.tactical.regions import Choke, Region, find_chokes, list_regions
from defilade.engine.tactical.reuse import Answers
from defilade.engine.tactical.routes import Hazards, Route, find_route
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.shadows import KnownShadows, Shadows
from defilade.engine.tactical.visibility import Visibility

__all__ = ["TacticalMap"]

SEARCH_LIMITS = (40.0, 120.0, np.inf)  # metres


class TacticalMap:
    """Never changes, and no answer depends on what was asked before. Treat its arrays as read-only."""

    def __init__(
        self, layers: Layers, navmesh: NavMesh, physics: Physics, body: BodyShape, settings: TacticalSettings
    ) -> None:
        self.navmesh, self.physics, self.body, self.settings = navmesh, physics, body, settings
        self.ground = NavMeshArrays(navmesh)
        self.locator = Locator(layers.cells, navmesh)
        self.grid = layers.cells.grid
        self.cell_size = self.grid.size  # metres
        self.positions = layers.cells.positions  # (n, 3), on the navmesh
        self.open = layers.cells.open  # False for a cell that has no ground now
        self.usable = layers.usable  # in the main area, within which any cell can be reached, and no perch
        self.graph: Graph = layers.graph  # directed, in metres
        self.region_of = layers.zoning.region_of
        self.sightlines = layers.lookouts.sightlines  # (n, 16) metres; sector k looks along yaw k × 22.5°
        self.answers: Answers = {}  # of its bake, which save time when an edited level is baked
        self._layers = layers
        self._walks = Memo(settings.cache_size)
        self._dangers = Memo(settings.cache_size)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def areas(self) -> Floats:
        """The area of each cell, in m²."""
        return self._layers.cells.areas

    @cached_property
    def perches(self) -> Flags:
        """The tops of crates and walls, which bots cross and can be sent to, and do not pick."""
        return perches(self._layers.cells)

    def cell_at(self, point: Vec3 | Floats) -> int:
        """The open cell under a pair of feet, or else the nearest."""
        return self.locator.cell_at(point)

    def cells_at(self, points: ArrayLike) -> Ints:
        return self.locator.cells_at(points)

    def cells_near(self, point: Vec3 | Floats, radius: float) -> Ints:
        """The open cells within a straight distance, in rising order."""
        return self._index.near(point, radius)

    def neighbours(self, cell: int) -> Ints:
        """The cells that are one step, jump or drop away."""
        return self.graph.indices[self.graph.indptr[cell] : self.graph.indptr[cell + 1]].astype(np.int64)

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(
            self._layers.lookouts.samples,
            self.open,
            self._index,
            Shadows(self._layers.shadows, self.positions),
            self.physics,
            self.body,
            self.settings,
        )

    def danger(self, cell: int) -> Ints:
        """The cells seen from `cell` that can be entered from a hidden one: where an enemy may appear."""
        return self._dangers.get(cell, lambda: self._danger(cell))

    def distances_from(self, cell: int, limit: float = np.inf) -> Floats:
        """Metres of walking to every cell; infinite beyond `limit`, and where there is no way."""
        return self._walks.get((cell, limit, True), lambda: _walk(self.graph, cell, limit))

    def distances_to(self, cell: int, limit: float = np.inf) -> Floats:
        """The distance there from every cell. One-way links make it differ from `distances_from`."""
        return self._walks.get((cell, limit, False), lambda: _walk(self._reverse, cell, limit))

    def distance(self, a: int, b: int) -> float:
        """Metres of walking. It searches near `a` first, so that a short walk is cheap on a large level."""
        straight = lengths(self.positions[b] - self.positions[a])
        walks = (float(self.distances_from(a, limit)[b]) for limit in SEARCH_LIMITS if limit > straight)
        return next((metres for metres in walks if metres < np.inf), np.inf)

    def reaches(self, a: int, b: int) -> bool:
        return bool(self.usable[a] and self.usable[b]) or self.distance(a, b) < np.inf

    @cached_property
    def regions(self) -> list[Region]:
        return list_regions(self._layers.cells, self.graph, self._layers.zoning)

    @cached_property
    def chokes(self) -> list[Choke]:
        links = self.ground.links
        link_cells = self.cells_at(links).reshape(-1, 2)
        return find_chokes(self._layers.cells, self.region_of, links, link_cells, self.navmesh, self.body)

    def region_named(self, name: str) -> int:
        """Letter case does not matter, and an underscore stands for a space."""
        names = self._layers.zoning.names
        for index, known in enumerate(names):
            if known.casefold() == name.replace("_", " ").casefold():
                return index
        raise InputError(f'The level has no region called "{name}".{suggestion(name, names)}')

    def region_distance(self, cell: int, region: int) -> tuple[float, float]:
        """Metres of walking to the region's nearest cell, and the median over those that can be reached."""
        metres = self.distances_from(cell)[self.regions[region].cells]
        metres = metres[metres < np.inf]
        return (float(metres.min()), float(np.median(metres))) if len(metres) else (np.inf, np.inf)

    def route(
        self,
        start: Vec3,
        goal: Vec3,
        *,
        threats: ArrayLike = (),
        avoid: Sequence[ArrayLike] = (),
        keep_out: Sequence[tuple[Vec3, float]] = (),
        forbidden: ArrayLike = (),
        exposure_cost: float = 4.0,
        crowding_cost: float = 3.0,
        spread: float = 6.0,
        detour: float | None = None,
    ) -> Route | None:
        """The cheapest way, or None if there is none. A metre costs 1, plus:

        - `exposure_cost` where any of the eye points in `threats` sees a standing head;
        - `crowding_cost` on each polyline in `avoid`, fading to nothing at `spread` metres from it;
        - a great deal within each `(centre, radius)` of `keep_out`.

        `forbidden` cells, as ids or flags, are never entered. The search is kept to places that add at
        most `detour` metres to the straight line, unless no route lies there.
        """
        hazards = Hazards(threats, avoid, keep_out, exposure_cost, crowding_cost, spread)
        return find_route(self, start, goal, hazards, forbidden, detour)

    def changed(self, navmesh: NavMesh, physics: Physics, props: Props) -> "TacticalMap":
        """This map, which must be as built, after props have moved or gone."""
        layers = follow_props(self._layers, self.navmesh, navmesh, physics, props, self.body, self.settings)
        return TacticalMap(layers, navmesh, physics, self.body, self.settings)

    def known_shadows(self, body: BodyShape) -> KnownShadows | None:
        """What a bake of an edited level can reuse, if it is for the same body."""
        layers = self._layers
        return KnownShadows(layers.cells, layers.walls, layers.shadows) if body == self.body else None

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return pack_layers(self._layers)

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, NDArray[Any]],
        navmesh: NavMesh,
        physics: Physics,
        body: BodyShape,
        settings: TacticalSettings,
    ) -> "TacticalMap":
        return cls(unpack_layers(arrays), navmesh, physics, body, settings)

    @cached_property
    def _index(self) -> PointIndex:
        return PointIndex(self.positions, self.open)

    @cached_property
    def _reverse(self) -> Graph:
        return csr_array(self.graph.T)

    def _danger(self, cell: int) -> Ints:
        seen, reverse = self.visibility.seen_from(cell), self._reverse
        hidden = np.ones(len(self), np.bool_)
        hidden[seen] = False
        begins = reverse.indptr[seen].astype(np.int64)
        entered, edge = ranges(begins, reverse.indptr[seen + 1] - begins)
        source = reverse.indices[edge]
        entered, source = entered[hidden[source]], source[hidden[source]]
        # The end of the sight range hides nothing that matters.
        near = lengths(self.positions.take(source, axis=0) - self.positions[cell]) < self.settings.sight_range
        cells: Ints = seen[(np.bincount(entered[near], minlength=len(seen)) > 0) & (seen != cell)]
        return cells


def _walk(graph: Graph, cell: int, limit: float) -> Floats:
    metres: Floats = dijkstra(graph, indices=[cell], limit=limit)[0]
    return metres
