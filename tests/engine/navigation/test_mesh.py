import math

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.navigation import BakeSettings, PathStatus, bake
from defilade.engine.physics import Layer, Physics

NO_LINKS = BakeSettings(links=False)


@pytest.fixture(scope="module")
def yard():
    sketch = (
        Sketch()
        .floor(30, 30)
        .box("Wall", (0, 0, 0), (10, 0.02, 3))
        .box("Deck", (9, 10, 2.8), (6, 6, 0.2))
        .ramp("Ramp", (9, 4, 0), (3, 6, 3))
        .box("Kerb", (-9, 9, 0), (4, 4, 0.17))
        .floor(5, 5, at=(40, 0, 0), name="Isle")
    )
    return bake(sketch.scene().parts, settings=NO_LINKS)


def test_a_path_goes_round_a_thin_wall(yard):
    path = yard.path((0, -3, 0), (0, 3, 0))
    assert path.status is PathStatus.COMPLETE
    assert path.points[0] == pytest.approx((0, -3, 0))
    assert path.points[-1] == pytest.approx((0, 3, 0))
    assert max(abs(x) for x, _, _ in path.points) > 5.2
    assert path.length == pytest.approx(sum(map(math.dist, path.points, path.points[1:])), abs=1e-4)


def test_a_path_to_ground_that_is_cut_off_is_partial(yard):
    path = yard.path((0, -3, 0), (40, 0, 0))
    assert path.status is PathStatus.PARTIAL
    assert 14 < path.points[-1][0] < 15


def test_there_is_no_path_to_thin_air(yard):
    path = yard.path((0, -3, 0), (0, -3, 20))
    assert (path.status, path.points, path.length) == (PathStatus.NONE, (), math.inf)


def test_batches_agree_with_single_queries(yard):
    starts, ends = np.random.default_rng(1).uniform((-18, -18, 0), (42, 18, 0), (2, 60, 3))
    pairs = [(tuple(start), tuple(end)) for start, end in zip(starts, ends, strict=True)]
    paths, (points, found) = yard.paths(starts, ends), yard.nearest_many(starts)
    assert set(paths.status) == set(PathStatus)
    assert [paths[i] for i in range(len(paths))] == [yard.path(*pair) for pair in pairs]
    assert yard.raycast_many(starts, ends).tolist() == [yard.raycast(*pair) for pair in pairs]
    assert [tuple(p) if ok else None for p, ok in zip(points, found, strict=True)] == [
        yard.nearest(start) for start, _ in pairs
    ]


def test_empty_batches_give_empty_answers(yard):
    assert len(yard.paths([], [])) == len(yard.raycast_many([], [])) == len(yard.nearest_many([])[0]) == 0


@pytest.mark.parametrize("point", [(-9, 9, 0.17), (9, 5, 2.0), (9, 11, 3.0), (9, 11, 0.0)])
def test_heights_are_those_of_the_real_floor(yard, point):
    assert yard.nearest((point[0], point[1], point[2] + 0.3)) == pytest.approx(point, abs=1e-3)


def test_nearest_keeps_within_its_reach_and_rise(yard):
    assert yard.nearest((16, 0, 0), reach=2) is not None
    assert yard.nearest((16, 0, 0), reach=1) is None
    assert yard.nearest((16, 16, 0), reach=1.6) is None  # a search box of that size would touch the corner
    assert yard.nearest((0, -5, 1.5), rise=1) is None


def test_a_raycast_stops_a_radius_short_of_a_wall(yard):
    assert yard.raycast((0, -4, 0), (0, 4, 0)) * 8 == pytest.approx(3.65, abs=0.12)
    assert yard.raycast((0, -4, 0), (12, -9, 0)) == 1


def test_a_raycast_must_arrive_on_the_right_floor(yard):
    assert yard.raycast((9, 0, 0), (9, 11, 3)) == 1
    assert yard.raycast((9, 0, 0), (9, 11, 0)) < 1


def test_polygons_are_on_the_left_of_their_edges(yard):
    polygons = yard.polygons
    for edges in (polygons.portals, polygons.boundary):
        inward = polygons.centre[edges.polygon] - edges.start
        assert (np.cross(edges.end - edges.start, inward)[:, 2] >= -1e-4).all()
    assert (polygons.neighbours != polygons.neighbours.T).nnz == 0
    assert yard.locate(polygons.centre)[1].tolist() == list(range(len(polygons)))


@pytest.mark.parametrize("seed", range(4))
def test_paths_through_clutter_stay_on_the_floor_and_cross_no_wall(seed):
    random = np.random.default_rng(seed)
    sketch = Sketch().floor(24, 24)
    for _ in range(25):
        size = random.uniform(1, 5), random.choice([0.01, 0.3, 2]), random.choice([0.9, 3])
        sketch.box("Wall", random.uniform(-11, 11, 2), size, yaw=random.uniform(0, 180))
    parts = sketch.scene().parts
    navmesh, physics = bake(parts, settings=NO_LINKS), Physics(parts)
    starts, ends = random.uniform((-11, -11, 0), (11, 11, 0), (2, 100, 3))
    waist = np.array([0, 0, 0.8])
    assert physics.blocked(starts + waist, ends + waist, Layer.MOVEMENT).sum() > 30
    paths = navmesh.paths(starts, ends)
    legs = np.setdiff1d(np.arange(1, len(paths.points)), paths.offsets)
    before, after = paths.points[legs - 1], paths.points[legs]
    assert len(legs) > 200
    assert not physics.blocked(before + waist, after + waist, Layer.MOVEMENT).any()
    assert navmesh.nearest_many((before + after) / 2, reach=0.02)[1].all()


def test_a_path_of_many_hundred_polygons_is_complete():
    sketch = Sketch().floor(120, 120)
    for row in range(-14, 15):
        sketch.box("Baffle", (4 if row % 2 else -4, row * 4, 0), (120, 0.2, 3))
    navmesh = bake(sketch.scene().parts, settings=BakeSettings(cell_size=0.3, tile_size=6, links=False))
    path = navmesh.path((0, -58, 0), (0, 58, 0))
    assert path.status is PathStatus.COMPLETE
    assert path.length > 3000


def test_there_is_no_ground_beyond_the_edge_of_the_world(yard):
    near, far = yard.nearest((8, 8, 0), reach=50), (3e6, -1e12, 0)
    found, is_ground = yard.nearest_many([near, far])
    assert is_ground.tolist() == [True, False] and tuple(found[1]) == far and yard.nearest(far) is None
    assert yard.path(near, far).length == math.inf and yard.raycast(near, far) < 1e-3
