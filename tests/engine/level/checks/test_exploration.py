import math

import pytest
from pytest import approx

from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings, build_level
from defilade.engine.level.checks import check_level, level_problems
from defilade.engine.level.checks.exploration import explorer
from defilade.engine.navigation import BakeSettings

NO_LINKS = LevelSettings(bake=BakeSettings(links=False))


def turned(yaw):
    c, s = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    return lambda x, y, z=0: (c * x - s * y, s * x + c * y, z)


def walled(width=16, depth=10, height=4.0, yaw=0, land=0, east=True):
    """A yard with a spawn at its west end, and `land` metres of floor outside its walls."""
    at = turned(yaw)
    sketch = Sketch().box("Floor", (0, 0, -0.5), (width + 2 * land, depth + 2 * land, 0.5), yaw)
    for side in (-1, 1):
        sketch.box("Side", at(0, side * depth / 2), (width + 0.3, 0.3, height), yaw)
        if side < 0 or east:
            sketch.box("End", at(side * width / 2, 0), (0.3, depth, height), yaw)
    return sketch.marker("spawn", at(1.5 - width / 2, 0), team="any")


def only(sketch, settings=LevelSettings()):  # noqa: B008
    (problem,) = check_level(sketch.scene(), settings).problems
    assert problem.severity == "warning"
    return problem


@pytest.mark.parametrize("yaw", [0, 25])
def test_a_fair_level_gives_nothing(yaw):
    at, sketch = turned(yaw), walled(height=5, yaw=yaw)
    sketch.box("Terrace", at(6, 0), (4, 10, 1.2), yaw).box("Barrier", at(-2, 0), (0.4, 4, 1), yaw)
    report = check_level(sketch.box("Pillar", at(1, 3), (1, 1, 5), yaw).scene())
    assert report.problems == () and report.coverage.finished and report.coverage.share > 0.98
    assert report.coverage.player == approx(15.7 * 9.7, rel=0.05)


@pytest.mark.parametrize("yaw", [0, 25])
def test_a_place_that_only_the_player_reaches_is_named_and_measured(yaw):
    at = turned(yaw)
    sketch = walled(yaw=yaw).box("Stage", at(1, 0), (4, 5, 1), yaw)
    report = check_level(sketch.scene(), NO_LINKS)
    (problem,) = report.problems
    assert (
        problem.node == "Stage" and "jumping 1.0 m up" in problem.message and "link marker" in problem.message
    )
    assert problem.position == approx(at(1, 0, 1), abs=0.5)
    assert report.coverage.player - report.coverage.bots == approx(20, abs=1.5)
    cured = check_level(sketch.marker("link", at(-2, 0), to=at(0, 0, 1)).scene(), NO_LINKS)
    assert cured.problems == () and cured.coverage.share == 1


def test_ground_that_the_player_cannot_reach_is_not_counted():
    report = check_level(walled().box("Shed", (1, 0), (4, 5, 2)).scene(), NO_LINKS)
    assert report.problems == () and report.coverage.share == 1


def test_the_player_goes_on_from_perch_to_perch():
    sketch = walled(height=7).box("Post", (-3, 0), (0.3, 0.3, 1.2)).box("Pole", (-1, 0), (0.3, 0.3, 2.4))
    assert only(sketch.box("Shed", (2.5, 0), (4, 5, 3.5)), NO_LINKS).node == "Shed"


def test_a_place_that_an_older_check_explains_has_one_message():
    assert "too high" in only(walled().box("Terrace", (5, 0), (6, 10, 1)), NO_LINKS).message


@pytest.mark.parametrize("yaw", [0, 25])
def test_a_short_cut_that_only_the_player_has(yaw):
    at, sketch = turned(yaw), walled(10, 30, yaw=yaw)
    sketch.box("Barrier", at(0, -13), (0.3, 4, 1), yaw).box("Wall", at(0, 0), (0.3, 22, 4), yaw)
    problem = only(sketch, NO_LINKS)
    assert problem.node == "Barrier" and "short cut" in problem.message
    assert check_level(sketch.scene()).problems == ()


def test_a_hop_that_saves_little_is_no_short_cut():
    assert check_level(walled().box("Barrier", (0, 0), (0.3, 6, 1)).scene(), NO_LINKS).problems == ()


def test_a_gap_in_the_boundary_is_one_problem():
    problem = only(walled(east=False))
    assert "falling out of the world" in problem.message and problem.position[0] == approx(8, abs=0.5)


def test_a_level_with_no_boundary_is_taken_to_be_meant_so():
    assert check_level(Sketch().floor(12, 12).scene()).problems == ()
    assert "far from the level" in only(Sketch().floor(12, 12).floor(300, 300, at=(0, 0, -500))).message


@pytest.mark.parametrize(("land", "yaw"), [(0, 0), (6, 0), (6, 25)])
def test_a_low_boundary_lets_the_player_out_and_what_is_beyond_is_not_counted(land, yaw):
    report = check_level(walled(height=1.1, land=land, yaw=yaw).scene())
    (problem,) = report.problems
    assert "leave the level" in problem.message and problem.node.startswith(("Side", "End"))
    assert report.coverage.share > 0.98 and report.coverage.player < 165


def test_a_crate_by_the_boundary_lets_the_player_out():
    problem = only(walled(height=2.4, land=6).box("Crate", (5, 4.3), (1, 1, 1.2)))
    assert "leave the level" in problem.message and math.dist(problem.position[:2], (5, 4.3)) < 2.5


def test_a_gallery_round_the_yard_is_missed_ground_and_not_the_outside():
    sketch = walled(20, 14, height=5)
    for side in (-1, 1):
        sketch.box("Gallery", (0, side * 6), (20, 2, 1)).box("Gallery", (side * 9.6, 0), (0.8, 14, 1))
    report = check_level(sketch.scene(), NO_LINKS)
    assert report.coverage.share < 0.7 and not any("leave" in problem.message for problem in report.problems)


def test_walking_out_of_the_bounds_marker_is_one_problem():
    report = check_level(Sketch().floor(30, 30).marker("bounds", (0, 0, 0), size=(10, 10, 6)).scene())
    (problem,) = report.problems
    assert "bounds marker" in problem.message and report.coverage.player == approx(100, rel=0.1)


def pit():
    sketch = (
        walled(east=False).floor(4, 10, at=(10, 0, -3), name="Pit").box("Bank", (7.9, 0, -3), (0.2, 10, 2.5))
    )
    for side in (-1, 1):
        sketch.box("Side", (10, side * 5, -3), (4, 0.3, 7))
    return sketch.box("End", (12, 0, -3), (0.3, 10, 7))


def test_a_pit_that_the_player_cannot_leave_is_named_and_not_counted():
    report = check_level(pit().scene())
    (problem,) = report.problems
    assert problem.node == "Pit" and "but not back" in problem.message and report.coverage.share == 1


def test_the_player_climbs_out_by_a_ladder():
    report = check_level(pit().box("Ladder", (8.05, 0, -3), (0.1, 0.6, 3), surface="ladder").scene())
    assert report.problems == () and report.coverage.player > 185


def test_it_shows_progress_and_repeats_itself():
    scene, shares = pit().scene(), []
    first = check_level(scene, progress=lambda stage, share: "Exploring" in stage and shares.append(share))
    second = check_level(scene)
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1
    assert (first.problems, first.coverage) == (second.problems, second.coverage)


def test_it_says_that_it_stopped_and_then_names_no_trap(monkeypatch):
    monkeypatch.setattr(explorer, "MOST_TICKS", 100)
    report = check_level(pit().scene())
    assert not report.coverage.finished and report.problems == ()


def test_only_check_level_explores():
    report = check_level(pit().scene(), explore=False)
    assert report.coverage is None and report.problems == level_problems(build_level(pit().scene())) == ()
