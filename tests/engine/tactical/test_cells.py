import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation import PathStatus
from defilade.engine.navigation import bake as bake_navmesh
from defilade.engine.physics import Physics
from defilade.engine.tactical import TacticalSettings, build_tactical
from defilade.engine.tactical.slicing import slice_triangles


def test_slices_add_up_to_their_triangles():
    triangles = np.random.default_rng(0).uniform(-6, 6, (200, 3, 3))
    pieces = slice_triangles(triangles)
    areas = np.abs(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1))[:, 2]) / 2
    assert np.bincount(pieces.triangle, pieces.area) == pytest.approx(areas, rel=0.05, abs=0.2)
    assert (np.floor(pieces.centre[:, :2]) == np.column_stack([pieces.column, pieces.row]))[
        pieces.area > 1e-6
    ].all()


def test_cells_lie_on_the_navmesh_and_cover_it(town, scatter):
    tactical = town.tactical
    snapped, found = town.navmesh.nearest_many(tactical.positions, 0.01, 0.2)
    assert found.all()
    assert snapped == pytest.approx(tactical.positions, abs=0.02)
    assert tactical.areas.sum() == pytest.approx(town.navmesh.polygons.size.sum(), rel=0.01)

    points = scatter(town.navmesh, 3000)
    walks = town.navmesh.paths(points, tactical.positions[tactical.cells_at(points)])
    assert (walks.status == PathStatus.COMPLETE).all()
    assert walks.length.max() < 2.5 * tactical.cell_size


def test_one_point_and_many_find_the_same_cells(town):
    tactical = town.tactical
    points = np.random.default_rng(1).uniform((-30, -30, -1), (30, 30, 5), (300, 3))
    cells = tactical.cells_at(points)
    assert [tactical.cell_at(tuple(point)) for point in points.tolist()] == cells.tolist()
    assert tactical.open[cells].all()
    assert (tactical.cells_at(tactical.positions[tactical.open]) == np.flatnonzero(tactical.open)).all()


def test_a_point_that_is_not_finite_is_refused(two_rooms):
    with pytest.raises(ValueError, match="finite"):
        two_rooms.tactical.cell_at((np.nan, 0, 0))
    with pytest.raises(ValueError, match="finite"):
        two_rooms.tactical.cells_at(np.full((50, 3), np.inf))


@pytest.mark.parametrize("wall_at", [0.0, 0.4, 0.75, 1.1])
def test_no_cell_reaches_through_a_thin_wall(bake, wall_at):
    tactical = bake(Sketch().floor(12, 20).box("Wall", (wall_at, 0, 0), (0.05, 14, 3))).tactical
    for side in (-1, 1):
        points = [(wall_at + side * away, y, 0) for away in (0.1, 0.35, 0.6) for y in np.arange(-5, 5, 0.4)]
        assert (np.sign(tactical.positions[tactical.cells_at(points), 0] - wall_at) == side).all()
    across = tactical.distance(
        tactical.cell_at((wall_at - 0.5, 0, 0)), tactical.cell_at((wall_at + 0.5, 0, 0))
    )
    assert across > 12


def test_floors_have_their_own_cells(town):
    tactical = town.tactical
    for z, floor in ((0, 0), (1.65, 0), (3, 3), (4.65, 3)):
        assert tactical.positions[tactical.cell_at((3, 2, z)), 2] == pytest.approx(floor, abs=0.05)


def test_a_vent_has_cells_and_joins_its_two_ends(bake):
    sketch = Sketch().floor(20, 10).box("Lid", (0, 0, 1.25), (6, 10, 3))
    sketch.box("North", (0, 2.75, 0), (6, 4.5, 1.25)).box("South", (0, -2.75, 0), (6, 4.5, 1.25))
    tactical = bake(sketch).tactical
    assert abs(tactical.positions[tactical.cell_at((0, 0, 0))]) == pytest.approx((0.75, 0, 0), abs=0.3)
    assert tactical.distance(tactical.cell_at((-7, 0, 0)), tactical.cell_at((7, 0, 0))) < 16


def test_the_graph_reaches_exactly_what_the_navmesh_reaches(town, scatter):
    """The untrimmed mesh has islands, and roofs that can only be dropped from."""
    navmesh = town.all_ground
    tactical, _ = build_tactical(
        navmesh, town.physics, town.imported.parts, (), BodyShape(), TacticalSettings()
    )
    starts, ends = scatter(navmesh, 150, seed=1), scatter(navmesh, 150, seed=2)
    paths = navmesh.paths(starts, ends)
    metres = np.array(list(map(tactical.distance, tactical.cells_at(starts), tactical.cells_at(ends))))
    complete = paths.status == PathStatus.COMPLETE
    assert 0 < complete.sum() < len(complete)
    assert (np.isfinite(metres) == complete).all()
    assert np.median(metres[complete] / paths.length[complete]) == pytest.approx(1.03, abs=0.06)
    assert 0 < tactical.usable.sum() < tactical.open.sum()


def test_a_drop_is_one_way():
    parts = Sketch().floor(20, 20).box("Tower", (0, 0, 0), (6, 6, 3)).scene().parts
    tactical, _ = build_tactical(
        bake_navmesh(parts), Physics(parts), parts, (), BodyShape(), TacticalSettings()
    )
    top, ground = tactical.cell_at((0, 0, 3)), tactical.cell_at((8, 0, 0))
    assert tactical.distance(top, ground) == pytest.approx(tactical.distances_to(ground)[top])
    assert tactical.distance(top, ground) < 16
    assert tactical.distance(ground, top) == np.inf
    assert tactical.usable[ground]
    assert not tactical.usable[top]
    assert tactical.route((8, 0, 0), (0, 0, 3)) is None
    assert tactical.route((0, 0, 3), (8, 0, 0)).points[-1] == pytest.approx((8, 0, 0), abs=0.01)
    drops = [choke for choke in tactical.chokes if choke.regions[0] == tactical.region_of[top]]
    assert drops
    assert all(choke.one_way and choke.link for choke in drops)
    assert tactical.region_of[top] not in tactical.regions[tactical.region_of[ground]].neighbours


def test_cells_near_are_the_open_ones_in_the_radius(town):
    tactical = town.tactical
    expected = tactical.open & (np.linalg.norm(tactical.positions - (3, -4, 1), axis=1) <= 9)
    assert tactical.cells_near((3, -4, 1), 9).tolist() == np.flatnonzero(expected).tolist()


def test_a_level_smaller_than_a_room_still_bakes(bake):
    tactical = bake(Sketch().floor(4, 4)).tactical
    assert len(tactical.regions) == 1
    assert tactical.chokes == []
    assert len(tactical.danger(0)) == 0
