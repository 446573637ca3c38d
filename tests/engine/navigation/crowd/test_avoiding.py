import math

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.navigation.crowd import Progress

SEEDS = range(4)


def jitter(seed, point, metres=0.05):
    return (*(point[:2] + np.random.default_rng(seed).uniform(-metres, metres, 2)), 0)


def closest(drill, a, b):
    return np.linalg.norm(drill.path_of(a) - drill.path_of(b), axis=1).min()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("known", ["teammate", "noticed", "unnoticed"])
def test_a_bot_walks_round_someone_standing_and_does_not_shift_them(field, seed, known):
    drill = field.drill()
    stander = drill.add(jitter(seed, (0, 0), 0.03 * seed), team=known != "teammate")
    walker = drill.add((-5, 0, 0), (5, 0, 0))
    where = drill.at(stander)
    if known == "noticed":
        drill.bodies.noticed[walker, 0] = where
    assert drill.run(3, lambda: drill.arrived(walker))
    assert (drill.path_of(stander) == where).all()
    assert (closest(drill, walker, stander) < 0.6) == (known == "unnoticed"), "only a known body is avoided"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("count", [2, 16])
def test_a_ring_of_bots_changes_sides(field, seed, count):
    drill = field.drill()
    for angle in np.arange(count) * math.tau / count:
        x, y = 6 * math.cos(angle), 6 * math.sin(angle)
        drill.add(jitter([seed, drill.count], (x, y), 0.05 * seed), (-x, -y, 0))
    assert drill.run(3 if count == 2 else 7, drill.arrived)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("has_goal", [False, True])
@pytest.mark.parametrize("length", [0.3, 5])
def test_a_teammate_in_a_doorway_steps_aside_and_returns(two_rooms, seed, has_goal, length):
    drill = two_rooms(length).drill()
    guard = drill.add((0, 0, 0), (0, 0, 0) if has_goal else None)
    walker = drill.add(jitter(seed, (-6, 0), 0.9), jitter(seed + 9, (6, 0), 0.9))
    assert drill.run(6, lambda: drill.arrived(walker))
    drill.run(2)
    assert np.linalg.norm(drill.path_of(guard), axis=1).max() > 0.6
    assert np.linalg.norm(drill.at(guard)) < 0.05
    assert drill.bodies.progress[guard] == (Progress.ARRIVED if has_goal else Progress.IDLE)


@pytest.mark.parametrize("guard", [{"team": 1}, {"steered": False}])
def test_a_doorway_that_stays_blocked_is_given_up(two_rooms, guard):
    drill = two_rooms().drill()
    blocker, walker = drill.add((0, 0, 0), **guard), drill.add((-4, 1, 0), (4, 0, 0))
    assert drill.run(11, lambda: drill.bodies.progress[walker] == Progress.UNREACHABLE)
    assert drill.at(walker)[0] < 0
    assert not drill.path_of(blocker).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blocked_bot_finds_another_door(two_rooms, seed):
    drill = two_rooms(far_door=True).drill()
    drill.add((0, 0, 0), team=1)
    walker = drill.add(jitter(seed, (-4, 0), 1), (4, 0, 0))
    assert drill.run(11, lambda: drill.arrived(walker))
    assert drill.path_of(walker)[:, 1].max() > 5


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("length", "count", "seconds"), [(0.3, 2, 5), (0.3, 12, 14), (5, 2, 8), (5, 12, 22)])
def test_two_files_get_through_a_passage_that_is_one_body_wide(two_rooms, seed, length, count, seconds):
    drill, rng = two_rooms(length).drill(), np.random.default_rng(seed)
    for row in range(count):
        side, y = (-1) ** row, row - count / 2
        drill.add((side * (length / 2 + rng.uniform(2, 3)), y / 2, 0), (-side * (length / 2 + 5), y, 0))
    assert drill.run(seconds, drill.arrived)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_of_two_backs_out_of_a_passage_with_bends(ground_of, seed):
    sketch = Sketch().floor(22, 14)
    for x, y, width, depth in [
        (-2.25, 4, 3.5, 7),
        (-1.75, -3.75, 4.5, 6.5),
        (1.75, 5.75, 4.5, 2.5),
        (2.25, -1.75, 3.5, 10.5),
    ]:
        sketch.box(f"Block {x}", (x, y, 0), (width, depth, 3))
    drill = ground_of(sketch).drill()
    drill.add((-5 - seed, 0, 0), (9, 0, 0))
    drill.add((7, 3, 0), (-9, 0, 0))
    assert drill.run(12, drill.arrived)


@pytest.mark.parametrize("seed", SEEDS)
def test_bots_with_one_goal_gather_and_keep_still_until_it_is_free(field, seed):
    drill, rng = field.drill(), np.random.default_rng(seed)
    for _ in range(8):
        drill.add((*rng.uniform(-7, 7, 2), 0), (0, 0, 0))
    drill.run(5)
    assert drill.arrived()
    settled = drill.bodies.position[:8].copy()
    drill.run(2)
    assert np.array_equal(drill.bodies.position[:8], settled)
    gaps = np.linalg.norm(settled, axis=1)
    assert gaps.min() < 0.05
    assert gaps.max() < 2.5
    drill.bodies.active[gaps.argmin()] = False
    drill.run(2)
    assert np.sort(np.linalg.norm(drill.bodies.position[:8], axis=1))[1] < 0.05


def test_bodies_placed_on_one_point_are_given_room(two_rooms):
    drill = two_rooms().drill()
    for _ in range(24):
        drill.add((-1, 4, 0))
    drill.tick()
    assert (drill.bodies.position[:, 0] < 0).all(), "nobody is put beyond the wall"


def test_an_enemy_that_nobody_noticed_changes_no_controls(field):
    controls = []
    for enemy_at in [(0, 1.2, 0), (9, 9, 0)]:
        drill = field.drill()
        drill.add(enemy_at, team=1)
        drill.add((-5, 0.3, 0), (5, 0.3, 0))
        drill.add((5, 0.2, 0), (-5, -0.5, 0))
        drill.bodies.position[0] = enemy_at
        controls.append([])
        for _ in range(60):
            drill.crowd.steer(drill.bodies, 1 / 30)
            drill.bodies.active[0] = False  # it is there to be seen, but not to be walked into
            drill.crowd.move(drill.bodies, 1 / 30)
            drill.bodies.active[0] = True
            controls[-1].append(drill.bodies.move[1:3].copy())
    assert np.array_equal(*controls)
