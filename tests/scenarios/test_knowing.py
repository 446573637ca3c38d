"""What bots see, hear, remember and tell each other."""

import pytest

from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.signals import CalledOut, Heard, Spotted
from defilade.tools.testing import Sketch

STILL = "movement trigger"
DEAF = {"red.without": "hearing"}


def yard():
    return Sketch().floor(90, 150)


def fire_in_the_air(s, bot):
    bot.drive(fire=True, look=(bot.transform.yaw, 60))
    s.run(0.2)
    bot.drive(fire=False)


@pytest.mark.parametrize(
    ("at", "seen"), [((0, 55), True), ((0, 65), False), ((12, 10), True), ((16, 10), False), ((0, -5), False)]
)
def test_sight_has_a_range_and_a_field_of_view(scenario, at, seen):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    s.spawn("blue", at=at, frozen=True)
    s.run(0.5)
    assert bool(s.events(Spotted, bot=bot)) == seen


@pytest.mark.parametrize(
    ("wall", "crouched", "seen"),
    [
        ({"at": (0, 19, 0), "size": (4, 0.4, 2.5)}, False, False),
        ({"at": (0, 19, 0), "size": (4, 0.4, 1.25)}, False, True),
        ({"at": (0, 19, 0), "size": (4, 0.4, 1.25)}, True, False),
        ({"at": (-1.88, 19, 0), "size": (4, 0.4, 2.5)}, False, True),  # only a shoulder shows
        ({"at": (0, 19, 0), "size": (4, 0.4, 2.5), "surface": "bush"}, False, False),
        ({"at": (0, 19, 0), "size": (4, 0.1, 2.5), "surface": "fence"}, False, True),
    ],
)
@pytest.mark.seeds(1)
def test_what_hides_a_body(scenario, wall, crouched, seen):
    s = scenario(Sketch().floor(20, 50).box("Wall", **wall))
    bot = s.spawn("red", at=(0, 0), facing=180, frozen=True)
    s.spawn("blue", at=(0, 20), frozen=True).stop(crouch=crouched)
    s.run(0.3)
    s.face(bot, 0)
    s.run(0.6)
    assert bool(s.events(Spotted, bot=bot)) == seen


@pytest.mark.control(DEAF)
def test_a_shot_behind_it_gives_an_inexact_position_and_turns_it_round(scenario):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=STILL)
    enemy = s.spawn("blue", at=(0, -30), facing=180, frozen="movement mind")
    fire_in_the_air(s, enemy)
    s.eventually(lambda: s.events(Heard, bot=bot), within=0.7)
    assert 0 < s.distance(s.events(Heard)[0].pos, enemy) < 4
    s.eventually(lambda: s.events(Spotted, bot=bot), within=1.2)


@pytest.mark.control({"senses.muffling": 1})
def test_walls_muffle_sound(scenario):
    s = scenario(yard().box("Wall", (0, -10, 0), (10, 0.5, 4)))
    behind_wall, in_the_open = (s.spawn("red", at=at, facing=0, frozen=True) for at in ((0, 5), (35, -30)))
    fire_in_the_air(s, s.spawn("blue", at=(0, -30), frozen="movement mind"))
    s.run(0.7)
    assert s.events(Heard, bot=in_the_open) and not s.events(Heard, bot=behind_wall)


@pytest.mark.control(DEAF)
def test_running_is_heard_and_walking_is_not(scenario):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    enemy = s.spawn("blue", at=(-5, -6))
    s.send(enemy, (5, -6), pace=0.5)
    s.never(lambda: s.events(Heard, bot=bot), seconds=4)
    s.send(enemy, (-5, -6))
    s.eventually(lambda: s.events(Heard, bot=bot), within=2)


@pytest.mark.control({"red.without": "hearing,patrolling"})
def test_a_blast_is_somewhere_to_look(scenario):
    s = scenario(
        yard().box("Barrel", (0, -25, 0), (0.6, 0.6, 0.9), surface="barrel"), {"red.without": "patrolling"}
    )
    bot = s.spawn("red", at=(0, 0))
    s.match.destroy("Level/Barrel")
    s.eventually(lambda: s.distance(bot, "Barrel") < 7, within=9)


def test_being_hit_gives_a_direction_and_no_distance(scenario):
    s = scenario(yard(), DEAF)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True, invulnerable=True)
    enemy = s.spawn("blue", at=(30, -30), facing=bot, frozen="movement")
    s.eventually(lambda: bot.threat, within=4)
    assert (
        abs(turn(yaw_towards(bot.position, bot.threat.position), yaw_towards(bot.position, enemy.position)))
        < 6
    )
    assert s.distance(bot.threat.position, enemy) > 15


def walled_yard():
    return Sketch().floor(60, 90).box("Wall", (18, 0, 0), (0.5, 60, 4))


@pytest.mark.control({"senses.memory": 1})
@pytest.mark.control({"red.without": "searching"})
def test_an_enemy_is_remembered_then_searched_for(scenario):
    s = scenario(walled_yard(), {"red.teamwork": False})
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=STILL)
    enemy = s.spawn("blue", at=(0, 30), frozen=True)
    s.run(1)
    s.teleport(enemy, (25, -20))
    s.always(lambda: bot.threat and s.distance(bot.threat.position, (0, 30)) < 0.1, seconds=2.3)
    s.eventually(lambda: bot.threat is None, within=0.4)
    s.unfreeze(bot, "movement")
    s.eventually(lambda: bot.mind.state == "search" and s.distance(bot, (0, 30)) < 3, within=10)


@pytest.mark.control({"red.teamwork": False})
@pytest.mark.control({"senses.radio_delay": 0})
@pytest.mark.control({"senses.radio_memory": 3})
def test_a_sighting_is_shared_after_a_delay_and_for_a_second(scenario):
    s = scenario(walled_yard().marker("region_Long", (0, 30, 0), size=(12, 12, 4)))
    scout, mate = (s.spawn("red", at=at, facing=0, frozen=True) for at in ((0, 0), (24, 0)))
    enemy = s.spawn("blue", at=(0, 30), frozen=True)
    reacted = s.eventually(lambda: scout.threat, within=1)
    told = s.eventually(lambda: mate.threat, within=0.6)
    assert told - reacted >= 0.29 and s.distance(mate.threat.position, enemy) < 0.1
    assert [call.text for call in s.events(CalledOut, bot=scout, kind="contact")] == ["Contact, Long"]
    s.teleport(enemy, (-25, -40))
    s.always(lambda: mate.threat, seconds=0.7)
    s.eventually(lambda: not mate.threat, within=0.9)


@pytest.mark.control(DEAF)
def test_a_guard_leaves_its_area_to_check_a_sound_and_returns(scenario):
    level = (
        walled_yard().box("Screen", (0, -8, 0), (14, 0.5, 3)).marker("patrol_area", (0, 0, 0), size=(8, 8, 4))
    )
    s = scenario(level)
    guard = s.spawn("red", at=(0, 0))
    enemy = s.spawn("blue", at=(0, -18), frozen="movement mind")
    s.always(lambda: s.distance(guard, (0, 0)) < 6.5, seconds=5)
    fire_in_the_air(s, enemy)
    s.run(0.5)
    s.teleport(enemy, (25, 20))
    s.eventually(lambda: s.distance(guard, (0, -18)) < 6.5, within=12)
    s.eventually(lambda: s.distance(guard, (0, 0)) < 5, within=20)


@pytest.mark.control({"red.without": "patrolling"})
def test_a_patrol_route_is_walked_in_order_with_its_waits(scenario):
    stops = [(0, 0, 0), (8, 0, 0), (8, 8, 0)]
    level = Sketch().floor(30, 30)
    for number, stop in enumerate(stops, 1):
        level.marker(f"patrol_yard_{number}", stop, wait=2 if number == 2 else 0)
    s = scenario(level)
    guard = s.spawn("red", at=(-2, 0))
    s.eventually(lambda: s.distance(guard, stops[1]) < 0.9, within=8)
    s.always(lambda: s.distance(guard, stops[1]) < 1, seconds=1.9)
    s.in_order(lambda: s.distance(guard, stops[2]) < 1, lambda: s.distance(guard, stops[0]) < 1, within=14)
