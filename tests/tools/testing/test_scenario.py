import pytest
from pytest import approx

from defilade.components import Move
from defilade.engine import InputError
from defilade.systems.brains.membership import ROLE
from defilade.systems.retake.planning import plan_retake
from defilade.systems.signals import Shot
from defilade.tools.testing import Scenario, Sketch

YARD = Sketch().floor(16, 16).box("Wall", (5, 0), (4, 0.5, 3)).marker("post", (0, 5))


@pytest.fixture
def s():
    return Scenario(YARD, record=False)


def test_claims_hold_and_fail_at_the_right_tick(s):
    assert s.eventually(lambda: s.time >= 0.1, within=0.1) == approx(0.1)
    s.always(lambda: s.time < 0.21, seconds=0.1)
    with pytest.raises(AssertionError, match=r"At 0.30 s this was True.*s.time > 0.29"):
        s.never(lambda: s.time > 0.29, seconds=0.1)
    with pytest.raises(AssertionError, match="this was False"):
        s.always(lambda: s.time > 0.31, seconds=1)
    with pytest.raises(AssertionError, match="Not within"):
        s.eventually(lambda: s.time > 0.41, within=0.1)
    with pytest.raises(InputError, match="-1"):
        s.never(lambda: s.time, seconds=-1)


def test_in_order_minds_the_order(s):
    def after(time):
        return lambda: s.time >= time

    assert s.in_order(after(0.1), after(0.1), after(0.2), within=1) == approx([0.1, 0.1, 0.2])
    with pytest.raises(AssertionError, match="came before"):
        s.in_order(after(0.4), after(0.3), within=1)
    with pytest.raises(AssertionError, match="claim 2"):
        s.in_order(after(0), after(9), within=0.1)


def test_places_are_names_paths_bots_or_numbers(s):
    bot = s.spawn("red", at="POST", facing=(-5, 5))
    assert s.place(bot) == approx(s.place("Level/post"), abs=0.01) and bot.transform.yaw == approx(90)
    assert not s.can_see(s.spawn("blue", at=(5, -3)), s.spawn("red", at=(5, 3)))
    with pytest.raises(InputError, match='Did you mean "post"'):
        s.place("ost")


@pytest.mark.parametrize(("frozen", "fires", "moves"), [("movement", True, False), ("trigger", False, True)])
def test_freezing_stops_only_what_it_names(s, frozen, fires, moves):
    bot = s.spawn("red", at=(0, -5), facing="post", frozen=frozen, health=40)
    s.spawn("blue", at="post", frozen=True, invulnerable=True)
    s.run(2)
    assert (bool(s.events(Shot, bot=bot)), s.distance(bot, (0, -5)) > 0.1) == (fires, moves)


def test_a_forced_order_is_obeyed(s):
    s.force_order(bot := s.spawn("red", at=(0, -5)), Move(s.place("post")))
    s.run(3)
    s.always(lambda: s.distance(bot, "post") < 1, seconds=3)


@pytest.mark.parametrize("forced", [0, 1, 2])
def test_a_forced_role_is_kept(s, forced):
    bots = [s.spawn("red", at=(x, -5)) for x in (-2, 0, 2)]
    s.force_role(bots[forced], "Flanker")
    s.run(1)
    assert bots[forced].blackboard[ROLE] == "flanker"


def test_a_forced_retake_order_picks_the_way_in():
    level = Sketch().floor(30, 40).box("Block", (0, 0), (16, 6, 3)).marker("site_A", (0, 14))
    level.marker("spawn_red", (0, -17))

    def side_taken(number):
        s = Scenario(level, {"mode": "retake"}, record=False)
        bot = s.spawn("red")
        s.force_order(bot, plan_retake(s.level).sites["A"].orders[number].name)
        s.eventually(lambda: bot.position[1] > 0, within=12)
        return bot.position[0] > 0

    assert side_taken(0) != side_taken(1)


def test_scenarios_share_a_bake(s):
    assert Scenario(YARD).level is s.level
