import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.navigation import PathStatus


def built(sketch):
    return build_level(sketch.scene(), cache=False)


def in_play(level, *points):
    assert level.all_ground.nearest_many(points, 0.1, 0.3)[1].all(), "each should at least be walkable"
    return level.navmesh.nearest_many(points, 0.1, 0.3)[1].tolist()


def walled(sketch, side, height, thickness):
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        size = (thickness, side + thickness, height) if x else (side + thickness, thickness, height)
        sketch.box("Wall", (x * side / 2, y * side / 2, 0), size)
    return sketch


@pytest.mark.parametrize("furnished", [True, False])
def test_an_indoor_level_is_played_neither_on_its_roof_nor_outside(furnished):
    sketch = walled(Sketch().floor(44, 44), 16, 4, 0.3).box("Roof", (0, 0, 4), (24, 24, 0.3))
    if furnished:
        sketch.box("Pillar", (3, 3, 0), (1, 1, 4)).box("Desk", (-3, 3, 0), (3, 1, 0.8))
    assert in_play(built(sketch), (0, 0, 0), (0, 0, 4.3), (15, 0, 0)) == [True, False, False]


def test_the_inside_of_a_box_is_not_played_in_even_if_it_is_most_of_the_floor():
    level = built(Sketch().floor(24, 24).box("Block", (0, 0, 0), (19, 19, 7)))
    assert in_play(level, (11, 0, 0), (0, 0, 0), (0, 0, 7)) == [True, False, False]


def test_a_furnished_platform_is_preferred_to_the_bare_plane_below():
    sketch = Sketch().floor(44, 44).floor(20, 20, at=(0, 0, 10))
    for x in (-6, 0, 6):
        sketch.box("Cover", (x, 4, 10), (3, 0.5, 2)).box("Cover", (x, -4, 10), (3, 0.5, 2))
    assert in_play(built(sketch), (0, 0, 10), (0, 0, 0)) == [True, False]


def test_a_spawn_overrides_the_guess():
    sketch = walled(Sketch().floor(18, 18), 16, 7, 0.3).box("Roof", (0, 0, 7), (18, 18, 0.3))
    assert in_play(built(sketch.marker("spawn_red", (0, 0, 8))), (0, 0, 0), (0, 0, 7.3)) == [False, True]


def test_a_bounds_marker_cuts_the_play_area():
    level = built(Sketch().floor(3000, 3000).marker("bounds", (100, 0, 0), yaw=45, size=(20, 6, 4)))
    found = level.navmesh.nearest_many([(106, 6, 0), (106, -6, 0)], 0.1)[1]
    assert found.tolist() == [True, False]
    assert level.navmesh.polygons.size.sum() == pytest.approx(120, rel=0.05)
    assert not level.problems


def balcony_over_a_pit():
    return (
        Sketch().floor(16, 10, at=(0, -5, 0)).floor(16, 10, at=(0, 5, -3)).box("Crate", (0, -5, 0), (6, 1, 2))
    )


def test_a_pit_is_in_play_only_if_it_can_be_left():
    assert in_play(built(balcony_over_a_pit()), (0, -2, 0), (0, 5, -3)) == [True, False]
    ramped = balcony_over_a_pit().ramp("Ramp", (5, 3, -3), (3, 6, 3), yaw=180)
    assert in_play(built(ramped), (0, -2, 0), (0, 5, -3)) == [True, True]


def test_a_pit_that_every_spawn_could_fall_into_is_still_left_out():
    sketch = balcony_over_a_pit().marker("spawn_red", (-6, -8, 0)).marker("spawn_blue", (6, -8, 0))
    assert in_play(built(sketch), (0, -2, 0), (0, 5, -3)) == [True, False]


def test_spawn_rooms_may_be_left_by_a_drop():
    sketch = Sketch().floor(24, 10)
    for team, x in (("red", -10), ("blue", 10)):
        sketch.box("Loft", (x, 0, 0), (4, 10, 3)).marker(f"spawn_{team}", (x, 0, 3))
    navmesh = built(sketch).navmesh
    assert navmesh.path((-10, 0, 3), (0, 0, 0)).status is PathStatus.COMPLETE
    assert navmesh.path((10, 0, 3), (0, 0, 0)).status is PathStatus.COMPLETE
    assert navmesh.path((0, 0, 0), (10, 0, 3)).status is PathStatus.PARTIAL


@pytest.mark.parametrize("floor", [17.4, 30])
def test_a_low_boundary_wall_is_not_climbed(floor):
    sketch = walled(Sketch().floor(floor, floor), 16, 1.2, 1.4).box("Crate", (0, 0, 0), (3, 3, 1.2))
    level = built(sketch)
    assert level.all_ground.path((4, 4, 0), (8, 0, 1.2)).status is PathStatus.COMPLETE
    assert in_play(level, (4, 4, 0), (0, 0, 1.2), (8, 0, 1.2)) == [True, True, False]
    assert level.navmesh.nearest((12, 0, 0)) is None


def test_a_boundary_wall_is_not_climbed_for_the_roofs_that_it_leads_to():
    sketch = Sketch().floor(30, 16).box("Crate", (0, 6.5, 0), (2, 2, 1.4))
    for side in (-1, 1):
        sketch.box("Wall", (0, 8.3 * side, 0), (30, 0.6, 2.8)).box("House", (18 * side, 0, 0), (6, 18.4, 4.2))
    level = built(sketch.marker("spawn_red", (-9, 0, 0)).marker("spawn_blue", (9, 0, 0)))
    assert level.all_ground.path((0, 0, 0), (18, 0, 4.2)).status is PathStatus.COMPLETE
    assert in_play(level, (0, 6.5, 1.4), (5, 8.3, 2.8), (18, 0, 4.2)) == [True, False, False]


def test_a_wide_upper_storey_is_not_taken_for_the_land_outside():
    sketch = Sketch().floor(20, 20).box("Storey", (0, 0, 7.2), (26, 20, 0.3))
    sketch.box("Stage", (0, -13, -0.3), (20, 6, 0.3))
    for step in range(5):  # narrow beams, a mantle apart
        sketch.box("Beam", (0, -15 + 1.1 * step, 0), (14, 1.1, 1.25 * (step + 1)))
    level = built(sketch.marker("spawn_red", (-8, 0, 0)).marker("spawn_blue", (8, 0, 0)))
    assert level.all_ground.path((0, 0, 0), (0, 0, 7.5)).status is PathStatus.COMPLETE
    assert in_play(level, (0, 0, 0), (0, 0, 7.5)) == [True, True]


def test_the_top_of_a_small_crate_can_be_reached_and_is_never_picked():
    sketch = Sketch().floor(16, 16).box("Deck", (0, 5, 0), (16, 6, 2.4))
    sketch.box("Step", (0, 1.3, 0), (1.3, 1.3, 1.2)).box("Stray", (5, -6, 0), (1.3, 1.3, 1.2))
    level, places = built(sketch), [(0, 5, 2.4), (0, 1.3, 1.2), (5, -6, 1.2)]
    assert all(in_play(level, *places))
    assert level.tactical.usable[level.tactical.cells_at(places)].tolist() == [True, False, False]
