"""Divides the cells into regions: the designer's, and automatic rooms, corridors and open ground."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.importing.model import Marker
from defilade.engine.tactical.batches import along, best_in_groups, components, lengths
from defilade.engine.tactical.merging import Border, Merger, Zone
from defilade.engine.tactical.settings import TacticalSettings

__all__ = ["Floor", "clearances", "divide", "inside_marker"]

WALL_SAMPLES = 0.5  # metres apart
HEIGHT_STRETCH = 3.0  # so that the walls of other floors seem far away
SEED_SIZE = 0.5  # of the largest region's side; open ground starts out in squares of this size
LEAST_SLOPE = 0.15  # metres of clearance gained in a metre; along a corridor there is less
STOREY = 2.0  # metres of height that keep regions apart
NO_NARROWING = 0.72  # a border with this share of the clearance on both sides is no choke
WIDE_BORDER = 0.85  # nor is one as wide as this share of the smaller region's side
LONGEST_SPAN = 1.9  # times the largest region's side
NAMED_GROWTH = 3.0  # times the largest area, for a region that a marker names
BELOW_BOX, ABOVE_BOX = 1.0, 0.3  # metres outside a marker's box at which a floor still counts as in it


class Floor(NamedTuple):
    """The open cells, and how they touch."""

    positions: Floats
    areas: Floats
    clearance: Floats  # metres from the nearest wall or edge
    joins: Ints  # (m, 2)
    widths: Floats
    links: Ints  # (k, 2)


def clearances(positions: Floats, walls: Floats, radius: float) -> Floats:
    stretch = (1, 1, HEIGHT_STRETCH)
    samples = along(walls[:, 0], walls[:, 1], WALL_SAMPLES)[1] * stretch
    tree = cKDTree(samples, balanced_tree=False)
    gaps: Floats = np.asarray(tree.query(positions * stretch)[0])
    return gaps + radius


def inside_marker(marker: Marker, points: Floats) -> Flags:
    """Whether each pair of feet stands in the marker's box."""
    if marker.extent is None:
        return np.zeros(len(points), np.bool_)
    cos, sin = math.cos(math.radians(marker.yaw)), math.sin(math.radians(marker.yaw))
    x, y, z = (points - marker.position).T
    across, deep, tall = marker.extent
    inside: Flags = (np.abs(x * cos + y * sin) <= across) & (np.abs(y * cos - x * sin) <= deep)
    inside &= (z >= -tall - BELOW_BOX) & (z <= tall + ABOVE_BOX)
    return inside


def divide(
    floor: Floor, markers: Sequence[Marker], marker_cells: Ints, settings: TacticalSettings
) -> tuple[Ints, list[str]]:
    """Return each cell's region, and the designer's names, which belong to the first regions."""
    owner = _boxed(floor, markers)
    seeds = [index for index in range(len(markers)) if not (owner == index).any()]
    for cell in marker_cells[seeds]:
        # Inside another marker's box, a marker without a size takes only the ground round itself.
        apart = lengths((floor.positions - floor.positions[cell]) * (1, 1, HEIGHT_STRETCH))
        owner[(apart <= math.sqrt(settings.smallest_region)) & (owner == owner[cell])] = -1
    free = owner < 0
    zone = np.full(len(owner), -1)
    if free.any():
        seed_cells = (free.cumsum() - 1)[marker_cells[seeds]]
        rest = _part(floor, free)
        zone[free] = _automatic(rest, seed_cells, _Urges(settings))
        nearest = _nearest_seed(rest, zone[free], seed_cells)
        owner[free] = np.array([*seeds, -1])[nearest]

    names = [(marker.label or marker.path.rsplit("/", 1)[-1]).replace("_", " ") for marker in markers]
    first_of_name = np.array([*(names.index(name) for name in names), -1])
    labels = np.where(owner >= 0, first_of_name[owner], len(markers) + zone)
    labels = _without_scraps(floor, labels, owner >= 0, settings.smallest_region)
    used, region_of = np.unique(labels, return_inverse=True)
    return region_of, [names[label] for label in used[used < len(markers)]]


def _boxed(floor: Floor, markers: Sequence[Marker]) -> Ints:
    """The marker whose box holds each cell, or -1. Where boxes overlap, the smaller wins."""
    owner = np.full(len(floor.areas), -1)
    sizes = [math.prod(marker.extent[:2]) if marker.extent else 0.0 for marker in markers]
    for index in sorted(range(len(markers)), key=lambda index: -sizes[index]):
        owner[inside_marker(markers[index], floor.positions)] = index
    return owner


def _part(floor: Floor, chosen: Flags) -> Floor:
    index = chosen.cumsum() - 1
    joined, linked = chosen[floor.joins].all(axis=1), chosen[floor.links].all(axis=1)
    return Floor(
        floor.positions[chosen],
        floor.areas[chosen],
        floor.clearance[chosen],
        index[floor.joins[joined]],
        floor.widths[joined],
        index[floor.links[linked]],
    )


@dataclass(frozen=True, slots=True)
class _Urges:
    settings: TacticalSettings

    def without_narrowing(self, a: Zone, b: Zone, border: Border) -> float:
        """One room, or one corridor, that the first cut split for no good reason."""
        openness = border.clearance / max(a.clearance, b.clearance)
        if openness < NO_NARROWING or not self._fit(a, b, 1.0):
            return 0.0
        return (openness + border.width / math.sqrt(a.area + b.area)) / (1 + a.span_with(b))

    def wide_open(self, a: Zone, b: Zone, border: Border) -> float:
        """A room that crates and pillars break up has narrow gaps, but many."""
        width = border.width / math.sqrt(min(a.area, b.area))
        return width if width >= WIDE_BORDER and self._fit(a, b, 1.0) else 0.0

    def small(self, a: Zone, b: Zone, border: Border) -> float:
        smaller = min(a.area, b.area)
        return (border.width + 1e-3) / smaller if smaller < self.settings.smallest_region else 0.0

    def named(self, a: Zone, b: Zone, border: Border) -> float:
        """A marker names its whole room or lane, even a large one."""
        openness = border.clearance / max(a.clearance, b.clearance)
        if a.named == b.named or openness < NO_NARROWING or not self._fit(a, b, NAMED_GROWTH):
            return 0.0
        return 1 / (1 + a.span_with(b))

    def _fit(self, a: Zone, b: Zone, growth: float) -> bool:
        largest = self.settings.largest_region * growth
        return (
            a.area + b.area <= largest
            and abs(a.height - b.height) < STOREY
            and a.span_with(b) <= LONGEST_SPAN * math.sqrt(largest)
        )


def _automatic(floor: Floor, seeds: Ints, urges: _Urges) -> Ints:
    basins = _basins(floor, SEED_SIZE * math.sqrt(urges.settings.largest_region))
    merger = Merger(basins, floor.positions, floor.areas, floor.clearance, floor.joins, floor.widths)
    for urge in (urges.without_narrowing, urges.wide_open, urges.small):
        merger.merge(urge)
    if len(seeds):
        merger.name(seeds)
        merger.merge(urges.named)
    return merger.labels


def _basins(floor: Floor, side: float) -> Ints:
    """Group cells that lead to the same open spot when walking away from walls, cut to squares of `side`."""
    a, b = np.concatenate([floor.joins, floor.joins[:, ::-1]]).T
    steps = lengths(floor.positions.take(b, axis=0) - floor.positions.take(a, axis=0))
    slope = (floor.clearance[b] - floor.clearance[a]) / np.maximum(steps, 0.1)
    rising = np.flatnonzero(slope > LEAST_SLOPE)
    steepest = rising[best_in_groups(a[rising], slope[rising])]
    basin = components(len(floor.areas), a[steepest], b[steepest])

    block = np.floor((floor.positions - floor.positions.min(axis=0)) / (side, side, STOREY))
    large = np.bincount(basin, floor.areas)[basin] > 2 * side**2
    a, b = floor.joins.T
    together = (basin[a] == basin[b]) & (~large[a] | (block[a] == block[b]).all(axis=1))
    return components(len(floor.areas), a[together], b[together])


def _nearest_seed(floor: Floor, zone: Ints, seeds: Ints) -> Ints:
    """The seed that is the shortest walk from each cell within its zone, or -1 if it has none."""
    seed_at = np.full(len(zone) + 1, -1)
    if not len(seeds):
        return seed_at[:-1]
    seed_at[seeds] = np.arange(len(seeds))
    a, b = np.unique(floor.joins[zone[floor.joins[:, 0]] == zone[floor.joins[:, 1]]], axis=0).T
    steps = lengths(floor.positions[a] - floor.positions[b]) + 1e-3
    graph = csr_array((steps, (a.astype(np.int32), b.astype(np.int32))), shape=(len(zone), len(zone)))
    source = dijkstra(
        graph, directed=False, indices=np.unique(seeds), return_predecessors=True, min_only=True
    )[2]
    return seed_at[np.maximum(source, -1)]


def _without_scraps(floor: Floor, labels: Ints, named: Flags, smallest: float) -> Ints:
    """Give what is too small to be a region, such as the top of a crate, to the region beside it."""
    scrap = (np.bincount(labels, floor.areas)[labels] < smallest) & ~named
    if scrap.all():
        return np.full_like(labels, labels[0])
    pairs = np.concatenate([floor.joins, floor.links])
    a, b = np.concatenate([pairs, pairs[:, ::-1]]).T
    widths = np.tile(np.append(floor.widths, np.zeros(len(floor.links))), 2)
    while len(offers := np.flatnonzero(scrap[a] & ~scrap[b])):
        best = offers[best_in_groups(labels[a[offers]], widths[offers])]
        renamed = np.arange(labels.max() + 1)
        renamed[labels[a[best]]] = labels[b[best]]
        scrap &= renamed[labels] == labels
        labels = renamed[labels]
    if scrap.any():
        labels[scrap] = labels[~scrap][cKDTree(floor.positions[~scrap]).query(floor.positions[scrap])[1]]
    return labels
