"""Push, bait and lurk: who goes when, and how far apart."""

import pytest

from defilade.components import Bomb
from defilade.systems.retake.briefing import Briefing
from defilade.systems.retake.signals import BombDefused
from defilade.systems.signals import Spotted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)
RUN_SPEED = 5.0


def times_in(s, bots, region, within):
    """When each bot first stood in the region."""
    times = {}

    def all_have():
        for bot in bots:
            if s.region_of(bot) == region:
                times.setdefault(bot.id, s.time)
        return len(times) == len(bots)

    s.eventually(all_have, within)
    return [times[bot.id] for bot in bots]


def north(bot):
    return bot.position[1]


@pytest.mark.control({"red.without": "entering_together"})
def test_first_entries_wait_for_each_other_and_go_together(retake):
    s = retake()
    near = s.spawn("red", at="west_lane", order="West", role="pusher")
    far = s.spawn("red", at="yard_east", order="East", role="pusher")
    first, second = times_in(s, [near, far], "Hall", within=11)
    assert abs(first - second) < 1


@pytest.mark.control({"red.without": "entering_together"})
def test_a_first_entry_waits_out_of_the_sites_sight(retake):
    s = retake(plain=True)
    bot = s.spawn("red", at="west_lane", order="West", role="pusher")
    s.spawn("red", at="yard_east", frozen="movement", order="East", role="pusher")
    holders = [s.spawn("blue", at=place, frozen=True) for place in ("bomb", "hall_south", "hall_east")]
    s.never(lambda: any(s.can_see(holder, bot) for holder in holders), seconds=5)
    assert s.distance(bot, "west_door") < 13


def test_nobody_waits_for_the_dead(retake):
    s = retake()
    bot = s.spawn("red", at="west_lane", order="West", role="pusher")
    late = s.spawn("red", at="yard_east", frozen="movement", order="East", role="pusher")
    s.never(lambda: s.region_of(bot) == "Hall", seconds=4.5)
    s.match.hurt(late, 100)
    s.eventually(lambda: s.region_of(bot) == "Hall", within=3.5)


@pytest.mark.control({"red.without": "baiting"})
def test_a_pusher_enters_before_a_baiter_that_started_ahead(retake):
    s = retake()
    baiter = s.spawn("red", at="west_lane", order="West", role="baiter")
    pusher = s.spawn("red", at="west_mouth", order="West", role="pusher")
    pushed, baited = times_in(s, [pusher, baiter], "Hall", within=10)
    assert baited - pushed > 1


@pytest.mark.control({"red.without": "baiting"})
def test_a_baiter_follows_about_1_6_seconds_behind(retake):
    s = retake()
    pusher = s.spawn("red", at="west_mouth", order="West", role="pusher")
    baiter = s.spawn("red", at=(-12.5, -16), order="West", role="baiter")
    s.run(2.5)
    s.always(lambda: 1.2 < (north(pusher) - north(baiter)) / RUN_SPEED < 2.0, seconds=2.5)


def test_two_pushers_go_side_by_side(retake):
    s = retake()
    bots = [s.spawn("red", at=(x, -16), order="West", role="pusher") for x in (-10.5, -12.5)]
    first, second = times_in(s, bots, "Hall", within=8)
    assert abs(first - second) < 0.8


@pytest.mark.control({"red.without": "waiting_for_followers"})
def test_a_leader_that_is_too_far_ahead_waits(retake):
    s = retake()
    pusher = s.spawn("red", at="west_mouth", order="West", role="pusher")
    baiter = s.spawn("red", at=(-12.5, -16), frozen="movement", order="West", role="baiter")
    s.run(5.5)
    assert 2.8 < (north(pusher) - north(baiter)) / RUN_SPEED < 3.7
    s.unfreeze(baiter)
    s.eventually(lambda: s.region_of(pusher) == "Hall", within=5)


@pytest.mark.control({"red.without": "waiting_for_followers"})
def test_a_leader_slows_and_does_not_stand_for_a_follower_that_is_coming(scenario):
    level = Sketch().floor(12, 130).marker("site_A", (0, 55)).marker("spawn_red", (0, -60))
    s = scenario(level, {"mode": "retake", "retake.clock": 90, "retake.site": "A"})
    order = s.match.arena.sides[0].briefing(Briefing).site("A").orders[0].name
    s.spawn("blue", at=(0, 60), frozen=True)
    leader, follower = (s.spawn("red", at=(0, y), order=order, role="pusher") for y in (-35, -60))
    s.run(0.7)
    s.always(lambda: 1 < leader.body.velocity[1] < 2, seconds=1.5)
    s.eventually(lambda: s.distance(leader, follower) < 16, within=2)


@pytest.mark.control({"red.without": "lurking"})
def test_a_lurker_waits_until_an_enemy_has_been_seen(retake):
    s = retake(plain=True)
    lurker = s.spawn("red", at="east_lane", order="East", role="baiter")
    scout = s.spawn("red", at=(-11, 8), facing="west_end", frozen=True, order="West", role="pusher")
    enemy = s.spawn("blue", at="nook", frozen=True)
    s.never(lambda: s.distance(lurker, "east_door") < 5, seconds=5)
    s.teleport(enemy, "west_end")
    s.eventually(lambda: s.events(Spotted, bot=scout), within=0.5)
    s.eventually(lambda: s.region_of(lurker) == "Hall", within=5)


def test_a_pusher_that_is_alone_does_not_lurk(retake):
    s = retake(plain=True)
    bot = s.spawn("red", at="east_lane", order="East", role="pusher")
    s.spawn("blue", at="nook", frozen=True)
    s.eventually(lambda: s.region_of(bot) == "Hall", within=5.5)


@pytest.mark.control({"red.without": "minding_the_clock"})
@pytest.mark.parametrize(
    ("personality", "mate"), [("baiter", None), ("pusher", "East"), ("pusher", "West"), ("baiter", "West")]
)
@pytest.mark.seeds(1)
def test_the_clock_overrides_all_waiting(retake, personality, mate):
    """Lurking, waiting at the start, waiting for a follower and baiting, in that order."""
    s = retake()
    s.world.resource(Bomb).clock = 22
    bot = s.spawn("red", at=(-11, 3), order="West", role=personality)
    s.spawn("blue", at="nook", frozen=True)
    if mate:
        s.spawn("red", at=f"yard_{mate}", frozen=True, order=mate, role="pusher")
    s.never(lambda: s.region_of(bot) == "Hall", seconds=3)
    s.eventually(lambda: s.events(BombDefused, bot=bot), within=12)


@pytest.mark.control({"red.without": "baiting"})
def test_a_baiter_keeps_behind_its_pusher_in_a_fight(retake):
    s = retake({"red.cover": False})
    pusher = s.spawn("red", at="west_lane", facing="west_end", frozen="trigger", order="West", role="pusher")
    baiter = s.spawn("red", at=(-12.5, -4), facing="west_end", frozen="trigger", order="West", role="baiter")
    enemy = s.spawn("blue", at="west_end", frozen=True)
    s.eventually(lambda: pusher.threat and baiter.threat, within=1)
    s.teleport(enemy, "hall_south")
    s.run(2)
    assert north(pusher) > 3
    assert north(pusher) - north(baiter) > 5
