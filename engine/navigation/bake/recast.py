"""Runs Recast on tiles, on every core, skipping those whose triangles have been baked before."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

from defilade.engine.cores import usable_cores
from defilade.engine.errors import UnplayableLevel
from defilade.engine.navigation import _native
from defilade.engine.navigation.bake.geometry import InputGeometry, TileSource
from defilade.engine.navigation.tiles import Keyed, Place, Tile

__all__ = ["Report", "bake_source", "bake_tiles"]

Report: TypeAlias = Callable[[str, float], None]  # takes the stage, and the share of it that is done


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
    geometry: InputGeometry,
    wanted: Sequence[Place | TileSource],
    known: Mapping[bytes, Tile],
    progress: Report | None = None,
) -> dict[Place, Keyed]:
    def source_of(item: Place | TileSource) -> TileSource:
        return item if isinstance(item, TileSource) else geometry.source(item)

    def bake_one(item: Place | TileSource) -> Keyed:
        source = source_of(item)
        return source.key(geometry.settings_key), bake_source(geometry.voxels, source)

    # Handing a tile to a thread costs more than looking it up.
    keys = [source_of(item).key(geometry.settings_key) if known else b"" for item in wanted]
    missing = [item for item, key in zip(wanted, keys, strict=True) if key not in known]
    baked: dict[Place, Keyed] = {}
    pool = ThreadPoolExecutor(usable_cores(), thread_name_prefix="bake")
    try:
        fresh = pool.map(bake_one, missing) if len(missing) > 1 else map(bake_one, missing)
        for key in keys:
            keyed = (key, known[key]) if key in known else next(fresh)
            baked[keyed[1].place] = keyed
            if progress:
                progress("Baking the navmesh", len(baked) / len(wanted))
    finally:
        pool.shutdown(cancel_futures=True)  # on Ctrl-C, wait only for the tiles being baked
    return baked
