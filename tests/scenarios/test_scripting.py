"""What a user's system can do: fire, wound, make a noise, give orders, and move the bodies itself."""

import inspect
import math

import numpy as np
import pytest

from defilade.components import Controls, Follow, Move, Rush, Search, Throw, Transform, Urgency, Use
from defilade.engine import InputError, World
from defilade.engine.vectors import turn
from defilade.systems import Brain, CrowdMover, Match, deal_damage, fire_bullet, make_noise, possible_cells
from defilade.systems.arena import Arena
from defilade.systems.modes.catalogue import MODES
from defilade.systems.signals import AmmunitionTaken, Died, Exploded, GrenadeThrown, Heard, Hurt, Shot
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

IDLE = {"red.without": "patrolling"}


def yard():
    level = Sketch().floor(40, 60).box("Wall", (4, 2, 0), (3, 0.5, 2.4))
    return level.marker("spawn_red", (0, -25)).marker("spawn_blue", (0, 25)).marker("site_A", (-10, 15))


def test_a_scripted_bullet_hurts_and_is_stopped_as_a_real_one_is(scenario):
    s = scenario(yard())
    exposed, sheltered = (s.spawn("red", at=(x, 0), frozen=True) for x in (0, 4))
    for x in (0, 4):
        fire_bullet(s.world, (x, 15, 1.2), (x, 0, 1.2), "marksman")
    s.step()
    assert [shot.victim for shot in s.events(Shot, bot=None)] == [exposed.id, None]
    assert (exposed.health.current, sheltered.health.current) == (45, 100)


@pytest.mark.control({"red.cover": False})
def test_a_bot_takes_cover_from_scripted_fire(scenario):
    s = scenario(yard(), IDLE)
    bot = s.spawn("red", at=(0, 0), facing=180)
    for _ in range(10):
        fire_bullet(s.world, (0, 20, 1.6), (bot.position[0] - 0.8, bot.position[1], 1.6))
        s.run(0.3)
    assert bot.claim.spot >= 0 and s.distance(bot, "Wall") < 2.5


def test_scripted_damage_turns_a_bot_towards_it_and_its_kill_is_scored(scenario):
    s = scenario(yard(), IDLE)
    bot, enemy = (
        s.spawn("red", at=(0, 0), facing=0, frozen="movement"),
        s.spawn("blue", at=(10, -25), frozen=True),
    )
    deal_damage(s.world, bot, 10, origin=(-15, 0, 1.6))
    s.eventually(lambda: abs(turn(bot.transform.yaw, 90)) < 10, within=1.5)
    deal_damage(s.world, bot, 90, by=enemy)
    s.step()
    assert s.events(Died, bot=bot, killer=enemy) and enemy.soldier.kills == 1


@pytest.mark.control({"red.without": "patrolling,hearing"})
def test_a_noise_draws_a_bot_to_look(scenario):
    s = scenario(yard(), IDLE)
    bot = s.spawn("red", at=(0, -15), facing=180)
    make_noise(s.world, (-10, 0, 0), reach=25)
    s.eventually(lambda: s.distance(bot, (-10, 0)) < 5, within=7)


def test_a_noise_is_taken_for_its_maker_and_only_within_its_reach(scenario):
    s = scenario(yard())
    near, far = (s.spawn("red", at=(-10, y), facing=180, frozen=True) for y in (-10, -25))
    maker = s.spawn("blue", at=(15, 25), frozen=True)
    make_noise(s.world, (-10, 0, 0), reach=20, by=maker)
    s.run(0.3)
    [heard] = s.events(Heard, bot=near, target=maker)
    assert s.distance(heard.pos, (-10, 0)) < 1.5 and not s.events(Heard, bot=far)


@pytest.mark.seeds(1)
def test_nonsense_is_refused(scenario):
    s = scenario(yard())
    bot = s.spawn("red")
    for call, said in (
        (lambda: fire_bullet(s.world, (0, 0, 1), (0, 0, 1)), "two different points"),
        (lambda: fire_bullet(s.world, (0, 0, 1), (0, 1, 1), "riffle"), "rifle"),
        (lambda: deal_damage(s.world, bot, math.nan), "Give a number"),
        (lambda: deal_damage(s.world, 9999, 1), "not in the match"),
        (lambda: make_noise(s.world, None, 5), "Give a place"),
        (lambda: bot.give_order("advance"), "is not an order"),
        (lambda: bot.give_order(Move((3, 4))), r"goal of Red 1's Move is \(3, 4\), which is not a point"),
        (lambda: bot.give_order(Move("far")), "not a point"),
        (lambda: bot.give_order(Throw((3, math.nan, 0))), "not a point"),
        (lambda: bot.give_order(Follow(9999)), "not in the match"),
        (lambda: make_noise(s.world, (1, 2), 5), "not a point"),
    ):
        with pytest.raises(InputError, match=said):
            call()


@pytest.mark.seeds(1)
@pytest.mark.parametrize("brain", ["tree", "fsm"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", [Move, Search, Rush, Use])
def test_an_order_is_carried_out_in_every_mode_whatever_the_team_wants(scenario, order, mode, brain):
    level = yard().marker("trigger_Never", (0, 0, 30), spawn="spawn_blue")  # so a mission has no guard
    s = scenario(level, {"mode": mode, "red.brain": brain})
    bot, _ = s.spawn("red", at=(8, -10)), s.spawn("red", at=(6, -10))
    bot.give_order(order((15.0, -18.0, 0.0)))
    s.eventually(lambda: s.distance(bot, (15, -18)) < 1.3, within=5)
    s.always(lambda: s.distance(bot, (15, -18)) < 1.5, seconds=1)
    bot.give_order(None)
    s.eventually(lambda: s.distance(bot, (15, -18)) > 3, within=5)


def test_a_follower_keeps_its_gap(scenario):
    s = scenario(yard())
    leader, follower = s.spawn("red", at=(-10, -20)), s.spawn("red", at=(10, -20))
    follower.give_order(Follow(leader.id, gap=3))
    s.send(leader, (-10, 10), pace=0.6)
    s.eventually(lambda: leader.arrived, within=12)
    s.run(1)
    s.always(lambda: 2 < s.distance(leader, follower) < 3.5, seconds=1)


def test_an_order_to_use_holds_the_use_control(scenario):
    s = scenario(yard().marker("ammo", (-5, -5)))
    bot = s.spawn("red", at=(0, -10))
    bot.weapon.reserve = 100
    bot.give_order(Use((-5.0, -5.0, 0.0)))
    s.eventually(lambda: s.events(AmmunitionTaken, bot=bot), within=3)


@pytest.mark.parametrize(("urgency", "arrives"), [(Urgency.NORMAL, False), (Urgency.DESPERATE, True)])
def test_only_a_desperate_order_comes_before_a_fight(scenario, urgency, arrives):
    s = scenario(yard())
    bot = s.spawn("red", at=(-10, -15), facing=0)
    s.spawn("blue", at=(-15, 5), frozen=True, invulnerable=True)
    bot.give_order(Move((-5.0, 0.0, 0.0), urgency=urgency))
    s.run(4)
    assert (s.distance(bot, (-5, 0)) < 1) == arrives


@pytest.mark.control({"blue.without": "patrolling,dodging_grenades"})
@pytest.mark.parametrize("brain", ["tree", "fsm"])
def test_either_brain_throws_when_told_and_runs_from_a_grenade(scenario, brain):
    settings = {"blue.brain": brain, "red.brain": brain, "blue.without": "patrolling", "blue.enemies": "none"}
    s = scenario(yard(), settings | {"red.enemies": "blue"})
    thrower = s.spawn("red", at=(-10, -10), facing=0, frozen="movement trigger")
    target = s.spawn("blue", at=(-10, 4), facing=180)
    thrower.give_order(Throw(target.position))
    with s.setting_up():
        s.in_order(lambda: s.events(GrenadeThrown, bot=thrower), lambda: s.events(Exploded), within=6)
    s.step()
    assert sum(hurt.damage for hurt in s.events(Hurt, bot=target)) < 15


@pytest.mark.control({"red.without": "clearing_positions"})
@pytest.mark.parametrize("mode", MODES)
def test_possible_positions_hold_an_unseen_enemy_in_every_mode(scenario, mode):
    s = scenario(
        yard().box("Screen", (0, -8, 0), (34, 0.5, 4)), {"mode": mode, "red.bots": 1, "blue.bots": 1}
    )
    bot, enemy = s.match.bots
    s.freeze(bot)
    s.send(enemy, (10, -4), pace=0.6)
    cell_at = s.level.tactical.cell_at
    s.face(bot, 0)
    s.always(lambda: possible_cells(bot.side, enemy.id)[cell_at(enemy.position)], seconds=8)
    assert possible_cells(bot.side)[cell_at((-18, -6, 0))]
    s.never(lambda: possible_cells(bot.side)[cell_at((0, -12, 0))], seconds=5)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mode", MODES)
def test_a_built_in_system_takes_the_world_as_a_users_does(scenario, mode):
    for system in scenario(yard(), {"mode": mode}).world.schedule.systems:
        [parameter] = inspect.signature(system.run, eval_str=True).parameters.values()
        assert parameter.annotation is World


class Skates(CrowdMover):
    """Keeps the built-in steering, and moves every body at 10 m/s."""

    def move(self):
        table = self.world.service(Arena).table
        table[Transform.position][:, :2] += table[Controls.move] * 10 * self.world.dt
        return []


@pytest.mark.control(plugins=())
def test_a_users_mover_moves_the_bodies_that_bots_steer(scenario):
    s = scenario(yard(), plugins=[lambda match: setattr(match, "mover", Skates(match.world))])
    bot = s.spawn("red", at=(4, -12))
    bot.give_order(Move((4.0, 12.0, 0.0)))
    s.eventually(lambda: s.distance(bot, (4, 12)) < 1, within=3.5)
    assert np.abs(np.array(s.trails[bot.id])[:, 0] - 4).max() > 1.5  # round the wall


def test_points_may_be_arrays_and_a_leader_a_bot(scenario):
    s = scenario(yard())
    leader, follower = s.spawn("red", at=(-10, -20)), s.spawn("red", at=(5, -20))
    leader.give_order(Move(np.array([-10.0, -15.0, 0.0])))
    follower.give_order(Follow(leader))
    s.eventually(lambda: s.distance(follower, (-10, -15)) < 4, within=6)
    make_noise(s.world, np.zeros(3), 1)
    deal_damage(s.world, leader, -500, origin=np.zeros(3))
    s.run(0.1)
    assert leader.health.current == 100


def test_a_throw_can_be_changed_or_withdrawn_until_it_is_called(scenario):
    s = scenario(yard(), IDLE)
    changed, withdrawn = s.spawn("red", at=(-10, -20)), s.spawn("red", at=(15, -20))
    for bot, second in ((changed, Throw((-10, -5, 0))), (withdrawn, None)):
        bot.give_order(Throw((2, -10, 0)))
        bot.give_order(second)
    s.run(3)
    [thrown] = s.events(GrenadeThrown)
    assert thrown.bot == changed.id and s.distance(thrown.pos, (-10, -5)) < 3


@pytest.mark.parametrize("others", [0, 1])
def test_an_enemy_that_respawns_is_in_its_possible_set(scenario, others):
    level = yard().marker("spawn_blue", (15, 18)).marker("spawn_red", (-15, -18))
    s = scenario(level, IDLE | {"respawn_delay": 1, "difficulties.normal.sight_range": 12})
    bot, enemy = s.spawn("red", at=(-10, -18), facing=0), s.spawn("blue", at=(-10, -10), frozen=True)
    for _ in range(others):
        s.spawn("blue", frozen=True)
    possible_cells(bot.side)
    s.eventually(lambda: not enemy.alive, within=4)
    s.match.mode.respawns = True
    s.eventually(lambda: enemy.alive, within=2)
    s.run(0.3)
    s.always(lambda: possible_cells(bot.side, enemy.id)[enemy.cell], seconds=1)


def test_a_brain_for_no_team_or_kind_is_pointed_out():
    with pytest.warns(UserWarning, match='"rde" is not used'):
        Match("courtyard", brains={"rde": Brain()})
