import math

import numpy as np
import pytest

from defilade.systems import Match
from defilade.systems.signals import Died
from defilade.tools.playtest import Results, Thresholds
from defilade.tools.playtest.observing import find_stuck, observe


def test_deaths_kills_and_presence_are_where_they_happened(variant, yard):
    made, fallen = variant(yard(fair=False), seconds=8), []
    match = Match(made.level, made.settings)
    match.connect(Died, lambda died: fallen.append(match.arena.bots[died.bot].position))
    seen = observe(match, made.seconds, None)
    assert fallen and np.allclose([place[1:] for place in seen.deaths], fallen, atol=0.01)
    assert len(seen.kills) == sum(team["kills"] for team in seen.result["teams"].values())
    assert [place[0] for place in seen.contacts] in ([0, 1], [1, 0]) and not seen.stuck

    presence = Results(made, True, {1: seen}, []).places("presence")
    red, blue = (presence[presence[:, 0] == team] for team in (0, 1))
    assert 16 < presence[:, 4].sum() < 32
    assert np.average(red[:, 2], weights=red[:, 4]) < 0 < np.average(blue[:, 2], weights=blue[:, 4])


@pytest.mark.parametrize("is_held", [True, False])
def test_a_bot_that_cannot_move_is_stuck(variant, is_held):
    made = variant(None, {"red.bots": 1, "blue.bots": 0})
    match = Match(made.level, made.settings)
    (bot,) = match.bots
    place, bot.restraints.mind = bot.position, True
    bot.walk_to((0, 5, 0), pace=0.4)
    if is_held:
        match.add_system(lambda world: setattr(bot.transform, "position", place), "move")
    results = Results(made, True, {4: observe(match, 7, None)}, [])
    assert [(s["seed"], s["bot"]) for s in results.stuck] == [(4, "Red 1")] * is_held
    assert all(math.dist(spell["position"], place) < 0.1 for spell in results.stuck)
    assert len(Thresholds(max_stuck=0).breaches(results)) == is_held


@pytest.mark.parametrize(
    ("x", "walking", "spells"),
    [
        (lambda t: np.sin(t * 2), lambda t: t >= 0, 1),  # to and fro
        (lambda t: 0 * t, lambda t: t >= 0, 1),  # counted once, though both rules find it
        (lambda t: 0 * t, lambda t: t % 4 < 3, 0),  # stands by choice now and then
        (lambda t: t, lambda t: t >= 0, 0),
    ],
)
def test_what_counts_as_stuck(x, walking, spells):
    number = np.arange(120)
    position = np.outer(x(number / 6), (1, 0, 0))
    goal = np.tile((50.0, 0, 0), (120, 1))
    assert len(find_stuck(number, 0 * number, position, goal, walking(number / 6), 1 / 6)) == spells
