import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings, build_level
from defilade.engine.tactical import TacticalSettings


def _bake(sketch, **settings):
    return build_level(sketch.scene(), LevelSettings(tactical=TacticalSettings(**settings)), cache=False)


@pytest.fixture(scope="session")
def bake():
    return _bake


@pytest.fixture(scope="session", params=[0, 1, 2])
def town(request):
    """Buildings, walls and crates at any angle, round a deck with stairs. Some of them are props."""
    random = np.random.default_rng(request.param)
    sketch = Sketch().floor(44, 44).box("Deck", (0, 0, 2.8), (10, 8, 0.2))
    sketch.stairs("Stairs", (0, -7, 0), (2, 6, 3))
    for index in range(30):
        angle, away = random.uniform(0, 2 * np.pi), random.uniform(12, 21)
        size = [(6, 5, 3.5), (4, 0.3, 2.5), (2.5, 0.8, 1.2), (1.5, 1.5, 1.2)][index % 4]
        at = (away * np.cos(angle), away * np.sin(angle), 0)
        sketch.box(f"Thing{index}", at, size, yaw=random.uniform(0, 180), movable=index % 8 in (1, 3))
    return _bake(sketch)


@pytest.fixture(scope="session")
def two_rooms():
    """Two roofed rooms of 12 m, either side of x = 0, with a door of 1.4 m between them at y = 0."""
    sketch = Sketch().floor(24, 12).box("Roof", (0, 0, 3), (24, 12, 0.2))
    sketch.box("North", (0, 3.35, 0), (0.1, 5.3, 3)).box("South", (0, -3.35, 0), (0.1, 5.3, 3))
    return _bake(sketch.marker("spawn_red", (-6, 0, 0)).marker("spawn_blue", (6, 0, 0)))


@pytest.fixture(scope="session")
def scatter():
    def points_on(navmesh, count, seed=0):
        random = np.random.default_rng(seed)
        triangles = navmesh.triangles()[0]
        chosen = triangles[random.integers(len(triangles), size=count)]
        points = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), count), chosen)
        return navmesh.nearest_many(points)[0]

    return points_on
