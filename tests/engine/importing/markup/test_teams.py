"""Markers of teams other than red and blue."""

import math

import pytest

from defilade.components.teams import USUAL_TEAMS
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.level.checks import level_problems
from defilade.systems import Match


def imported(name, **properties):
    scene = Sketch().floor(9, 9).marker(name, (0, 0), **properties).scene()
    return scene.markers[0], " ".join(problem.message for problem in scene.problems)


@pytest.mark.parametrize("team", USUAL_TEAMS)
@pytest.mark.parametrize("name", ["spawn_{}.002", "{} Spawn", "Spawn{}2"])
def test_a_spawns_name_gives_any_usual_team(name, team):
    marker, warnings = imported(name.format(team.title()))
    assert (marker.team, warnings) == (team, "")


@pytest.mark.parametrize(
    ("name", "properties", "team", "warning"),
    [
        ("spawn", {"team": "Green"}, "green", ""),
        ("spawn", {"team": "wolves"}, "wolves", ""),
        ("spawn", {"team": "rde"}, None, 'Did you mean "red"?'),
        ("spawn_gren", {}, None, 'Did you mean "green"?'),
        ("spawn_wolves", {}, None, "team = wolves"),
        ("hold_White_House", {}, None, ""),
    ],
)
def test_any_word_may_be_a_team_but_a_slip_is_pointed_out(name, properties, team, warning):
    marker, warnings = imported(name, **properties)
    assert marker.team == team and warning in warnings and bool(warnings) == bool(warning)


def test_a_third_teams_spawn_is_used_only_when_that_team_plays():
    sketch, places = Sketch().floor(30, 30), {"red": (-12, -12, 0), "blue": (12, -12, 0), "green": (0, 12, 0)}
    for team, place in places.items():
        sketch.marker(f"spawn_{team}", place)
    level = build_level(sketch.scene())
    assert not list(level_problems(level))
    for settings, teams in (({}, 2), ({"green.bots": 1}, 3)):
        bots = Match(level, {"red.bots": 1, "blue.bots": 1} | settings).bots
        assert [math.dist(bot.position, places[bot.team]) < 1 for bot in bots] == [True] * teams


@pytest.mark.parametrize(("settings", "warnings"), [({}, 1), ({"teams.CT.bots": 1}, 0)])
def test_the_spawn_of_a_team_that_is_not_playing_is_open_to_all(settings, warnings):
    sketch = Sketch().floor(30, 30).marker("spawn_red", (-12, -12, 0)).marker("spawn", (0, 9, 0), team="CT")
    match = Match(build_level(sketch.scene()), {"red.bots": 1, "blue.bots": 1} | settings)
    assert math.dist(match.bots[-1].position, (0, 9, 0)) < 1
    assert sum('the team "ct"' in problem.message for problem in match.problems) == warnings
