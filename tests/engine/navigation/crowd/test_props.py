import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.navigation.crowd import Crowd

YARD = Sketch().floor(20, 20).box("Cart", (-6, 0, 0), (3, 2, 1.3), movable=True)


@pytest.fixture(scope="module")
def yard(ground_of):
    return ground_of(YARD)


@pytest.fixture(scope="module")
def level():
    return build_level(YARD.scene(), cache=False)


def push_cart(drill, x):
    drill.crowd.physics = drill.ground.physics.changed({drill.ground.parts[1].node: (x + 6, 0, 0)})


def rebuilt(level, offset):
    changed = level.changed({level.props[0]: offset})
    return Crowd(changed.navmesh, changed.physics)


@pytest.mark.parametrize("free", [False, True])
def test_a_moving_prop_pushes_bodies_out_of_its_way(yard, free):
    drill = yard.drill()
    rows = [drill.add((x, y, 0), free=free, steered=not free) for x, y in [(0, 0), (2, 0.7), (7, -0.2)]]
    for x in np.arange(-6, 8.4, 0.08):
        push_cart(drill, x)
        drill.crowd.move(drill.bodies, 1 / 30)
        inside = (np.abs(drill.bodies.position[rows, :2] - (x, 0)) < (1.5, 1)).all(axis=1)
        assert not inside.any()


@pytest.mark.parametrize("y", [0, 0.4, -0.9])
def test_a_bot_walks_round_a_prop_that_the_navmesh_does_not_know_of(yard, y):
    drill = yard.drill()
    push_cart(drill, 3)
    drill.add((-2, y, 0), (8, 0, 0))
    assert drill.run(3.2, drill.arrived)


def test_a_route_heals_when_the_navmesh_is_rebuilt_under_it(yard, level):
    drill = yard.drill()
    drill.add((-3, 0, 0), (8, 0, 0))
    drill.run(0.3)
    drill.crowd = rebuilt(level, (9, 0, 0))
    assert drill.run(3, drill.arrived)


def test_a_prop_set_down_on_a_bot_does_not_keep_it(yard, level):
    drill = yard.drill()
    row = drill.add((3, 0.2, 0))
    drill.crowd = rebuilt(level, (9, 0, 0))
    drill.walk(row, (8, 5, 0))
    for _ in range(240):
        drill.crowd.steer(drill.bodies, 1 / 30)
        assert not drill.crowd.move(drill.bodies, 1 / 30)
    assert drill.arrived()


def test_a_bot_falls_when_what_it_stands_on_is_destroyed(yard, level):
    drill = yard.drill()
    row = drill.add((-6, 0, 1.3))
    drill.run(0.2)
    drill.crowd = rebuilt(level, None)
    drill.run(1)
    assert drill.flown[row] > 10
    assert drill.at(row)[2] == pytest.approx(0, abs=0.01)
