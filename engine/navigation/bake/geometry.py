"""A level's solid triangles and marked volumes, sorted into the tiles that they touch."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.affine import is_mirror, placed_points
from defilade.engine.arrays import Floats, Ints, Vec3, box_round
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import UnplayableLevel
from defilade.engine.importing.fixtures import NO_FIXTURES, Fixtures, Lift
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation import _native
from defilade.engine.navigation.areas import Areas, marker_area
from defilade.engine.navigation.links.marked import LONGEST_LINK
from defilade.engine.navigation.settings import BakeSettings, voxels_for
from defilade.engine.navigation.tiles import Grid, Place
from defilade.engine.physics.colliders import Props

__all__ = ["Bounds", "InputGeometry", "TileSource", "fit_tiles", "is_ground", "tile_grid"]

Bounds: TypeAlias = tuple[Vec3, Vec3]  # the least corner, then the greatest

UNSIZED_AREA = (2.0, 2.0, 2.0)  # metres; the half sizes of an area marker that has none
LINK_SLACK = 3.0  # metres by which a link may grow as its ends move onto the navmesh
MOST_TILE_CELLS = 1024  # along a side
PAIRS_AT_ONCE = 2_000_000  # of a triangle and a tile, to bound memory while sorting
MOST_PAIRS = 60_000_000


def is_ground(part: Part) -> bool:
    return part.surface.is_ground and len(part.faces) > 0


@dataclass(frozen=True, slots=True, eq=False)
class TileSource:
    """All that one tile is baked from."""

    place: Place
    triangles: NDArray[np.float32]  # (n, 3, 3)
    areas: NDArray[np.uint8]
    volumes: Floats  # (m, 8): centre, half sizes, yaw in radians, area id

    def key(self, settings: bytes) -> bytes:
        digest = hashlib.sha256(settings + repr((self.place, len(self.areas))).encode())
        for array in (self.triangles, self.areas, self.volumes):
            digest.update(array.tobytes())
        return digest.digest()


def tile_grid(bounds: Bounds, voxels: _native.Voxels) -> Grid:
    (x0, y0), (x1, y1) = (
        [math.floor((value - voxels.shift) / voxels.tile_size) for value in corner[:2]] for corner in bounds
    )
    return x0, y0, x1 - x0 + 1, y1 - y0 + 1


def fit_tiles(
    bounds: Bounds,
    markers: Sequence[Marker],
    body: BodyShape,
    settings: BakeSettings,
    lifts: Sequence[Lift] = (),
) -> _native.Voxels:
    """Choose the tile size, growing it from the setting only as far as Detour needs.

    Small tiles rebuild faster and give straighter paths. But Detour can number only so many, and it joins
    a link only to the next tile.
    """
    _, _, columns, rows = tile_grid(bounds, voxels_for(body, settings))
    size = settings.tile_size * (2 if columns * rows > _native.MOST_TILES / 2 else 1)
    ends = [marker.points for marker in markers if marker.kind == "link" and marker.points]
    spans = [math.dist(points[0][:2], points[-1][:2]) for points in ends]
    needed = max((span + LINK_SLACK for span in spans if span <= LONGEST_LINK), default=0)
    for lift in lifts:
        ride = max(math.dist(a[:2], b[:2]) for a in lift.stops for b in lift.stops)
        needed = max(needed, min(ride, LONGEST_LINK) + 2 * lift.box.half_length + LINK_SLACK)
    largest = max(settings.tile_size, MOST_TILE_CELLS * settings.cell_size)
    return voxels_for(body, settings, min(max(size, needed), largest))


class InputGeometry:
    def __init__(
        self,
        parts: Sequence[Part],
        body: BodyShape,
        settings: BakeSettings,
        markers: Sequence[Marker] = (),
        bounds: Bounds | None = None,
        fixtures: Fixtures = NO_FIXTURES,
    ) -> None:
        self.areas = Areas.of(parts, markers)
        solid = [part for part in parts if is_ground(part)]
        counts = [len(part.faces) for part in solid]
        self._triangles = np.concatenate(
            [
                np.empty((0, 3, 3), np.float32),
                *(part.vertices.astype(np.float32).take(part.faces, axis=0) for part in solid),
            ]
        )
        self._area_ids = np.repeat(
            np.array([self.areas.id_of(p.surface.area) for p in solid], np.uint8), counts
        )
        self._nodes = np.repeat(np.array([part.node for part in solid], np.int32), counts)
        self._rows_of_node: dict[int, list[range]] = {}
        for part, end in zip(solid, np.cumsum(counts).tolist(), strict=True):
            self._rows_of_node.setdefault(part.node, []).append(range(end - len(part.faces), end))
        self._volumes = np.concatenate(
            [_volumes(parts, markers, bounds, self.areas, body), _stops(fixtures.lifts, body)]
        )
        # What is far above or below the bounds would only use up Recast's range of heights.
        slack = body.height + body.jump_height + body.step
        self._heights = (bounds[0][2] - slack, bounds[1][2] + slack) if bounds else (-math.inf, math.inf)
        extent = bounds or _bounds_of(self._triangles)
        self.voxels = fit_tiles(extent, markers, body, settings, fixtures.lifts)
        self.settings_key = repr((body, settings, self.voxels.tile_size)).encode()
        self.grid = tile_grid(extent, self.voxels)
        if self.grid[2] * self.grid[3] > _native.MOST_TILES:
            raise UnplayableLevel(
                f"The level needs over {_native.MOST_TILES:,} tiles, which is the limit. "
                "Add a bounds marker round a smaller play area, or raise the bake's tile_size."
            )
        self._rows_of_tile = self._sort_into_tiles(self._triangles)
        if absent := sorted({part.node for part in solid if part.surface.moves} - fixtures.locked):
            present = ~np.isin(self._nodes, absent)
            self._rows_of_tile = {place: rows[present[rows]] for place, rows in self._rows_of_tile.items()}

    def places(self) -> list[Place]:
        return sorted(self._rows_of_tile)

    def source(self, place: Place) -> TileSource:
        rows = self._rows_of_tile[place]
        return TileSource(
            place, self._triangles.take(rows, axis=0), self._area_ids[rows], self._volumes_at(place)
        )

    def changed_sources(self, props: Props, meshes: Mapping[int, Sequence[Part]]) -> list[TileSource]:
        """The tiles that moved or destroyed props touch, where they were or where they are.

        A door is in the bake only while it is locked, so it is given as a prop that is in place or gone.
        `meshes` has the parts of each node, the instantiated ones included.
        """
        nodes = sorted(node for node in props if node in self._rows_of_node)
        rows = np.array([row for node in nodes for run in self._rows_of_node[node] for row in run], np.int64)
        left = self._sort_into_tiles(self._triangles[rows])
        pieces, area_ids = [self._triangles[:0]], [self._area_ids[:0]]
        for node, placement in sorted((node, at) for node, at in props.items() if at):
            for part in filter(is_ground, meshes[node]):
                corners = placed_points(placement, part.vertices.astype(np.float32).take(part.faces, axis=0))
                pieces.append(corners[:, ::-1] if is_mirror(placement) else corners)
                area = part.surface.area if part.surface.area.casefold() in self.areas.names else ""
                area_ids.append(np.full(len(corners), self.areas.id_of(area), np.uint8))
        moved, moved_areas = np.concatenate(pieces), np.concatenate(area_ids)
        entered = self._sort_into_tiles(moved)
        sources = []
        for place in sorted(left.keys() | entered.keys()):
            still = self._rows_of_tile.get(place, rows[:0])
            still, new = still[~np.isin(self._nodes[still], nodes)], entered.get(place, rows[:0])
            triangles = np.concatenate([self._triangles[still], moved[new]])
            areas = np.concatenate([self._area_ids[still], moved_areas[new]])
            sources.append(TileSource(place, triangles, areas, self._volumes_at(place)))
        return sources

    def _sort_into_tiles(self, triangles: NDArray[np.float32]) -> dict[Place, Ints]:
        x0, y0, columns, rows = self.grid
        a, b, c = (triangles[:, corner, :2] for corner in range(3))
        origin = np.array([x0, y0]) * self.voxels.tile_size + self.voxels.shift
        size, margin = self.voxels.tile_size, self.voxels.margin
        low = np.floor((np.minimum(np.minimum(a, b), c) - origin - margin) / size)
        high = np.floor((np.maximum(np.maximum(a, b), c) - origin + margin) / size)
        first = low.clip(0, (columns, rows)).astype(np.int32)
        spans = (high.clip(-1, (columns - 1, rows - 1)).astype(np.int32) - first + 1).clip(0)
        counts = spans[:, 0].astype(np.int64) * spans[:, 1]
        heights = np.ascontiguousarray(triangles[:, :, 2].T)
        counts[(heights.max(axis=0) < self._heights[0]) | (heights.min(axis=0) > self._heights[1])] = 0
        ends = np.cumsum(counts)
        if len(ends) and ends[-1] > MOST_PAIRS:
            raise UnplayableLevel(
                "The level has too many triangles that each stretch across much of it. "
                "Simplify them, or mark them as not solid."
            )
        found: dict[Place, list[Ints]] = {}
        cuts = np.flatnonzero(np.diff(ends // PAIRS_AT_ONCE)) + 1
        for batch in np.split(np.arange(len(counts)), cuts):
            triangle = np.repeat(batch, counts[batch])
            within = np.arange(len(triangle)) - np.repeat(
                np.cumsum(counts[batch]) - counts[batch], counts[batch]
            )
            dy, dx = np.divmod(within, spans[triangle, 0])
            slots = ((first[triangle, 1] + dy) * columns + first[triangle, 0] + dx).astype(np.int16)
            order = np.argsort(slots, kind="stable")
            used, starts = np.unique(slots[order], return_index=True)
            for slot, members in zip(used.tolist(), np.split(triangle[order], starts[1:]), strict=False):
                found.setdefault((x0 + slot % columns, y0 + slot // columns), []).append(members)
        return {place: np.concatenate(batches) for place, batches in found.items()}

    def _volumes_at(self, place: Place) -> Floats:
        volumes = self._volumes
        if not len(volumes):
            return volumes
        centre = (np.array(place) + 0.5) * self.voxels.tile_size + self.voxels.shift
        reach = np.hypot(volumes[:, 3], volumes[:, 4]) + self.voxels.tile_size / 2 + self.voxels.margin
        near = (np.abs(volumes[:, :2] - centre) <= reach[:, None]).all(axis=1)
        return np.asarray(volumes[near | (volumes[:, 7] == _native.BOUNDS)])


def _bounds_of(triangles: NDArray[np.float32]) -> Bounds:
    points = triangles.reshape(-1, 3) if len(triangles) else np.zeros((1, 3), np.float32)
    (x0, y0, z0), (x1, y1, z1) = box_round(points).tolist()
    return (x0, y0, z0), (x1, y1, z1)


def _volumes(
    parts: Sequence[Part], markers: Sequence[Marker], bounds: Bounds | None, areas: Areas, body: BodyShape
) -> Floats:
    """The area and bounds boxes, each grown by a step up and down to include a floor that it rests on."""
    boxes = []
    for part in parts:
        if part.surface.area and not is_ground(part) and len(part.vertices):
            low, high = part.vertices.min(axis=0), part.vertices.max(axis=0)
            boxes.append([*(low + high) / 2, *(high - low) / 2, 0.0, areas.id_of(part.surface.area)])
    fenced = False
    for marker in markers:
        if marker.kind == "area":
            area = areas.id_of(marker_area(marker))
            boxes.append([*marker.position, *(marker.extent or UNSIZED_AREA), math.radians(marker.yaw), area])
        elif marker.kind == "bounds" and marker.extent:
            boxes.append([*marker.position, *marker.extent, math.radians(marker.yaw), _native.BOUNDS])
            fenced = True
    if bounds and not fenced:
        low, high = np.array(bounds)
        boxes.append([*(low + high) / 2, *(high - low) / 2, 0.0, _native.BOUNDS])
    volumes = np.array(boxes, np.float64).reshape(-1, 8)
    volumes[:, 3:6] = np.abs(volumes[:, 3:6]) + np.array([0, 0, body.step])
    return volumes


def _stops(lifts: Sequence[Lift], body: BodyShape) -> Floats:
    """The ground where a lift stops is left out, so that nobody stands in its way."""
    boxes = []
    for lift in lifts:
        for box in (lift.box._replace(top=lift.deck).moved(stop) for stop in lift.stops):
            low, high = box.bottom - body.height, box.top + body.step
            half = box.half_length + body.radius, box.half_width + body.radius, (high - low) / 2
            boxes.append(
                [box.x, box.y, (low + high) / 2, *half, math.atan2(box.axis_y, box.axis_x), _native.NO_GROUND]
            )
    return np.array(boxes, np.float64).reshape(-1, 8)
