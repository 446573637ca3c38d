import math

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation.crowd import Progress


@pytest.fixture(scope="module")
def wall(ground_of):
    return ground_of(Sketch().floor(20, 20).box("Wall", (0, 0, 0), (1, 8, 3)))


@pytest.fixture(scope="module")
def vent(ground_of):
    sketch = Sketch().floor(14, 4).box("Lintel", (0, 0, 1.3), (4, 4, 3))
    return ground_of(sketch)


@pytest.mark.parametrize("seed", range(5))
def test_a_body_walks_round_a_wall_and_stops_on_its_goal(wall, seed):
    rng = np.random.default_rng(seed)
    start, goal = (-5, rng.uniform(-3, 3), 0), (rng.uniform(1, 5), rng.uniform(-3, 3), 0)
    drill = wall.drill()
    row = drill.add(start, goal)
    length = wall.navmesh.path(start, goal).length
    drill.tick()
    assert drill.bodies.remaining[row] == pytest.approx(length, rel=0.05)
    assert drill.run(length / 5 + 1, drill.arrived)
    drill.run(0.5)
    assert math.dist(drill.at(row), goal) < 0.05
    assert not drill.bodies.velocity[row].any()
    from_corners = np.hypot(*(np.abs(drill.path_of(row)[:, :2]) - (0.5, 4)).T)
    assert from_corners.min() > BodyShape().radius


def test_pace_crouching_and_shape_set_the_speed(field):
    drill = field.drill(shapes=(BodyShape(), BodyShape(run_speed=2)))
    for y, columns in enumerate([{}, {"pace": 0.3}, {"wants_crouch": True}, {"shape": 1}]):
        drill.add((-10, 3 * y, 0), (10, 3 * y, 0), **columns)
    drill.tick()
    assert 0 < drill.bodies.velocity[0, 0] < 2, "it has to accelerate"
    drill.run(1)
    assert drill.bodies.velocity[:4, 0] == pytest.approx([5, 1.5, 2.5, 2], abs=0.01)
    assert drill.bodies.ahead[0] == pytest.approx(drill.at(0) + np.array([4, 0, 0]), abs=0.2)


def test_a_slow_walk_is_not_taken_for_being_stuck(field):
    drill = field.drill()
    row = drill.add((0, 0, 0), (2, 0, 0), pace=0.04)
    assert drill.run(12, drill.arrived)
    assert np.abs(drill.path_of(row)[:, 1]).max() < 0.01


def test_a_body_that_waits_at_no_pace_keeps_its_goal(field):
    drill = field.drill()
    row = drill.add((0, 0, 0), (5, 0, 0), pace=0)
    drill.run(10)
    assert not drill.path_of(row).any()
    drill.bodies.pace[row] = 1
    assert drill.run(2, drill.arrived)


def test_waypoints_are_passed_in_order_without_slowing(field):
    via = [(-4, 4, 0), (50, 50, 0), (0, 6, 0), (4, 4, 0)]
    drill = field.drill()
    row = drill.add((-8, 0, 0), (8, 0, 0), via)
    assert drill.run(6, drill.arrived)
    path = drill.path_of(row)
    gaps = [np.linalg.norm(path - point, axis=1) for point in (via[0], *via[2:])]
    assert all(gap.min() < 1.2 for gap in gaps)
    assert sorted(gap.argmin() for gap in gaps) == [gap.argmin() for gap in gaps]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1)[10:-10].min() * 30 > 4


def test_asking_for_the_same_walk_plans_nothing_new(wall):
    drill = wall.drill()
    row = drill.add((-5, 0, 0))
    planned = 0
    for _ in range(120):
        drill.walk(row, (5, 0, 0))
        planned += drill.crowd.steer(drill.bodies, 1 / 30)
        drill.crowd.move(drill.bodies, 1 / 30)
    assert drill.arrived()
    assert planned == 1


def test_a_halted_body_stops(field):
    drill = field.drill()
    row = drill.add((0, 0, 0), (10, 0, 0))
    drill.run(0.5)
    drill.crowd.halt(drill.bodies, row)
    where = drill.at(row)
    drill.run(1)
    assert math.dist(drill.at(row), where) < 0.4
    assert drill.bodies.progress[row] == Progress.IDLE


@pytest.mark.parametrize("goal", [(0, 0, 3), (40, 0, 0)])
def test_a_goal_with_no_path_is_unreachable(ground_of, goal):
    drill = ground_of(Sketch().floor(12, 12).box("Tower", (0, 0, 0), (3, 3, 3))).drill()
    row = drill.add((-5, 0, 0), goal)
    drill.tick()
    assert drill.bodies.progress[row] == Progress.UNREACHABLE


def test_a_path_of_hundreds_of_polygons_is_followed_to_its_end(ground_of):
    sketch = Sketch().floor(5, 110)
    for i in range(50):
        sketch.box(f"Baffle{i}", ((-1) ** i * 1.1, 2 * i - 50, 0), (2.8, 0.3, 3))
    drill = ground_of(sketch).drill()
    drill.add((0, -53, 0), (0, 53, 0))
    assert drill.run(45, drill.arrived)


def test_each_kind_of_body_has_its_own_area_costs(ground_of):
    sketch = Sketch().floor(20, 20).marker("area_mud", (0, 0, 0), size=(6, 8, 2))
    drill = ground_of(sketch).drill(costs=({}, {"mud": 10}))
    wader, dainty = drill.add((-8, 1, 0), (8, 1, 0)), drill.add((-8, -1, 0), (8, -1, 0), costs=1)
    assert drill.run(6, drill.arrived)
    in_mud = [(np.abs(drill.path_of(row)[:, :2]) < (2.7, 3.7)).all(axis=1).any() for row in (wader, dainty)]
    assert in_mud == [True, False]


def test_a_bot_crouches_through_a_vent_and_stands_again(vent):
    drill = vent.drill()
    row = drill.add((-5, 0, 0), (5, 0, 0))
    assert drill.run(3, lambda: drill.at(row)[0] > 0)
    assert drill.bodies.crouched[row]
    assert drill.run(3, drill.arrived)
    assert not drill.bodies.crouched[row]


@pytest.mark.parametrize("free", [False, True])
def test_a_low_ceiling_stops_a_standing_body_and_keeps_a_crouched_one_down(vent, free):
    drill = vent.drill()
    row = drill.add((-5, 0, 0), steered=False, free=free)
    drill.bodies.move[row] = 1, 0
    drill.run(2)
    assert -2.6 < drill.at(row)[0] < -2.2
    drill.bodies.crouch[row] = True
    assert drill.run(2, lambda: drill.at(row)[0] > 0)
    drill.bodies.crouch[row] = False
    drill.run(0.2)
    assert drill.bodies.crouched[row]
    assert drill.run(2, lambda: not drill.bodies.crouched[row])
    assert drill.at(row)[0] > 2


def test_only_controls_move_a_body(wall):
    steered, puppet = wall.drill(), wall.drill()
    steered.add((-5, 0, 0), (5, 0, 0))
    puppet.add((-5, 0, 0), (-9, 9, 0), steered=False)
    for _ in range(120):
        steered.tick()
        puppet.bodies.move[:] = steered.bodies.move
        puppet.tick()
    assert steered.arrived()
    assert np.array_equal(steered.trail, puppet.trail)
