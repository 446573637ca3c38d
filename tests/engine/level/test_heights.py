from dataclasses import replace

import numpy as np
import pytest
import trimesh

from defilade.engine.importing import Part, Sketch
from defilade.engine.level import LevelSettings, build_level
from defilade.engine.level.extent import find_extent


def yard(z=0):
    return Sketch().floor(20, 20, at=(0, 0, z)).box("Wall", (5, 0, z), (0.4, 6, 3))


def assert_played_on(scene, z, named):
    level = build_level(scene, cache=False)
    assert np.array(level.bounds)[:, 2] == pytest.approx(z, abs=3.1)
    assert level.navmesh.nearest((-5, 0, z))
    assert any(f'"{named}"' in problem.message for problem in level.problems)


@pytest.mark.parametrize("depth", [-5000, -500, -100, -40, 100, 2000])
@pytest.mark.parametrize(("width", "thickness"), [(12, 0.1), (200, 60), (30_000, 1)])
def test_a_plane_far_below_or_above_is_named_and_left_out(depth, width, thickness):
    sketch = yard().box("Sea", (0, 0, depth - thickness), (width, width, thickness), yaw=20)
    assert_played_on(sketch.scene(), 0, "Sea")


def test_the_level_may_be_the_one_that_is_far_from_the_origin():
    assert_played_on(yard(500).box("Sea", (0, 0, -1), (100, 100, 1)).scene(), 500, "Sea")


def test_of_two_bare_floors_the_marked_one_is_the_level():
    sketch = Sketch().floor(20, 20, at=(0, 0, 90)).box("Sea", (0, 0, -1), (100, 100, 1))
    assert_played_on(sketch.marker("spawn_red", (0, 0, 90)).scene(), 90, "Sea")


def test_a_level_may_stand_on_a_leg_in_the_sea():
    sketch = yard().box("Sea", (0, 0, -501), (100, 100, 1)).box("Leg", (0, 0, -500), (4, 4, 499.9))
    assert_played_on(sketch.scene(), 0, "Sea")


def test_the_sea_may_be_in_the_levels_own_mesh_and_under_a_sky_dome():
    scene = yard().box("Sea", (0, 0, -101), (900, 900, 1)).scene()
    mesh, dome = scene.mesh(), trimesh.creation.uv_sphere(900, count=(16, 16))
    joined = Part(0, np.array(mesh.vertices), mesh.faces.astype(np.int32))
    sky = Part(1, np.array(dome.vertices), dome.faces[:, ::-1].astype(np.int32))
    assert_played_on(replace(scene, parts=(joined, sky)), 0, scene.scene.paths()[0])


@pytest.mark.parametrize(
    "sketch",
    [
        Sketch().floor(60, 60).box("Tower", (0, 0, 0), (20, 20, 80)).box("Vent", (0, 0, 80), (2, 2, 2)),
        yard().box("Deck", (0, 0, 60), (10, 10, 1)).marker("site_A", (0, 0, 61)),
        yard().box("Deck", (0, 0, 60), (10, 10, 1)).box("Car-lift", (6, 6, 0), (2, 2, 0.2), to=[6, 6, 61]),
    ],
    ids=["a tower", "a marked deck", "a deck with a lift"],
)
def test_high_ground_that_belongs_to_the_level_is_kept(sketch):
    assert find_extent(sketch.scene(), LevelSettings()) == (None, [])
