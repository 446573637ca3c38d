"""A baked navmesh and the questions that it answers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.cores import usable_cores
from defilade.engine.errors import UnplayableLevel
from defilade.engine.navigation import _native
from defilade.engine.navigation.areas import Areas
from defilade.engine.navigation.leap_memo import LeapMemo
from defilade.engine.navigation.polygons import Edges, LinkKind, Links, Polygons
from defilade.engine.navigation.tiles import Place, Tiles, joined_flags

__all__ = ["NavMesh", "Path", "PathStatus", "Paths"]

T = TypeVar("T")

REACH = 2.0  # metres across from a point to the ground that stands for it
RISE = 1.0  # metres up or down
LINK_REACH = 0.1  # metres
RAY_REACH = 0.5  # metres; a ray that starts farther from the mesh goes nowhere
_CORES = usable_cores()
_EDGE = 1e6  # metres from the origin, beyond which Detour takes no point
_ABSURD = 1e20  # metres; a larger number is taken for a mistake


class PathStatus(IntEnum):
    NONE = 0  # an end is not near any ground
    PARTIAL = 1  # the end cannot be reached, and the path stops as near as it can
    COMPLETE = 2


_STATUSES, _LINK_KINDS = tuple(PathStatus), {int(kind): kind for kind in LinkKind}


@dataclass(frozen=True, slots=True)
class Path:
    status: PathStatus
    points: tuple[Vec3, ...]
    length: float  # metres; infinite if there is no path
    links: tuple[LinkKind | None, ...]  # for each point, the link that leads on from it


@dataclass(frozen=True, slots=True, eq=False)
class Paths:
    """A batch of paths. Index it for one `Path`, with its points."""

    status: Ints  # of PathStatus
    length: Floats
    offsets: Ints  # path i has the rows offsets[i]:offsets[i + 1] of the arrays below
    points: Floats
    links: Ints  # of LinkKind, or -1

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, index: int) -> Path:
        index = range(len(self))[index]
        rows = slice(self.offsets.item(index), self.offsets.item(index + 1))
        points = tuple(map(tuple, self.points[rows].tolist()))
        return _path(self.status.item(index), points, self.length.item(index), self.links[rows].tolist())


def _path(status: int, points: tuple[Any, ...], length: float, links: list[int]) -> Path:
    return Path(_STATUSES[status], points, length, tuple(map(_LINK_KINDS.get, links)))


def as_points(points: ArrayLike) -> Floats:
    array = np.ascontiguousarray(points, np.float64)
    if array.ndim == 2 and array.shape[1] == 3:
        return array
    if array.size:
        raise ValueError(f"expected points of shape (n, 3), not {array.shape}")
    return array.reshape(0, 3)


class NavMesh:
    """An immutable navmesh. Heights that queries return are those of the level's own triangles."""

    def __init__(
        self, tiles: Tiles, areas: Areas, links: Links | None = None, keep: Flags | None = None
    ) -> None:
        """`keep` has a flag for each polygon of the tiles; the rest are as if they were not there."""
        self.tiles = tiles
        self.areas = areas
        self.keep = keep
        self.leap_memo: LeapMemo = {}  # saves time when an edited level is baked
        self._filters: dict[tuple[tuple[str, float], ...], _native.Filter] = {}
        links = Links.joined() if links is None else links
        ends = np.stack([links.start, links.end], axis=1)
        try:
            self.native = _native.Mesh(tiles.voxels, tiles.grid, tiles.in_order(), ends, links.kind, keep)
        except OverflowError as error:
            raise UnplayableLevel(
                "Part of the level is too intricate for a level of its size. "
                "Mark small clutter as not solid, or add a bounds marker round a smaller play area."
            ) from error

    def with_links(self, links: Links) -> "NavMesh":
        """The same ground, with these links in place of its own."""
        other = NavMesh(self.tiles, self.areas, links, self.keep)
        other.__dict__["polygons"] = self.polygons  # fills the cached property
        other.leap_memo = self.leap_memo
        return other

    def trimmed(self, keep: Flags, links: Links | None = None) -> "NavMesh":
        """The same tiles with only these polygons, and the same links unless others are given."""
        other = NavMesh(self.tiles, self.areas, self.links if links is None else links, keep)
        other.leap_memo = self.leap_memo
        return other

    def within(self, places: Iterable[Place]) -> "NavMesh":
        """The ground of some tiles alone, with no links."""
        tiles = self.tiles.only(places)
        return NavMesh(tiles, self.areas, keep=joined_flags(self.kept[place] for place in tiles.places()))

    def places_unlike(self, other: "NavMesh") -> set[Place]:
        """The tiles in which the two have different ground."""
        differing = (
            self.tiles.baked.items() ^ other.tiles.baked.items(),
            self.kept.items() ^ other.kept.items(),
        )
        return {place for items in differing for place, _ in items}

    @cached_property
    def kept(self) -> dict[Place, bytes]:
        """The `keep` flags, tile by tile."""
        if self.keep is None:
            return {place: b"\1" * tile.polygon_count for place, (_, tile) in self.tiles.baked.items()}
        return self.tiles.split(self.keep)

    def filter(self, costs: Mapping[str, float] | None = None) -> _native.Filter:
        """The level's area costs with a caller's own laid over them, as native code takes them."""
        key = tuple(costs.items()) if costs else ()
        if key not in self._filters:
            self._filters[key] = self.areas.filter(costs or {})
        return self._filters[key]

    def nearest(self, point: Vec3, reach: float = REACH, rise: float = RISE) -> Vec3 | None:
        try:
            return self.native.nearest(point, reach, rise)
        except ValueError:
            return self.native.nearest(_drawn_in(point).tolist(), reach, rise)

    def nearest_many(
        self, points: ArrayLike, reach: float = REACH, rise: float = RISE
    ) -> tuple[Floats, Flags]:
        """Points with no ground near them come back as they were."""
        found, polygons = self.locate(points, reach, rise)
        return found, polygons >= 0

    def locate(self, points: ArrayLike, reach: float = REACH, rise: float = RISE) -> tuple[Floats, Ints]:
        """The nearest points, and the index in `polygons` of each, or -1."""
        points = as_points(points)
        try:
            return self.native.nearest_many(points, reach, rise, _CORES)
        except ValueError:
            found, polygons = self.native.nearest_many(_drawn_in(points), reach, rise, _CORES)
            return np.where(polygons[:, None] < 0, points, found), polygons

    def polygons_under(self, links: Links) -> Ints:
        """(n, 2): the polygon at each link's start and at its end, or -1."""
        return np.stack([self.locate(ends, LINK_REACH)[1] for ends in (links.start, links.end)], axis=1)

    def path(self, start: Vec3, end: Vec3, costs: Mapping[str, float] | None = None) -> Path:
        try:
            return _path(*self.native.path(start, end, self.filter(costs), REACH, RISE))
        except (TypeError, ValueError):
            return self.paths([start], [end], costs)[0]

    def paths(self, starts: ArrayLike, ends: ArrayLike, costs: Mapping[str, float] | None = None) -> Paths:
        return Paths(*_between(self.native.paths, starts, ends, self.filter(costs), REACH, RISE))

    def raycast(self, start: Vec3, end: Vec3) -> float:
        """The share of the straight way that can be walked; 0 if it would end on another floor."""
        try:
            return self.native.raycast(start, end, RAY_REACH, RISE)
        except ValueError:
            return float(self.raycast_many([start], [end])[0])

    def raycast_many(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        return _between(self.native.raycast_many, starts, ends, RAY_REACH, RISE)

    @cached_property
    def polygons(self) -> Polygons:
        corners, counts, centres, sizes, ids = self.native.polygons()
        ends, owners, across = self.native.edges()
        edges = Edges(ends[:, 0], ends[:, 1], owners, across)
        area = (ids - _native.PLAIN_AREA) % _native.CROUCH_OFFSET
        crouch = ids > _native.CROUCH_OFFSET
        return Polygons(corners, counts, centres, sizes, area, crouch, edges[across >= 0], edges[across < 0])

    def triangles(self) -> tuple[Floats, Ints]:
        """The surface with its heights, (n, 3, 3), and the polygon of each triangle."""
        return self.native.triangles()

    def boundary_edges(self) -> Floats:
        """(n, 2, 3). The walkable side is on the left."""
        boundary = self.polygons.boundary
        return np.stack([boundary.start, boundary.end], axis=1)

    @cached_property
    def links(self) -> Links:
        ends, kinds, _ = self.native.links()
        return Links(ends[:, 0], ends[:, 1], kinds)


def _between(query: Callable[..., T], starts: ArrayLike, ends: ArrayLike, *others: Any) -> T:
    try:
        return query(as_points(starts), as_points(ends), *others)
    except ValueError:
        return query(_drawn_in(as_points(starts)), _drawn_in(as_points(ends)), *others)


def _drawn_in(points: ArrayLike) -> Floats:
    """A setting may send a query past the edge of the world, where there is no more ground than at it."""
    points = np.asarray(points, np.float64)
    return np.where(np.abs(points) < _ABSURD, points.clip(-_EDGE, _EDGE), points)
