"""Baking tiles on every core, and only those whose triangles have not been baked before."""

import io
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import UnplayableLevel
from defilade.engine.navigation import _native
from defilade.engine.navigation.ground import Grid, Ground, Place, TileSource
from defilade.engine.navigation.settings import BakeSettings, voxels_for

__all__ = [
    "MOST_TILES",
    "NATIVE_FILE",
    "Report",
    "Tile",
    "Tiles",
    "bake_source",
    "bake_tiles",
    "joined_flags",
]

Report: TypeAlias = Callable[[str, float], None]  # takes the stage, and the share of it that is done
Tile: TypeAlias = _native.Tile
Keyed: TypeAlias = tuple[bytes, Tile]
KEY_BYTES = 32
MOST_TILES = _native.MOST_TILES
NATIVE_FILE = Path(_native.__file__)


@dataclass(frozen=True, slots=True, eq=False)
class Tiles:
    voxels: _native.Voxels
    grid: Grid
    baked: Mapping[Place, Keyed]  # each with the digest of what it was baked from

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


def bake_source(voxels: _native.Voxels, source: TileSource, *, bare: bool = False) -> Tile:
    try:
        return _native.bake_tile(voxels, *source.place, source.triangles, source.areas, source.volumes, bare)
    except (RuntimeError, ValueError) as error:
        x, y = ((index + 0.5) * voxels.tile_size for index in source.place)
        raise UnplayableLevel(
            f"The ground near x={x:.0f}, y={y:.0f} cannot be baked ({error}). "
            "Simplify the meshes there, or mark them as not solid."
        ) from error


def bake_tiles(
    ground: Ground,
    wanted: Sequence[Place | TileSource],
    known: Mapping[bytes, Tile],
    progress: Report | None = None,
) -> dict[Place, Keyed]:
    def source_of(item: Place | TileSource) -> TileSource:
        return item if isinstance(item, TileSource) else ground.source(item)

    def bake_one(item: Place | TileSource) -> Keyed:
        source = source_of(item)
        return source.key(ground.settings_key), bake_source(ground.voxels, source)

    # Handing a tile to a thread costs more than looking it up.
    keys = [source_of(item).key(ground.settings_key) if known else b"" for item in wanted]
    missing = [item for item, key in zip(wanted, keys, strict=True) if key not in known]
    baked: dict[Place, Keyed] = {}
    pool = ThreadPoolExecutor(_cores(), thread_name_prefix="bake")
    try:
        fresh = pool.map(bake_one, missing) if len(missing) > 1 else map(bake_one, missing)
        for key in keys:
            keyed = (key, known[key]) if key in known else next(fresh)
            baked[keyed[1].place] = keyed
            if progress:
                progress("Baking the navmesh", len(baked) / len(wanted))
    finally:
        pool.shutdown(cancel_futures=True)  # on Ctrl-C, wait only for the tiles in hand
    return baked


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
