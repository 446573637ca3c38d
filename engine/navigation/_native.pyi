from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints, Vec3

MOST_TILES: int
PLAIN_AREA: int
NAMED_AREAS: int
CROUCH_OFFSET: int
FIRST_LINK_AREA: int
FERRY_AREA: int
BOUNDS: int
NO_GROUND: int
CROUCH_FLAG: int
FIRST_LINK_FLAG: int

class Voxels:
    def __init__(
        self,
        cell_size: float,
        cell_height: float,
        shift: float,
        tile_cells: int,
        radius: int,
        stand: int,
        crouch: int,
        climb: int,
        slope: float,
        edge_error: float,
        longest_edge: int,
        merged_region: int,
        detail_spacing: float,
        detail_error: float,
        body_radius: float,
    ) -> None: ...
    @property
    def shift(self) -> float: ...
    @property
    def tile_size(self) -> float: ...
    @property
    def margin(self) -> float: ...

class Tile:
    @property
    def place(self) -> tuple[int, int]: ...
    @property
    def polygon_count(self) -> int: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Tile: ...

def bake_tile(
    voxels: Voxels,
    x: int,
    y: int,
    triangles: NDArray[np.float32],
    areas: NDArray[np.uint8],
    volumes: Floats,
    bare: bool = False,
) -> Tile: ...

class Filter:
    def __init__(self, costs: Sequence[float], forbidden: int, /) -> None: ...

class Mesh:
    def __init__(
        self,
        voxels: Voxels,
        grid: Sequence[int],
        tiles: Sequence[Tile],
        ends: Floats,
        kinds: Ints,
        keep: Flags | None,
    ) -> None: ...
    def nearest(self, point: Vec3, reach: float, rise: float, /) -> Vec3 | None: ...
    def nearest_many(
        self, points: Floats, reach: float, rise: float, cores: int, /
    ) -> tuple[Floats, Ints]: ...
    def path(
        self, start: Vec3, end: Vec3, costs: Filter, reach: float, rise: float, /
    ) -> tuple[int, tuple[Vec3, ...], float, list[int]]: ...
    def paths(
        self, starts: Floats, ends: Floats, costs: Filter, reach: float, rise: float, /
    ) -> tuple[Ints, Floats, Ints, Floats, Ints]: ...
    def raycast(self, start: Vec3, end: Vec3, reach: float, rise: float, /) -> float: ...
    def raycast_many(self, starts: Floats, ends: Floats, reach: float, rise: float, /) -> Floats: ...
    def polygons(self) -> tuple[Floats, Ints, Floats, Floats, Ints]: ...
    def edges(self) -> tuple[Floats, Ints, Ints]: ...
    def triangles(self) -> tuple[Floats, Ints]: ...
    def links(self) -> tuple[Floats, Ints, Ints]: ...

def bare_paths(mesh: Mesh, starts: Floats, ends: Floats, costs: Filter, /) -> int: ...

class BareCrowd:
    def __init__(
        self, mesh: Mesh, starts: Floats, goals: Floats, radius: float, height: float, speed: float, /
    ) -> None: ...
    def update(self, seconds: float, /) -> None: ...
    def moving(self) -> int: ...

class crowd:  # a submodule
    STEERING_BYTES: int
    MOST_WAYPOINTS: int

    class Columns:
        def __init__(self, bodies: object, route: NDArray[np.uint8]) -> None: ...
        def walk(self, row: int, goal: Vec3, via: Sequence[Vec3], /) -> None: ...
        def halt(self, row: int, /) -> None: ...

    class Stage:
        def __init__(
            self, mesh: Mesh, shapes: Sequence[Sequence[float]], costs: Sequence[Filter], gravity: float, /
        ) -> None: ...
        def set_props(self, boxes: Sequence[Sequence[float]], /) -> None: ...
        def place(self, columns: crowd.Columns, row: int, point: Vec3, /) -> None: ...
        def steer(self, columns: crowd.Columns, dt: float, /) -> int: ...
        def move(self, columns: crowd.Columns, dt: float, /) -> list[int]: ...
