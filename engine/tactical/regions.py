"""Regions, and the chokes through which one passes from one to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker
from defilade.engine.navigation import NavMesh
from defilade.engine.physics import Layer, Physics
from defilade.engine.tactical.batches import best_in_groups, components, lengths, raised, sums, units
from defilade.engine.tactical.cells import Cells, Graph
from defilade.engine.tactical.locator import Locator
from defilade.engine.tactical.naming import RegionKind, describe
from defilade.engine.tactical.navmesh_arrays import NavMeshArrays
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.zoning import Floor, clearances, divide

__all__ = ["Choke", "Region", "Zoning", "find_chokes", "find_zoning", "list_regions"]

HIGHEST_ROOF = 60.0  # metres
ONE_OPENING = 1.5  # cells; crossings of a border that are closer than this belong to the same choke
THROAT_SEARCH = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4]) * 0.25  # cells along the way through
STRAYING = 0.2  # metres by which it must be narrower there, for each metre from the border
WIDEST_DOOR = 3.0  # metres; a wider gap off the border is not taken for its choke
WIDEST_MEASURED = 30.0  # metres to either side


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    name: str
    cells: Ints
    centre: Vec3  # on the navmesh, and in the region
    neighbours: tuple[int, ...]  # the regions that can be entered from this one
    kind: RegionKind
    marked: bool  # named by the designer


@dataclass(frozen=True, slots=True, eq=False)
class Choke:
    """One opening between two regions. Where open ground was split, it is as wide as the border."""

    regions: tuple[int, int]  # it can be passed from the first to the second
    position: Vec3  # on the navmesh, in the middle of its narrowest part
    width: float  # metres from wall to wall
    cells: Ints  # on both sides
    one_way: bool = False
    link: bool = False  # a jump or a drop, not a walk


class Zoning(NamedTuple):
    region_of: Ints
    names: list[str]
    kinds: list[RegionKind]
    marked: int  # how many of the regions, from the first, are the designer's


def find_zoning(
    cells: Cells,
    ground: NavMeshArrays,
    locator: Locator,
    physics: Physics,
    markers: Sequence[Marker],
    body: BodyShape,
    settings: TacticalSettings,
) -> Zoning:
    """The cells must be as built, with the closed ones last."""
    count = int(cells.open.sum())
    positions, joins = cells.positions[:count], cells.of_patch[cells.patches.joins]
    apart = joins[:, 0] != joins[:, 1]
    floor = Floor(
        positions,
        cells.areas[:count],
        clearances(positions, ground.walls, body.radius),
        joins[apart],
        cells.patches.widths[apart],
        locator.cells_at(ground.links).reshape(-1, 2),
    )
    regions = [marker for marker in markers if marker.kind == "region"]
    region_of, given = divide(floor, regions, locator.cells_at([m.position for m in regions]), settings)
    roofed = physics.blocked(raised(positions, body.step), raised(positions, HIGHEST_ROOF), Layer.MOVEMENT)
    names, kinds = describe(floor, region_of, roofed, given)
    return Zoning(
        np.append(region_of, np.full(len(cells.patch) - count, region_of[0])), names, kinds, len(given)
    )


def list_regions(cells: Cells, graph: Graph, zoning: Zoning) -> list[Region]:
    count, region_of, is_open = len(zoning.names), zoning.region_of, cells.open
    a, b = (region_of[ends] for ends in graph.nonzero())
    source, target = np.divmod(np.unique((a * count + b)[a != b]), count)
    neighbours = np.split(target, np.searchsorted(source, np.arange(1, count)))
    order = np.flatnonzero(is_open)[np.argsort(region_of[is_open], kind="stable")]
    members = np.split(order, np.searchsorted(region_of[order], np.arange(1, count)))

    areas = cells.areas + 1e-9
    moments = np.column_stack([np.bincount(region_of, areas * axis, count) for axis in cells.positions.T])
    off_centre = lengths(
        cells.positions - moments[region_of] / np.bincount(region_of, areas)[region_of, None]
    )
    roomy = is_open * 1e6 + np.minimum(areas / cells.grid.size**2, 1) * 2 * cells.grid.size
    central = best_in_groups(region_of, roomy - off_centre)
    centres = np.zeros((count, 3))
    centres[region_of[central]] = cells.positions[central]
    return [
        Region(name, members[i], (x, y, z), tuple(neighbours[i].tolist()), zoning.kinds[i], i < zoning.marked)
        for i, (name, (x, y, z)) in enumerate(zip(zoning.names, centres.tolist(), strict=True))
    ]


def find_chokes(
    cells: Cells, region_of: Ints, links: Floats, link_cells: Ints, navmesh: NavMesh, body: BodyShape
) -> list[Choke]:
    walks = _walked_chokes(cells, region_of, navmesh, body)
    walked = {choke.regions for choke in walks}
    leaps: dict[tuple[int, int], list[int]] = {}
    for link, (a, b) in enumerate(region_of[link_cells].tolist()):
        if a != b and (min(a, b), max(a, b)) not in walked:
            leaps.setdefault((a, b), []).append(link)
    for (a, b), chosen in sorted(leaps.items()):
        if a < b or (b, a) not in leaps:
            starts = links[chosen, 0]
            x, y, z = starts[lengths(starts - starts.mean(axis=0)).argmin()].tolist()
            width = float(lengths(np.ptp(starts, axis=0))) + 2 * body.radius
            walks.append(
                Choke((a, b), (x, y, z), width, np.unique(link_cells[chosen]), (b, a) not in leaps, True)
            )
    return walks


def _walked_chokes(cells: Cells, region_of: Ints, navmesh: NavMesh, body: BodyShape) -> list[Choke]:
    patches, size = cells.patches, cells.grid.size
    sides = region_of[cells.of_patch[patches.joins]]
    crossing = np.flatnonzero(sides[:, 0] != sides[:, 1])
    if not len(crossing):
        return []
    joins, sides, widths = patches.joins[crossing], sides[crossing], patches.widths[crossing]
    joins = np.where(sides[:, :1] < sides[:, 1:], joins, joins[:, ::-1])
    sides, ends = np.sort(sides, axis=1), patches.position[joins]
    middles = ends.mean(axis=1)
    # The two extra coordinates keep crossings of different borders far apart.
    close = cKDTree(np.hstack([middles, sides * 10 * size])).query_pairs(
        ONE_OPENING * size, output_type="ndarray"
    )
    choke = components(len(joins), *close.T)

    total = sums(choke, widths)
    centre, through = (
        np.column_stack([np.bincount(choke, widths * axis) for axis in values.T]) / total[:, None]
        for values in (middles, ends[:, 1] - ends[:, 0])
    )
    middle = best_in_groups(choke, -lengths(middles - centre[choke]))
    positions, gaps = _throats(ends[middle], units(through * (1, 1, 0)), total, navmesh, size)
    order = np.argsort(choke, kind="stable")
    members = np.split(cells.of_patch[joins[order]], np.searchsorted(choke[order], np.arange(1, len(total))))
    return [
        Choke((a, b), (x, y, z), gap + 2 * body.radius, np.unique(beside))
        for (a, b), (x, y, z), gap, beside in zip(
            sides[middle].tolist(), positions.tolist(), gaps.tolist(), members, strict=True
        )
    ]


def _throats(
    ends: Floats, through: Floats, border: Floats, navmesh: NavMesh, size: float
) -> tuple[Floats, Floats]:
    """Search along the way through each border for where it is narrowest. Return the middle and the width."""
    steps = len(THROAT_SEARCH)
    probes = ends.mean(axis=1)[:, None] + through[:, None] * (THROAT_SEARCH * size)[:, None]
    probes, found = navmesh.nearest_many(probes.reshape(-1, 3), size / 2, 1.0)
    side = np.repeat(through[:, [1, 0, 2]] * (-WIDEST_MEASURED, WIDEST_MEASURED, 0), steps, axis=0)
    left, right = (navmesh.raycast_many(probes, probes + way) for way in (side, -side))
    gaps = np.where(found, (left + right) * WIDEST_MEASURED, np.inf)
    # Across open ground the rays run on past the border's ends, and say nothing about it.
    narrower = gaps[::steps] <= border + size / 2
    narrower |= gaps.reshape(-1, steps).min(axis=1) <= np.minimum(border + size / 2, WIDEST_DOOR)
    narrowest = (gaps.reshape(-1, steps) + np.abs(THROAT_SEARCH) * size * STRAYING).argmin(axis=1)
    best = np.arange(len(ends)) * steps + narrower * narrowest
    middles = probes[best] + side[best] * (narrower * (left - right)[best] / 2)[:, None]
    middles, found = navmesh.nearest_many(middles, size / 2, 1.0)
    return np.where(found[:, None], middles, ends[:, 0]), np.where(narrower, gaps[best], border)
