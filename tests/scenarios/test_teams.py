"""Teams are data: any number, each with its own enemies."""

import pytest

from defilade.engine import InputError
from defilade.systems import Settings
from defilade.systems.modes.catalogue import MODES
from defilade.systems.signals import Died, RoundEnded, Shot
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

THREE = {"green.bots": 0}


def duel(scenario, settings, first, second):
    s = scenario(Sketch().floor(20, 30), THREE | settings)
    pair = s.spawn(first, at=(0, -6), facing=0), s.spawn(second, at=(0, 6), facing=180)
    for bot in pair:
        s.freeze(bot, "movement")
        bot.health.invulnerable = True
    s.run(1.5)
    return [bool(s.events(Shot, bot=bot)) for bot in pair]


@pytest.mark.parametrize(
    ("settings", "first", "second", "fire"),
    [
        ({}, "red", "green", [True, True]),
        ({}, "blue", "green", [True, True]),
        ({"green.enemies": "red"}, "blue", "green", [False, False]),
        ({"green.enemies": "red"}, "red", "green", [True, True]),
        ({"green.enemies": "none", "red.enemies": "green"}, "red", "green", [True, False]),
        ({"teams.wolves.bots": 0}, "wolves", "blue", [True, True]),
    ],
)
def test_a_team_fires_on_its_enemies_and_on_nobody_else(scenario, settings, first, second, fire):
    assert duel(scenario, settings, first, second) == fire


@pytest.mark.seeds(1)
def test_three_teams_start_apart_and_each_scores(scenario):
    s = scenario("courtyard", {f"{team}.bots": 3 for team in ("red", "blue", "green")} | {"respawn_delay": 3})
    bots = s.match.bots
    assert min(s.distance(a, b) for a in bots for b in bots if a.team != b.team) > 10
    s.eventually(lambda: all(team["kills"] for team in s.match.result()["teams"].values()), within=90)
    assert sum(team["kills"] for team in s.match.result()["teams"].values()) <= len(s.events(Died))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mode", MODES)
def test_a_third_team_fights_in_every_mode(scenario, mode):
    s = scenario("three-lanes", {"mode": mode, "red.bots": 2, "blue.bots": 2, "green.bots": 2})
    greens = [bot for bot in s.match.bots if bot.team == "green"]
    s.eventually(lambda: any(s.events(Shot, bot=bot) for bot in greens), within=90)


def test_a_round_goes_on_until_no_enemies_are_left(scenario):
    s = scenario(Sketch().floor(40, 40), THREE | {"mode": "assault", "green.enemies": "red"})
    red, blue, green = (s.spawn(team, frozen=True) for team in ("red", "blue", "green"))
    s.match.hurt(blue, 1000, by=red)
    s.never(lambda: s.events(RoundEnded), seconds=0.5)
    s.match.hurt(red, 1000, by=green)
    s.eventually(lambda: s.events(RoundEnded, winner="green", reason="eliminated"), within=0.5)


def test_teams_take_colours_that_differ():
    settings = Settings().with_values({"teams.wolves.bots": 1, "green.bots": 1, "blue.colour": "#102030"})
    colours = [settings.team_colour(team) for team in settings.team_names]
    assert len(set(colours)) == 4
    assert colours[1] == pytest.approx((16 / 255, 32 / 255, 48 / 255), abs=1e-3)
    assert Settings().with_values(settings.changes()) == settings


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"red.enemies": "geen", "green.bots": 1}, r"red\.enemies.*green"),
        ({"red.colour": "reddish"}, r"red\.colour.*#rrggbb"),
        ({"teams.squad.bots": 1}, 'cannot be called "squad"'),
    ],
)
def test_a_mistake_in_a_team_is_named(values, said):
    with pytest.raises(InputError, match=said):
        Settings().with_values(values)
