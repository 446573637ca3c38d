"""Holders, and what the whole squad does: bounds, suppression, flushing and swarming."""

from itertools import combinations

import pytest

from defilade.components import Hold
from defilade.engine.vectors import turn, yaw_towards
from defilade.systems.signals import CalledOut, Exploded, GrenadeThrown, GrenadeWarned, Hurt, Shot
from defilade.systems.squad import force_role
from defilade.systems.squad.signals import FlankGo, SwarmStarted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

BLANKS = {"weapons.rifle.damage": 0}
PATIENT = BLANKS | {"kinds.rifleman.grenades": 0}


def holders(s, attack, count=2, **options):
    squad, enemy = attack(s, count, **options)
    for bot in squad:
        force_role(bot, "holder")
    return squad, enemy


def is_bounding(bot):
    order = bot.order
    return isinstance(order, Hold) and order.bounds > 0 and not order.settled


@pytest.mark.control({"red.without": "bounding"})
def test_holders_advance_one_at_a_time_to_cover_close_to_the_target(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, enemy = holders(s, attack, at=(-1, -33))

    def are_in_place():
        assert not all(is_bounding(bot) for bot in squad)
        return all(bot.claim.arrived and s.distance(bot, enemy) < 24 for bot in squad)

    s.eventually(are_in_place, within=16)
    assert all(s.events(CalledOut, bot=bot, kind="moving") for bot in squad)
    assert all(not bot.has_line(enemy.eye, (*bot.claim.position[:2], 0.95)) for bot in squad)


@pytest.mark.control({"red.without": "minding_teammates"})
def test_a_holder_takes_no_cover_in_front_of_another(scenario, attack):
    level = Sketch().floor(24, 40, at=(0, -10, 0))
    for x, y in ((0, -13), (0, -16), (4.5, -15)):
        level.box("Crate", (x, y, 0), (1.2, 0.6, 1.25))
    s = scenario(level, PATIENT)
    squad, enemy = holders(s, attack, at=(0.3, -15))
    for bot, y in zip(squad, (-14, -17), strict=True):
        s.teleport(bot, (0, y))
        s.freeze(bot, "movement")
    s.eventually(lambda: all(bot.claim.spot >= 0 for bot in squad), within=4)
    for bot in squad:
        s.unfreeze(bot, "movement")
    s.eventually(lambda: all(bot.claim.arrived for bot in squad), within=4)
    assert abs(turn(*(yaw_towards(enemy.position, bot.position) for bot in squad))) > 6


@pytest.mark.control({"red.without": "cutting_off"})
def test_a_holder_chooses_the_cover_that_overlooks_the_way_out(scenario, attack):
    """The target's way out is northwards. A screen hides that from the nearer crate, but not the target."""
    level = Sketch().floor(30, 44, at=(0, -4, 0)).box("Screen", (-2.6, 2, 0), (4.4, 0.3, 2.6))
    for x in (-5, 5):
        level.box("Crate", (x, -13, 0), (1.2, 0.6, 1.25))
    s = scenario(level, PATIENT)
    squad, _ = holders(s, attack, at=(0.5, -15))
    s.teleport(squad[1], (0, -24))
    for bot in squad:
        s.freeze(bot, "movement")
    s.eventually(lambda: squad[0].claim.spot >= 0, within=4)
    s.unfreeze(squad[0], "movement")
    s.eventually(lambda: squad[0].claim.arrived, within=7)
    assert squad[0].position[0] > 0


@pytest.mark.control({"red.without": "suppressing"})
def test_holders_keep_a_hidden_target_pinned_with_fire_over_its_cover(scenario, field, attack):
    s = scenario(field, PATIENT)
    _, enemy = holders(s, attack, at=(0, -15))
    s.run(2.5)
    enemy.stop(crouch=True)
    s.run(1.2)
    enemy.nerves.suppression = 0.0
    s.eventually(lambda: enemy.nerves.suppression >= s.match.settings.cover.pinned, within=8)
    assert not s.events(Shot, since=3.7, victim=enemy)
    assert s.events(CalledOut, kind="suppressing")


@pytest.mark.control({"red.without": "flushing"})
def test_a_target_that_stays_put_is_warned_of_and_flushed_out(scenario, field, attack):
    s = scenario(field, BLANKS | {"blue.cover": False, "blue.without": "strafing,searching,patrolling"})
    squad, enemy = holders(s, attack, at=(0, -15), frozen="trigger")
    warned = s.eventually(lambda: s.events(GrenadeWarned), within=9)
    assert warned >= s.match.settings.squad.flush_after
    assert all(bot.claim.arrived for bot in squad)
    assert s.distance(enemy, (0, 0)) < 1
    s.eventually(lambda: s.events(Exploded), within=5)
    (warning,), (thrown,) = s.events(GrenadeWarned), s.events(GrenadeThrown)
    assert s.times(GrenadeThrown)[0] - warned >= 0.69
    assert [call.bot for call in s.events(CalledOut, text="Grenade out")] == [warning.bot] == [thrown.bot]
    assert s.distance(warning.pos, s.events(Exploded)[0].pos) < 1.5
    assert s.distance(thrown.pos, (0, 0)) < 2.5
    assert s.distance(enemy, (0, 0)) > 3
    assert not any(hurt.damage for bot in squad for hurt in s.events(Hurt, bot=bot))


def test_no_grenade_is_spent_on_a_target_that_keeps_moving(scenario, field, attack):
    s = scenario(field, BLANKS)
    _, enemy = holders(s, attack, at=(0, -15))
    for leg in range(5):
        s.send(enemy, (4 if leg % 2 else -4, 2))
        s.never(lambda: s.events(GrenadeWarned), seconds=1.8)


def close_in_from_several_sides(s, squad, enemy):
    s.eventually(lambda: all(bot.claim.spot < 0 for bot in squad), within=0.6)
    s.eventually(lambda: sum(s.distance(bot, enemy) < 5 for bot in squad) >= 3, within=8)
    bearings = [yaw_towards(enemy.position, bot.position) for bot in squad]
    assert max(abs(turn(*pair)) for pair in combinations(bearings, 2)) > 90


@pytest.mark.control({"red.without": "swarming"})
def test_a_target_believed_badly_hurt_is_rushed(scenario, field, attack):
    s = scenario(field, {"weapons.rifle.damage": 6})
    squad, enemy = holders(s, attack, 4, at=(0, -16))
    s.eventually(lambda: s.events(SwarmStarted), within=6)
    assert sum(hurt.damage for hurt in s.events(Hurt, bot=enemy)) >= 60
    close_in_from_several_sides(s, squad, enemy)


def test_wounds_that_the_squad_did_not_see_start_no_swarm(scenario, field, attack):
    s = scenario(field, PATIENT | {"combat.heal_rate": 0})
    holders(s, attack, at=(0, -16), health=5)
    s.never(lambda: s.events(SwarmStarted), seconds=6)


@pytest.mark.control({"squad.outnumbered": 5})
def test_an_outnumbered_target_is_rushed_once_the_flank_has_gone_in(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, enemy = attack(s)
    s.in_order(lambda: s.events(FlankGo), lambda: s.events(SwarmStarted), within=22)
    close_in_from_several_sides(s, squad, enemy)
