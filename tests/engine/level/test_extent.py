from dataclasses import replace

import numpy as np
import pytest
import trimesh

from defilade.engine.errors import UnplayableLevel
from defilade.engine.importing import Part, Sketch
from defilade.engine.level import LevelSettings, build_level, load_level
from defilade.engine.level.extent import find_extent


def hamlet(plane, at=0):
    sketch = Sketch("hamlet.glb").floor(plane, plane)
    for x, y in np.ndindex(3, 3):
        sketch.box("Hut", (at + x * 6, y * 6, 0), (3, 3, 3))
    return sketch


def test_a_hamlet_on_a_vast_plane_is_cropped_with_a_warning():
    level = build_level(hamlet(2000, at=300).scene(), cache=False)
    (x0, y0, _), (x1, y1, _) = level.bounds
    assert (x0, y0, x1, y1) == pytest.approx((278.5, -21.5, 333.5, 33.5), abs=0.5)
    assert ["cropped" in problem.message for problem in level.problems] == [True]


def test_a_square_kilometre_that_is_all_in_use_is_taken_whole():
    sketch = Sketch().floor(1000, 1000)
    for x, y in np.ndindex(10, 10):
        sketch.box("Hut", (x * 100 - 450, y * 100 - 450, 0), (5, 5, 3))
    assert find_extent(sketch.scene(), LevelSettings()) == (None, [])


def test_a_sky_dome_is_neither_ground_nor_a_sign_of_centimetres():
    scene, sphere = hamlet(30).scene(), trimesh.creation.uv_sphere(900, count=(16, 16))
    sky = Part(0, np.array(sphere.vertices), sphere.faces[:, ::-1].astype(np.int32))
    level = build_level(replace(scene, parts=(*scene.parts, sky)), cache=False)
    assert level.navmesh.nearest((-5, -5, 0)) == pytest.approx((-5, -5, 0))


def test_centimetres_are_refused_with_the_scale_that_mends_them(tmp_path):
    sketch = Sketch().floor(1000, 1000)
    for x in (-300, 0, 300):
        sketch.box("Wall", (x, 0, 0), (40, 500, 250))
    path = sketch.save(tmp_path / "big.glb")
    with pytest.raises(UnplayableLevel, match=r"big\.glb.*--scale 0\.01"):
        load_level(path)
    assert load_level(path, scale=0.01).navmesh.nearest((1.5, 0, 0))


def test_a_level_over_the_limit_is_refused():
    sketch = Sketch().floor(3000, 3000)
    for x, y in np.ndindex(12, 12):
        sketch.box("Hut", (x * 240 - 1400, y * 240 - 1400, 0), (5, 5, 3))
    with pytest.raises(UnplayableLevel, match=r"limit is 1\.3 km².*bounds marker"):
        build_level(sketch.scene())


def test_a_level_far_from_the_origin_is_refused():
    with pytest.raises(UnplayableLevel, match="Move the level to the origin"):
        build_level(Sketch().floor(20, 20, at=(5e5, 0, 0)).scene())


@pytest.mark.parametrize(
    "sketch",
    [
        Sketch("bad.glb").box("Wall", (0, 0, 0), (20, 0.2, 3)),
        Sketch("bad.glb").floor(20, 20, solid=False),
        Sketch("bad.glb").floor(1.5, 1.5),
        Sketch("bad.glb").floor(20, 20).marker("bounds", (0, 0, 50), size=(9, 9, 2)),
    ],
    ids=["a wall", "nothing solid", "too small", "bounds in the air"],
)
def test_a_level_with_no_floor_is_unplayable(sketch):
    with pytest.raises(UnplayableLevel, match=r"bad\.glb: has no floor"):
        build_level(sketch.scene(), cache=False)
