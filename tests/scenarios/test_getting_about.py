"""Vaults, ladders, glass, lifts and stairs, at an angle and an offset that each seed picks."""

import json
import math

import numpy as np
import pytest

from defilade.engine.level import build_level
from defilade.engine.navigation import LinkKind
from defilade.systems import Match
from defilade.systems.recording.capture import capture
from defilade.systems.signals import GlassStruck, Heard, PropDestroyed, Shot

from .lanes import Lane, visits

NO_VAULTS = {"kinds.rifleman.area_costs.vault": 1e6, "kinds.rifleman.area_costs.jump_up": 1e6}


def tower(seed, height=4.0):
    lane = Lane(seed).box("Tower", (7, 0), (8, 6, height))
    return lane.box("Ladder", (2.95, 0), (0.1, 0.6, height), surface="ladder").spawns(-8, 8, height)


def shaft(seed, **marks):
    lane = Lane(seed).box("Tower", (7, 0), (8, 6, 4))
    return lane.box("Lift", (1.9, 0), (2, 2, 0.15), surface="lift", to=lane.at(1.9, 0, 3.85), **marks).spawns(
        -8, 8, 4
    )


def ferry(seed):
    lane = (
        Lane(seed, floor=False)
        .box("Near", (-10, 0, -0.3), (10, 6, 0.3))
        .box("Far", (10, 0, -0.3), (10, 6, 0.3))
    )
    return lane.box(
        "Ferry", (-3.7, 0, -0.2), (2.4, 2.4, 0.2), surface="lift", to=lane.at(3.7, 0, -0.2)
    ).spawns(-9, 9)


def drive(s, player, lane, seconds, until, forward=1.0, **controls):
    """Steer a player along the lane until the claim holds."""
    way = np.subtract(lane.at(forward, 0), lane.at(0, 0))[:2]
    player.drive(move=tuple(way), look=(lane.yaw - 90, 0), **controls)
    return s.eventually(until, within=seconds)


def as_player(s, at):
    player = s.spawn("red", at=at)
    s.match.take_over(player)
    return player


@pytest.mark.control(NO_VAULTS)
def test_a_bot_vaults_a_barrier_and_cannot_fire_meanwhile(scenario, seed):
    lane = Lane(seed).box("Barrier", (0, 0), (0.4, 6, 1)).spawns(-8, 8)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-3, 0))
    s.send(bot, lane.at(4, 0))
    bot.drive(fire=True)
    vaulting = []
    while s.time < 5:
        s.step()
        vaulting += [s.time] * (bot.body.using == "vault")
    assert s.distance(bot, lane.at(4, 0)) < 0.2
    assert 0.3 < vaulting[-1] - vaulting[0] < 1
    shots = s.times(Shot)
    assert min(shots) < vaulting[0] and not [t for t in shots if vaulting[0] <= t <= vaulting[-1] + 0.3]


@pytest.mark.control({"traversal.vault_noise": 0})
def test_a_vault_is_heard_by_one_who_hears_no_walking(scenario, seed):
    lane = Lane(seed).box("Barrier", (0, 0), (0.4, 6, 1)).spawns(-8, 8)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-2, 0))
    s.spawn("blue", at=lane.at(-14, 0), facing=lane.yaw + 90, frozen=True)
    s.send(bot, lane.at(2, 0), pace=0.5)
    s.eventually(lambda: s.events(Heard, target=bot.id), within=3)


def test_the_player_vaults_by_jumping_at_a_barrier_and_mantles_a_ledge(scenario, seed):
    lane = Lane(seed).box("Barrier", (0, 0), (0.4, 6, 1)).box("Ledge", (9, 0), (6, 6, 1.5)).spawns(-8, -6)
    s = scenario(lane.sketch)
    player = as_player(s, lane.at(-0.8, 0))
    drive(s, player, lane, 0.2, lambda: player.body.using == "vault", jump=True)
    drive(s, player, lane, 3, lambda: lane.along(player) > 5.4, jump=False)
    assert player.position[2] == pytest.approx(0, abs=0.01)
    drive(s, player, lane, 0.2, lambda: player.body.using == "vault", jump=True)
    drive(s, player, lane, 2, lambda: lane.along(player) > 8, jump=False)
    assert player.position[2] == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize("marked", [False, True])
def test_a_low_wall_round_the_level_is_never_vaulted(scenario, seed, marked):
    lane = Lane(seed, floor=False, walls=False).box("Ground", (0, 0, -0.3), (50, 50, 0.3))
    for side in (-1, 1):
        lane.box("Fence", (8 * side, 0), (0.25, 16.25, 1)).box("Fence", (0, 8 * side), (16, 0.25, 1))
        lane.box("Block", (3 * side, 0), (2, 5, 2.5))
    s = scenario((lane.spawns(-6, 6) if marked else lane).sketch)
    assert s.level.navmesh.nearest(lane.at(0, 6))
    assert s.level.navmesh.nearest(lane.at(12, 0)) is None


@pytest.mark.control({"kinds.rifleman.area_costs.ladder": 1e6})
def test_a_squad_climbs_a_ladder_one_at_a_time(scenario, seed):
    lane = tower(seed)
    s = scenario(lane.sketch)
    squad = [s.spawn("red", at=lane.at(-2 - i, i - 1)) for i in range(3)]
    for i, bot in enumerate(squad):
        s.send(bot, lane.at(8, i - 1, 4))
    climbers = []
    while s.time < 15:
        s.step()
        climbers.append(sum(bot.body.using == "ladder" for bot in squad))
    assert all(bot.arrived and bot.position[2] > 3.9 for bot in squad)
    assert max(climbers) == 1 and sum(climbers) / 30 > 3 * 4 / 2.5


def test_enemies_take_turns_at_the_two_ends_of_a_ladder(scenario, seed):
    lane = tower(seed, 9)
    s = scenario(lane.sketch)
    up, down = s.spawn("red", at=lane.at(0, 0)), s.spawn("blue", at=lane.at(6, 0, 9))
    s.send(up, lane.at(8, 1, 9)), s.send(down, lane.at(-3, 1))
    s.always(lambda: not (up.body.using and down.body.using), seconds=14)
    assert up.arrived and down.arrived


def test_the_player_climbs_stops_and_comes_down_a_ladder(scenario, seed):
    lane = tower(seed)
    s = scenario(lane.sketch)
    player = as_player(s, lane.at(0, 0))
    drive(s, player, lane, 3, lambda: player.position[2] > 2)
    player.drive(move=(0, 0))
    s.always(lambda: player.body.using == "ladder" and 2 < player.position[2] < 2.2, seconds=4)
    assert s.match.records()[-1]["bots"][0]["using"] == "ladder"
    drive(s, player, lane, 3, lambda: lane.along(player) > 5)
    assert (
        player.position[2] == pytest.approx(4, abs=0.01) and "using" not in s.match.records()[-1]["bots"][0]
    )
    drive(s, player, lane, 2, lambda: player.body.using == "ladder" and player.position[2] < 3, forward=-1)
    drive(s, player, lane, 1.5, lambda: player.position[2] < 0.01, forward=-1, jump=True)


@pytest.mark.parametrize("sill", [0, 0.9])
@pytest.mark.control({"red.without": "breaking_glass"})
def test_a_bot_breaks_the_pane_in_its_way(scenario, seed, sill):
    lane = Lane(seed).wall(0, 1.3, sill + 1.6 + 0.5 * (not sill), sill).spawns(-8, 8)
    s = scenario(lane.box("Pane", (0, 0, sill), (0.04, 1.3, 1.6 + 0.5 * (not sill)), surface="glass").sketch)
    bot = s.spawn("red", at=lane.at(-5, 1))
    s.send(bot, lane.at(5, -1))
    s.in_order(lambda: s.events(GlassStruck), lambda: s.events(PropDestroyed), lambda: bot.arrived, within=6)


def test_a_pane_is_left_whole_when_the_way_round_is_short(scenario, seed):
    lane = Lane(seed).box("Pane", (0, -1), (0.04, 4, 2.5), surface="glass").spawns(-8, 8)
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-3, -2))
    s.send(bot, lane.at(3, -2))
    s.eventually(lambda: bot.arrived, within=4)
    assert not s.events(GlassStruck)


@pytest.mark.parametrize("build", [shaft, ferry])
@pytest.mark.control({"kinds.rifleman.area_costs.lift": 1e6})
def test_a_squad_waits_for_a_lift_and_rides_it(scenario, seed, build):
    lane = build(seed)
    s = scenario(lane.sketch)
    s.run(seed % 7)
    squad = [s.spawn("red", at=lane.at(-8 - i % 2, i - 2)) for i in range(5)]
    goals = [(*lane.at(9, i - 2)[:2], s.place("spawn_blue")[2]) for i in range(5)]
    for bot, goal in zip(squad, goals, strict=True):
        s.send(bot, goal)
    riders, until = set(), s.time + 45
    while s.time < until and not all(bot.arrived for bot in squad):
        s.step()
        riders |= {bot.id for bot in squad if bot.body.using == "lift"}
    assert all(bot.alive and s.distance(bot, goal) < 1 for bot, goal in zip(squad, goals, strict=True))
    assert len(riders) == 5


def test_a_lift_carries_the_player_and_a_saved_match_goes_on_the_same(scenario, seed):
    lane = shaft(seed)
    s = scenario(lane.sketch)
    player = as_player(s, lane.at(0, 0))
    drive(s, player, lane, 2, lambda: lane.along(player) > 1.5)
    player.drive(move=(0, 0))
    s.eventually(lambda: player.position[2] > 2, within=5)
    twin = Match.restore(json.loads(json.dumps(s.match.save())), s.level.as_built)
    s.run(1.5), twin.run(1.5)
    assert twin.records() == s.match.records()
    assert player.position[2] == pytest.approx(4, abs=0.02) and player.body.using == "lift"
    (pose,) = capture(s.match.arena).poses.values()
    assert pose.offset == pytest.approx((0, 0, 3.85), abs=1e-4)


@pytest.mark.parametrize("radius", [1.3, 2.2])
def test_a_bot_walks_up_and_down_a_spiral_stair(scenario, seed, radius, steps=32, rise=0.19):
    lane = Lane(seed, floor=False, walls=False).box("Ground", (0, 0, -0.3), (14, 14, 0.3))
    lane.box("Newel", (0, 0), (0.3, 0.3, 9))
    for step in range(steps):
        turn = math.radians(step * 24)
        middle = radius / 2 * math.cos(turn), radius / 2 * math.sin(turn), (step + 1) * rise - 0.08
        lane.box("Tread", middle, (radius, radius * 0.45, 0.08), turn=step * 24)
    top = lane.at(radius * 0.6 * math.cos(turn), radius * 0.6 * math.sin(turn), steps * rise)
    no_leaps = {f"kinds.rifleman.area_costs.{kind}": 1e6 for kind in ("jump_up", "drop", "gap", "vault")}
    s = scenario(lane.spawns(5, -5).sketch, no_leaps)
    bot = s.spawn("red", at=lane.at(5, 0))
    for goal in (top, lane.at(5, 0)):
        s.send(bot, goal)
        s.eventually(lambda goal=goal: s.distance(bot, goal) < 0.6, within=12)
    assert abs(np.diff(np.array(s.trails[bot.id])[:, 2])).max() <= 4 * rise + 0.01  # in three ticks


def plank(seed):
    lane = Lane(seed, floor=False).box("Plank", (0, 0, -0.05), (8.2, 0.6, 0.05))
    return lane.box("Near", (-9, 0, -0.3), (10, 6, 0.3)).box("Far", (9, 0, -0.3), (10, 6, 0.3))


@pytest.mark.parametrize("diagonal", [61, 70, 117])  # lanes that run at about 45 degrees to the voxels
def test_a_diagonal_plank_joins_its_banks(diagonal):
    lane = plank(diagonal).spawns(-8, 8)
    path = build_level(lane.sketch.scene(), cache=False).navmesh.path(lane.at(7, 0), lane.at(-7, 0))
    assert path.length == pytest.approx(14, abs=0.1)
    assert not any(kind is not None for kind in path.links)


@pytest.mark.parametrize("way", ["plank", "doorway"])
def test_enemies_give_way_at_a_narrow_crossing(scenario, seed, way):
    lane = plank(seed) if way == "plank" else Lane(seed).wall(0, 0.9, 2.1, depth=3)
    s = scenario(lane.spawns(-8, 8).sketch)
    red, blue = s.spawn("red", at=lane.at(-7, 0)), s.spawn("blue", at=lane.at(7, 0))
    s.send(red, lane.at(8, 1)), s.send(blue, lane.at(-8, 1))
    s.eventually(lambda: red.arrived and blue.arrived, within=14)


def test_an_open_doorway_has_no_links_and_a_barrier_has_vaults_both_ways(scenario, seed):
    lane = Lane(seed).wall(-4, 0.76, 2.1).box("Barrier", (4, 0), (0.3, 6, 1)).spawns(-8, 8)
    navmesh = scenario(lane.sketch).level.navmesh
    for ends in ((lane.at(-8, 2), lane.at(8, 0)), (lane.at(8, 0), lane.at(-8, 2))):
        assert [kind for kind in navmesh.path(*ends).links if kind is not None] == [LinkKind.VAULT]


def test_a_ladder_serves_each_floor_that_it_passes(scenario, seed):
    lane = Lane(seed).box("Ladder", (2.95, 0), (0.1, 0.6, 9), surface="ladder").spawns(-8, 8, 9)
    for height in (3, 6, 9):
        lane.box("Deck", (7, 0, height - 0.2), (8, 6, 0.2))
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(0, 0))
    visits(s, bot, [lane.at(6, 2, height) for height in (6, 9, 0, 9)], within=10)


def test_a_ladder_leads_through_a_hatch(scenario, seed):
    lane = Lane(seed).box("End", (3.25, 0), (0.5, 6, 8)).box("Loft", (-4, 0, 3.8), (11.6, 6, 0.2))
    for side in (-1, 1):
        lane.box("Loft", (2.4, 1.8 * side, 3.8), (1.2, 2.4, 0.2))
    s = scenario(lane.box("Ladder", (2.95, 0), (0.1, 0.6, 4), surface="ladder").spawns(-8, -8, 4).sketch)
    bot = s.spawn("red", at=lane.at(-2, 0))
    visits(s, bot, [lane.at(-2, 0, 4), lane.at(-2, 0)], within=8)
    s.match.take_over(bot)
    drive(s, bot, lane, 6, lambda: bot.position[2] > 3.95 and not bot.body.using)


def test_a_leaning_ladder_is_climbed_along_its_rungs(scenario, seed):
    lane = Lane(seed).box("Tower", (7, 0), (8, 6, 5)).spawns(-8, 8, 5)
    for rung in range(17):
        lane.box("Rung", (1.35 + 0.1 * rung, 0, 0.1 + 0.3 * rung), (0.05, 0.6, 0.05), surface="ladder")
    s = scenario(lane.sketch)
    bot = s.spawn("red", at=lane.at(-2, 0))
    s.send(bot, lane.at(6, 0, 5))
    s.eventually(lambda: bot.position[2] > 2.5, within=4)
    assert 1.2 < lane.along(bot) < 2.2
    visits(s, bot, [lane.at(6, 0, 5), lane.at(-2, 0)], within=6)


def test_a_bot_breaks_a_wall_of_small_panes(scenario, seed):
    lane = Lane(seed).wall(0, 1.8, 2.1).spawns(-8, 8)
    for row, column in np.ndindex(3, 3):
        lane.box("Pane", (0, 0.6 * (column - 1), 0.7 * row), (0.04, 0.6, 0.7), surface="glass")
    s = scenario(lane.sketch)
    visits(s, s.spawn("red", at=lane.at(-4, 1)), [lane.at(4, -1)], within=12)


@pytest.mark.parametrize(("width", "height"), [(0.9, 0.6), (1.0, 0.9), (0.9, 1.3)])
def test_a_bot_climbs_into_a_doorway_at_the_edge_of_a_dock(scenario, seed, width, height):
    lane = (
        Lane(seed).box("Dock", (7.35, 0), (15, 6, height)).wall(0, width, height + 2.1).spawns(-8, 8, height)
    )
    s = scenario(lane.sketch)
    visits(s, s.spawn("red", at=lane.at(-3, 1)), [lane.at(3, -1, height), lane.at(-3, 1)], within=6)


@pytest.mark.parametrize("width", [0.9, 1.3])
@pytest.mark.parametrize("door", [False, True])
def test_a_lift_stops_at_a_doorway(scenario, seed, width, door):
    lane = shaft(seed).box("Lintel", (3.15, 0, 6.1), (0.3, 6, 2))
    for side in (-1, 1):
        lane.box("Jamb", (3.15, side * (6 + width) / 4, 4), (0.3, (6 - width) / 2, 2.1))
    if door:
        lane.box("Door", (3.15, 0, 4), (0.06, width, 2.1), surface="door", slide=True)
    s = scenario(lane.sketch)
    visits(s, s.spawn("red", at=lane.at(-2, 1)), [lane.at(7, 1, 4)], within=25)
