import math

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.navigation import BakeSettings, PathStatus, bake
from defilade.engine.navigation.bake import recast

NO_LINKS = BakeSettings(links=False)


def passable(sketch, start=(0, -2.5, 0), end=(0, 2.5, 0), settings=NO_LINKS, **body):
    path = bake(sketch.scene().parts, BodyShape(**body), settings).path(start, end)
    return path.status is PathStatus.COMPLETE


def doorway(width, height=3.0, at=(0, 0), yaw=0.0):
    along = np.array([math.cos(math.radians(yaw)), math.sin(math.radians(yaw))])
    sketch = Sketch().floor(7, 7, at=at).box("Lintel", (*at, height), (2, 0.5, 1), yaw)
    for side in (-1, 1):
        sketch.box("Wall", at + along * side * (4 + width / 2), (8, 0.5, 4), yaw)
    return sketch


@pytest.mark.parametrize("yaw", [0, 0.5, 12, 22, 33, 45, 68, 90])
def test_an_ordinary_door_is_open_at_any_angle_and_a_slit_is_not(yaw):
    through = np.array([-math.sin(math.radians(yaw)), math.cos(math.radians(yaw))]) * 2.5
    for at in np.random.default_rng(0).uniform(4, 8, (3, 2)):
        ends = (*(at - through), 0), (*(at + through), 0)
        assert passable(doorway(0.9, at=at, yaw=yaw), *ends)
        assert not passable(doorway(0.6, at=at, yaw=yaw), *ends)


def test_a_wider_body_needs_a_wider_door():
    assert not passable(doorway(0.9), radius=0.6)
    assert passable(doorway(1.5), radius=0.6)


@pytest.mark.parametrize(("height", "crouch_only"), [(1.2, True), (1.7, True), (1.9, False)])
def test_a_low_passage_is_crouch_only(height, crouch_only):
    navmesh = bake(doorway(1.2, height).scene().parts, settings=NO_LINKS)
    under, beside_the_lintel, outside = navmesh.polygons.crouch[
        navmesh.locate([(0, 0, 0), (0, 0.45, 0), (0, 2, 0)])[1]
    ]
    assert navmesh.path((0, -2.5, 0), (0, 2.5, 0)).status is PathStatus.COMPLETE
    assert (under, beside_the_lintel, outside) == (crouch_only, crouch_only, False)


def test_a_passage_too_low_to_crouch_in_is_closed():
    assert not passable(doorway(1.2, 1.0))
    assert not passable(doorway(1.2, 1.3), settings=BakeSettings(links=False, crouch=False))


@pytest.mark.parametrize(("height", "climbed"), [(0.39, True), (0.5, False)])
def test_steps_are_climbed_up_to_the_bodys_limit(height, climbed):
    sketch = Sketch().floor(7, 7).box("Step", (0, 2, 0), (7, 3, height))
    assert passable(sketch, end=(0, 2.5, height)) == climbed


def test_only_solid_parts_are_in_the_way():
    assert passable(Sketch().floor(7, 7).box("Mist", (0, 0, 0), (9, 1, 3), solid=False))
    assert not passable(Sketch().floor(7, 7).box("Glass-colonly", (0, 0, 0), (9, 1, 3)))


def test_a_navmesh_part_is_ground():
    banks = Sketch().floor(7, 3, at=(0, -3, 0)).floor(7, 3, at=(0, 3, 0))
    assert not passable(banks)
    assert passable(banks.floor(2, 4, name="Ford-navmesh"))


def blobs(navmesh):
    return [tile.to_bytes() for tile in navmesh.tiles.in_order()]


def crate_yard(x):
    return Sketch().floor(30, 30).box("Crate", (x - 2, 3, 0), (2, 2, 1)).scene().parts


def test_a_bake_is_the_same_on_any_number_of_cores(monkeypatch):
    many = bake(crate_yard(5))
    monkeypatch.setattr(recast, "usable_cores", lambda: 1)
    assert blobs(bake(crate_yard(5))) == blobs(many)


def test_an_edit_bakes_only_its_own_tile_and_gives_what_a_fresh_bake_would():
    before = bake(crate_yard(5))
    after = bake(crate_yard(6), previous=before)
    pairs = zip(before.tiles.in_order(), after.tiles.in_order(), strict=True)
    assert sum(old is not new for old, new in pairs) == 1
    assert blobs(after) == blobs(bake(crate_yard(6)))


def test_tiles_of_another_body_are_not_reused():
    small = bake(crate_yard(5))
    large = bake(crate_yard(5), BodyShape(radius=1), previous=small)
    assert large.polygons.size.sum() < small.polygons.size.sum() - 50


def test_settings_that_recast_cannot_take_are_refused():
    with pytest.raises(InputError, match="cell_size"):
        bake(crate_yard(5), settings=BakeSettings(cell_size=0.02, tile_size=100))
