"""What the exploration found: where the player gets to, and from where there is a way back."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.level.checks.exploration.footings import NO_ISLAND, Footings
from defilade.engine.level.checks.exploration.outside import Outside
from defilade.engine.navigation.polygons import adjacency


class Way(Enum):
    FALL = auto()  # out of the world
    GROUND = auto()  # onto the land round the level, its boundary wall or its roof
    BOUNDS = auto()  # out of the bounds marker or the crop


class Exit(NamedTuple):
    """A move that left the level."""

    way: Way
    footing: int  # the last one inside
    start: int  # the footing that the move was tried from
    target: Vec3  # what the move made for
    jumped: bool


class Reach:
    """Arrays have one item a footing, unless they say otherwise."""

    def __init__(
        self,
        footings: Footings,
        homes: list[int],
        exits: list[Exit],
        outside: Outside,
        spacing: float,
        finished: bool,
    ) -> None:
        self.footings, self.exits, self.outside = footings, exits, outside
        self.spacing = spacing  # metres between the starts along edges
        self.finished = finished
        self.point: Floats = np.array(footings.points)
        self.island: Ints = np.array(footings.islands)
        self.moves: Ints = np.array(sorted(footings.moves), np.int64).reshape(-1, 2)  # (n, 2), from and to

        # Each island's first footing is joined both ways to its others.
        on_mesh = np.flatnonzero(self.island != NO_ISLAND)
        _, firsts, which = np.unique(self.island[on_mesh], return_index=True, return_inverse=True)
        spokes = np.column_stack([on_mesh, on_mesh[firsts][which]])
        self.ways: Ints = np.concatenate([self.moves, spokes, spokes[:, ::-1]])  # (n, 2), walks included
        graph = adjacency(len(footings), *self.ways.T)
        groups = connected_components(graph, connection="strong")[1]
        self.round_trip: Flags = np.isin(groups, groups[homes])
        self.trapped: Flags = np.isinf(dijkstra(graph.T, indices=homes, min_only=True))
