import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.navigation.crowd import Progress

COURSES = {
    "ledge": (Sketch().floor(12, 4).box("Ledge", (3, 0, 0), (6, 4, 0.9)), 0.9),
    "tucked": (Sketch().floor(12, 4).box("Ledge", (3, 0, 0), (6, 4, 1.3)), 1.3),
    "barrier": (Sketch().floor(12, 4).box("Barrier", (0, 0, 0), (0.3, 4, 1)), 0),
    "drop": (Sketch().floor(6, 4, (-3, 0, 0)).floor(7, 4, (3, 0, -4), "Below"), -4),
    "gap": (Sketch().floor(5, 4, (-3.7, 0, 0)).floor(5, 4, (3.7, 0, 0), "Far"), 0),
    "ladder": (
        Sketch().floor(12, 4).box("Tower", (3, 0, 0), (6, 4, 6)).marker("link", (-0.6, 0, 0), to=(0.6, 0, 6)),
        6,
    ),
    "over a wall": (
        Sketch().floor(12, 4).box("Wall", (0, 0, 0), (0.3, 4, 2.4)).marker("link", (-1, 0, 0), to=(1, 0, 0)),
        0,
    ),
}


@pytest.fixture(scope="module", params=COURSES)
def course(request, ground_of):
    sketch, height = COURSES[request.param]
    return ground_of(sketch), height


def test_a_bot_crosses_a_link_at_the_first_try(course):
    ground, height = course
    for y in (-1.5, 0, 1.2):
        drill = ground.drill()
        row = drill.add((-4, y, 0), (4, -y, height))
        assert drill.run(5.5, drill.arrived)
        assert drill.at(row) == pytest.approx((4, -y, height), abs=0.05)
        assert 5 < drill.flown[row] < 95


def test_a_bot_that_may_not_use_links_stays_put(course):
    ground, height = course
    drill = ground.drill(costs=[dict.fromkeys(["jump_up", "drop", "gap", "link", "vault"], np.inf)])
    row = drill.add((-4, 0, 0), (4, 0, height))
    drill.run(0.2)
    assert drill.bodies.progress[row] == Progress.UNREACHABLE


def test_a_squad_crosses_one_link_and_an_idler_clears_the_landing(course):
    ground, height = course
    drill = ground.drill()
    landing = ground.navmesh.path((-4, 0, 0), (4, 0, height)).points[-2]
    drill.add(landing)
    squad = [drill.add((-4, 0, 0), (4 + i % 2, i // 2 - 1, height)) for i in range(5)]
    assert drill.run(20, lambda: drill.arrived(*squad))


@pytest.mark.parametrize("order", ["halt", "turn back"])
def test_a_new_order_in_mid_air_does_not_spoil_the_landing(course, order):
    ground, height = course
    drill = ground.drill()
    row = drill.add((-4, 0, 0), (4, 0, height))
    assert drill.run(3, lambda: drill.flown[row] == 3)
    if order == "halt":
        drill.crowd.halt(drill.bodies, row)
    else:
        drill.walk(row, (-4, 0, 0))
    assert drill.run(3, lambda: not (drill.bodies.airborne[row] or drill.bodies.route["using"][row]))
    assert drill.at(row)[2] == pytest.approx(height, abs=0.05)
    drill.run(5)
    assert ground.navmesh.nearest(tuple(drill.at(row)), 0.01, 0.3)
    assert drill.bodies.progress[row] != Progress.MOVING


def test_the_controls_alone_repeat_a_leap(course):
    ground, height = course
    steered, puppet = ground.drill(), ground.drill()
    steered.add((-4, 1, 0), (4, 0, height))
    puppet.add((-4, 1, 0), steered=False)
    for _ in range(165):
        steered.tick()
        for control in ("move", "jump", "crouch"):
            getattr(puppet.bodies, control)[:] = getattr(steered.bodies, control)
        puppet.tick()
    assert steered.arrived()
    assert np.array_equal(steered.trail, puppet.trail)


@pytest.mark.parametrize("seed", [1, 3, 11])
def test_every_link_among_random_blocks_can_be_taken(ground_of, seed):
    rng, sketch = np.random.default_rng(seed), Sketch().floor(16, 16)
    for _ in range(10):
        size = (*rng.uniform(1.5, 4, 2), rng.choice([0.7, 1.3, 2.2, 3.2]))
        sketch.box("Block", (*rng.uniform(-6, 6, 2), 0), size, yaw=rng.uniform(0, 90))
    ground = ground_of(sketch)
    links = ground.navmesh.links
    assert len(links.start) > 20
    for start, end in zip(links.start, links.end, strict=True):
        drill = ground.drill(rows=1, costs=[dict.fromkeys(["jump_up", "drop", "gap", "vault"], 0.3)])
        drill.add(start, end)
        assert drill.run(3, drill.arrived), (start, end)


def test_a_body_that_falls_off_the_level_is_reported_within_three_seconds(field):
    drill = field.drill()
    row = drill.add((30, 0, 0))
    assert drill.run(3, lambda: drill.lost == [row])


def test_a_bot_dropped_on_another_lands_beside_it(field):
    drill = field.drill()
    drill.add((0, 0, 0), team=1)
    row = drill.add((0, 0, 5))
    drill.run(2)
    assert drill.at(row)[2] == pytest.approx(0, abs=0.01)
