import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.physics import Layer
from defilade.tools.cli.showing import ViewOptions
from defilade.tools.viewer.viewpoint import Viewpoint


@pytest.fixture(scope="module")
def viewpoint():
    sketch = (
        Sketch().floor(40, 30).box("Tower", (-10, -2), (12, 1, 12)).box("Roof", (12, 0, 3), (14, 28, 0.3))
    )
    return Viewpoint(build_level(sketch.scene()), (1280, 720))


def test_places_behind_a_tower_are_framed_from_where_they_show(viewpoint):
    places = np.array([(-13, 0, 0), (-7, 0, 0)], float)
    viewpoint.look_at(places)
    pixels = viewpoint.camera.project(places)
    assert (abs(pixels - (640, 360)) < (400, 200)).all() and abs(pixels[0, 0] - pixels[1, 0]) > 150
    assert viewpoint.cut is None
    assert not viewpoint.level.physics.blocked(
        np.add(places, (0, 0, 1)), viewpoint.camera.eye, Layer.SIGHT
    ).any()


def test_a_roof_over_the_place_is_cut_away(viewpoint):
    viewpoint.look_at(np.array([(12, 0, 0)], float))
    assert 1.8 < viewpoint.cut < 3


@pytest.mark.parametrize("text", ["1,2", "a,b,c", "1,2,nan", "1,2,3,4"])
def test_a_place_is_three_numbers(text):
    assert ViewOptions(look_at=["(-1.5, 2, 0)"]).places() == [(-1.5, 2, 0)]
    with pytest.raises(InputError, match="--look-at cannot be"):
        ViewOptions(look_at=[text]).places()
