"""A crowd on a sketched level, with the rules of movement checked at every tick."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation import bake
from defilade.engine.navigation.crowd import Bodies, Crowd, Progress
from defilade.engine.physics import Layer, Physics

BODY = BodyShape()
WAIST = np.array([0, 0, 0.8])


class Ground:
    def __init__(self, sketch, body=BODY):
        scene = sketch.scene()
        self.parts = scene.parts
        self.physics = Physics(scene.parts)
        self.navmesh = bake(scene.parts, body, markers=scene.markers, physics=self.physics)

    def drill(self, **options):
        return Drill(self, **options)


class Drill:
    def __init__(self, ground, rows=24, shapes=(BODY,), costs=({},), rate=30):
        self.ground, self.rate, self.body = ground, rate, shapes[0]
        self.crowd = Crowd(ground.navmesh, ground.physics, shapes, costs)
        self.bodies = Bodies.blank(rows)
        self.count = 0
        self.lost = []
        self.trail = []  # a copy of the positions for each tick
        self.flown = np.zeros(rows, int)  # ticks off the ground

    def add(self, at, goal=None, via=(), **columns):
        row, self.count = self.count, self.count + 1
        for name, value in columns.items():
            getattr(self.bodies, name)[row] = value
        self.crowd.place(self.bodies, row, tuple(at))
        self.bodies.active[row] = True
        if goal is not None:
            self.walk(row, goal, via)
        return row

    def walk(self, row, goal, via=()):
        self.crowd.walk(self.bodies, row, tuple(goal), via)

    def at(self, row):
        return self.bodies.position[row].copy()

    def path_of(self, row):
        return np.array(self.trail)[:, row]

    def arrived(self, *rows):
        return bool((self.bodies.progress[list(rows or range(self.count))] == Progress.ARRIVED).all())

    def tick(self):
        bodies = self.bodies
        before = bodies.position[bodies.active]
        self.crowd.steer(bodies, 1 / self.rate)
        lost = self.crowd.move(bodies, 1 / self.rate)
        after = bodies.position[bodies.active]
        assert not self.crowd.physics.blocked(before + WAIST, after + WAIST, Layer.MOVEMENT).any()
        assert np.hypot(*(after - before).T[:2]).max() * self.rate <= 1.5 * self.body.run_speed
        assert (pdist(after) >= self.body.radius).all()
        self.lost += lost
        bodies.active[lost] = False
        self.flown += bodies.airborne | (bodies.route["using"] > 0)
        self.trail.append(bodies.position.copy())

    def run(self, seconds, until=lambda: False):
        """Whether `until` came true in time."""
        for _ in range(round(seconds * self.rate)):
            self.tick()
            if until():
                return True
        return False


@pytest.fixture(scope="session")
def ground_of():
    return Ground


@pytest.fixture(scope="session")
def field():
    return Ground(Sketch().floor(24, 24))


@pytest.fixture(scope="session")
def two_rooms():
    """Rooms to the west and east of a passage that is one body wide. `far_door` adds a long way round."""
    built = {}

    def build(length=0.3, far_door=False):
        if (length, far_door) not in built:
            sketch = Sketch().floor(length + 14, 14).box("South", (0, -3.75, 0), (length, 6.5, 3))
            north = 4.5 if far_door else 6.5
            sketch.box("North", (0, 0.5 + north / 2, 0), (length, north, 3))
            built[length, far_door] = Ground(sketch)
        return built[length, far_door]

    return build
