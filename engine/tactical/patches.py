"""Cuts the navmesh into patches: the connected bits of ground within each square of the grid.

Patches are joined exactly where the navmesh is, so no gap is too narrow and no floor is lost.
"""

from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.navigation import NavMesh
from defilade.engine.tactical.batches import best_in_groups, components, find, lengths, ranges, sums
from defilade.engine.tactical.grid import Grid
from defilade.engine.tactical.navmesh_arrays import NavMeshArrays
from defilade.engine.tactical.slicing import Pieces, slice_segments, slice_triangles

__all__ = ["Patches", "cut_patches", "recut_patches"]

TRIANGLES_AT_ONCE = 2048  # keeps the slicer's arrays small
SAME_FLOOR = 0.7  # metres of height
WHOLE = 0.999  # of a square


class Patches(NamedTuple):
    """Sorted by square."""

    square: Ints
    area: Floats  # m²
    position: Floats  # on the navmesh
    low: Floats  # corners of the bounding box
    high: Floats
    joins: Ints  # (m, 2): patches that touch, the one to the west or south first
    widths: Floats  # (m,) metres along which they touch


def cut_patches(grid: Grid, ground: NavMeshArrays, navmesh: NavMesh, window: Flags | None = None) -> Patches:
    """Cut all the ground, or only that in the squares that `window` flags."""
    pieces = _pieces(grid, ground, window)
    polygon, square = ground.polygon[pieces.triangle], pieces.row * grid.columns + pieces.column
    # A shard is all of one polygon within one square. Polygons are convex, so it is connected.
    stride = int(ground.polygon.max(initial=0)) + 1
    shards, shard = np.unique(square * stride + polygon, return_inverse=True)

    ends, polygons = ground.portals
    if window is not None:
        near = grid.any_under(window, np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1]))
        ends, polygons = ends[near], polygons[near]
    portal, middles = slice_segments(*grid.scaled(ends).swapaxes(0, 1))
    beside = grid.square_at(grid.unscaled(middles))[:, None] * stride + polygons[portal]
    pairs = find(shards, beside)
    patch_of_shard = components(len(shards), *pairs[(pairs >= 0).all(axis=1)].T)
    patch = patch_of_shard[shard]

    joins, widths = [], []
    for width, step in ((pieces.east, 1), (pieces.north, grid.columns)):
        crossing = np.flatnonzero(width > 0)
        onward = find(shards, shards[shard[crossing]] + step * stride)
        crossing, onward = crossing[onward >= 0], onward[onward >= 0]
        joins.append(patch[crossing] * len(shards) + patch_of_shard[onward])
        widths.append(width[crossing] * grid.size)
    keys, join = np.unique(np.concatenate(joins), return_inverse=True)

    order = np.argsort(patch, kind="stable")
    starts = np.flatnonzero(np.diff(patch[order], prepend=-1))
    area = sums(patch, pieces.area)
    return Patches(
        square=square[order[starts]],
        area=area * grid.size**2,
        position=_positions(grid, navmesh, pieces, patch, area),
        low=grid.unscaled(np.minimum.reduceat(pieces.low[order], starts)),
        high=grid.unscaled(np.maximum.reduceat(pieces.high[order], starts)),
        joins=np.column_stack(np.divmod(keys, max(len(shards), 1))),
        widths=sums(join, np.concatenate(widths)),
    )


def recut_patches(
    grid: Grid, old: Patches, ground: NavMeshArrays, navmesh: NavMesh, dirty: Ints
) -> tuple[Patches, Ints]:
    """Cut the `dirty` squares again. Also return the old patch that each one continues, or -1."""
    is_dirty, window = np.zeros((2, len(grid)), np.bool_)
    is_dirty[dirty] = True
    for step in (0, 1, -1, grid.columns, -grid.columns):
        window[np.clip(dirty + step, 0, len(grid) - 1)] = True
    new = cut_patches(grid, ground, navmesh, window)
    twin = _twins(old, new)

    kept, fresh = np.flatnonzero(~is_dirty[old.square]), np.flatnonzero(is_dirty[new.square])
    order = np.argsort(np.concatenate([old.square[kept], new.square[fresh]]), kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    from_old = np.full(len(old.square) + 1, -1)  # the extra entry serves a twin of -1
    from_old[kept] = place[: len(kept)]
    from_new = from_old[twin]
    from_new[fresh] = place[len(kept) :]

    touched = is_dirty[new.square[new.joins]].any(axis=1)
    joins = np.concatenate([from_old[old.joins], from_new[new.joins[touched]]])
    widths = np.concatenate([old.widths, new.widths[touched]])
    whole = (joins[:, 0] >= 0) & (joins[:, 1] >= 0)
    columns = (
        np.concatenate([before[kept], after[fresh]])[order]
        for before, after in zip(old[:5], new[:5], strict=True)
    )
    patches = Patches._make([*columns, joins[whole], widths[whole]])
    return patches, np.concatenate([kept, twin[fresh]])[order]


def _pieces(grid: Grid, ground: NavMeshArrays, window: Flags | None) -> Pieces:
    chosen = np.arange(len(ground.triangles))
    if window is not None:
        chosen = chosen[grid.any_under(window, *ground.triangle_bounds)]
    batches = []
    for batch in np.array_split(chosen, len(chosen) // TRIANGLES_AT_ONCE + 1):
        pieces = slice_triangles(grid.scaled(ground.triangles[batch]))
        batches.append(pieces._replace(triangle=batch[pieces.triangle]))
    pieces = Pieces._make(np.concatenate(field) for field in zip(*batches, strict=True))
    inside = (pieces.column > 0) & (pieces.column < grid.columns - 1)
    inside &= (pieces.row > 0) & (pieces.row < grid.rows - 1)
    if window is not None:
        inside &= window.take(pieces.row * grid.columns + pieces.column, mode="clip")
    return pieces if inside.all() else Pieces._make(field[inside] for field in pieces)


def _positions(grid: Grid, navmesh: NavMesh, pieces: Pieces, patch: Ints, area: Floats) -> Floats:
    """The centroid, unless the patch bends round it; then the centre of a roomy piece near it."""
    moments = np.column_stack([sums(patch, pieces.area * axis) for axis in pieces.centre.T])
    centroids = moments / area[:, None]
    centres = grid.unscaled(centroids)
    merit = np.sqrt(pieces.area) - lengths((pieces.centre - centroids.take(patch, axis=0))[:, :2])
    partial = np.flatnonzero(area < WHOLE)
    inside = grid.unscaled(pieces.centre[best_in_groups(patch, merit)[partial]])
    bent = navmesh.raycast_many(inside, centres[partial]) < 1
    centres[partial[bent]] = inside[bent]
    return navmesh.nearest_many(centres, 0.1, SAME_FLOOR)[0]


def _twins(old: Patches, new: Patches) -> Ints:
    """Pair new patches, one to one, with the nearest old patch on the same floor of the same square."""
    first = np.searchsorted(old.square, new.square)
    patch, twin = ranges(first, np.searchsorted(old.square, new.square, "right") - first)
    apart = new.position[patch] - old.position[twin]
    pairs = np.flatnonzero(np.abs(apart[:, 2]) < SAME_FLOOR)
    for side in (patch, twin):
        pairs = pairs[best_in_groups(side[pairs], -lengths(apart[pairs]))]
    twins = np.full(len(new.square), -1)
    twins[patch[pairs]] = twin[pairs]
    return twins
