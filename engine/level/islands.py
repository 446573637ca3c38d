"""A navmesh's islands, and the one-way links between them, as a graph."""

import copy
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components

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
        self.links, self.kinds = self._between(links)  # (n, 2), from and to; and the kind of each
        authored = np.isin(self.kinds, (LinkKind.MARKED, LinkKind.LADDER, LinkKind.LIFT))
        self.marked = self.flag(self.links[authored])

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

    def without(self, links: Flags) -> "Islands":
        """The same islands, with these links left out."""
        other = copy.copy(self)
        other.links, other.kinds = self.links[~links], self.kinds[~links]
        return other

    def with_more(self, links: Links) -> "Islands":
        other, (pairs, kinds) = copy.copy(self), self._between(links)
        other.links, other.kinds = np.concatenate([self.links, pairs]), np.concatenate([self.kinds, kinds])
        return other

    def groups(self, among: Flags) -> Ints:
        """A label shared by islands that reach each other, setting foot only on those `among`."""
        sources, targets = self.links[among[self.links].all(axis=1)].T
        graph = adjacency(len(self), sources, targets)
        return connected_components(graph, connection="strong")[1].astype(np.int64)

    def reached_from(self, island: int, *, backwards: bool = False) -> Flags:
        return self.reached_from_any(
            self.flag(np.array([island])), np.ones(len(self), np.bool_), backwards=backwards
        )

    def reached_from_any(self, starts: Flags, among: Flags, *, backwards: bool = False) -> Flags:
        """Setting foot only on those `among`."""
        links = self.links[among[self.links].all(axis=1)]
        (sources, targets), reached = links.T[::-1] if backwards else links.T, starts.copy()
        while len(onward := targets[reached[sources] & ~reached[targets]]):
            reached[onward] = True
        return reached

    def _between(self, links: Links) -> tuple[Ints, Ints]:
        under = self.mesh.polygons_under(links)
        joined = np.asarray((under >= 0).all(axis=1))
        return self.of_polygon[under[joined]], links.kind[joined]
