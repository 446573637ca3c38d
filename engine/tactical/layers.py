"""The baked layers of a tactical map: how they are made, kept up with props, and stored."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from defilade.engine.arrays import Flags, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError, UnplayableLevel
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation import LinkKind, NavMesh
from defilade.engine.physics import Physics
from defilade.engine.physics.colliders import Props
from defilade.engine.tactical.batches import find, raised
from defilade.engine.tactical.cells import Cells, Graph, connect, main_part, number_cells, renumber_cells
from defilade.engine.tactical.grid import Grid
from defilade.engine.tactical.locator import Locator
from defilade.engine.tactical.lookouts import (
    Lookouts,
    bake_lookouts,
    crossing_box,
    sample_cells,
    sightlines_from,
)
from defilade.engine.tactical.navmesh_arrays import NavMeshArrays
from defilade.engine.tactical.occluders import Occluders, find_occluders, is_fixed_and_opaque
from defilade.engine.tactical.patches import Patches, cut_patches, recut_patches
from defilade.engine.tactical.props import disturbed_boxes
from defilade.engine.tactical.regions import Zoning, find_zoning
from defilade.engine.tactical.reuse import Reuse
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.shadows import NO_WALL, KnownShadows, bake_shadows, needed_height, shaded_by

__all__ = [
    "TACTICAL_FORMAT",
    "Layers",
    "bake_layers",
    "check_format",
    "follow_props",
    "pack_layers",
    "unpack_layers",
]

Item = TypeVar("Item", bound=np.generic)
TACTICAL_FORMAT = 2
RECUT_REACH = 2.1  # cells beyond a changed tile: a square that overlaps it, and the next
# Metres that a body would run in the time that it loses at a link.
TOLLS = {
    LinkKind.JUMP_UP: 2.0,
    LinkKind.VAULT: 3.0,
    LinkKind.LADDER: 6.0,
    LinkKind.GLASS: 8.0,
    LinkKind.LIFT: 25.0,
}
SPARE_CELLS = 16  # beyond those counted for each prop


class Layers(NamedTuple):
    cells: Cells
    graph: Graph
    usable: Flags
    zoning: Zoning
    lookouts: Lookouts
    walls: Occluders
    shadows: NDArray[np.uint8]


def bake_layers(
    navmesh: NavMesh,
    physics: Physics,
    parts: Sequence[Part],
    markers: Sequence[Marker],
    body: BodyShape,
    settings: TacticalSettings,
    known: KnownShadows | None,
    reuse: Reuse,
) -> Layers:
    ground = NavMeshArrays(navmesh)
    if not len(ground.triangles):
        raise UnplayableLevel("The level has no walkable ground. Add a floor that faces up.")
    props = [part for part in parts if part.surface.is_prop and len(part.vertices)]
    # A breach may open ground anywhere that was baked, and that needs squares too.
    extent = navmesh.tiles.extent() if props else np.concatenate([*ground.triangle_bounds])
    grid = Grid.round(extent, settings.cell_size, float(navmesh.polygons.size.sum()))
    cells = number_cells(grid, cut_patches(grid, ground, navmesh), _spare_cells(props, grid))
    walls = find_occluders(parts, needed_height(body))
    with ThreadPoolExecutor(1) as beside:  # shadows are NumPy's work, and zoning is Python's
        casting = beside.submit(bake_shadows, cells, walls, body, known)
        locator = Locator(cells, navmesh)
        graph, usable = _joined(cells, locator, navmesh)
        lookouts = bake_lookouts(cells, navmesh, physics, body.eye_height, settings.sight_range, reuse)
        zoning = find_zoning(cells, ground, locator, physics, markers, body, settings)
        shadows = casting.result()
    return Layers(cells, graph, usable, zoning, lookouts, walls, shadows)


def _joined(cells: Cells, locator: Locator, navmesh: NavMesh) -> tuple[Graph, Flags]:
    """The graph of the cells, and which of them are usable."""
    links = NavMeshArrays(navmesh).links
    link_cells = locator.cells_at(links).reshape(-1, 2)
    graph = connect(
        cells, links, link_cells, np.array([TOLLS.get(kind, 0.0) for kind in LinkKind])[navmesh.links.kind]
    )
    return graph, main_part(cells, graph, link_cells[navmesh.links.kind == LinkKind.GAP])


def _spare_cells(props: Sequence[Part], grid: Grid) -> int:
    """Enough for the ground under each prop, and for its top wherever it is moved."""
    squares = sum(np.prod(np.ptp(part.vertices[:, :2], axis=0) / grid.size + 1) for part in props)
    return min(int(2 * squares), len(grid)) + SPARE_CELLS if props else 0


def follow_props(
    built: Layers,
    old_navmesh: NavMesh,
    navmesh: NavMesh,
    physics: Physics,
    props: Props,
    body: BodyShape,
    settings: TacticalSettings,
) -> Layers:
    """Work again only on the ground that differs, and on the sightlines that a prop can touch."""
    old = built.cells
    cells, dirty = _recut(old, old_navmesh, navmesh)
    graph, usable = _joined(cells, Locator(cells, navmesh), navmesh)

    count = len(cells.patch)
    samples, sightlines = _resized(built.lookouts.samples, count), _resized(built.lookouts.sightlines, count)
    shadows, region_of = _resized(built.shadows, count), _resized(built.zoning.region_of, count)
    was_open, was_at = np.pad(old.open, (0, count - len(old.patch))), _resized(old.positions, count)
    recut = np.flatnonzero(cells.open & ((find(dirty, cells.patches.square[cells.patch]) >= 0) | ~was_open))
    samples[recut] = sample_cells(cells, recut, navmesh)
    stale = ~was_open | (cells.positions != was_at).any(axis=1)
    shadows[stale] = NO_WALL
    walls = [node for node in props if any(map(is_fixed_and_opaque, physics.meshes.get(node, ())))]
    for low, high in disturbed_boxes(physics, dict.fromkeys(walls)):
        shadows[shaded_by(cells, low, high, body)] = NO_WALL
    _adopt(region_of, cells, graph, np.flatnonzero(cells.open & ~was_open))

    eyes = raised(cells.positions, body.eye_height)
    for low, high in disturbed_boxes(physics, props):
        stale |= crossing_box(eyes, sightlines, low, high)
    stale &= cells.open
    sightlines[stale] = sightlines_from(
        cells.positions[stale], body.eye_height, physics, settings.sight_range
    )
    zoning = built.zoning._replace(region_of=region_of)
    return Layers(cells, graph, usable, zoning, Lookouts(samples, sightlines), built.walls, shadows)


def _recut(old: Cells, old_navmesh: NavMesh, navmesh: NavMesh) -> tuple[Cells, Ints]:
    """The cells of the new navmesh, and the squares that were cut again."""
    # With no ground left at all, the old cells stay, so that every point still has one.
    bare = navmesh.keep is not None and not navmesh.keep.any()
    if bare or navmesh is old_navmesh:
        return old, np.empty(0, np.int64)
    window = navmesh.tiles.around(navmesh.places_unlike(old_navmesh), RECUT_REACH * old.grid.size)
    ground = NavMeshArrays(navmesh.within(window))
    dirty = NavMeshArrays(old_navmesh.within(window)).squares_unlike(ground, old.grid)
    if not len(dirty):
        return old, dirty
    return renumber_cells(old, *recut_patches(old.grid, old.patches, ground, navmesh, dirty)), dirty


def _resized(rows: NDArray[Item], count: int) -> NDArray[Item]:
    """A copy with room for more cells."""
    return np.resize(rows, (count, *rows.shape[1:]))


def _adopt(region_of: Ints, cells: Cells, graph: Graph, new: Ints) -> None:
    """Put each new cell in the region of a cell that it leads to, or else in that of the nearest."""
    settled = cells.open
    settled[new] = False
    while len(new):
        row, onward = graph[new].nonzero()
        row, onward = row[settled[onward]], onward[settled[onward]]
        if not len(row):
            break
        row, first = np.unique(row, return_index=True)
        region_of[new[row]], settled[new[row]] = region_of[onward[first]], True
        new = new[~settled[new]]
    if len(new) and settled.any():
        nearest = cKDTree(cells.positions[settled], balanced_tree=False).query(cells.positions[new])[1]
        region_of[new] = region_of[settled][nearest]


def pack_layers(layers: Layers) -> dict[str, NDArray[Any]]:
    cells, graph, zoning = layers.cells, layers.graph, layers.zoning
    return {
        "format": np.array(TACTICAL_FORMAT),
        "grid": np.array(astuple(cells.grid)),
        **{f"patch_{name}": array for name, array in cells.patches._asdict().items()},
        "cell_of_patch": cells.of_patch,
        "patch_of_cell": cells.patch,
        "positions": cells.positions,
        "step_lengths": graph.data,
        "step_targets": graph.indices,
        "step_offsets": graph.indptr,
        "usable": layers.usable,
        "region_of": zoning.region_of,
        "region_names": np.array(zoning.names),
        "region_kinds": np.array(zoning.kinds),
        "regions_marked": np.array(zoning.marked),
        **layers.lookouts._asdict(),
        **{f"wall_{name}": array for name, array in layers.walls._asdict().items()},
        "shadows": layers.shadows,
    }


def unpack_layers(arrays: Mapping[str, NDArray[Any]]) -> Layers:
    check_format(arrays)
    x, y, size, columns, rows = arrays["grid"].tolist()
    cells = Cells(
        Grid(x, y, size, int(columns), int(rows)),
        Patches._make(arrays[f"patch_{name}"] for name in Patches._fields),
        arrays["cell_of_patch"],
        arrays["patch_of_cell"],
        arrays["positions"],
    )
    steps = arrays["step_lengths"], arrays["step_targets"], arrays["step_offsets"]
    names, kinds = arrays["region_names"].tolist(), arrays["region_kinds"].tolist()
    return Layers(
        cells,
        csr_array(steps, shape=(len(cells.patch), len(cells.patch))),
        arrays["usable"],
        Zoning(arrays["region_of"], names, kinds, int(arrays["regions_marked"])),
        Lookouts(arrays["samples"], arrays["sightlines"]),
        Occluders._make(arrays[f"wall_{name}"] for name in Occluders._fields),
        arrays["shadows"],
    )


def check_format(arrays: Mapping[str, NDArray[Any]]) -> None:
    if "format" not in arrays or int(arrays["format"]) != TACTICAL_FORMAT:
        raise InputError("The stored tactical map was written by another version. Bake the level again.")
