import numpy as np
import pytest

from defilade.engine.importing import Sketch


def run_north(ground, seconds=2, jump_at=None, tuck=False, way=(0, 1)):
    drill = ground.drill()
    row = drill.add((0, -4, 0), free=True, steered=False)
    bodies = drill.bodies
    bodies.move[row] = way
    for _ in range(round(seconds * 30)):
        bodies.jump[row] = jump_at is not None and drill.at(row)[1] > jump_at and not drill.flown[row]
        bodies.crouch[row] = tuck and bodies.airborne[row]
        drill.tick()
    return drill


def terrace(height):
    return Sketch().floor(24, 24).box("Terrace", (0, 7, 0), (24, 10, height))


@pytest.mark.parametrize("steps", [6, 10, 20])
def test_it_runs_up_and_down_stairs_without_leaving_the_ground(ground_of, steps):
    drill = run_north(ground_of(terrace(2).stairs("Stairs", (0, 0.5, 0), (3, 3, 2), steps=steps)))
    assert drill.at(0) == pytest.approx((0, 5.7, 2), abs=0.2)
    drill.bodies.move[0] = 0, -1
    drill.run(2)
    assert drill.at(0)[2] == pytest.approx(0, abs=0.01)
    assert drill.flown[0] == 0


@pytest.mark.parametrize(("degrees", "climbs"), [(20, True), (44, True), (50, False), (65, False)])
def test_it_climbs_only_gentle_slopes(ground_of, degrees, climbs):
    run = 2 / np.tan(np.radians(degrees))
    ground = ground_of(terrace(2).ramp("Slope", (0, 2 - run / 2, 0), (8, run, 2)))
    height = run_north(ground).path_of(0)[:, 2].max()
    assert height == pytest.approx(2, abs=0.01) if climbs else height < 0.5


@pytest.mark.parametrize(
    ("height", "jump", "tuck", "gets_up"),
    [
        (0.38, False, False, True),
        (0.5, False, False, False),
        (0.95, True, False, True),
        (1.35, True, False, False),
        (1.35, True, True, True),
        (1.8, True, True, False),
    ],
)
def test_steps_jumps_and_tucks_each_reach_their_height(ground_of, height, jump, tuck, gets_up):
    drill = run_north(ground_of(terrace(height)), 2.5, 0.8 if jump else None, tuck)
    assert drill.at(0)[2] == pytest.approx(height if gets_up else 0, abs=0.01)
    assert not drill.bodies.airborne[0]
    assert not drill.bodies.crouched[0]


def test_it_slides_along_a_wall(ground_of):
    drill = run_north(ground_of(terrace(3)), 2.5, way=(0.6, 0.8))
    assert drill.at(0) == pytest.approx((7.3, 1.64, 0), abs=(0.4))
    assert np.ptp(drill.path_of(0)[-15:, 1]) < 0.02


def test_a_ceiling_cuts_a_jump_short(ground_of):
    drill = run_north(ground_of(Sketch().floor(20, 20).box("Roof", (0, 0, 2.2), (20, 20, 1))), jump_at=-3)
    assert 0.3 < drill.path_of(0)[:, 2].max() <= 0.4
    assert drill.flown[0] < 14


def test_it_does_not_push_through_a_bot(two_rooms):
    drill = two_rooms().drill()
    bot, player = drill.add((0, 0, 0), team=1), drill.add((-3, 0, 0), free=True, steered=False)
    drill.bodies.move[player] = 1, 0
    drill.run(2)
    assert not drill.path_of(bot).any()
    assert drill.at(player)[0] == pytest.approx(-0.56, abs=0.05)


@pytest.mark.parametrize("in_the_air", [False, True])
def test_a_bot_is_taken_over_and_handed_back_off_the_navmesh(ground_of, in_the_air):
    drill = ground_of(Sketch().floor(16, 16).box("Post", (0, 0, 0), (0.5, 0.5, 1.2))).drill()
    row, bodies = drill.add((-3, 0, 0), (-3, 6, 0)), drill.bodies
    drill.tick()
    bodies.free[row], bodies.steered[row] = True, False
    bodies.position[row] = 0, 0, 2
    bodies.move[row] = bodies.velocity[row] = 0
    drill.run(0.1 if in_the_air else 1)
    assert bodies.airborne[row] == in_the_air
    bodies.free[row], bodies.steered[row] = False, True
    assert drill.run(4, drill.arrived)
