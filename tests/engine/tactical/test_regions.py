import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch


def name_at(tactical, x, y, z=0):
    return tactical.regions[tactical.region_of[tactical.cell_at((x, y, z))]].name


def test_two_rooms_have_one_choke_at_the_door(two_rooms):
    tactical = two_rooms.tactical
    assert [(region.name, region.kind, region.neighbours) for region in tactical.regions] == [
        ("West Room", "room", (1,)),
        ("East Room", "room", (0,)),
    ]
    (door,) = tactical.chokes
    assert door.position == pytest.approx((0, 0, 0), abs=0.5)
    assert door.width == pytest.approx(1.4, abs=0.3)
    assert set(tactical.region_of[door.cells]) == {0, 1}


def test_a_corridor_is_a_region_between_its_rooms(bake):
    sketch = Sketch().floor(12, 12, (-14, 0, 0)).floor(16, 3).floor(12, 12, (14, 0, 0))
    tactical = bake(sketch).tactical
    west, middle, east = tactical.region_of[tactical.cells_at([(-14, 0, 0), (0, 0, 0), (14, 0, 0)])]
    assert len(tactical.regions) == 3
    assert tactical.regions[middle].kind == "corridor"
    assert set(tactical.regions[middle].neighbours) == {west, east}
    assert tactical.regions[west].neighbours == (middle,)


def test_open_ground_is_split(bake):
    tactical = bake(Sketch().floor(60, 60)).tactical
    areas = [tactical.areas[region.cells].sum() for region in tactical.regions]
    assert len(areas) >= 9
    assert min(areas) >= tactical.settings.smallest_region
    assert max(areas) <= 1.2 * tactical.settings.largest_region


def test_regions_share_out_the_cells_under_different_names(town):
    tactical = town.tactical
    cells = np.concatenate([region.cells for region in tactical.regions])
    assert sorted(cells) == np.flatnonzero(tactical.open).tolist()
    assert len({region.name for region in tactical.regions}) == len(tactical.regions)
    assert [tactical.region_of[tactical.cell_at(r.centre)] for r in tactical.regions] == [
        *range(len(tactical.regions))
    ]
    assert name_at(tactical, 3, 2, 0) != name_at(tactical, 3, 2, 3)

    passages = {choke.regions for choke in tactical.chokes}
    passages |= {choke.regions[::-1] for choke in tactical.chokes if not choke.one_way}
    assert {(a, b) for a, region in enumerate(tactical.regions) for b in region.neighbours} <= passages
    assert town.navmesh.nearest_many([choke.position for choke in tactical.chokes], 0.02, 0.2)[1].all()


def test_a_marker_without_a_size_names_its_room_and_two_share_one(bake):
    sketch = Sketch().floor(12, 12, (-14, 0, 0)).floor(16, 3).floor(12, 12, (14, 0, 0))
    sketch.marker("region_Long_Hall", (-18, 4, 0)).marker("region_A", (14, 4, 0)).marker(
        "region_B", (14, -4, 0)
    )
    tactical = bake(sketch).tactical
    assert [name_at(tactical, *at) for at in ((-10, -4), (18, 3), (11, -3))] == ["Long Hall", "A", "B"]
    assert [region.marked for region in tactical.regions] == [True, True, True, False]
    assert tactical.region_named("long_hall") == 0
    with pytest.raises(InputError, match='Did you mean "Long Hall"'):
        tactical.region_named("Lung Hall")


def test_a_sized_marker_takes_its_box_and_the_smaller_box_wins(bake):
    sketch = Sketch().floor(30, 30).marker("region_Pit", (0, 0, 0), size=[4, 4, 2])
    tactical = bake(sketch.marker("region_Lane", (0, 0, 0), yaw=90, size=[24, 8, 2])).tactical
    assert [name_at(tactical, *at) for at in ((0, 0), (0, 10), (0, -10))] == ["Pit", "Lane", "Lane"]
    assert name_at(tactical, 10, 0) not in ("Pit", "Lane")


def test_distances_to_a_region(two_rooms):
    tactical = two_rooms.tactical
    cell = tactical.cell_at((-10, 0, 0))
    nearest, median = tactical.region_distance(cell, tactical.region_named("East Room"))
    assert nearest == pytest.approx(10, abs=1.6)
    assert median == pytest.approx(17.5, abs=1.6)
    assert tactical.region_distance(cell, tactical.region_named("West Room"))[0] == 0
    whole, limited = tactical.distances_from(cell), tactical.distances_from(cell, 5)
    assert (limited == np.where(whole <= 5, whole, np.inf)).all()


def test_a_marker_without_a_size_takes_a_patch_of_another_markers_box(bake):
    sketch = Sketch().floor(20, 20).marker("region_Yard", (0, 0, 0), size=[30, 30, 4])
    tactical = bake(sketch.marker("region_Well", (3, 3, 0))).tactical
    assert [name_at(tactical, *at) for at in ((3, 3), (5, 3), (-5, -5))] == ["Well", "Well", "Yard"]
