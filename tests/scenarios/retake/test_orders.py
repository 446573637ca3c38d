"""Attackers take an order and follow it."""

import pytest

from defilade.components import Bomb
from defilade.systems.retake.signals import DefuseStarted

pytestmark = pytest.mark.seeds(2)


@pytest.mark.control({"red.without": "following_orders"})
def test_an_attacker_follows_its_order_though_another_way_is_shorter(retake):
    s = retake()
    bot = s.spawn("red", at="yard_east", order="West", role="pusher")
    s.eventually(lambda: s.region_of(bot) in ("West", "East"), within=6)
    assert s.region_of(bot) == "West"
    s.eventually(lambda: s.distance(bot, "west_door") < 2, within=9)
    s.eventually(lambda: s.distance(bot, "bomb") < 1.3, within=4)


@pytest.mark.parametrize(("start", "door"), [("yard_west", "west_door"), ("east_lane", "east_door")])
def test_an_attacker_takes_the_order_that_is_shortest_from_where_it_stands(retake, start, door):
    s = retake()
    bot = s.spawn("red", at=start)
    s.eventually(lambda: s.region_of(bot) == "Hall", within=11)
    assert s.distance(bot, door) < 2


@pytest.mark.control({"red.without": "splitting_up"})
@pytest.mark.control({"red.teamwork": False})
def test_a_team_that_starts_together_splits_over_both_ways(retake):
    s = retake()
    bots = [s.spawn("red", at=(x, -23)) for x in (-6, -5, -4)]
    s.eventually(lambda: {s.region_of(bot) for bot in bots} == {"West", "East"}, within=6)


def test_attackers_who_start_apart_each_keep_to_the_nearest_order(retake):
    s = retake({"retake.baiters": 0})
    bots = [s.spawn("red", at=place) for place in ("west_mouth", "west_lane")]
    s.eventually(lambda: all(s.region_of(bot) == "Hall" for bot in bots), within=9)
    assert all(x < 1 for bot in bots for x, _, _ in s.trails[bot.id])


@pytest.mark.control({"red.without": "minding_the_clock"})
def test_an_attacker_gives_up_an_order_that_the_clock_has_no_time_for(retake):
    s = retake()
    s.world.resource(Bomb).clock = 14
    bot = s.spawn("red", at="east_lane", order="West", role="pusher")
    s.eventually(lambda: s.events(DefuseStarted, bot=bot), within=7)


def test_an_attacker_takes_up_its_order_again_after_a_fight(retake):
    s = retake({"red.cover": False})
    bot = s.spawn("red", at="west_mouth", facing="west_end", order="West", role="pusher")
    enemy = s.spawn("blue", at="west_lane", frozen=True)
    s.eventually(lambda: not enemy.alive, within=4)
    s.eventually(lambda: s.distance(bot, "west_door") < 2, within=8)


@pytest.mark.control({"retake.orders": ""})
def test_attackers_follow_an_order_from_a_file(retake, tmp_path):
    path = tmp_path / "orders.toml"
    path.write_text('format = 1\n[sites.A.orders.Scenic]\nregions = ["West", "west_end", "Hall"]\n')
    s = retake({"retake.orders": str(path)})
    bot = s.spawn("red", at="west_lane")
    s.eventually(lambda: s.distance(bot, "west_end") < 2.5, within=7)
    s.eventually(lambda: s.distance(bot, "bomb") < 1.3, within=7)
