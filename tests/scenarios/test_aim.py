"""The hand, the trigger and recoil."""

import math
from itertools import pairwise

import pytest

from defilade.engine.vectors import stepped
from defilade.systems.combat.aim_controller import aim_at
from defilade.systems.signals import Shot, Spotted
from defilade.tools.testing import Sketch

RANGE = {"red.teamwork": False, "red.cover": False, "kinds.rifleman.field_of_view": 300}
ENDLESS = {"weapons.rifle.magazine": 500}


def firing_range():
    return Sketch().floor(120, 120)


def flick(scenario, start, end, **settings):
    """The yaw at each tick of one turn of the hand, unwound from `start`."""
    s = scenario(firing_range(), {"aim.variety": 0, **settings})
    bot = s.spawn("red", at=(0, 0), facing=start, frozen="movement mind")
    aim_at(bot, stepped(bot.eye, end, 1000), haste=1.0)
    yaws = {}
    while s.time < 1.5:
        s.step()
        yaws[round(s.time, 3)] = (bot.transform.yaw - start + 180) % 360 - 180
    return yaws


@pytest.mark.seeds(1)
@pytest.mark.control({"aim.damping": 1})
@pytest.mark.parametrize("start", [0, 135])
def test_a_right_angle_flick_arrives_in_a_third_of_a_second_and_overshoots_a_little(scenario, start):
    yaws = flick(scenario, start, start + 90, tick_rate=120)
    assert next((t for t, yaw in yaws.items() if yaw >= 90), math.inf) == pytest.approx(0.32, abs=0.02)
    assert max(yaws.values()) - 90 == pytest.approx(2.3, abs=0.7)
    assert yaws[1.5] == pytest.approx(90, abs=0.01)


@pytest.mark.seeds(1)
def test_the_hand_moves_the_same_at_any_tick_rate(scenario):
    slow, *others = (flick(scenario, 0, 90, tick_rate=rate) for rate in (10, 30, 120))
    for yaws in others:
        assert [yaws[t] for t in slow] == pytest.approx(list(slow.values()), abs=1e-6)


@pytest.mark.control({"aim.variety": 0})
def test_each_bot_has_its_own_hand_and_better_bots_have_quicker_ones(scenario):
    s = scenario(firing_range(), {"blue.difficulty": "expert"})
    bots = [
        s.spawn(team, at=(x, 0), facing=0, frozen="movement mind")
        for x, team in enumerate(["red", "red", "blue"])
    ]
    for bot in bots:
        aim_at(bot, stepped(bot.eye, 90, 1000), haste=1.0)
    s.run(0.13)
    first, second, expert = (bot.transform.yaw for bot in bots)
    assert abs(first - second) > 1e-3 and expert > max(first, second)


@pytest.mark.control({"aim.flick_haste": 0.65})
def test_a_surprise_turns_the_view_faster_than_looking_about(scenario):
    s = scenario(firing_range(), RANGE)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement trigger mind")

    def fastest(seconds):
        rates = []
        for _ in range(round(seconds * 30)):
            s.step()
            rates.append(abs(bot.aim.turn_rate[0]))
        return max(rates)

    aim_at(bot, stepped(bot.eye, 90, 50), bot.settings.aim.calm_haste)
    calm = fastest(1.5)
    s.spawn("blue", at=(0, -20), frozen=True)
    s.eventually(lambda: bot.threat, within=1)
    s.unfreeze(bot, "mind")
    assert fastest(0.6) > 1.5 * calm


@pytest.mark.seeds(2)
@pytest.mark.parametrize("angle", [0, 45, 120])
@pytest.mark.parametrize("motion", ["still", "crossing", "weaving"])
@pytest.mark.parametrize(("distance", "slowest"), [(6, 3.0), (20, 9.0), (40, 22.0)])
def test_kills_are_neither_too_slow_nor_inhumanly_fast(scenario, distance, slowest, motion, angle):
    s = scenario(firing_range(), RANGE | {"combat.heal_rate": 0})
    bot = s.spawn("red", at=(0, 0), facing=angle, frozen="movement")
    enemy = s.spawn("blue", at=(0, distance), frozen=True)
    span = {"still": 0, "crossing": 12, "weaving": 2}[motion]
    side = 1
    while enemy.alive and s.time < slowest:
        if span and (enemy.arrived or s.time == 0):
            side = -side
            s.send(enemy, (side * span, distance), pace=0.8)
        s.step()
    assert not enemy.alive
    seen = s.times(Spotted, bot=bot)[0]
    assert s.times(Shot)[0] - seen >= 0.2 and s.time - seen >= 0.55


@pytest.mark.control({"aim.settling": 1})
def test_aim_settles_on_a_target_that_stays_in_sight(scenario):
    s = scenario(firing_range(), RANGE | ENDLESS)
    s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    enemy = s.spawn("blue", at=(0, 20), frozen=True, invulnerable=True)
    s.run(30)
    assert len(s.events(Shot, since=3, victim=enemy)) > 0.55 * len(s.events(Shot, since=3))


def bursts(s, bot):
    times, lengths = s.times(Shot, bot=bot), [1]
    for before, after in pairwise(times):
        if after - before > 0.2:
            lengths.append(0)
        lengths[-1] += 1
    return lengths[:-1]


@pytest.mark.control({"aim.spray_range": 0, "aim.burst_range": 0, "aim.spray_rounds": "1,1"})
@pytest.mark.parametrize(("distance", "least", "most"), [(10, 7, 12), (22, 3, 5)])
def test_it_sprays_when_close_and_bursts_at_middle_range(scenario, distance, least, most):
    s = scenario(firing_range(), RANGE | ENDLESS)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    s.spawn("blue", at=(0, distance), frozen=True, invulnerable=True)
    s.run(6)
    assert len(bursts(s, bot)) >= 3 and all(least <= length <= most for length in bursts(s, bot))


@pytest.mark.control({"red.without": "fire_modes"})
def test_it_taps_at_long_range_and_teammates_do_not_fire_in_unison(scenario):
    s = scenario(firing_range(), RANGE | ENDLESS)
    bots = [s.spawn("red", at=(x, 0), facing=0, frozen="movement") for x in (-2, 2)]
    s.spawn("blue", at=(0, 40), frozen=True, invulnerable=True)
    s.run(8)
    assert all(len(bursts(s, bot)) > 10 and set(bursts(s, bot)) == {1} for bot in bots)
    first, second = (set(s.times(Shot, bot=bot)) for bot in bots)
    assert len(first & second) < len(first) / 3


def speeds_when_firing(scenario, distance):
    s = scenario(firing_range(), RANGE | ENDLESS)
    bot = s.spawn("red", at=(0, 0), facing=0, invulnerable=True)
    s.spawn("blue", at=(0, distance), facing=bot, frozen="movement", invulnerable=True)
    speeds = []
    s.match.connect(Shot, lambda shot: shot.bot == bot.id and speeds.append(math.hypot(*bot.body.velocity)))
    s.run(1.2 if distance < 4 else 6)
    return speeds


@pytest.mark.control({"red.without": "standing_to_shoot"})
def test_it_stands_still_to_shoot(scenario):
    speeds = speeds_when_firing(scenario, 20)
    assert len(speeds) > 10 and max(speeds) < 1.3


@pytest.mark.control({"aim.point_blank": 0})
def test_it_shoots_on_the_move_when_very_close(scenario):
    assert max(speeds_when_firing(scenario, 2)) > 3


@pytest.mark.control({"red.without": "recoil_control"})
def test_it_pulls_against_recoil(scenario):
    steady = {"difficulties.normal.aim_error": 0, "weapons.rifle.recoil": 1.2, "weapons.rifle.spread": 0}
    s = scenario(firing_range(), RANGE | ENDLESS | steady)
    s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    enemy = s.spawn("blue", at=(0, 14), frozen=True, invulnerable=True)
    s.run(8)
    assert len(s.events(Shot, victim=enemy)) > 0.85 * len(s.events(Shot))


def test_it_does_not_fire_while_off_target(scenario):
    s = scenario(firing_range(), RANGE)
    bot = s.spawn("red", at=(0, 0), facing=20, frozen="movement aim")
    s.spawn("blue", at=(0, 20), frozen=True)
    s.never(lambda: s.events(Shot), seconds=2)
    s.unfreeze(bot, "aim")
    s.eventually(lambda: s.events(Shot), within=1)


def test_it_sticks_with_its_target_when_a_nearer_one_appears(scenario):
    s = scenario(firing_range(), RANGE)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    first = s.spawn("blue", at=(0, 20), frozen=True, invulnerable=True)
    s.eventually(lambda: s.events(Shot), within=1)
    s.spawn("blue", at=(8, 14), frozen=True)
    s.always(lambda: bot.memory.target == first.id, seconds=2)
    assert len(bot.threats) == 2


@pytest.mark.control({"red.without": "minding_teammates"})
def test_it_steps_aside_for_a_teammate_in_its_line_of_fire(scenario):
    s = scenario(firing_range(), RANGE | {"combat.friendly_fire": True})
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    mate = s.spawn("red", at=(0, 4), frozen=True)
    enemy = s.spawn("blue", at=(0, 16), frozen=True)
    s.run(1)
    s.unfreeze(bot)
    s.eventually(lambda: not enemy.alive, within=7)
    assert mate.health.current == 100
