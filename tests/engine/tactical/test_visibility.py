import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.physics import Layer
from defilade.engine.tactical import TacticalMap, TacticalSettings, visibility_error


def test_a_low_wall_hides_only_a_crouching_body(bake):
    tactical = bake(Sketch().floor(30, 12).box("Wall", (0, 0, 0), (0.5, 8, 1.25))).tactical
    far, behind = tactical.cell_at((-12, 0, 0)), tactical.cell_at((1, 0, 0))
    assert behind in tactical.visibility.seen_from(far, every=True)
    assert behind not in tactical.visibility.seen_from(far, crouched=True)
    assert not tactical.visibility.sees(behind, far, from_crouch=True)


def test_some_rays_find_a_view_that_the_centres_miss(two_rooms):
    tactical = two_rooms.tactical
    cell = tactical.cell_at((-6, 3, 0))
    some, every = (tactical.visibility.seen_from(cell, every=every) for every in (False, True))
    eyes = tactical.positions + np.array([0, 0, 1.65])
    centres = np.flatnonzero(~two_rooms.physics.blocked(eyes[cell], eyes, Layer.SIGHT))
    assert set(every) < set(centres) < set(some)


def test_rows_agree_with_pairs_whatever_is_remembered(town):
    roomy = town.tactical
    settings = TacticalSettings(cache_size=0.002)
    tight = TacticalMap.from_arrays(roomy.to_arrays(), town.navmesh, town.physics, roomy.body, settings)
    everyone = np.arange(len(roomy))
    for cell in [*range(0, len(roomy), 97)] * 2:
        for options in ({}, {"every": True}, {"crouched": True}):
            pairs = np.flatnonzero(roomy.visibility.sees(cell, everyone, **options)).tolist()
            assert roomy.visibility.seen_from(cell, **options).tolist() == pairs
            assert tight.visibility.seen_from(cell, **options).tolist() == pairs
    assert 0 < tight.visibility.rows.bytes_held <= 0.002 * 2**20 < roomy.visibility.rows.bytes_held


def test_sight_ends_at_its_range_and_that_is_no_danger(bake):
    tactical = bake(Sketch().floor(40, 8), sight_range=10).tactical
    cell = tactical.cell_at((0, 0, 0))
    assert (
        tactical.visibility.seen_from(cell).tolist()
        == tactical.cells_near(tactical.positions[cell], 10).tolist()
    )
    assert len(tactical.danger(cell)) == 0
    assert tactical.sightlines[cell] == pytest.approx(10)


def test_the_error_against_true_rays_is_small(town):
    for crouched in (False, True):
        error = visibility_error(town.tactical, pairs=8000, crouched=crouched)
        assert 0.1 < error.clear < 0.8
        assert error.some_missed < 0.04
        assert error.every_wrong < 0.02
        assert error.ruled_out > 0.02
        assert error.wrongly_ruled_out == 0


def test_nothing_of_a_body_shows_where_it_is_ruled_out(town, scatter):
    viewers, targets = scatter(town.navmesh, 20_000, seed=3), scatter(town.navmesh, 20_000, seed=4)
    cells = town.tactical.cells_at(viewers), town.tactical.cells_at(targets)
    rays = town.physics.rays_cast
    hidden = town.tactical.visibility.rules_out(*cells)
    assert town.physics.rays_cast == rays
    assert hidden.sum() > 400
    for point in ((0.35, 0, 1.4), (-0.35, 0, 1.4), (0, 0.35, 0.3), (0, -0.35, 0.3), (0, 0, 1.8)):
        assert town.physics.blocked(
            viewers[hidden] + (0, 0, 1.65), targets[hidden] + point, Layer.SIGHT
        ).all()


@pytest.mark.parametrize(
    ("wall", "certain"), [({}, True), ({"destructible": True}, False), ({"concealment": 0.5}, False)]
)
def test_only_a_fixed_opaque_wall_rules_out(bake, wall, certain):
    tactical = bake(Sketch().floor(24, 16).box("Wall", (0, 0, 0), (0.3, 10, 3), **wall)).tactical
    west, east = tactical.cells_at([(-5, 0, 0)]), tactical.cells_at([(10, 0, 0)])
    assert tactical.visibility.rules_out(west, east).tolist() == [certain]


def test_danger_is_where_hidden_ground_borders_the_view(two_rooms):
    tactical = two_rooms.tactical
    cell = tactical.cell_at((-8, 0, 0))
    seen = set(tactical.visibility.seen_from(cell).tolist())
    expected = {near for near in seen if set(tactical.neighbours(near).tolist()) - seen}
    assert set(tactical.danger(cell).tolist()) == expected
    assert expected
    assert tactical.positions[tactical.danger(cell), 0].min() > -1.5


def test_sightlines_turn_with_yaw(two_rooms):
    tactical = two_rooms.tactical
    cell = tactical.cell_at((-4, 4, 0))
    west, east = tactical.sightlines[cell, [4, 12]]
    assert east == pytest.approx(-0.05 - tactical.positions[cell, 0], abs=0.01)
    assert west == tactical.settings.sight_range
