"""Grenades: the arc, the blast, and running from them."""

import math
from itertools import pairwise

import pytest

from defilade.components import Grenades, Move
from defilade.engine.physics import Layer
from defilade.systems.combat.arcs import find_arc
from defilade.systems.signals import Exploded, GrenadeThrown, Hurt
from defilade.tools.testing import Sketch

ALONE = {"red.teamwork": False, "blue.teamwork": False}


def yard():
    return Sketch().floor(40, 50)


def flying(s):
    return s.world.resource(Grenades).flying


def find_throw(bot, target):
    return find_arc(bot, target, bot.settings.grenades)


def throw_at(s, bot, place):
    throw = find_throw(bot, s.place(place))
    bot.drive(look=(throw.yaw, throw.pitch), throw=throw.strength)


@pytest.mark.seeds(1)
def test_a_players_grenade_flies_a_parabola_bounces_and_bursts_where_it_was_said_to(scenario):
    s = scenario(yard())
    player = s.spawn("red", at=(0, -20))
    s.match.take_over(player)
    player.drive(look=(0, 40), throw=0.8)
    s.step()
    course = []
    while flying(s):
        course.append(flying(s)[0].position)
        s.step()
    climbs = [after[2] - before[2] for before, after in pairwise(course)]
    assert [b - a for a, b in pairwise(climbs[:20])] == pytest.approx([-15 / 30**2] * 19)
    assert any(before < 0 < after for before, after in pairwise(climbs))
    (thrown,), (blast,) = s.events(GrenadeThrown), s.events(Exploded)
    assert math.dist(thrown.pos, blast.pos) < 0.3
    assert s.times(Exploded)[0] - s.times(GrenadeThrown)[0] == pytest.approx(2.6, abs=0.04)


@pytest.mark.seeds(1)
def test_nobody_throws_more_grenades_than_it_carries(scenario):
    s = scenario(yard(), {"kinds.rifleman.grenades": 2})
    player = s.spawn("red", at=(0, -20), invulnerable=True)
    s.match.take_over(player)
    for _ in range(60):
        player.drive(look=(0, 40), throw=1.0)
        s.step()
    first, second = s.times(GrenadeThrown)
    assert second - first >= 0.49


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    "obstacles",
    [
        [((0, 3, 0), (30, 0.5, 4))],
        [((0, 0, 2.6), (30, 24, 0.3))],
        [((0, 5, 0), (6, 0.5, 1.2)), ((0, -7, 0), (6, 0.5, 1.2))],
    ],
    ids=["over a wall", "under a roof", "from cover to cover"],
)
def test_the_arc_clears_what_is_in_the_way(scenario, obstacles):
    level = yard()
    for at, size in obstacles:
        level.box("Obstacle", at, size)
    s = scenario(level, ALONE)
    bot, enemy = s.spawn("red", at=(0, -8), frozen="mind"), s.spawn("blue", at=(0, 6.5), frozen=True)
    arc = find_throw(bot, enemy.position).points
    assert not s.level.physics.blocked(arc[:-1], arc[1:], Layer.MOVEMENT).any()
    throw_at(s, bot, enemy)
    s.run(3)
    assert enemy.health.current < 30
    assert not s.events(Hurt, bot=bot)


@pytest.mark.seeds(1)
def test_there_is_no_throw_into_a_closed_bunker(scenario):
    s = scenario(yard().box("Wall", (0, 3, 0), (12, 0.5, 3)).box("Roof", (0, 7, 3), (12, 9, 0.3)))
    assert find_throw(s.spawn("red", at=(0, -10), frozen=True), (0, 5, 0)) is None


@pytest.mark.seeds(1)
@pytest.mark.control({"red.without": "sparing_friends"})
def test_there_is_no_throw_at_an_enemy_with_a_friend_beside_it(scenario):
    s = scenario(yard())
    bot, friend = s.spawn("red", at=(0, -10), frozen=True), s.spawn("red", at=(3, 6), frozen=True)
    assert find_throw(bot, (0, 6, 0)) is None
    s.teleport(friend, (12, 6))
    assert find_throw(bot, (0, 6, 0)) is not None


@pytest.mark.seeds(1)
def test_a_wall_blocks_the_blast(scenario):
    s = scenario(yard().box("Wall", (1.5, 6, 0), (0.3, 10, 3)), ALONE)
    bot = s.spawn("red", at=(0, -10), frozen="mind")
    exposed, sheltered = (s.spawn("blue", at=(x, 6), frozen=True) for x in (-2.5, 2.5))
    throw_at(s, bot, (0, 6))
    s.run(3)
    assert exposed.health.current < 70
    assert sheltered.health.current == 100


@pytest.mark.control({"blue.without": "dodging_grenades"})
def test_a_bot_runs_from_a_grenade_whatever_its_orders(scenario):
    s = scenario(yard(), ALONE)
    bot = s.spawn("red", at=(0, -10), frozen="mind", invulnerable=True)
    enemy = s.spawn("blue", at=(0, 6), facing=bot, frozen="trigger")
    enemy.give_order(Move(enemy.position))
    throw_at(s, bot, enemy)
    s.eventually(lambda: s.events(Exploded), within=3)
    assert enemy.health.current == 100


@pytest.mark.parametrize(("senses", "runs"), [("", True), ("hearing", False)])
def test_a_grenade_behind_it_is_known_only_once_it_is_heard_to_land(scenario, senses, runs):
    s = scenario(yard(), ALONE | {"blue.without": senses})
    bot = s.spawn("red", at=(0, -10), frozen="mind")
    enemy = s.spawn("blue", at=(0, 6), facing=0, frozen="aim")
    enemy.give_order(Move(enemy.position))
    throw_at(s, bot, (0, 3.5))
    s.step()
    s.eventually(lambda: flying(s)[0].bounced, within=2.5)
    assert s.distance(enemy, (0, 6)) < 0.1
    s.eventually(lambda: s.events(Exploded), within=2)
    assert (s.distance(enemy, (0, 6)) > 2) == runs


@pytest.mark.control({"blue.without": "hearing,radio"})
def test_one_who_sees_a_grenade_warns_one_who_cannot(scenario):
    s = scenario(yard(), {"blue.without": "hearing,patrolling,searching,crossfire", "squad.rate": 0.5})
    bot = s.spawn("red", at=(0, -10), frozen="mind")
    s.spawn("blue", at=(3, 12), facing=bot, frozen=True)
    unaware = s.spawn("blue", at=(0, 6), facing=0, frozen="aim")
    unaware.give_order(Move(unaware.position))
    throw_at(s, bot, (0, 4))
    s.eventually(lambda: unaware.mind.state == "dodge_grenade", within=2)
    s.eventually(lambda: s.events(Exploded), within=3)
    assert unaware.health.current == 100


@pytest.mark.control({"red.without": "timing_grenades"})
def test_a_grenade_that_flushes_an_enemy_out_bursts_as_it_comes_down(scenario):
    level = yard().box("Low", (0, -10, 0), (12, 0.5, 1.2))
    s = scenario(level, {"weapons.rifle.damage": 0, "squad.settled": 100, "blue.teamwork": False})
    enemy = s.spawn("blue", at=(0, 8), facing=180, frozen="aim", invulnerable=True)
    enemy.give_order(Move(enemy.position))
    for x in (-3, 3):
        s.spawn("red", at=(x, -11), facing=enemy)
    s.eventually(lambda: flying(s), within=15)
    grenade = flying(s)[0]
    s.never(lambda: grenade.bounced, seconds=2.2)
    s.eventually(lambda: s.events(Exploded), within=0.6)
    assert math.dist(s.events(Exploded)[0].pos, (0, 8, 0)) < 2.5
