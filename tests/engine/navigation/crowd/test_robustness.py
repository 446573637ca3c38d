from contextlib import suppress
from dataclasses import fields

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation.crowd import Bodies, Crowd, Progress
from defilade.engine.physics import Layer

KNEE = np.array([0, 0, 0.5])
SOLES = 0.35 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # a body bridges cracks


@pytest.fixture(scope="module", params=range(4))
def clutter(request, ground_of):
    """Walls, ledges, ramps and low roofs at random, and the places that can be reached among them."""
    rng, sketch = np.random.default_rng(request.param), Sketch().floor(26, 26)
    for i in range(22):
        at, yaw = rng.uniform(-11, 11, 2), rng.uniform(0, 360)
        if i % 4 == 0:
            sketch.box(f"Ledge{i}", (*at, 0), (*rng.uniform(2, 4, 2), rng.uniform(0.2, 1.35)), yaw)
        elif i % 7 == 0:
            sketch.ramp(f"Ramp{i}", (*at, 0), (2, 4, 2.2), yaw)
        elif i % 9 == 0:
            sketch.box(f"Roof{i}", (*at, 1.3), (3, 3, 0.2), yaw)
        else:
            sketch.box(f"Wall{i}", (*at, 0), (rng.uniform(2, 6), 0.1, 3), yaw)
    ground = ground_of(sketch)
    places, corner = ground.navmesh.polygons.centre, np.full((1, 3), (12.4, 12.4, 0))
    corner = corner.repeat(len(places), axis=0)
    both_ways = (ground.navmesh.paths(places, corner).status == 2) & (
        ground.navmesh.paths(corner, places).status == 2
    )
    return ground, places[both_ways], request.param


def milling(clutter):
    ground, places, seed = clutter
    drill, rng = ground.drill(rows=12), np.random.default_rng(seed)
    for row in range(12):
        drill.add(rng.choice(places), rng.choice(places), team=row % 2)
    return drill, rng


def test_bots_on_random_errands_keep_the_rules_and_get_there(clutter):
    ground, places, _ = clutter
    drill, rng = milling(clutter)
    bodies, outcomes = drill.bodies, []
    for _ in range(750):
        drill.tick()
        outcomes += [progress for progress in bodies.progress if progress != Progress.MOVING]
        for row in np.flatnonzero((bodies.progress != Progress.MOVING) | (rng.random(12) < 0.005)):
            drill.walk(row, rng.choice(places))
        walking = bodies.position[bodies.route["adrift"] == 0]
        assert ground.navmesh.nearest_many(walking, 0.01, 0.6)[1].all()
        soles = walking + SOLES[:, None]
        supported = ground.physics.blocked(soles + KNEE, soles - KNEE, Layer.MOVEMENT)
        for feet in walking[~supported.reshape(len(SOLES), -1).any(axis=0)]:  # between the tops of two walls
            assert ground.physics.sweep(tuple(feet + KNEE), tuple(feet - KNEE), 0.35, 0.7)
    assert outcomes.count(Progress.ARRIVED) > 40
    assert outcomes.count(Progress.UNREACHABLE) <= 1
    assert drill.flown.any()
    assert not drill.lost


def test_a_copy_of_the_arrays_has_the_same_future_in_a_new_crowd(clutter):
    ground = clutter[0]
    drill, _ = milling(clutter)
    copy = drill.bodies.copy()
    for _ in range(150):
        drill.tick()
        copy = copy.copy()
        Crowd(ground.navmesh, ground.physics).steer(copy, 1 / 30)
        Crowd(ground.navmesh, ground.physics).move(copy, 1 / 30)
    for field in fields(Bodies):
        assert getattr(copy, field.name).tobytes() == getattr(drill.bodies, field.name).tobytes()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_garbage_in_the_arrays_never_crashes(clutter):
    sound, rng = milling(clutter)
    sound.run(0.5)
    odd = np.array([np.nan, np.inf, -np.inf, 1e30, -1e9, 0, 1e-40], np.float32).view(np.uint32)
    for _ in range(150):
        bodies = sound.bodies.copy()
        words = bodies.route.view(np.uint32)
        spoilt = rng.random(len(words)) < rng.choice([0.01, 0.1, 1])
        pool = np.concatenate(
            [odd, rng.integers(0, 2**32, 5), rng.integers(0, 100, 9), rng.choice(words, 30)]
        )
        words[spoilt] = rng.choice(pool, spoilt.sum())
        column = (
            getattr(bodies, rng.choice([field.name for field in fields(Bodies)])).reshape(-1).view(np.uint8)
        )
        column[rng.integers(0, len(column), 8)] = rng.choice([255, 127, 2], 8)
        with suppress(ValueError):
            for _ in range(3):
                sound.crowd.steer(bodies, 1 / 30)
                sound.crowd.move(bodies, 1 / 30)


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("position", np.zeros((2, 3), np.float32)),
        ("position", np.zeros((3, 3))),
        ("goal", np.zeros((2, 6))[:, ::2]),
        ("team", np.zeros(2, np.int32)),
        ("route", np.zeros(2)),
        ("move", None),
    ],
)
def test_an_array_of_the_wrong_kind_is_refused_by_name(field, name, array):
    drill = field.drill(rows=2)
    drill.add((0, 0, 0))
    setattr(drill.bodies, name, array)
    with pytest.raises(ValueError, match=name):
        drill.crowd.move(drill.bodies, 1 / 30)


def test_a_missing_column_is_refused(field):
    drill = field.drill(rows=2)
    del drill.bodies.team
    with pytest.raises(AttributeError, match="team"):
        drill.crowd.move(drill.bodies, 1 / 30)


def test_bad_orders_are_refused(field):
    drill = field.drill(rows=2)
    row = drill.add((0, 0, 0))
    with pytest.raises(IndexError):
        drill.walk(2, (0, 0, 0))
    with pytest.raises(ValueError, match="finite"):
        drill.walk(row, (np.nan, 0, 0))
    with pytest.raises(ValueError, match="waypoints"):
        drill.walk(row, (0, 0, 0), [(1, 1, 0)] * 25)
    with pytest.raises(ValueError, match="tick"):
        drill.crowd.move(drill.bodies, 0)
    drill.bodies.shape[row] = 1
    with pytest.raises(ValueError, match="shape"):
        drill.tick()


@pytest.mark.parametrize(
    ("rate", "body"),
    [
        (10, BodyShape()),
        (120, BodyShape()),
        (30, BodyShape(run_speed=12, acceleration=100)),
        (30, BodyShape(run_speed=2, acceleration=6)),
        (30, BodyShape(run_speed=7, acceleration=8)),
        (30, BodyShape(radius=0.15, height=1, crouch_height=0.9, step=0.2)),
        (30, BodyShape(radius=0.7, height=3, crouch_height=2)),
    ],
)
def test_other_bodies_and_tick_rates_pass_in_a_door_and_leap(ground_of, rate, body):
    door = 2 * body.radius + 0.4
    sketch = Sketch().floor(24, 12).box("Ledge", (9, 0, 0), (6, 12, 0.9))
    for side in (-1, 1):
        sketch.box(f"Wall{side}", (0, side * (3 + door / 2), 0), (1, 6, 5))
    drill = ground_of(sketch, body).drill(shapes=(body,), rate=rate)
    for y in (-2, 2):
        drill.add((-9, y, 0), (9, y, 0.9))
        drill.add((9, y, 0.9), (-9, y, 0))
    assert drill.run(100 / min(body.run_speed, 5), drill.arrived)
    assert np.linalg.norm(drill.bodies.position - drill.bodies.goal, axis=1).max() < 0.05
