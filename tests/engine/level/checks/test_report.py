from dataclasses import replace

import pytest
from pytest import approx

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings
from defilade.engine.level.checks import check_level
from defilade.engine.navigation import BakeSettings
from tests.scenarios.lanes import Lane


def problems_of(sketch, **settings):
    return check_level(sketch.scene(), LevelSettings(**settings)).problems


def only(problems, words):
    (problem,) = [problem for problem in problems if words in problem.message]
    return problem


def yard():
    return Sketch().floor(20, 10).marker("spawn_red", (-8, 0)).marker("spawn_blue", (8, 0))


def divided(door, sketch=None, thickness=0.3, door_at=1.0):
    """A wall across the yard, with a doorway `door` wide."""
    sketch = sketch or yard()
    south, north = door_at - door / 2 + 5, 5 - door_at - door / 2
    sketch.box("South", (0, south / 2 - 5), (thickness, south, 3))
    return sketch.box("North", (0, 5 - north / 2), (thickness, north, 3))


def flipped(scene, name):
    node = scene.scene.paths().index(name)
    parts = (replace(part, faces=part.faces[:, ::-1]) if part.node == node else part for part in scene.parts)
    return replace(scene, parts=tuple(parts), digest=scene.digest + name)


def test_a_sound_level_has_no_problems():
    sketch = divided(1.2).box("Crate", (4, 3), (1, 1, 1)).box("Crate", (4, 1.5), (1, 1, 1))
    report = check_level(sketch.box("Shed", (-5, -3), (3, 3, 2.6)).marker("site_A", (5, -2)).scene())
    assert report.problems == () and report.cover_spots > 0 and report.play_area > 100


@pytest.mark.parametrize(
    ("at", "words"), [((2, 2, 3.1), "is 3.1 m from"), ((14, 0, 0), "is 4."), ((2, 2, -5), "is 5.0 m")]
)
def test_a_spawn_off_the_ground(at, words):
    (problem,) = problems_of(yard().marker("spawn_red.002", at))
    assert problem.node == "spawn_red.002" and words in problem.message and problem.position == approx(at)


def test_a_spawn_inside_a_solid():
    (problem,) = problems_of(yard().box("Shed", (0, 0), (4, 4, 3)).marker("spawn_red.001", (0, 0)))
    assert problem.node == "spawn_red.001" and 'inside "Shed"' in problem.message


def test_spawns_and_sites_across_a_chasm():
    sketch = yard().floor(6, 6, at=(22, 0, 0), name="Isle").marker("spawn_blue.001", (22, 0))
    spawn, site = problems_of(sketch.marker("site_A", (23, 1), size=3))
    assert spawn.node == "spawn_blue.001" and "cut off" in spawn.message and '"spawn_red"' in spawn.message
    assert site.node == "site_A" and "unreachable" in site.message
    assert problems_of(sketch.marker("link_Zip", (9, 0), to=(20, 0, 0))) == ()


def test_a_site_in_a_pit_has_no_way_back():
    problems = problems_of(yard().floor(6, 6, at=(13, 0, -3), name="Pit").marker("site_A", (14, 0, -3)))
    assert only(problems, "no way back").node == "site_A"


@pytest.mark.parametrize(("width", "thickness"), [(0.3, 0.3), (0.5, 0.1), (0.6, 1.0), (0.65, 0.3)])
def test_a_doorway_too_narrow(width, thickness):
    problems = problems_of(divided(width, thickness=thickness))
    door = only(problems, "too narrow")
    assert f"{width:.2f} m wide" in door.message and door.node in ("North", "South")
    assert door.position == approx((0, 1, 0), abs=thickness / 2 + 0.1) and only(problems, "cut off")


def test_the_width_that_is_advised_is_enough_and_suits_the_body():
    assert "Widen it to 0.90 m" in only(problems_of(divided(0.5, Sketch().floor(20, 10))), "narrow").message
    assert problems_of(divided(0.9)) == ()
    assert "1.40 m" in only(problems_of(divided(0.9), body=BodyShape(radius=0.6)), "narrow").message


def test_a_door_that_a_body_just_fits_through_is_no_problem():
    assert problems_of(divided(0.8).box("Lintel", (0, 1, 2.1), (0.3, 0.8, 0.9))) == ()


def test_a_narrow_second_door_counts_only_with_a_lintel():
    sketch = divided(0.5, Sketch().floor(20, 16))
    assert problems_of(sketch) == ()
    assert only(problems_of(sketch.box("Lintel", (0, 1, 2.1), (0.3, 0.5, 0.9))), "too narrow")


def terrace(height):
    return Sketch().floor(24, 10).box("Terrace", (8, 0), (8, 10, height)).marker("spawn", (-9, 0), team="any")


def test_a_step_too_high_to_jump():
    step = only(problems_of(terrace(1.8)), "too high")
    assert step.node == "Terrace" and "1.80 m" in step.message and step.position[0] == approx(4, abs=0.2)
    assert problems_of(terrace(1.0)) == ()
    assert "1.00 m" in only(problems_of(terrace(1.0), bake=BakeSettings(links=False)), "too high").message


def test_a_roof_is_no_step_until_something_is_put_on_it():
    assert problems_of(terrace(3.5)) == ()
    assert '"site_A"' in only(problems_of(terrace(3.5).marker("site_A", (8, 0, 3.5))), "too high").message


def test_stairs_with_high_risers():
    def stairs(steps, run):
        return terrace(3.6).stairs("Stairs", (4 - run / 2, 0), (2, run, 3.6), yaw=-90, steps=steps)

    step = only(problems_of(stairs(6, 2.4)), "too high")
    assert step.node in ("Stairs", "Terrace") and "steps 0.60 m" in step.message
    assert problems_of(stairs(18, 5.4)) == ()


@pytest.mark.parametrize("seed", range(6))
def test_stairs_with_high_risers_are_named_whether_or_not_bots_can_hop_up_them(seed):
    lane = Lane(seed).box("Terrace", (8.4, 0), (12, 6, 3.6)).spawns(-8, -4)
    for step in range(6):
        lane.box("Step", (0.2 + 0.4 * step, 0), (0.4, 2, 0.6 * (step + 1)))
    assert "Lower each step to" in only(problems_of(lane.sketch), "steps 0.60 m").message


def test_a_ramp_too_steep():
    sketch = terrace(3).ramp("Ramp", (3, 0), (3, 2, 3), yaw=-90).marker("site_A", (8, 0, 3))
    ramp = only(problems_of(sketch), "too steep")
    assert ramp.node == "Ramp" and "56°" in ramp.message


def test_a_flipped_floor_among_sound_ones():
    scene = yard().floor(6, 10, at=(13, 0, 0), name="Annex").box("Roof", (13, 0, 3), (6, 10, 0.2)).scene()
    assert check_level(scene).problems == ()
    problem = only(check_level(flipped(scene, "Annex")).problems, "flipped")
    assert problem.node == "Annex" and "60 m²" in problem.message


def sheets(scene):
    """Only the top of each box, as levels made of planes have."""
    tops = [
        replace(p, faces=p.faces[(p.vertices[p.faces, 2] == p.vertices[:, 2].max()).all(axis=1)])
        for p in scene.parts
    ]
    return replace(scene, parts=tuple(tops), digest=scene.digest + "sheets")


def test_a_sheet_that_faces_down_is_a_ceiling_unless_a_marker_stands_on_it():
    sketch = yard().floor(8, 8, at=(0, 0, 3), name="Deck")
    assert check_level(flipped(sheets(sketch.scene()), "Deck")).problems == ()
    marked = flipped(sheets(sketch.marker("site_A", (0, 0, 3)).scene()), "Deck")
    assert only(check_level(marked).problems, "flipped").node == "Deck"


def test_a_level_whose_only_floor_is_flipped_says_so():
    report = check_level(flipped(sheets(yard().scene()), "Floor"))
    error, cause = report.problems
    assert report.level is None and report.geometry.triangles == 12 and report.cover_spots == 0
    assert error.severity == "error" and "no floor" in error.message and cause.node == "Floor"


def test_markers_that_do_not_match_up():
    sketch = Sketch().floor(12, 12).marker("spawn_red", (0, 0)).marker("site_A", (3, 3))
    problems = problems_of(sketch.marker("hold", (1, 1), site="B"))
    assert only(problems, '"spawn_blue"') and only(problems, 'site "B"').node == "hold"


def field():
    return yard().box("Annex", (0, 10, -1), (20, 10, 1)).box("Pillar", (0, 0), (1, 1, 3))


def test_a_plateau_that_nobody_can_climb_is_said_to_be_left_out():
    plateau = field().box("Plateau", (18, 0, 5.5), (16, 16, 0.5))
    problem = only(problems_of(plateau), "left out of the play area")
    assert problem.node == "Plateau" and "6.0 m above" in problem.message
    assert problems_of(plateau.marker("link", (9, 0, 0), to=(11, 0, 6))) == ()


def test_ground_beyond_a_gap_and_a_pit_are_left_out_for_their_own_reasons():
    assert only(problems_of(field().box("Isle", (25, 0, -1), (16, 16, 1))), "a gap parts it").node == "Isle"
    assert only(problems_of(field().box("Pit", (18, 0, -6), (16, 16, 1))), "but not back").node == "Pit"


@pytest.mark.parametrize("side", [14, 40])
def test_a_roof_is_not_missed(side):
    assert problems_of(field().box("Roof", (0, 5, 5), (side, side, 0.3))) == ()


def test_teams_that_cannot_meet_are_one_error_and_a_stray_spawn_is_a_warning():
    walled = yard().box("Wall", (0, 0), (0.3, 10, 3)).marker("spawn_red.001", (-8, 2))
    (error,) = problems_of(walled.marker("spawn_blue.001", (8, 2)))
    assert error.severity == "error" and "cut off" in error.message and "1 more" in error.message
    assert {
        p.severity
        for p in problems_of(walled.marker("spawn_blue.002", (-4, 0)).marker("spawn_red.002", (-4, 2)))
    } == {"warning"}


def test_a_site_that_cannot_be_reached_is_an_error():
    sketch = yard().marker("spawn_red.001", (2, 2, 4)).floor(6, 6, at=(22, 0, 0)).marker("site_A", (22, 0))
    assert [(p.severity, p.node) for p in problems_of(sketch)] == [
        ("warning", "spawn_red.001"),
        ("error", "site_A"),
    ]


@pytest.mark.parametrize("kind", [{"movable": True}, {"surface": "door", "locked": True}])
def test_a_gate_between_the_teams_is_no_error(kind):
    problems = problems_of(divided(2).box("Gate", (0, 1), (0.2, 2, 3), **kind).marker("site_A", (5, 0)))
    assert all(p.severity == "warning" and '"Gate"' in p.message for p in problems)


def test_a_movable_crate_does_not_excuse_a_wall():
    sketch = yard().box("Wall", (0, 0), (0.3, 10, 3)).box("Crate", (3, 0), (1, 1, 1), movable=True)
    assert only(problems_of(sketch), "cut off").severity == "error"


def test_a_ceiling_over_a_hole_is_not_a_flipped_floor():
    sketch = yard().floor(8, 8, at=(0, 9, 5), name="Vault")
    assert check_level(flipped(sheets(sketch.scene()), "Vault")).problems == ()
    sketch = yard().floor(8, 8, at=(0, 9, 0), name="Vault")
    assert only(check_level(flipped(sheets(sketch.scene()), "Vault")).problems, "flipped").node == "Vault"
