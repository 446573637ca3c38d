"""The benchmarks run and report. Their figures are not judged here, since this machine may be busy."""

import json

from typer.testing import CliRunner

from defilade.engine.importing import import_scene
from defilade.tools.bench.duels import kill_share
from defilade.tools.bench.figure import Figure
from defilade.tools.bench.learning import steps_on
from defilade.tools.bench.town import Town
from defilade.tools.cli.app import app
from defilade.tools.cli.bench import describe


def test_a_figure_is_judged_by_its_ratio_to_its_peer():
    assert Figure("Tick", 30, "ms", "a bare update", 5, at_most=7).holds
    assert Figure("Tick", 30, "ms", "a bare update", 4, at_most=7).holds is False
    assert Figure("Wins", 10, "%", at_most=80, at_least=20).holds is False
    assert Figure("Think", 10, "µs").holds is None
    assert describe(Figure("Tick", 30, "ms", "a bare update", 4, at_most=7)) == (
        "MISS Tick: 30 ms, 7.50 × a bare update (4 ms); target at most 7"
    )


def test_the_town_has_an_obstacle_to_every_sixty_square_metres_and_faces_outwards(tmp_path):
    town = Town(60, tmp_path)
    assert import_scene(town.path).geometry.triangles == 12 * (60 + 1)
    assert town.level.navmesh.polygons.size.sum() > 60 * 60 * 0.6


def test_a_quick_run_gives_each_figure_beside_its_peer():
    result = CliRunner().invoke(
        app, ["bench", "tick", "rays", "paths", "bake", "brains", "--quick", "--json"]
    )
    figures = json.loads(result.stdout)["timing"]["figures"]
    peers = {figure["beside"] for figure in figures}
    assert {"a bare DetourCrowd update", "bare Detour", "bare Recast on one", "the state machine"} <= peers
    assert all(figure["value"] > 0 for figure in figures)


def test_what_recording_and_barrels_cost_is_measured_beside_the_same_without():
    result = CliRunner().invoke(app, ["bench", "recording", "stalls", "barrels", "--quick", "--json"])
    figures = json.loads(result.stdout)["timing"]["figures"]
    assert [figure["beside"] for figure in figures] == ["unrecorded", *["the median tick"] * 4, "crates"]
    assert "15 barrels go off" in figures[-1]["work"]


def test_an_environments_step_is_measured_beside_the_same_ticks_of_a_plain_match(tmp_path):
    (figure,) = steps_on(Town(25, tmp_path).level, "tactical", 1)
    assert (figure.beside, figure.at_most) == ("its 9 plain ticks", 1.3) and figure.measure > 0


def test_a_duel_is_played_from_both_sides(tmp_path):
    level = Town(25, tmp_path).level
    teams = {"red.bots": 2, "blue.bots": 2}
    duel = kill_share(level, {"difficulty": "expert"}, {"difficulty": "easy"}, [1], 20, teams)
    mirrored = kill_share(level, {"difficulty": "easy"}, {"difficulty": "expert"}, [1], 20, teams)
    assert (duel.kills, duel.conceded) == (mirrored.conceded, mirrored.kills)
    assert duel.kills > duel.conceded
