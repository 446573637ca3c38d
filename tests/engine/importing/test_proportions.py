from dataclasses import replace

import numpy as np
import pytest

from defilade.engine.importing import Sketch, import_scene
from defilade.engine.importing.proportions import proportion_problems


def yard(unit=1.0):
    sketch = Sketch().box("Ground", (0, 0, -0.3 * unit), np.multiply((40, 30, 0.3), unit))
    for x in range(-15, 16, 5):
        sketch.box("Wall", (x * unit, 0, 0), np.multiply((3, 0.4, 2.5), unit))
    return sketch


@pytest.mark.parametrize(("unit", "scale"), [(100, 0.01), (1000, 0.001), (0.1, 10), (0.01, 100)])
def test_the_suggested_scale_mends_the_size(tmp_path, unit, scale):
    path = yard(unit).save(tmp_path / "a.glb")
    (problem,) = proportion_problems(import_scene(path))
    assert f"--scale {scale}" in problem.message
    assert proportion_problems(import_scene(path, scale=scale)) == []


def test_a_level_on_its_side():
    level = yard().scene()
    tipped = tuple(replace(part, vertices=part.vertices[:, [0, 2, 1]] * (1, 1, -1)) for part in level.parts)
    (problem,) = proportion_problems(replace(level, parts=tipped))
    assert "on its side" in problem.message


def test_wide_plains_towers_and_corridors_are_in_proportion():
    tower = Sketch().floor(12, 12).box("Keep", (0, 0), (8, 8, 40))
    corridor = Sketch().floor(4, 60).box("West", (-2, 0), (0.2, 60, 5)).box("East", (2, 0), (0.2, 60, 5))
    for sketch in (yard().floor(2000, 2000), tower, corridor, Sketch().floor(12, 12), Sketch()):
        assert proportion_problems(sketch.scene()) == []
