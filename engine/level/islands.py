"""A navmesh's islands, and the one-way links between them, as a graph."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.navigation import LinkKind, Links, NavMesh
from defilade.engine.navigation.polygons import adjacency

__all__ = ["Islands"]


class Islands:
    """Arrays here have one item an island, unless they say otherwise."""

    def __init__(self, mesh: NavMesh, links: Links) -> None:
        self.mesh = mesh
        self.of_polygon = mesh.polygons.island
        self.size: Floats = np.bincount(self.of_polygon, mesh.polygons.size).astype(np.float64)  # m²
        under = mesh.polygons_under(links)
        joined = (under >= 0).all(axis=1)
        self.links: Ints = self.of_polygon[under[joined]]  # (n, 2), from and to
        self.marked = self.flag(self.links[links.kind[joined] == LinkKind.MARKED])

    def __len__(self) -> int:
        return len(self.size)

    def flag(self, islands: Ints) -> Flags:
        flags = np.zeros(len(self), np.bool_)
        flags[islands] = True
        return flags

    @cached_property
    def width(self) -> Floats:
        """Metres: the width of a long strip, or half that of a square."""
        boundary = self.mesh.polygons.boundary
        lengths = np.linalg.norm((boundary.end - boundary.start)[:, :2], axis=1)
        outline = np.bincount(self.of_polygon[boundary.polygon], lengths, len(self))
        return np.asarray(2 * self.size / np.maximum(outline, 1e-9))

    def groups(self, among: Flags) -> Ints:
        """A label shared by islands that reach each other, setting foot only on those `among`."""
        sources, targets = self.links[among[self.links].all(axis=1)].T
        graph = adjacency(len(self), sources, targets)
        return connected_components(graph, connection="strong")[1].astype(np.int64)

    def reached_from(self, island: int, *, backwards: bool = False) -> Flags:
        sources, targets = self.links.T[::-1] if backwards else self.links.T
        order = breadth_first_order(adjacency(len(self), sources, targets), island, return_predecessors=False)
        return self.flag(order.astype(np.int64))

    def on_the_way(
        self, starts: Flags, ends: Flags, among: Flags, shunned: Flags, *, backwards: bool
    ) -> Flags:
        """The islands on the ways from the starts to each end that set foot on fewest shunned ones."""
        links = np.unique(self.links[among[self.links].all(axis=1)], axis=0)
        sources, targets = links.T[::-1] if backwards else links.T
        costs = np.where(shunned[targets], len(self), 1.0)
        graph = csr_array((costs, (sources, targets)), shape=(len(self), len(self)))
        before = dijkstra(graph, indices=starts.nonzero()[0], return_predecessors=True, min_only=True)[1]
        found, front = ends.copy(), ends
        while front.any():
            front = self.flag(before[front & (before >= 0)].astype(np.int64)) & ~found
            found |= front
        return found
