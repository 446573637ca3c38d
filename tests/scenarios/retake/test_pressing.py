"""Attackers keep gaining ground, and keep out of each other's way."""

from itertools import combinations

import pytest

from defilade.components import Bomb
from defilade.systems.signals import CoverClaimed
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)
UNARMED = {"kinds.rifleman.grenades": 0}


def sentry(s, at, facing="west_mouth"):
    """A defender that stays where it is and keeps firing."""
    s.world.resource(Bomb).clock = 70
    return s.spawn("blue", at=at, facing=facing, frozen="movement", invulnerable=True)


@pytest.mark.control({"red.without": "pressing_on"})
def test_the_wounded_do_not_hide_by_their_spawn_while_the_bomb_ticks(retake):
    s = retake({**UNARMED, "combat.heal_rate": 0})
    enemy = sentry(s, (-11, -8))
    bots = [s.spawn("red", at=(x, -20), facing=enemy, health=30, invulnerable=True) for x in (-9, -10.5)]
    s.eventually(lambda: all(s.events(CoverClaimed, bot=bot) for bot in bots), within=3)
    s.teleport(enemy, "hall_south")
    s.eventually(lambda: all(bot.position[1] > -8 for bot in bots), within=12)


@pytest.mark.control({"red.without": "crossing_open_ground"})
def test_an_attacker_that_starts_in_view_of_the_site_runs_for_dead_ground(retake):
    s = retake(UNARMED)
    enemy = sentry(s, (-11, 7))
    bot = s.spawn("red", at=(-12, -21), facing=enemy, order="East", role="pusher", invulnerable=True)
    s.eventually(lambda: s.distance(bot, "east_mouth") < 4, within=5.5)


@pytest.mark.control({"red.without": "trying_another_way"})
def test_three_do_not_queue_behind_one_container(retake, hall):
    hall.box("Container", (-11.5, -13, 0), (2.5, 3, 2.6))
    s = retake(UNARMED)
    enemy = sentry(s, (-9, 4))
    bots = [
        s.spawn("red", at=(-9, y), facing=enemy, order="West", role="pusher", invulnerable=True)
        for y in (-15, -16.5, -18)
    ]
    s.eventually(lambda: any(s.region_of(bot) == "East" for bot in bots), within=15)
    assert any(bot.position[0] < 0 for bot in bots)


@pytest.mark.control({"red.without": "keeping_apart"})
def test_a_party_on_one_road_strings_out(scenario):
    lane = Sketch().floor(6, 90).marker("site_A", (0, 40)).marker("spawn_red", (0, -40))
    s = scenario(lane.box("Screen", (0, 43, 0), (4, 0.4, 3)), {"mode": "retake", "retake.clock": 70})
    s.spawn("blue", at=(0, 44), frozen=True)
    bots = [s.spawn("red", at=(x, -40), role="pusher") for x in (-2, -0.7, 0.7, 2)]
    s.eventually(lambda: min(bot.position[1] for bot in bots) > -25, within=13)
    assert sum(s.distance(one, other) < 3.5 for one, other in combinations(bots, 2)) <= 1


def test_five_attackers_use_every_one_of_three_ways(scenario):
    s = scenario("three-lanes", {"mode": "retake", "retake.site": "A", "retake.clock": 60})
    bots = [s.spawn("red", at=(x, -29)) for x in (-3, -1.5, 0, 1.5, 3)]
    seen = set()
    s.eventually(
        lambda: seen.update(map(s.region_of, bots)) or {"Long", "Short", "West Lane"} <= seen, within=26
    )
