"""Fights with more enemies than a bot can hide from, or keep track of."""

import pytest

from defilade.components import NO_SPOT
from defilade.engine.behaviour import FAILURE, Action, Selector
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import deathmatch_duty, soldier_priorities
from defilade.systems.signals import CoverClaimed, Exploded, Shot
from defilade.tools.testing import Sketch

BLANKS = {"weapons.rifle.damage": 0, "weapons.rifle.magazine": 200}
ALONE = BLANKS | {"red.teamwork": False, "blue.teamwork": False, "blue.cover": False}


def yard():
    return Sketch().floor(70, 110)


def pinned_by_three(s):
    bot = s.spawn("red", at=(3, -2), facing=0)
    for x in (-1.5, 0, 1.5):
        s.spawn("blue", at=(x, 22), facing=bot, frozen="movement")
    s.eventually(lambda: bot.claim.arrived, within=5)
    return bot


@pytest.mark.control({"red.without": "sitting_tight"})
def test_a_bot_with_enemies_all_about_fights_on_from_the_cover_that_it_has(scenario):
    level = yard().box("Wall", (0, 0, 0), (3, 0.5, 1.25)).box("Other", (-7, -4, 0), (0.5, 3, 1.25))
    s = scenario(level, ALONE | {"kinds.rifleman.field_of_view": 360})
    bot = pinned_by_three(s)
    spot, since = bot.claim.spot, s.time
    flanker = s.spawn("blue", at=(9, -5), facing=bot, frozen="movement")
    s.eventually(lambda: s.events(Shot, bot=bot, victim=flanker), within=4)
    assert bot.claim.spot == spot and not s.events(CoverClaimed, since=since + 0.1, bot=bot)


@pytest.mark.control({"red.without": "sitting_tight"})
def test_it_then_keeps_low_to_fire_round_a_corner(scenario):
    s = scenario(yard().box("Wall", (0, 0, 0), (2, 0.5, 2.6)), ALONE | {"combat.suppression_per_round": 0})
    bot = pinned_by_three(s)
    s.eventually(
        lambda: bot.claim.peeking and bot.body.crouched and bot.aim.burst_left and bot.threat.visible,
        within=8,
    )
    s.always(lambda: bot.body.crouched and bot.claim.spot != NO_SPOT, seconds=1)


@pytest.mark.control({"red.without": "heeding_calls,hearing"})
@pytest.mark.control({"red.teamwork": False})
def test_a_bot_leaves_a_far_enemy_for_a_near_one_that_is_called_behind_it(scenario):
    s = scenario(yard(), BLANKS | {"red.without": "hearing"})
    far = s.spawn("blue", at=(0, 40), frozen=True)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    s.spawn("red", at=(25, -10), facing=90, frozen=True)
    s.eventually(lambda: bot.aim.engaged and bot.aim.target == far.id, within=2)
    near, began = s.spawn("blue", at=(0, -9), frozen=True), s.time
    turned = s.eventually(lambda: bot.aim.target != far.id, within=1)
    assert turned - began >= 0.59  # the teammate's reaction, and then the radio
    s.eventually(lambda: s.events(Shot, bot=bot, victim=near), within=2)


@pytest.mark.control({"red.without": "focusing_fire"})
def test_a_bot_finishes_an_enemy_that_another_squad_has_wounded(scenario):
    s = scenario(yard(), {"squad.join_range": 1, "weapons.rifle.damage": 10, "combat.heal_rate": 0})
    wounded = s.spawn("blue", at=(4, 16), frozen=True)
    mate = s.spawn("red", at=(20, 16), facing=wounded, frozen="movement")
    s.eventually(lambda: wounded.health.current <= 30, within=6)
    s.freeze(mate)
    near = s.spawn("blue", at=(-2, 7), frozen=True)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement")
    s.eventually(lambda: not (wounded.alive and near.alive), within=5)
    assert near.alive and bot.soldier.kills == 1


@pytest.mark.control({"red.without": "flushing,moving_up"})
@pytest.mark.control({"red.without": "radio,moving_up"})
def test_a_bot_in_cover_throws_at_an_enemy_that_only_another_squad_has_seen(scenario):
    level = yard().box("Wall", (0, 0, 0), (3, 0.5, 1.25)).box("Screen", (0, 9, 0), (12, 0.5, 2.6))
    apart = {"squad.size": 2, "squad.join_range": 1, "cover.linger": 30, "red.without": "moving_up"}
    s = scenario(level, apart | {"combat.heal_rate": 0})
    bot = s.spawn("red", at=(1, -2), facing=0, health=40)
    scare = s.spawn("blue", at=(0, 7), frozen=True)
    s.eventually(lambda: bot.claim.arrived, within=3)
    s.match.hurt(scare, 999)
    camper = s.spawn("blue", at=(0, 18), frozen=True)
    for y in (17, 21):
        s.spawn("red", at=(30, y), facing=camper, frozen=True)
    s.eventually(lambda: s.events(Exploded, bot=bot) and camper.health.current < 50, within=9)


@pytest.mark.control({"senses.most_tracked": 9})
def test_of_a_crowd_in_sight_a_bot_tracks_the_nearest(scenario):
    s = scenario(yard(), ALONE)
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    enemies = [s.spawn("blue", at=(2 * n - 7, 40 - 3 * n), frozen=True) for n in range(8)]
    s.run(0.5)
    assert sorted(bot.memory.contacts) == [enemy.id for enemy in enemies[-4:]]


@pytest.mark.control({"senses.lull": 0})
def test_a_bot_that_only_walks_on_thinks_less_often_and_reacts_as_soon(scenario):
    s = scenario(yard(), ALONE | {"patrol.leg": (40, 55), "kinds.rifleman.field_of_view": 360})
    bot = s.spawn("red", at=(0, -40))
    thoughts = set()
    s.always(lambda: thoughts.add(bot.mind.thought_at) or True, seconds=3)
    assert len(thoughts) <= 10
    s.spawn("blue", at=(bot.position[0], bot.position[1] + 10), frozen=True)
    s.eventually(lambda: bot.mind.state == "fight", within=0.55)


def test_a_priority_tree_of_your_own_is_never_left_out_for_a_lull(scenario):
    asked = []
    watching = Action(lambda bot: asked.append(bot.now) or FAILURE, "watch")
    brain = Brain(priority=Selector(watching, soldier_priorities(deathmatch_duty)))
    s = scenario(yard(), ALONE, brains={"red": brain})
    s.spawn("red", at=(0, -40))
    s.run(3)
    assert len(asked) >= 15
