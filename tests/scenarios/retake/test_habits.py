"""Bots move and hold as players do."""

import math
from itertools import combinations

import numpy as np
import pytest

from defilade.components import Bomb
from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.signals import Heard, Shot, Spotted

pytestmark = pytest.mark.seeds(3)
EMPTY_HANDED = ("grenades", "throwables.smoke", "throwables.flash", "throwables.fire")
COMPETITIVE = {"rules": "competitive", "retake.clock": 90} | {
    f"kinds.rifleman.{key}": 0 for key in EMPTY_HANDED
}


def speed(bot):
    return math.hypot(*bot.body.velocity)


def sample(s, seconds, read):
    found = []
    for _ in range(round(seconds * 10)):
        s.run(0.1)
        found.append(read())
    return found


@pytest.mark.control({"red.without": "walking_quietly"})
def test_an_attacker_runs_while_it_is_far_and_then_comes_up_unheard(retake):
    s = retake(COMPETITIVE | {"senses.footsteps": 14})
    listener = s.spawn("blue", at=(-6, 12), facing="bomb", frozen=True)
    bot = s.spawn("red", at="nook", order="West", role="pusher")
    assert max(sample(s, 1, lambda: speed(bot))) > 5
    s.eventually(lambda: bot.position[1] > 7, within=30)
    assert not s.events(Heard, bot=listener)


def rounding_the_block(retake):
    """The bot's view against its way, and its distance from the corner, as it comes up to the west lane."""
    s = retake(COMPETITIVE)
    s.spawn("blue", at="hall_east", frozen=True)
    s.run(12)
    bot, seen = s.spawn("red", at=(2, -20), facing="west_mouth", order="West", role="pusher"), []
    while bot.position[1] < -14:
        s.step()
        assert s.time < 30
        off = turn(bot.transform.yaw, yaw_towards(bot.position, (-8, -18, 0)))
        seen.append(
            (
                s.distance(bot, (-8, -18)),
                abs(off),
                abs(turn(bot.transform.yaw, yaw_towards((0, 0, 0), bot.body.velocity))),
            )
        )
    return np.array(seen)


@pytest.mark.control({"red.without": "slicing_corners"})
def test_it_rounds_a_corner_wide_looking_at_the_edge(retake):
    metres, off_the_edge, sideways = rounding_the_block(retake).T
    close = (metres > 2) & (metres < 5) & (np.arange(len(metres)) < metres.argmin())
    assert np.median(off_the_edge[close]) < 15 and sideways[close].max() > 40 and metres.min() > 1.2


@pytest.mark.control({"red.without": "taking_own_line"})
def test_bots_fill_a_corridor(retake):
    s = retake(COMPETITIVE)
    bots = []
    for _ in range(8):
        bots.append(s.spawn("red", at="west_mouth", order="West", role="pusher"))
        s.eventually(lambda: bots[-1].position[1] > -3, within=5)
        s.match.hurt(bots[-1], 500)
        s.step()
    crossings = [min(s.trails[bot.id], key=lambda point: abs(point[1] + 4))[0] for bot in bots]
    assert np.ptp(crossings) > 1


@pytest.mark.control({"blue.without": "peeking_for_information"})
def test_a_holder_peeks_and_finds_an_enemy_that_waits_round_a_corner(retake, hall):
    hall.marker("hold_Inside", (-5, 13), site="A")
    s = retake(COMPETITIVE | {"habits.ducking": 0})
    enemy = s.spawn("red", at="nook", frozen=True, invulnerable=True)
    bot = s.spawn("blue", at=(-5, 13), facing="west_door")
    s.run(9)
    bot.stop()
    s.teleport(bot, (-5, 13))
    s.teleport(enemy, (-12, 9.5))
    with s.setting_up():
        assert not s.can_see(bot, enemy)
    s.eventually(lambda: s.events(Spotted, bot=bot), within=45)


@pytest.mark.parametrize("health", [100, 30])
@pytest.mark.control({"blue.without": "peeking_for_information"})
def test_a_holder_by_a_corner_jiggles_without_a_sound(retake, hall, health):
    hall.marker("hold_Jamb", (-6.5, 13.6), site="A")
    s = retake(COMPETITIVE)
    s.spawn("red", at="nook", frozen=True)
    bot = s.spawn("blue", at=(-6.5, 13.6), facing="west_door", health=health)
    ways = np.array(sample(s, 25, lambda: bot.body.velocity))
    assert ((ways[2:] * ways[:-2]).sum(axis=1) < -1).sum() >= 4
    assert bot.noise.made_at < 0


def behind_a_corner(s, team="red", **options):
    """An enemy stands in the west lane, and a bot is just out of its sight round the block."""
    enemy = s.spawn("blue" if team == "red" else "red", at=(-9.5, -6), facing="west_mouth", frozen=True)
    return enemy, s.spawn(team, at=(-6, -19), facing="west_mouth", **options)


@pytest.mark.control({"blue.without": "swinging_wide"})
def test_a_bot_swings_wide_on_an_enemy_that_it_has_glimpsed(retake):
    s = retake(COMPETITIVE | {"blue.without": "supporting"})
    enemy, bot = behind_a_corner(s, "blue", frozen="trigger movement")
    enemy.health.invulnerable = True
    s.teleport(bot, (-9, -19))
    s.face(bot, enemy)
    s.eventually(lambda: bot.threat, within=1)
    s.teleport(bot, (-6, -19))
    s.unfreeze(bot)
    s.eventually(lambda: s.events(Shot, bot=bot), within=1.2)
    assert bot.position[0] < -8.1 and speed(bot) < 1.3


@pytest.mark.control({"blue.without": "trading,supporting,swinging_wide"})
def test_a_teammates_death_is_traded(retake):
    s = retake(COMPETITIVE | {"blue.without": "supporting,swinging_wide"})
    killer, bot = behind_a_corner(s, "blue", frozen="movement")
    mate = s.spawn("blue", at=(-11, -20), facing=killer, frozen=True)
    s.run(1)
    s.match.hurt(mate, 500, by=killer)
    s.unfreeze(bot)
    s.eventually(lambda: not killer.alive, within=4)


@pytest.mark.control({"red.without": "picking_fights"})
def test_a_rifleman_goes_on_past_a_duel_that_is_out_of_its_range(retake):
    s = retake(COMPETITIVE)
    s.spawn("blue", at="west_end", frozen=True, invulnerable=True)
    bot = s.spawn("red", at=(-11, -22), facing="west_end", order="West", role="pusher")
    s.eventually(lambda: s.events(Shot, bot=bot), within=12)
    assert s.distance(bot, "west_end") < 35


def holds_taken(retake, kind="rifleman"):
    places = []
    s = retake(COMPETITIVE)
    s.spawn("red", at="nook", frozen=True)
    for _ in range(20):
        bot = s.spawn("blue", at="bomb", kind=kind)
        s.run(0.3)
        places.append((bot.order.goal, bot.blackboard.values["@task"].watch))
        s.match.hurt(bot, 500)
    return places


@pytest.mark.control({"blue.without": "varying_holds"})
def test_a_defender_holds_from_many_places_and_some_are_off_the_site(retake):
    places = {place for place, _ in holds_taken(retake)}
    assert len(places) >= 6 and any(abs(x) > 8 for x, _, _ in places)


def test_a_scoped_rifle_holds_a_longer_angle_than_a_shotgun(retake):
    ranges = {
        kind: np.median([math.dist(*pair) for pair in holds_taken(retake, kind)])
        for kind in ("sniper", "shotgunner")
    }
    assert ranges["sniper"] > 1.5 * ranges["shotgunner"]


@pytest.mark.control({"blue.without": "varying_holds"})
def test_defenders_keep_well_apart(retake):
    s = retake(COMPETITIVE)
    s.spawn("red", at="nook", frozen=True)
    bots = [s.spawn("blue", at=(x, 19)) for x in (-3, -1, 1, 3)]
    s.run(5)
    assert min(math.dist(a.order.goal, b.order.goal) for a, b in combinations(bots, 2)) > 5.5


@pytest.mark.control({"blue.without": "moving_when_seen"})
def test_a_defender_moves_after_a_kill(retake):
    s = retake(COMPETITIVE)
    bot = s.spawn("blue", at="bomb", order="West", role="baiter")
    enemy, _ = (s.spawn("red", at=(x, -31), frozen=True) for x in (-11, -9))
    s.run(3)
    hold = bot.order.goal
    s.teleport(enemy, "west_door")
    s.face(bot, enemy)
    s.eventually(lambda: not enemy.alive, within=4)
    s.run(5)
    assert math.dist(bot.order.goal, hold) > 3 and s.distance(bot, hold) > 2


@pytest.mark.control({"blue.without": "playing_for_time"})
def test_a_forward_defender_falls_back_on_the_bomb_as_the_clock_runs_down(retake, hall):
    hall.marker("hold_Lane", (-12, 2), site="A")
    s = retake(COMPETITIVE)
    s.spawn("red", at="nook", frozen=True)
    bot = s.spawn("blue", at=(-12, 2))
    s.run(1)
    s.world.resource(Bomb).clock = 13
    s.eventually(lambda: bot.has_line(bot.eye, (0, 19, 1)), within=8)
