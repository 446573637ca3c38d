"""The baked tiles of a navmesh, by their place in its grid."""

import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation import _native
from defilade.engine.navigation.settings import BakeSettings, voxels_for

__all__ = [
    "MOST_TILES",
    "NATIVE_FILE",
    "RECAST_FILES",
    "Grid",
    "Keyed",
    "Place",
    "Tile",
    "Tiles",
    "joined_flags",
]

Place: TypeAlias = tuple[int, int]  # of a tile, along x and y
Grid: TypeAlias = tuple[int, int, int, int]  # the first tile's place, then the counts along x and y
Tile: TypeAlias = _native.Tile
Keyed: TypeAlias = tuple[bytes, Tile]  # a digest of what the tile was baked from, and the tile
KEY_BYTES = 32
MOST_TILES = _native.MOST_TILES
NATIVE_FILE = Path(_native.__file__)
RECAST_FILES = [path for part in ("*Recast*", "*Detour*") for path in sorted(NATIVE_FILE.parent.glob(part))]


@dataclass(frozen=True, slots=True, eq=False)
class Tiles:
    voxels: _native.Voxels
    grid: Grid
    baked: Mapping[Place, Keyed]

    def in_order(self) -> list[Tile]:
        return [self.baked[place][1] for place in self.places()]

    def places(self) -> list[Place]:
        return sorted(self.baked)

    def by_key(self) -> dict[bytes, Tile]:
        return dict(self.baked.values())

    def replaced(self, tiles: Mapping[Place, Keyed]) -> "Tiles":
        return Tiles(self.voxels, self.grid, {**self.baked, **tiles})

    def only(self, places: Iterable[Place]) -> "Tiles":
        baked = {place: self.baked[place] for place in places if place in self.baked}
        return Tiles(self.voxels, self.grid, baked)

    def extent(self) -> Floats:
        """(2, 2): the least and greatest corners of the grid, in plan."""
        x, y, columns, rows = self.grid
        corners: Floats = np.array([(x, y), (x + columns, y + rows)], np.float64)
        return corners * self.voxels.tile_size + self.voxels.shift

    def under(self, boxes: Floats) -> set[Place]:
        """The places in the grid that boxes in plan, (n, 2, 2), overlap."""
        x, y, columns, rows = self.grid
        spans = np.floor((boxes - self.voxels.shift) / self.voxels.tile_size) + np.array([[0], [1]])
        return {
            (column, row)
            for (west, south), (east, north) in spans.clip((x, y), (x + columns, y + rows))
            .astype(int)
            .tolist()
            for column in range(west, east)
            for row in range(south, north)
        }

    def are_neighbours(self, points: Floats, others: Floats) -> Flags:
        """Whether each pair lies in one tile or in two that touch. Detour joins no others by a link."""
        a, b = (
            np.floor((each[:, :2] - self.voxels.shift) / self.voxels.tile_size) for each in (points, others)
        )
        return np.asarray((np.abs(a - b) <= 1).all(axis=1))

    def around(self, places: Iterable[Place], reach: float) -> set[Place]:
        """These places, and those within `reach` metres of them."""
        rings = math.ceil(reach / self.voxels.tile_size)
        steps = range(-rings, rings + 1)
        return {(x + dx, y + dy) for x, y in places for dx in steps for dy in steps}

    def split(self, flags: Flags) -> dict[Place, bytes]:
        """A flag for each polygon, as a run of bytes for each tile."""
        stream = io.BytesIO(flags.tobytes())
        return {place: stream.read(self.baked[place][1].polygon_count) for place in self.places()}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        blobs = [key + tile.to_bytes() for key, tile in self.baked.values()]
        return {
            "size": np.array(self.voxels.tile_size),
            "grid": np.array(self.grid),
            "ends": np.cumsum([len(blob) for blob in blobs], dtype=np.int64),
            "data": np.frombuffer(b"".join(blobs), np.uint8),
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], body: BodyShape, settings: BakeSettings
    ) -> "Tiles":
        """Raises ValueError if they are damaged."""
        baked = {}
        for blob in np.split(arrays["data"], arrays["ends"])[:-1]:
            tile = Tile.from_bytes(blob[KEY_BYTES:].tobytes())
            baked[tile.place] = blob[:KEY_BYTES].tobytes(), tile
        x, y, columns, rows = arrays["grid"].tolist()
        return cls(voxels_for(body, settings, float(arrays["size"])), (x, y, columns, rows), baked)


def joined_flags(runs: Iterable[bytes]) -> Flags:
    """The reverse of `Tiles.split`."""
    return np.frombuffer(bytearray().join(runs), np.bool_)
