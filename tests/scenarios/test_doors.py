"""Doors, at an angle and an offset that each seed picks."""

import itertools
import json

import numpy as np
import pytest

from defilade.components import Door, Move, Transform
from defilade.engine.physics import Layer
from defilade.systems import Match, make_noise
from defilade.systems.signals import DoorLocked, DoorOpened, DoorShut, Heard

from .lanes import Lane, visits


def room(seed, width=1.1, **marks):
    lane = Lane(seed).wall(0, width, 2.1).spawns(-8, 8)
    return lane.box("Door", (0, 0), (0.06, width, 2.1), surface="door", **marks)


def door_in(s):
    return s.match.tree.get_node("Level/Door").get(Door)


def is_shut(s, lane):
    return all(s.level.physics.ray(lane.at(-2, 0, 1), lane.at(2, 0, 1), layer) for layer in Layer)


@pytest.mark.parametrize("marks", [{}, {"slide": True}, {"slide": "up"}], ids=["swings", "slides", "rises"])
@pytest.mark.control({"red.without": "opening_doors"})
def test_a_bot_opens_a_door_on_its_way_and_nothing_is_baked(scenario, seed, marks):
    lane = room(seed, **marks)
    s = scenario(lane.sketch)
    navmesh, bot = s.level.navmesh, s.spawn("red", at=lane.at(-1, 2.4))
    with s.setting_up():
        assert is_shut(s, lane)
    for goal in (lane.at(1, 2.4), lane.at(-1, -2.4), lane.at(1, -2.4), lane.at(-1, 2.4)):
        s.send(bot, goal)
        s.eventually(lambda: bot.arrived, within=4)
    assert [event.bot for event in s.events(DoorOpened)] == [bot.id]
    assert not is_shut(s, lane) and s.level.navmesh is navmesh


def test_both_leaves_of_a_double_door_swing_away_about_their_outer_edges(scenario, seed):
    lane = Lane(seed).wall(0, 1.4, 2.1).spawns(-8, 8)
    for side in (-1, 1):
        lane.box("Leaf-door", (0, side * 0.35), (0.05, 0.7, 2.1))
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-4, 0))
    s.send(bot, lane.at(4, 0))
    s.eventually(lambda: bot.arrived, within=4)
    for side in (-1, 1):
        hit = s.level.physics.ray(lane.at(0.5, 0, 1), lane.at(0.5, 2 * side, 1), Layer.SHOTS)
        assert hit.fraction * 2 == pytest.approx(0.675, abs=0.02)


def test_a_bot_that_only_passes_a_door_leaves_it_shut(scenario, seed):
    lane = room(seed)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-0.6, 2.4))
    for goal in (lane.at(-0.6, -2.4), lane.at(-5, 0), lane.at(-0.6, 0)):
        s.send(bot, goal)
        s.eventually(lambda: bot.arrived, within=3)
    assert is_shut(s, lane)


def test_a_shut_door_stops_the_player_who_opens_and_shuts_it_with_use(scenario, seed):
    lane = room(seed)
    s = scenario(lane.sketch)
    player = s.spawn("red", at=lane.at(-2, 0))
    s.match.take_over(player)
    player.drive(move=tuple(np.subtract(lane.at(1, 0), lane.at(0, 0))[:2]), look=(lane.yaw - 90, 0))
    s.always(lambda: lane.along(player) < -0.3, seconds=1.5)
    player.drive(use=True)
    s.eventually(lambda: lane.along(player) > 0.3, within=1.5)
    player.drive(move=(0, 0), use=False)
    s.run(0.6)
    leaf = s.level.physics.poses[door_in(s).node].of_box(s.level.imported.fixtures.doors[0].leaf)
    s.face(player, (leaf.x, leaf.y, 0))
    s.step()
    player.drive(use=True, look=player.controls.look)
    s.eventually(lambda: is_shut(s, lane), within=1)
    s.run(1)
    assert len(s.events(DoorOpened)) == len(s.events(DoorShut)) == 1


def test_a_locked_door_is_a_wall_until_it_is_unlocked_and_the_room_behind_is_in_play(scenario, seed):
    lane = room(seed, locked=True)
    s = scenario(lane.sketch)
    bot, player = s.spawn("red", at=lane.at(-4, 0)), s.spawn("blue", at=lane.at(1, 0), facing=lane.at(0, 0))
    s.match.take_over(player)
    player.drive(use=True, look=(lane.yaw + 90, 0))
    s.send(bot, lane.at(4, 2))
    s.run(1)
    assert bot.blocked and is_shut(s, lane) and s.events(DoorLocked, bot=player.id)
    s.teleport(player, lane.at(8, 0))
    door_in(s).locked = False
    bot.stop(), s.step(), s.send(bot, lane.at(4, 2))
    s.eventually(lambda: bot.arrived, within=4)
    door_in(s).locked = True
    s.run(1), s.send(bot, lane.at(-4, 0)), s.run(0.2)
    assert bot.blocked and is_shut(s, lane)
    assert Match.restore(json.loads(json.dumps(s.match.save())), s.level.as_built or s.level).level.locked


def test_a_team_starts_in_its_room_behind_a_locked_door(seed, scenario):
    lane = room(seed, locked=True)
    match = Match(scenario(lane.sketch).level, {"seed": seed})
    assert all((lane.along(bot) < 0) == (bot.team == "red") for bot in match.bots)


def test_a_new_round_shuts_the_doors(scenario, seed):
    lane = room(seed)
    match = Match(
        scenario(lane.sketch).level, {"seed": seed, "mode": "assault", "red.bots": 2, "blue.bots": 1}
    )
    match.tree.get_node("Level/Door").get(Door).open = True
    match.run(1)
    assert match.level.physics.poses
    match.hurt(next(bot for bot in match.bots if bot.team == "blue"), 999)
    match.run(match.settings.round_break + 0.1)
    assert not match.level.physics.poses


@pytest.mark.control({"traversal.door_noise": 0})
def test_a_door_is_heard_by_one_who_hears_no_walking(scenario, seed):
    lane = room(seed)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-2, 0))
    s.spawn("blue", at=lane.at(8, 2), facing=lane.yaw - 90, frozen=True)
    s.send(bot, lane.at(1, 0), pace=0.5)
    s.eventually(lambda: s.events(Heard, target=bot.id), within=2)


@pytest.mark.control({"red.without": "stacking_up"})
def test_a_pair_stacks_up_beside_a_door_with_an_enemy_behind_it(scenario, seed):
    lane = room(seed)
    s = scenario(lane.sketch, {"red.cover": False, "kinds.rifleman.grenades": 0})
    pair = [s.spawn("red", at=lane.at(x, y), facing=lane.at(0, 0)) for x, y in ((-6, 0), (-9, 1))]
    enemy = s.spawn("blue", at=lane.at(4, 2), frozen=True, invulnerable=True)
    make_noise(s.world, None, 60, enemy)
    beside = [lane.at(-0.6, 1.1), lane.at(-0.6, -1.1), lane.at(-0.6, 1.95), lane.at(-0.6, -1.95)]
    s.eventually(
        lambda: all(min(s.distance(bot, at) for at in beside) < 0.45 for bot in pair) and is_shut(s, lane),
        within=7,
    )
    assert all("behind" in bot.mind.reason for bot in pair)
    s.eventually(lambda: any(s.can_see(bot, enemy) for bot in pair), within=4)


def test_nobody_stacks_up_for_an_enemy_that_it_has_not_sensed(scenario, seed):
    lane = room(seed)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-6, 0), order=Move(lane.at(4, 0)))
    s.spawn("blue", at=lane.at(2, 2.4), frozen=True)
    s.eventually(lambda: s.events(DoorOpened), within=2)
    assert "stack_up" not in [state for _, state, _ in bot.mind.decisions]


def test_a_door_swings_back_where_it_would_bar_a_corridor(scenario, seed):
    lane = room(seed).box("Corridor", (1.65, 0), (0.3, 6, 4))
    lane.sketch.marker("spawn_blue", lane.at(0.8, 2.4))
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-3, 0))
    visits(s, bot, [lane.at(0.8, 2.4), lane.at(0.8, -2.4), lane.at(-3, 0)], within=5)


def test_a_body_squeezed_between_a_swinging_leaf_and_the_jamb_never_slips_through_the_leaf(scenario, seed):
    lane = room(seed, 1.2)
    s = scenario(lane.sketch)
    bot, door, farthest = s.spawn("red", at=lane.at(-2, 0), frozen="mind"), door_in(s), 0.0
    for across, slant in itertools.product((-0.2, 0, 0.2), (-0.6, -0.3, 0.3, 0.6)):
        door.open, door.ajar = False, 0.0
        s.teleport(bot, lane.at(-0.6, across))
        way = np.subtract(lane.at(1, slant), lane.at(0, 0))[:2]
        for tick in range(20):
            bot.drive(move=tuple(way), use=tick == 2)
            before = np.add(bot.position, (0, 0, 1))
            s.step()
            assert not s.level.physics.blocked(before, np.add(bot.position, (0, 0, 1)), Layer.MOVEMENT)[0]
        farthest = max(farthest, lane.along(bot))
    assert farthest > 1


@pytest.mark.parametrize("marks", [{}, {"slide": True}], ids=["swings", "slides"])
def test_use_costs_no_rays_away_from_doors_and_finds_one_that_has_been_moved(scenario, seed, marks):
    lane = room(seed, **marks)
    s = scenario(lane.sketch)
    person = s.spawn("red", at=lane.at(-6, 0), facing=lane.at(0, 0))
    s.match.take_over(person)

    def rays_of_a_tick(use):
        before = s.level.physics.rays_cast
        person.drive(use=use)
        s.match.step()
        return s.level.physics.rays_cast - before

    s.run(0.5)
    assert sum(rays_of_a_tick(True) for _ in range(3)) == sum(rays_of_a_tick(False) for _ in range(3))
    node = s.match.tree.get_node("Level/Door").get(Transform)
    node.position = tuple(np.add(node.position, np.subtract(lane.at(-5, 0), lane.at(0, 0))))
    s.run(0.5)
    rays_of_a_tick(True)
    assert door_in(s).open
