"""Cover for a bot that knows only what it sees."""

import pytest

from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.cover.from_sight import LAST_FAN
from defilade.systems.signals import CoverClaimed
from defilade.tools.testing import Sketch

EASY = {"red.difficulty": "easy", "red.teamwork": False, "combat.heal_rate": 0}
FROM_THE_MAP = {"red.cover_from_sight": False}


def wounded(scenario, level, enemy_at=(0, 24), settings=None):
    s = scenario(level, EASY | {"red.without": "patrolling"} | (settings or {}))
    bot = s.spawn("red", at=(0, 0), facing=enemy_at, health=40)
    return s, bot, s.spawn("blue", at=enemy_at, frozen=True, invulnerable=True)


@pytest.mark.control({"cover.fan_step": 100})
@pytest.mark.parametrize(("distance", "rays"), [(7, 3), (22, 6), (38, 8)])
def test_the_fan_grows_with_the_distance_to_the_enemy(scenario, distance, rays):
    s, bot, _ = wounded(scenario, Sketch().floor(60, 90), (0, distance))
    s.freeze(bot, "aim", "movement")
    with s.setting_up():
        s.eventually(lambda: bot.blackboard[LAST_FAN], within=1.5)
    origin, *ends = bot.blackboard[LAST_FAN]
    assert len(ends) == rays
    assert all(s.distance(origin, end) == pytest.approx(30, abs=0.01) for end in ends)
    assert all(abs(turn(bot.transform.yaw, yaw_towards(origin, end))) <= 56 for end in ends)


@pytest.mark.control(FROM_THE_MAP)
def test_it_takes_cover_that_it_sees_over_nearer_cover_behind_it(scenario):
    level = (
        Sketch()
        .floor(50, 60)
        .box("Seen", (5, 8, 0), (6, 0.5, 1.4))
        .box("Behind", (3, -1.5, 0), (3, 0.5, 1.4))
    )
    s, bot, enemy = wounded(scenario, level)
    s.eventually(lambda: bot.claim.hidden, within=6)
    assert s.distance(bot, "Seen") < 4 and not s.can_see(enemy, bot)


def test_it_takes_the_shorter_of_two_runs(scenario):
    level = (
        Sketch().floor(60, 70).box("Near", (4, 5, 0), (6, 0.5, 1.4)).box("Far", (-9, 14, 0), (12, 0.5, 1.4))
    )
    s, bot, _ = wounded(scenario, level, (0, 30))
    s.eventually(lambda: bot.claim.hidden, within=4)
    assert s.distance(bot, "Near") < 4


@pytest.mark.control(FROM_THE_MAP)
def test_it_does_not_run_further_than_the_enemy_is(scenario):
    level = (
        Sketch()
        .floor(70, 50)
        .box("Wall", (18, 12, 0), (0.5, 20, 2.5))
        .box("Lee", (22, 12, 0), (0.5, 20, 2.5))
    )
    s, bot, _ = wounded(scenario, level, (0, 10), {"red.without": "backing_away"})
    s.never(lambda: s.events(CoverClaimed, bot=bot), seconds=3)


@pytest.mark.control({"red.without": "backing_away"})
def test_with_no_cover_it_backs_away_facing_the_enemy(scenario):
    s, bot, enemy = wounded(scenario, Sketch().floor(40, 70), (0, 12))
    s.run(1.2)
    s.always(
        lambda: abs(turn(bot.transform.yaw, yaw_towards(bot.position, enemy.position))) < 10, seconds=2.5
    )
    assert bot.position[1] < -6


@pytest.mark.control({"red.without": "backing_away"})
def test_against_a_wall_it_strafes(scenario):
    s, bot, _ = wounded(
        scenario, Sketch().floor(50, 30, at=(0, 13, 0)).box("Wall", (0, -1, 0), (50, 0.5, 3)), (0, 12)
    )
    s.eventually(lambda: abs(bot.position[0]) > 6, within=4)
    assert (
        s.distance(bot, (0, 12)) > 10.5
        and abs(turn(bot.transform.yaw, yaw_towards(bot.position, (0, 12, 0)))) < 10
    )
