"""Seeing is one question and hitting another: glass, and foliage with bots inside it."""

import pytest

from defilade.systems.signals import PropDestroyed, Shot, Spotted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

BULLETPROOF = {"concealment": 0, "protection": 1}


def across(scenario, level, settings=None, **options):
    s = scenario(level, settings)
    bot = s.spawn("red", at=(0, -8), facing=0, **options)
    return s, bot, s.spawn("blue", at=(0, 8), facing=180, frozen=True)


def wasted(s):
    return sum(abs(shot.end[1]) < 0.06 for shot in s.events(Shot))


@pytest.mark.control({"red.without": "going_round_glass"})
@pytest.mark.parametrize("brain", ["tree", "fsm"])
def test_a_bot_goes_round_bulletproof_glass(scenario, brain):
    level = Sketch().floor(30, 30).box("Pane", (0, 0, 0), (20, 0.1, 3), **BULLETPROOF)
    s, _, enemy = across(scenario, level, {"red.brain": brain})
    s.eventually(lambda: not enemy.alive, within=9)
    assert wasted(s) <= 3


@pytest.mark.control({"red.without": "going_round_glass"})
def test_it_leaves_an_enemy_that_is_sealed_off(scenario):
    level = Sketch().floor(30, 40).box("Pane", (0, 0, 0), (32, 0.1, 3), **BULLETPROOF)
    s, bot, _ = across(scenario, level.marker("spawn_red", (0, -8)).marker("spawn_blue", (0, 8)))
    s.never(lambda: s.events(Shot), seconds=6)
    s.eventually(lambda: s.distance(bot, (0, 0)) > 8, within=10)


def test_it_aims_at_the_head_that_shows_over_a_glass_screen(scenario):
    level = Sketch().floor(30, 30).box("Screen", (0, 7, 0), (6, 0.1, 1.45), **BULLETPROOF)
    s, bot, enemy = across(scenario, level, frozen="movement")
    s.eventually(lambda: bot.aim.engaged, within=1)
    assert bot.aim.point[2] == pytest.approx(enemy.eye[2], abs=0.02)
    s.eventually(lambda: s.events(Shot, victim=enemy), within=6)


def test_it_fires_on_the_enemy_that_it_can_hit_before_a_nearer_one_that_it_cannot(scenario):
    level = Sketch().floor(30, 40).box("Pane", (0, 0, 0), (3, 0.1, 3), **BULLETPROOF)
    s, bot, _ = across(scenario, level, frozen="movement")
    exposed = s.spawn("blue", at=(9, 12), frozen=True)
    s.eventually(lambda: s.events(Shot, bot=bot, victim=exposed), within=2.5)
    assert not wasted(s)


def test_it_shoots_through_a_pane_that_breaks(scenario):
    level = Sketch().floor(30, 30).box("Pane", (0, 0, 0), (20, 0.1, 3), destructible=True, **BULLETPROOF)
    s, _, enemy = across(scenario, level, frozen="movement")
    s.in_order(lambda: s.events(PropDestroyed), lambda: not enemy.alive, within=10)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("looker", "target", "seen"),
    [
        ((0, -5), (0, 5), False),
        ((0, -0.7), (0, 0.7), True),
        ((0, -12), (0, 5), False),
        ((9, -9), (9, 9), True),
    ],
    ids=["both inside", "both inside and close", "one inside", "both beside it"],
)
def test_foliage_conceals_those_inside_it(scenario, looker, target, seen):
    s = scenario(Sketch().floor(30, 30).box("Maize", (0, 0, 0), (14, 14, 2.6), surface="foliage"))
    bot = s.spawn("red", at=looker, facing=0, frozen=True)
    s.spawn("blue", at=target, frozen=True)
    s.run(0.5)
    assert bool(s.events(Spotted, bot=bot)) == seen


@pytest.mark.seeds(1)
def test_foliage_that_is_destroyed_conceals_nobody(scenario):
    level = (
        Sketch().floor(30, 30).box("Maize", (0, 0, 0), (14, 20, 2.6), surface="foliage", destructible=True)
    )
    s, bot, _ = across(scenario, level, frozen=True)
    s.never(lambda: s.events(Spotted, bot=bot), seconds=0.5)
    s.match.destroy("Level/Maize")
    s.eventually(lambda: s.events(Spotted, bot=bot), within=0.5)
