import pytest

from defilade.engine.importing import Sketch
from defilade.tools.playtest import layout


def test_only_ground_over_ground_makes_another_floor(variant):
    def terrace(bottom):
        sketch = Sketch().floor(20, 24).ramp("Ramp", (0, -2), (3, 8, 3)).marker("spawn_red", (8, -10))
        return variant(sketch.box("Deck", (0, 6, bottom), (12, 8, 3 - bottom))).level

    assert layout.floor_cuts(terrace(0)) == []
    (cut,) = layout.floor_cuts(terrace(2.7))
    assert 2 < cut < 3


def test_exposure_sightlines_and_walks_follow_the_walls(variant):
    sketch = Sketch().floor(40, 12).box("Screen", (14, -2), (0.4, 8, 3))
    made = variant(sketch.marker("spawn_red", (-18, -4)).marker("spawn_blue", (17, -4)))
    level, cell_at = made.level, made.level.tactical.cell_at
    exposure = layout.exposure(level)
    assert exposure[cell_at((-5, 0, 0))] > 350 and exposure[cell_at((16, -4, 0))] < 100

    longest = layout.longest_sightlines(level)[0]
    assert 37 < longest.length < 41 and max(longest.start, longest.end)[1] > 2  # past the screen's end

    red, blue = layout.spawns(level, made.settings)
    assert layout.running_seconds(level, red.position, (12, -4, 0)) == pytest.approx(30 / 5, abs=0.1)
    assert layout.running_seconds(level, red.position, blue.position) == pytest.approx(40.2 / 5, abs=0.3)
