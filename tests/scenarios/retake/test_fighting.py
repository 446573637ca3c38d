"""Fighting comes before the order: on sight, from memory, and on a teammate's word."""

import pytest

from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.knowledge.expecting import reports_to_act_on
from defilade.systems.signals import Shot

pytestmark = pytest.mark.seeds(2)


def test_an_attacker_stops_for_an_enemy_in_sight(retake):
    s = retake()
    bot = s.spawn("red", at="west_mouth", facing="west_end", order="West", role="pusher")
    enemy = s.spawn("blue", at="west_lane", frozen=True, invulnerable=True)
    s.eventually(lambda: s.events(Shot, bot=bot, victim=enemy), within=2)
    s.always(lambda: s.distance(bot, "west_door") > 20, seconds=2)


def lose_sight(s):
    """An attacker in the west lane sees an enemy behind it, which then slips round the corner."""
    bot = s.spawn("red", at=(-11, -6), facing="west_mouth", frozen="trigger movement aim")
    s.force_order(bot, "West")
    enemy = s.spawn("blue", at=(-11, -21), frozen=True)
    s.eventually(lambda: bot.threat, within=1)
    s.teleport(enemy, "nook")
    s.unfreeze(bot, "movement", "aim")
    return bot


@pytest.mark.control({"red.without": "closing_in,acting_on_reports"})
def test_an_attacker_closes_on_an_enemy_that_it_has_lost_sight_of(retake):
    s = retake({"red.without": "acting_on_reports"})
    bot = lose_sight(s)
    s.eventually(lambda: s.distance(bot, "west_mouth") < 5, within=2.5)


@pytest.mark.control({"senses.memory": 60})
@pytest.mark.control({"retake.team_memory": 60})
def test_an_attacker_forgets_a_lost_enemy_and_goes_back_to_its_order(retake):
    s = retake({"kinds.rifleman.grenades": 0, "red.without": "pressing_on"}, plain=True)
    bot = lose_sight(s)
    s.eventually(lambda: s.distance(bot, "west_mouth") < 5, within=2.5)
    s.eventually(lambda: s.distance(bot, "west_lane") < 3, within=6.5)


def test_a_defender_does_not_chase_an_enemy_that_it_has_lost(retake):
    s = retake(plain=True)
    bot = s.spawn("blue", at="bomb", frozen="trigger", order="West", role="baiter")
    enemy = s.spawn("red", at="nook", frozen=True)
    s.run(4)
    hold = bot.position
    s.teleport(enemy, "west_door")
    s.face(bot, enemy)
    s.eventually(lambda: bot.threat, within=1)
    s.teleport(enemy, "nook")
    s.always(lambda: s.distance(bot, hold) < 1, seconds=4)


def report_behind(s, enemy_at):
    """An attacker heads north, while a teammate in the yard sees an enemy that it cannot."""
    s.spawn("red", at="yard_east", facing=enemy_at, frozen=True, order="East", role="pusher")
    s.spawn("blue", at=enemy_at, frozen=True)
    return s.spawn("red", at=(-9, -15), facing="west_end", order="West", role="pusher")


@pytest.mark.control({"red.without": "acting_on_reports"})
@pytest.mark.control({"red.without": "radio"})
def test_an_attacker_turns_back_for_a_reported_enemy_that_could_soon_be_in_view(retake):
    s = retake(plain=True)
    bot = report_behind(s, (-5, -21))
    s.eventually(lambda: s.events(Shot, bot=bot), within=5)


@pytest.mark.control({"retake.soon_in_view": 10})
def test_a_report_from_far_away_does_not_stop_an_attacker(retake):
    s = retake()
    bot = report_behind(s, (12, -21))
    s.eventually(lambda: s.distance(bot, "west_lane") < 3, within=3)
    assert reports_to_act_on(bot.side)


@pytest.mark.control({"blue.without": "radio"})
def test_a_defender_aims_where_a_reported_enemy_will_appear(retake):
    s = retake({"retake.support_range": 0}, plain=True)
    bot = s.spawn("blue", at="bomb", order="East", role="pusher")
    enemy = s.spawn("red", at="nook", frozen=True)
    s.spawn("blue", at="west_end", facing="west_lane", frozen=True)
    s.run(3)
    s.teleport(enemy, (-9, 8))
    s.run(1.5)
    assert not s.can_see(bot, enemy)
    door = yaw_towards(bot.position, s.place("west_door"))
    s.always(lambda: abs(turn(bot.transform.yaw, door)) < 15, seconds=2.5)


def sighting(s):
    s.spawn("red", at="west_lane", facing="west_end", frozen=True)
    return s.spawn("red", at="east_lane", frozen=True).side, s.spawn("blue", at="west_end", frozen=True)


@pytest.mark.control({"red.without": "radio"})
@pytest.mark.control({"red.teamwork": False})
def test_a_sighting_reaches_the_teams_memory_after_the_radios_delay(retake):
    s = retake()
    team, enemy = sighting(s)
    s.never(lambda: reports_to_act_on(team), seconds=0.3)
    s.eventually(lambda: reports_to_act_on(team), within=1)
    (known,) = reports_to_act_on(team)
    assert known.enemy == enemy.id and s.distance(known.position, "west_end") < 0.5


@pytest.mark.control({"red.without": "team_memory"})
def test_the_team_remembers_where_an_enemy_was_and_then_forgets(retake):
    s = retake()
    team, enemy = sighting(s)
    s.run(1)
    s.teleport(enemy, "nook")
    s.run(3)
    assert [s.distance(known.position, "west_end") < 0.5 for known in reports_to_act_on(team)] == [True]
    s.eventually(lambda: not reports_to_act_on(team), within=1.5)
