"""A navmesh as plain arrays, for analysis and drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.kernels import label_components

__all__ = ["Edges", "LinkKind", "Links", "Polygons", "adjacency"]


class LinkKind(IntEnum):
    JUMP_UP = 0
    DROP = 1
    GAP = 2
    MARKED = 3
    VAULT = 4
    LADDER = 5
    LIFT = 6
    GLASS = 7  # the pane must be broken first


@dataclass(frozen=True, slots=True, eq=False)
class Links:
    """Ways off the ground, each one-way. Their ends are on the real floor."""

    start: Floats  # (n, 3)
    end: Floats  # (n, 3)
    kind: Ints  # of LinkKind

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: Flags | Ints) -> "Links":
        return Links(self.start[rows], self.end[rows], self.kind[rows])

    @classmethod
    def of(cls, pairs: Sequence[tuple[Vec3, Vec3]], kind: LinkKind) -> "Links":
        ends = np.array(pairs, np.float64).reshape(-1, 2, 3)
        return cls(ends[:, 0], ends[:, 1], np.full(len(ends), kind, np.int64))

    @classmethod
    def joined(cls, groups: Sequence["Links"] = ()) -> "Links":
        return cls(
            np.concatenate([np.empty((0, 3)), *(links.start for links in groups)]),
            np.concatenate([np.empty((0, 3)), *(links.end for links in groups)]),
            np.concatenate([np.empty(0, np.int64), *(links.kind for links in groups)]),
        )


@dataclass(frozen=True, slots=True, eq=False)
class Edges:
    """Stretches of polygons' outlines. Going from start to end, `polygon` is on the left."""

    start: Floats  # (n, 3)
    end: Floats  # (n, 3)
    polygon: Ints
    neighbour: Ints  # the polygon on the right, or -1

    def __len__(self) -> int:
        return len(self.polygon)

    def __getitem__(self, rows: Flags | Ints) -> "Edges":
        return Edges(self.start[rows], self.end[rows], self.polygon[rows], self.neighbour[rows])


def adjacency(count: int, sources: Ints, targets: Ints) -> "csr_array[np.float64, tuple[int, int]]":
    return csr_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))


@dataclass(frozen=True, eq=False)
class Polygons:
    """Convex, and counter-clockwise from above. Only centres are on the real floor; corners are near it."""

    corners: Floats  # (n, 6, 3); the last corner repeats to fill the row
    corner_count: Ints
    centre: Floats  # (n, 3)
    size: Floats  # m², in plan
    area: Ints  # index into NavMesh.areas.names
    crouch: Flags  # too low to stand in
    portals: Edges  # every stretch that two polygons share, once in each direction
    boundary: Edges  # every other stretch

    def __len__(self) -> int:
        return len(self.size)

    @cached_property
    def neighbours(self) -> "csr_array[np.float64, tuple[int, int]]":
        return adjacency(len(self), self.portals.polygon, self.portals.neighbour)

    @cached_property
    def island(self) -> Ints:
        """A label shared by polygons that can be walked between, with no link."""
        label_components(
            self.portals.polygon, self.portals.neighbour, labels := np.empty(len(self), np.int64)
        )
        return labels
