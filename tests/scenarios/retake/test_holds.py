"""Defenders take a hold and watch its choke."""

from itertools import combinations

import pytest

from defilade.components import NO_SPOT
from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.retake.tasks import order_of

pytestmark = pytest.mark.seeds(2)


def looks_at(s, bot, place, within=15):
    return abs(turn(bot.transform.yaw, yaw_towards(bot.position, s.place(place)))) < within


def sees(s, bot, place):
    x, y, z = s.place(place)
    return bot.has_line(bot.eye, (x, y, z + 1.6))


@pytest.mark.control({"blue.without": "holding"})
def test_a_pusher_holds_close_to_the_door(retake):
    s = retake(plain=True)
    bot = s.spawn("blue", at="hall_east", order="West", role="pusher")
    s.run(4)
    s.always(lambda: s.distance(bot, "west_door") < 7 and sees(s, bot, "west_door"), seconds=2)


@pytest.mark.control({"blue.without": "holding"})
def test_a_baiter_holds_well_back_with_the_bomb_in_view(retake):
    s = retake(plain=True)
    bot = s.spawn("blue", at="west_door", order="West", role="baiter")
    s.run(4)
    s.always(lambda: s.distance(bot, "west_door") > 10, seconds=2)
    assert s.region_of(bot) == "Hall" and sees(s, bot, "west_door") and sees(s, bot, "bomb")


@pytest.mark.parametrize("side", ["west", "east"])
def test_a_defender_takes_the_nearest_hold(retake, side):
    s = retake(plain=True)
    bot = s.spawn("blue", at=f"hall_{side}")
    s.run(3)
    assert s.distance(bot, f"{side}_door") < 7


@pytest.mark.control({"blue.teamwork": False})
def test_a_second_defender_takes_the_hold_that_has_no_holder(retake):
    s = retake({"retake.baiters": 0}, plain=True)
    s.spawn("blue", at="hall_east", order="East")
    second = s.spawn("blue", at=(5, 20))
    s.run(4)
    assert order_of(second).name == "West" and s.distance(second, "west_door") < 7


@pytest.mark.control({"blue.without": "doubling_up"})
def test_spare_defenders_double_up_from_another_angle(retake):
    s = retake({"retake.baiters": 0}, plain=True)
    bots = [s.spawn("blue", at=(x, 19)) for x in (-3, -1, 1, 3)]
    s.run(4)
    for name, door in (("West", "west_door"), ("East", "east_door")):
        pair = [bot for bot in bots if order_of(bot).name == name]
        assert len(pair) == 2 and all(sees(s, bot, door) for bot in pair)
        assert abs(turn(*(yaw_towards(s.place(door), bot.position) for bot in pair))) > 25
    assert all(s.distance(a, b) > 2 for a, b in combinations(bots, 2))


@pytest.mark.control({"blue.without": "watching_chokes"})
def test_a_holder_keeps_its_aim_on_the_choke(retake):
    s = retake({"blue.without": "watching_danger"}, plain=True)
    bot = s.spawn("blue", at="bomb", order="West", role="baiter")
    s.spawn("red", at="nook", frozen=True)
    s.run(4.5)
    s.always(lambda: looks_at(s, bot, "west_door"), seconds=3)


def test_a_marked_hold_replaces_the_derived_one(retake, hall):
    hall.marker("hold_Corner", (5, 23), style="aggressive", site="A").marker("choke_Gate", (-11, 4))
    s = retake()
    bots = [s.spawn("blue", at=(x, 19), role="pusher") for x in (-1, 1)]
    s.eventually(lambda: any(s.distance(bot, "hold_Corner") < 0.3 for bot in bots), within=4)


@pytest.mark.control({"blue.without": "supporting"})
def test_a_defender_leaves_its_hold_for_a_teammates_fight(retake):
    s = retake(plain=True)
    helper = s.spawn("blue", at="hall_east", order="East", role="pusher")
    s.spawn("blue", at="west_end", facing="west_lane", frozen=True)
    enemy = s.spawn("red", at=(-12, 6), frozen=True, invulnerable=True)
    s.eventually(lambda: s.can_see(helper, enemy), within=7)


@pytest.mark.control({"blue.without": "minding_the_flank"})
def test_a_baiter_stays_while_a_missing_enemy_could_come_its_way(retake):
    s = retake(plain=True)
    holder = s.spawn("blue", at="hall_east", order="East", role="baiter")
    s.spawn("blue", at="west_end", facing="west_lane", frozen=True)
    seen, _ = (s.spawn("red", at=(x, -31), frozen=True, invulnerable=True) for x in (-11, -9))
    s.run(6)
    hold = holder.position
    s.teleport(seen, (-12, 6))
    s.always(lambda: s.distance(holder, hold) < 1, seconds=2)


@pytest.mark.control({"blue.without": "standing_ground"})
def test_a_defender_under_fire_in_the_open_shoots_back_from_where_it_is(retake, hall):
    hall.box("Crate", (4, 21, 0), (1.5, 1.5, 1.2))
    s = retake({"blue.without": "strafing"}, plain=True)
    bot = s.spawn("blue", at=(-1, 20), facing="west_door", invulnerable=True)
    enemy = s.spawn("red", at="west_door", facing=bot, frozen="movement", invulnerable=True)
    s.eventually(lambda: bot.under_fire, within=2)
    s.always(lambda: bot.claim.spot == NO_SPOT and s.can_see(bot, enemy), seconds=1.2)
