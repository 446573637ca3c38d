"""Jumps that are aimed, at any angle, at ground that a search straight out from the edges has missed."""

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.navigation.links.choice import labels, ranks
from defilade.engine.navigation.links.flight import UP, has_room, utmost_leap
from defilade.engine.navigation.links.leaps import classify, farthest_link, take_offs
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import Links
from defilade.engine.physics import Layer, Physics

__all__ = ["Rims"]

OUTWARD = 0.3  # cosine between a jump and the way out of the edge that it leaves, at least
NEAREST = 12  # points of other ground that are considered from each point
BAND = 0.5  # metres of height within which targets share one search
TRIES = 8  # jumps tested between two islands


class Rims:
    """Points along the edges of some islands."""

    def __init__(self, mesh: NavMesh, islands: Flags, physics: Physics, body: BodyShape) -> None:
        self._mesh, self._physics, self._body = mesh, physics, body
        edges = mesh.polygons.boundary
        self.points, self._ways, polygons = take_offs(
            mesh, edges[islands[mesh.polygons.island[edges.polygon]]]
        )
        self.island: Ints = mesh.polygons.island[polygons]
        self._upright = ~mesh.polygons.crouch[polygons]

    def jumps(self, sources: Flags, targets: Flags) -> Links:
        """The easiest jump that has room between each pair of islands, from and to the flagged points."""
        body, points = self._body, self.points
        first, second = self._pairs(
            (sources & self._upright).nonzero()[0], (targets & self._upright).nonzero()[0]
        )
        if not len(first):
            return Links.joined()
        spans = points[second] - points[first]
        across = np.linalg.norm(spans[:, :2], axis=1)
        slack = utmost_leap(body, spans[:, 2]) + 3 * body.radius - across
        outward = np.minimum(
            *((self._ways[rows] * spans).sum(axis=1) * sign for rows, sign in ((first, 1), (second, -1)))
        )
        hopeful = (slack > 0) & (spans[:, 2] <= body.highest_ledge) & (outward > OUTWARD * across)
        hopeful &= self._mesh.tiles.are_neighbours(points[first], points[second])
        first, second = (
            rows[hopeful][np.argsort(-slack[hopeful], kind="stable")] for rows in (first, second)
        )
        higher = np.maximum(points[first, 2], points[second, 2])[:, None] * UP + body.crouch_height / 2 * UP
        in_view = ~self._physics.blocked(
            points[first] * (1, 1, 0) + higher, points[second] * (1, 1, 0) + higher, Layer.MOVEMENT
        )
        first, second = first[in_view], second[in_view]
        if not len(first):
            return Links.joined()
        jobs = labels(self.island[first], self.island[second])
        few = ranks(jobs) < TRIES
        links, possible = classify(points[first[few]], points[second[few]], self._physics, body)
        possible[possible] = has_room(
            links[possible], np.zeros(possible.sum(), np.bool_), self._physics, body
        )
        return links[possible][ranks(jobs[few][possible]) == 0]

    def _pairs(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """Each target with the nearest sources that are high enough to reach it."""
        first, second = [sources[:0]], [targets[:0]]
        heights, reach = self.points[:, 2], farthest_link(self._body)
        bands = np.floor(heights[targets] / BAND)
        for band in np.unique(bands).tolist():
            high_enough = sources[heights[sources] >= band * BAND - self._body.highest_ledge]
            if len(high_enough):
                tree, here = cKDTree(self.points[high_enough], balanced_tree=False), targets[bands == band]
                nearest = tree.query(
                    self.points[here], list(range(1, NEAREST + 1)), distance_upper_bound=reach
                )[1]
                rows, columns = np.nonzero(nearest < len(high_enough))
                first.append(high_enough[np.asarray(nearest)[rows, columns]])
                second.append(here[rows])
        return np.concatenate(first), np.concatenate(second)
