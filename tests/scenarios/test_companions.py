"""A player's companions."""

import math

import pytest

from defilade.components import Move
from defilade.engine.vectors import pitch_towards, turn, yaw_towards
from defilade.systems import HudMarker
from defilade.systems.signals import CalledOut, CommandGiven, Exploded, Hurt, Shot
from defilade.tools.testing import Sketch

FIELD = Sketch().floor(30, 70).box("Wall", (8, 0, 0), (6, 0.5, 2.4)).box("Tower", (-11, 10, 0), (7, 14, 6))
PARTY = {"red.companions": True}
ALONE = {"kinds.rifleman.companion": False}
STUBBORN = {"red.without": "making_way"}

pytestmark = pytest.mark.seeds(2)


def party(scenario, *places, settings=None):
    s = scenario(FIELD, PARTY | (settings or {}))
    player = s.spawn("red", at=(0, -15), facing=0.0, invulnerable=True)
    s.match.take_over(player)
    return s, player, [s.spawn("red", at=at, facing=0.0, invulnerable=True) for at in places]


def command(player, name, at=None):
    if at:
        player.drive(look=(yaw_towards(player.eye, at), pitch_towards(player.eye, at)))
    player.drive(**{f"order_{name}": True})


def off_the_line(player, bot):
    """Metres from the player's line of fire."""
    off = abs(turn(player.transform.yaw, yaw_towards(player.position, bot.position)))
    return player.distance_to(bot.position) * math.sin(math.radians(min(off, 90)))


@pytest.mark.control(ALONE)
def test_they_follow_behind_and_apart(scenario):
    s, player, mates = party(scenario, (-2, -18), (2, -18), (0, -19))
    player.drive(move=(0, 1))
    s.always(lambda: all(s.distance(player, mate) < 9 for mate in mates), seconds=4)
    player.drive(move=(0, 0))
    s.run(2.5)
    assert all(1.4 < s.distance(player, mate) < 5 and mate.position[1] < player.position[1] for mate in mates)
    assert all(s.distance(a, b) > 1 for a in mates for b in mates if a is not b)


@pytest.mark.control(ALONE)
def test_they_hold_until_told_to_follow(scenario):
    s, player, (mate,) = party(scenario, (2, -17))
    command(player, "hold")
    player.drive(move=(0, 1))
    s.always(lambda: s.distance(mate, (2, -17)) < 0.5, seconds=2.5)
    player.drive(move=(0, 0))
    command(player, "follow")
    s.eventually(lambda: s.distance(mate, player) < 4.5, within=5)
    assert [call.text for call in s.events(CalledOut, bot=mate)] == ["Holding here", "On you"]


@pytest.mark.control(ALONE)
def test_they_go_to_where_the_player_points(scenario):
    s, player, mates = party(scenario, (-2, -18), (2, -18))
    command(player, "move", (4, -4, 0))
    s.step()
    markers = [item for item in s.match.hud() if isinstance(item, HudMarker)]
    s.eventually(lambda: all(s.distance(mate, (4, -4)) < 2.5 for mate in mates), within=7)
    assert [s.distance(marker.position, (4, -4)) < 0.6 for marker in markers] == [True]
    s.run(1)
    assert s.distance(*mates) > 1


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("name", "at", "answer"),
    [
        ("move", (0, 20, 40), "Where?"),
        ("throw", (0, -13, 0), "Too close"),
        ("throw", (0, 5, 0), "I've nothing"),
    ],
)
def test_they_say_why_they_cannot(scenario, name, at, answer):
    s, player, _ = party(
        scenario, (2, -17), settings={"kinds.rifleman.grenades": int("nothing" not in answer)}
    )
    command(player, name, at)
    s.step()
    assert s.events(CalledOut)[0].text.startswith(answer) and not s.events(CommandGiven)


@pytest.mark.parametrize("place", [(2, -17), (-11, -25)], ids=["beside the player", "out of range"])
@pytest.mark.control(ALONE)
def test_one_throws_at_where_the_player_points(scenario, place):
    s, player, _ = party(scenario, place)
    command(player, "hold")
    s.step()
    command(player, "throw", (0, 6, 0))
    s.eventually(lambda: s.events(Exploded), within=10)
    assert s.distance(s.events(Exploded)[0].pos, (0, 6)) < 3.5 and not s.events(Hurt)


@pytest.mark.control(STUBBORN)
def test_one_that_holds_makes_way_for_the_player(scenario):
    s, player, (mate,) = party(scenario, (0, -11))
    command(player, "hold")
    player.drive(move=(0, 0.5))
    s.always(lambda: s.distance(mate, player) > 0.9, seconds=3)
    assert player.position[1] > -9 and abs(player.position[0]) < 0.05


@pytest.mark.parametrize("name", ["follow", "hold"])
@pytest.mark.control(STUBBORN)
def test_they_leave_the_line_of_fire(scenario, name):
    s, player, (mate,) = party(scenario, (0, -18))
    command(player, name)
    s.run(1.5)
    s.face(player, mate)
    player.drive(fire=True)
    s.eventually(lambda: off_the_line(player, mate) > 0.9, within=1.2)
    s.always(lambda: off_the_line(player, mate) > 0.9, seconds=2)


@pytest.mark.parametrize("brain", ["tree", "fsm"])
@pytest.mark.seeds(1)
@pytest.mark.control(ALONE)
def test_they_sneak_with_the_player_and_fight_once_it_fires(scenario, brain):
    s, player, (mate,) = party(scenario, (2, -17), settings={"blue.unaware": True, "red.brain": brain})
    guard = s.spawn("blue", at=(2, 2), facing=0.0)
    player.drive(crouch=True, move=(0, 0.6))
    s.never(lambda: s.events(Shot), seconds=3)
    assert mate.body.crouched and mate.threat.enemy == guard.id and guard.is_off_guard
    player.drive(fire=True, look=(90, 0), move=(0, 0))
    s.eventually(lambda: s.events(Shot, bot=mate, victim=guard), within=3)


def test_they_open_fire_on_an_enemy_who_is_on_its_guard(scenario):
    s, _, (mate,) = party(scenario, (2, -17))
    enemy = s.spawn("blue", at=(2, 0), facing=0.0, frozen=True)
    s.eventually(lambda: s.events(Shot, bot=mate, victim=enemy), within=3)


def test_one_that_holds_fights_from_its_place(scenario):
    s, player, (mate,) = party(scenario, (4, -4))
    command(player, "hold")
    s.spawn("blue", at=(0, 33), facing=180.0, frozen="movement", invulnerable=True)
    s.always(lambda: s.distance(mate, (4, -4)) < 7, seconds=5)
    assert s.events(Shot, bot=mate)


@pytest.mark.seeds(1)
def test_a_scripts_order_stands_until_the_next_command_and_a_death_frees_them(scenario):
    s, player, (mate,) = party(scenario, (2, -17))
    mate.give_order(Move((10, -20, 0)))
    s.eventually(lambda: s.distance(mate, (10, -20)) < 0.5, within=3)
    command(player, "follow")
    s.eventually(lambda: s.distance(mate, player) < 4.5, within=4)
    player.health.invulnerable = False
    s.match.hurt(player, 1000)
    s.eventually(lambda: not mate.orders.pinned, within=0.2)
