import math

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

    made = layout.Layout(level, made.settings)
    longest = made.sightlines[0]
    assert 37 < longest.length < 41 and max(longest.start, longest.end)[1] > 2  # past the screen's end
    there, back = made.travel
    assert (there.start, there.end) == ("red spawn", "blue spawn") == (back.end, back.start)
    assert there.seconds == pytest.approx(40.2 / 5, abs=0.3)


def two_corridors():
    """They run north from red to blue, each through a door, on either side of a block."""
    sketch = Sketch().floor(20, 70).box("Block", (0, 0), (12, 56, 4))
    for x in (-9.5, -6.5, 6.5, 9.5):
        sketch.box(f"Jamb {x}", (x, 10), (1, 0.5, 4))
    sketch.marker("spawn_red", (0, -32)).marker("spawn_blue", (0, 32))
    return sketch.marker("site_A", (-8, 20)).marker("site_B", (8, 20)).marker("choke_Gate", (8, 10))


def test_timing_gives_rotations_arrivals_and_where_the_teams_meet(variant):
    made = variant(two_corridors())
    told = layout.Layout(made.level, made.settings).timing_as_json()
    seconds = {(each["from"], each["to"]): each["seconds"] for each in told["travel"]}
    assert len(seconds) == 4 * 3 and seconds["A", "B"] == pytest.approx((2 * 8.5 + 12.6) / 5, abs=0.2)
    assert seconds["red spawn", "A"] == pytest.approx((7.3 + 48.4) / 5, abs=0.2)

    gate = next(each for each in told["arrivals"] if each["name"] == "Gate")
    assert gate["seconds"] == pytest.approx({"red": (7.3 + 38.4) / 5, "blue": (7.3 + 18.4) / 5}, abs=0.2)
    assert any(math.dist(each["position"], (-8, 10, 0)) < 1 for each in told["arrivals"])

    assert sorted(each["position"][0] > 0 for each in told["fronts"]) == [False, True]
    for front in told["fronts"]:
        assert front["seconds"] == pytest.approx((7.3 + 28.3) / 5, abs=0.3)
        assert len(front["line"]) > 1 and all(abs(y) < 1 for _, y, _ in front["line"])


def test_each_corridor_has_one_sightline(variant):
    made = variant(two_corridors())
    lines = [line for line in layout.Layout(made.level, made.settings).sightlines if line.length > 30]
    assert sorted(line.start[0] > 0 for line in lines) == [False, True]


def test_sites_that_the_mode_chooses_are_listed_without_a_round(variant):
    made = variant(Sketch().floor(30, 50), {"mode": "bomb"})
    assert [site.name for site in layout.Layout(made.level, made.settings).sites] == ["A", "B"]
