"""Guards who have not been alerted, and senses of a user's own."""

import json

import pytest

from defilade.components import Awareness, Move
from defilade.engine.errors import InputError
from defilade.engine.vectors import turn
from defilade.systems import HudPointer, Match, add_evidence, make_noise, team_reports
from defilade.systems.signals import Alerted, Sensed, Shot, StoodDown, Suspected
from defilade.tools.testing import Sketch

YARD = (
    Sketch()
    .floor(30, 70)
    .box("Wall", (8, 0, 0), (14, 0.5, 3))
    .marker("patrol_West_1", (-12, -25))
    .marker("patrol_West_2", (-12, -15))
)
GUARDS = {"blue.unaware": True}
ORDINARY = {"blue.unaware": False}
NORTH, SOUTH = 0.0, 180.0

pytestmark = pytest.mark.seeds(2)


def intruder(s, at, **controls):
    player = s.spawn("red", at=at, invulnerable=True)
    s.match.take_over(player)
    player.drive(**controls)
    return player


def seconds_to_notice(scenario, metres, pace=0.5, crouch=False):
    """Until a guard who cannot move is alerted by one who paces to and fro in front of it."""
    s = scenario(YARD, GUARDS | {"blue.without": "hearing"})
    s.spawn("blue", at=(-6, 0), facing=NORTH, frozen=True)
    player = intruder(s, (-7, metres), crouch=crouch)
    while not s.events(Alerted) and s.time < 5:
        player.drive(move=(pace if s.time % 1.6 < 0.8 else -pace, 0))
        s.step()
    return s.time


@pytest.mark.seeds(1)
def test_distance_stance_and_movement_decide_how_soon_a_guard_notices(scenario):
    walking = seconds_to_notice(scenario, 8)
    assert 1 < walking < 3
    assert seconds_to_notice(scenario, 3) < 0.7 * walking < walking < 0.7 * seconds_to_notice(scenario, 16)
    assert seconds_to_notice(scenario, 8, pace=1) < 0.85 * walking
    assert seconds_to_notice(scenario, 8, pace=0) > 1.5 * walking
    assert seconds_to_notice(scenario, 8, crouch=True) > 1.5 * walking


@pytest.mark.control(ORDINARY)
def test_a_guard_is_suspicious_before_it_fires_and_the_meter_shows_it(scenario):
    s = scenario(YARD, GUARDS)
    guard = s.spawn("blue", at=(-6, 0), facing=NORTH)
    player = intruder(s, (-6, 7))
    s.in_order(lambda: s.match.hud(), lambda: s.events(Suspected), within=3)
    (meter,) = s.match.hud()
    assert isinstance(meter, HudPointer) and (meter.bot, meter.fill) == (
        player.id,
        pytest.approx(0.37, abs=0.04),
    )
    assert s.distance(meter.position, guard) < 0.01 and not guard.memory.contacts
    s.in_order(lambda: s.events(Alerted, cause="sight"), lambda: s.events(Shot, bot=guard), within=5)


@pytest.mark.control(ORDINARY)
def test_a_crouching_player_slips_past_at_a_distance(scenario):
    s = scenario(YARD, GUARDS)
    guard = s.spawn("blue", at=(-6, 0), facing=NORTH)
    intruder(s, (-12, 24), crouch=True, move=(1, 0))
    s.never(lambda: s.events(Suspected) or s.events(Shot) or s.distance(guard, (-6, 0)) > 0.5, seconds=5)


@pytest.mark.parametrize("brain", ["tree", "fsm"])
@pytest.mark.seeds(1)
@pytest.mark.control({"blue.without": "searching"})
def test_a_guard_goes_to_see_about_a_noise_and_then_goes_back(scenario, brain):
    s = scenario(YARD, GUARDS | {"blue.brain": brain})
    guard = s.spawn("blue", at=(-6, 0), facing=NORTH)
    s.run(0.2)
    make_noise(s.world, (-6, -6, 0), 15)
    s.in_order(
        lambda: abs(turn(guard.transform.yaw, SOUTH)) < 20,
        lambda: s.distance(guard, (-6, -6)) < 2.5,
        lambda: s.events(StoodDown),
        within=9,
    )
    s.eventually(
        lambda: s.distance(guard, (-6, 0)) < 0.6 and abs(turn(guard.transform.yaw, NORTH)) < 25, within=5
    )
    assert not s.events(Alerted)


@pytest.mark.control({"stealth.beat_reach": 0})
def test_only_the_guard_beside_a_route_patrols_it(scenario):
    s = scenario(YARD, GUARDS)
    sentry, walker = s.spawn("blue", at=(5, -20)), s.spawn("blue", at=(-10, -22))
    s.eventually(lambda: s.distance(walker, "patrol_West_2") < 1, within=8)
    assert s.distance(sentry, (5, -20)) < 0.5


def test_a_guard_obeys_a_scripts_order(scenario):
    s = scenario(YARD, GUARDS)
    guard = s.spawn("blue", at=(5, -20), order=Move((5, -14, 0)))
    s.eventually(lambda: s.distance(guard, (5, -14)) < 0.5, within=3)


@pytest.mark.control({"weapons.rifle.loudness": 8})
def test_a_shot_alerts_a_guard_who_cannot_see_it(scenario):
    s = scenario(YARD, GUARDS)
    guard = s.spawn("blue", at=(8, 5), facing=NORTH)
    intruder(s, (8, -10), look=(SOUTH, 0), fire=True)
    s.eventually(lambda: s.events(Alerted, bot=guard, cause="sound") and guard.threat, within=1.5)


@pytest.mark.control({"blue.without": "radio"})
def test_a_hurt_guard_calls_those_nearby_and_no_others(scenario):
    s = scenario(YARD, GUARDS)
    hurt, near, far = (s.spawn("blue", at=(8, y), facing=NORTH, frozen=True) for y in (3, 15, 33))
    s.match.hurt(hurt, 10, by=intruder(s, (8, -10)))
    s.eventually(lambda: s.events(Alerted, bot=near, cause="call"), within=2)
    s.always(lambda: far.is_off_guard, seconds=2)


@pytest.mark.control({"stealth.body_range": 0})
def test_a_guard_goes_to_a_body(scenario):
    s = scenario(YARD, GUARDS)
    guard, victim = s.spawn("blue", at=(5, 5), facing=NORTH), s.spawn("blue", at=(5, 12), facing=NORTH)
    s.match.hurt(victim, 1000)
    s.eventually(lambda: s.distance(guard, victim) < 2.5, within=5)


@pytest.mark.control({"stealth.calm_after": 100})
def test_an_alerted_guard_who_finds_nobody_goes_back(scenario):
    s = scenario(YARD, GUARDS | {"stealth.calm_after": 2})
    guard = s.spawn("blue", at=(5, 10))
    s.step()
    guard.get(Awareness).alerted = True
    with s.setting_up():
        s.eventually(lambda: s.distance(guard, (5, 10)) > 2, within=2)
    s.eventually(lambda: guard.is_off_guard and s.distance(guard, (5, 10)) < 0.6, within=7)


@pytest.mark.seeds(1)
def test_a_kinds_setting_comes_before_its_teams(scenario):
    s = scenario(YARD, GUARDS | {"kinds.scout.unaware": False, "kinds.marksman.unaware": True})
    bots = [s.spawn("blue"), s.spawn("blue", kind="scout"), s.spawn("red"), s.spawn("red", kind="marksman")]
    assert [bot.is_off_guard for bot in bots] == [True, False, False, True]


def smell(match):
    def sniff(world):
        hound, quarry = match.bots[:2]
        add_evidence(world, hound, quarry, sense="smell", error=1.0, strength=world.dt)

    match.add_system(sniff, "sense")


@pytest.mark.parametrize("unaware", [False, True])
@pytest.mark.control(plugins=())
def test_a_users_sense_flows_through_the_meter_memory_and_radio(scenario, unaware):
    s = scenario(YARD, {"blue.unaware": unaware}, plugins=[smell])
    hound = s.spawn("blue", at=(8, 4), frozen=True)
    player = intruder(s, (8, -4))
    sensed_at = s.eventually(lambda: s.events(Sensed, target=player, sense="smell"), within=2)
    assert (sensed_at > 0.9) == unaware == bool(s.events(Alerted, cause="smell"))
    s.eventually(lambda: player.id in team_reports(hound.side), within=1)
    assert s.distance(hound.threat.position, player) <= 1


@pytest.mark.seeds(1)
def test_bad_evidence_is_refused(scenario):
    s = scenario(YARD)
    bot = s.spawn("blue")
    with pytest.raises(InputError, match="place of evidence is None"):
        add_evidence(s.world, bot)
    with pytest.raises(InputError, match="error=-1"):
        add_evidence(s.world, bot, at=(0, 0, 0), error=-1)


@pytest.mark.seeds(1)
def test_a_restored_match_goes_on_the_same(scenario):
    s = scenario(YARD, GUARDS | {"red.companions": True})
    s.spawn("blue", at=(-6, 0), facing=NORTH)
    s.spawn("red", at=(-3, 14))
    intruder(s, (-6, 9), look=(SOUTH, -20), order_move=True)
    s.eventually(lambda: s.events(Suspected), within=4)
    twin = Match.restore(json.loads(json.dumps(s.match.save())), s.level)
    for _ in range(120):
        s.step(), twin.step()
        assert (twin.records(), twin.hud()) == (s.match.records(), s.match.hud())
    assert s.events(Shot)
