import numpy as np

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation import BakeSettings, PathStatus, bake
from defilade.engine.navigation.yardsticks import bare_bake, bare_crowd, bare_paths


def test_the_yardsticks_do_the_same_work_as_we_do():
    body, settings = BodyShape(), BakeSettings(links=False)
    parts = Sketch().floor(24, 24).box("Wall", (0, 0, 0), (10, 0.05, 3)).scene().parts
    navmesh = bake(parts, body, settings)
    starts = np.random.default_rng(0).uniform((-10, -11, 0), (10, -4, 0), (20, 3))
    assert bare_bake(parts, body, settings)() == len(navmesh.polygons)
    assert bare_paths(navmesh, starts, -starts) == 20
    assert (navmesh.paths(starts, -starts).status == PathStatus.COMPLETE).all()
    crowd = bare_crowd(navmesh, starts, -starts, body)
    assert crowd.moving() == 0
    for _ in range(15):
        crowd.update(1 / 30)
    assert crowd.moving() == 20
