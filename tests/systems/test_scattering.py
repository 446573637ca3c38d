"""Where scattered bots start and respawn."""

import math

import numpy as np
import pytest

from defilade.systems import Match
from defilade.tools.testing import Sketch

SCATTERED = {"spawn": "scattered"}


def plain():
    return Sketch().floor(150, 150).box("Wall", (0, -40, 0), (150, 0.5, 4)).box("Crate", (0, 0, 0), (1, 1, 1))


def respawns(s, bot, count=300):
    return [s.match.mode.spawn_point(bot)[0] for _ in range(count)]


@pytest.mark.control({"spawn_leeway": 0})
def test_a_bot_does_not_respawn_beside_an_enemy_that_its_team_has_seen(scenario):
    s = scenario(plain(), SCATTERED)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    enemy = s.spawn("blue", at=(0, 30), frozen=True)
    s.run(1)
    assert min(math.dist(place, enemy.position) for place in respawns(s, bot)) > 12


def test_an_enemy_that_nobody_has_seen_has_no_say(scenario):
    def places(lurker):
        s = scenario(plain(), SCATTERED)
        bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
        s.spawn("blue", at=(0, 30), frozen=True)
        s.spawn("blue", at=lurker, frozen=True)
        s.run(1)
        return respawns(s, bot, 60)

    assert places((-50, -39)) == places((50, -39))


@pytest.mark.seeds(2)
@pytest.mark.control({"spawn_leeway": 0})
def test_each_team_starts_all_over_the_play_area_but_not_on_top_of_the_other(scenario):
    s = scenario(Sketch().floor(150, 150).box("Crate", (0, 0, 0), (1, 1, 1)), SCATTERED)
    match = Match(s.match.level, s.match.settings.with_values({"red.bots": 100, "blue.bots": 100}))
    red, blue = (np.array([bot.position[:2] for bot in side.bots]) for side in match.arena.sides)
    for team in (red, blue):
        assert np.histogram2d(*team.T, bins=2, range=[(-75, 75)] * 2)[0].min() >= 8
    assert np.median(np.linalg.norm(red[:, None] - blue, axis=2).min(axis=1)) > 15
