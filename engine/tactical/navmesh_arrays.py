"""The navmesh's arrays, in the form that the tactical map reads them."""

from functools import cached_property

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.navigation import NavMesh
from defilade.engine.tactical.batches import find, fingerprints
from defilade.engine.tactical.grid import Grid

__all__ = ["NavMeshArrays"]


class NavMeshArrays:
    """Each array is read when it is first needed, so that a warm start reads none."""

    def __init__(self, navmesh: NavMesh) -> None:
        self._navmesh = navmesh

    @cached_property
    def _surface(self) -> tuple[Floats, Ints]:
        return self._navmesh.triangles()

    @property
    def triangles(self) -> Floats:
        return self._surface[0]

    @property
    def polygon(self) -> Ints:
        """The polygon that each triangle belongs to."""
        return self._surface[1]

    @cached_property
    def triangle_bounds(self) -> tuple[Floats, Floats]:
        a, b, c = self.triangles.swapaxes(0, 1)
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    @cached_property
    def portals(self) -> tuple[Floats, Ints]:
        """The two ends, and the two polygons, of each stretch that polygons share."""
        portals = self._navmesh.polygons.portals
        once = portals[portals.polygon < portals.neighbour]
        return np.stack([once.start, once.end], axis=1), np.column_stack([once.polygon, once.neighbour])

    @cached_property
    def walls(self) -> Floats:
        """(n, 2, 3): the outline, with the ground on its left."""
        return self._navmesh.boundary_edges()

    @cached_property
    def links(self) -> Floats:
        """(n, 2, 3): where each one-way link starts and ends."""
        return np.stack([self._navmesh.links.start, self._navmesh.links.end], axis=1)

    def squares_unlike(self, other: "NavMeshArrays", grid: Grid) -> Ints:
        """The squares in which the two grounds may differ."""
        squares = []
        for one, two in ((self, other), (other, self)):
            differs = find(np.sort(two._fingerprints), one._fingerprints) < 0
            low, high = one.triangle_bounds
            squares.append(grid.squares_under(low[differs], high[differs])[1])
        return np.unique(np.concatenate(squares))

    @cached_property
    def _fingerprints(self) -> Ints:
        return fingerprints(self.triangles.reshape(-1, 9))
