"""Cells and their directed graph. A cell is a patch of ground, with the slivers beside it."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.kernels import grid_steps
from defilade.engine.tactical.batches import best_in_groups, components, find, lengths, ranges, sums
from defilade.engine.tactical.grid import Grid
from defilade.engine.tactical.patches import Patches

__all__ = ["Cells", "Graph", "connect", "main_part", "number_cells", "perches", "renumber_cells"]

Graph: TypeAlias = "csr_array[np.float64, tuple[int, int]]"

SLIVER = 0.25  # of a square; a smaller patch joins the cell beside it
CRUMB = 0.05  # of a square; a smaller patch may join a cell by way of a sliver
PERCH = 2.0  # m²
THIN = 0.5  # metres of width, for a strip that crosses each of its cells
SHORTEST_STEP = 1e-3  # metres, since the graph reads zero as no edge


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """A closed cell has no ground now: it is buried, or kept spare for ground that a prop stands on."""

    grid: Grid
    patches: Patches
    of_patch: Ints  # the cell that each patch belongs to
    patch: Ints  # each cell's own patch, or -1 if it is closed
    positions: Floats

    @property
    def open(self) -> Flags:
        return self.patch >= 0

    @property
    def areas(self) -> Floats:
        return sums(self.of_patch, self.patches.area, len(self.patch))


def number_cells(grid: Grid, patches: Patches, spare: int) -> Cells:
    own, of_patch = np.unique(_hosts(grid, patches), return_inverse=True)
    patch = np.append(own, np.full(spare, -1))
    return Cells(grid, patches, of_patch, patch, patches.position[np.where(patch < 0, own[0], patch)])


def renumber_cells(old: Cells, patches: Patches, twin: Ints) -> Cells:
    """Give each cell the id of the old cell that it continues, or else a spare one."""
    hosts = _hosts(old.grid, patches)
    own = np.flatnonzero(hosts == np.arange(len(hosts)))
    ids = np.full(len(old.of_patch) + 1, -1)
    ids[old.patch[old.open]] = np.flatnonzero(old.open)
    ids = ids[twin[own]]
    new, spare = np.flatnonzero(ids < 0), np.flatnonzero(~old.open)
    count = len(old.patch) + max(len(new) - len(spare), 0)
    ids[new] = np.append(spare, np.arange(len(old.patch), count))[: len(new)]

    patch, id_of_host = np.full(count, -1), np.empty_like(hosts)
    patch[ids], id_of_host[own] = own, ids
    positions = np.resize(old.positions, (count, 3))
    positions[ids] = patches.position[own]
    return Cells(old.grid, patches, id_of_host[hosts], patch, positions)


def _hosts(grid: Grid, patches: Patches) -> Ints:
    """For each patch, the patch whose cell it joins across their widest border; else itself."""
    share = patches.area / grid.size**2
    a, b = np.concatenate([patches.joins, patches.joins[:, ::-1]]).T
    small = np.flatnonzero(share[a] < SLIVER)
    a, b, widths = a[small], b[small], np.tile(patches.widths, 2)[small]
    hosts = np.arange(len(share))
    for limit in (SLIVER, CRUMB):
        offers = np.flatnonzero((share[a] < limit) & (hosts[a] == a) & (share[hosts[b]] >= limit))
        best = offers[best_in_groups(a[offers], widths[offers])]
        hosts[a[best]] = hosts[b[best]]
    return hosts


def connect(cells: Cells, links: Floats, link_cells: Ints, tolls: Floats) -> Graph:
    """Join cells that touch, cells across a corner that is free on both sides, and the ends of links.

    `tolls` are the metres that each link counts for beyond its length.
    """
    patches, count = cells.patches, len(cells.patch)
    eastward = patches.square[patches.joins[:, 1]] - patches.square[patches.joins[:, 0]] == 1
    a, b = grid_steps(patches.joins, eastward, cells.of_patch)
    metres = lengths(cells.positions.take(a, axis=0) - cells.positions.take(b, axis=0))

    start, end = link_cells.T
    stops = np.stack([cells.positions[start], links[:, 0], links[:, 1], cells.positions[end]])
    leaps = lengths(np.diff(stops, axis=0)).sum(axis=0) + tolls
    best = best_in_groups(start * count + end, -leaps)
    walks, keys = a * count + b, start[best] * count + end[best]
    new = (start[best] != end[best]) & (find(walks, keys) < 0)
    best, places = best[new], np.searchsorted(walks, keys[new])
    steps = np.maximum(np.insert(metres, places, leaps[best]), SHORTEST_STEP)
    counts = np.bincount(a, minlength=count) + np.bincount(start[best], minlength=count)
    targets, offsets = (
        np.insert(b.astype(np.int32), places, end[best]),
        np.append(0, counts.cumsum()).astype(np.int32),
    )
    return csr_array((steps, targets, offsets), shape=(count, count))


def perches(cells: Cells) -> Flags:
    """Flag the tops of crates and walls: small or thin ground that cannot be walked to."""
    labels = components(len(cells.patch), *cells.of_patch[cells.patches.joins.T])
    areas, sizes = np.bincount(labels, cells.areas), np.bincount(labels)
    slight = (areas < PERCH) | (areas < THIN * sizes * cells.grid.size)
    slight[areas.argmax()] = False
    return np.asarray(slight[labels])


def main_part(cells: Cells, graph: Graph, gaps: Ints) -> Flags:
    """Flag the largest area within which every cell can be reached from every other, less its perches.

    `gaps` has the two cells of each jump across one. A leap to or from a perch does not count.
    """
    perched = perches(cells)
    start, end = gaps[perched[gaps].any(axis=1)].T
    first = graph.indptr[start].astype(np.int64)
    feat, step = ranges(first, graph.indptr[start + 1] - first)
    easy = graph.copy()
    easy.data[step[graph.indices[step] == end[feat]]] = 0
    easy.eliminate_zeros()
    labels = connected_components(easy, connection="strong")[1]
    main: Flags = labels == np.bincount(labels, cells.areas).argmax()
    return main & ~perched if (main & ~perched).any() else main
