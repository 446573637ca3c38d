"""Where a team believes that each enemy could be."""

import pytest

from defilade.systems.knowledge.possible_positions import possible_cells

pytestmark = pytest.mark.seeds(2)


def could_be(s, bot, enemy, place):
    """A team has no sets before its first tick."""
    if not s.time:
        s.step()
    return possible_cells(bot.side, enemy.id)[s.level.tactical.cell_at(s.place(place))]


def area(s, bot, enemy):
    return s.level.tactical.areas[possible_cells(bot.side, enemy.id)].sum()


def test_a_set_starts_from_the_spawn_area_and_not_from_the_enemy(retake):
    s = retake()
    bot = s.spawn("blue", at="hall_west", frozen=True)
    enemy = s.spawn("red", at="east_end", frozen=True)
    s.run(0.2)
    assert could_be(s, bot, enemy, "spawn_red")
    assert not could_be(s, bot, enemy, "east_end")


@pytest.mark.control({"blue.without": "spreading_positions"})
def test_a_set_spreads_at_running_speed(retake):
    s = retake()
    bot = s.spawn("blue", at="hall_west", frozen=True)
    enemy = s.spawn("red", at="nook", frozen=True)
    near = s.eventually(lambda: could_be(s, bot, enemy, "east_mouth"), within=3)
    far = s.eventually(lambda: could_be(s, bot, enemy, "east_end"), within=8)
    assert 5.0 <= s.distance("east_mouth", "east_end") / (far - near) < 6.0


def test_a_set_goes_round_walls_and_not_through_them(retake):
    s = retake()
    bot = s.spawn("blue", at="hall_west", frozen=True)
    enemy = s.spawn("red", at="yard_west", frozen=True)
    s.eventually(lambda: could_be(s, bot, enemy, "west_mouth"), within=3)
    assert s.distance("spawn_red", (0, -31)) < s.distance("spawn_red", "west_mouth")
    assert not could_be(s, bot, enemy, (-6, -31))


@pytest.mark.control({"blue.without": "clearing_positions"})
def test_a_set_does_not_pass_a_lane_that_is_watched(retake):
    s = retake()
    bot = s.spawn("blue", at="west_end", facing="west_mouth", frozen=True)
    enemy = s.spawn("red", at="nook", frozen=True)
    s.never(lambda: could_be(s, bot, enemy, "west_lane"), seconds=6)
    assert could_be(s, bot, enemy, "east_lane")


def test_a_set_is_not_erased_behind_a_bots_back(retake):
    s = retake()
    bot = s.spawn("blue", at=(-11, 5), facing="west_end", frozen=True)
    enemy = s.spawn("red", at="nook", frozen=True)
    s.eventually(lambda: could_be(s, bot, enemy, "west_lane"), within=5)
    s.never(lambda: could_be(s, bot, enemy, (-11, 17)), seconds=3)


@pytest.mark.control({"blue.without": "clearing_positions"})
def test_a_look_erases_a_lane_which_fills_again_from_its_far_end(retake):
    s = retake()
    bot = s.spawn("blue", at=(-11, 5), facing="west_end", frozen=True)
    enemy = s.spawn("red", at="nook", frozen=True)
    s.eventually(lambda: could_be(s, bot, enemy, "west_lane"), within=5)
    s.face(bot, "west_mouth")
    s.eventually(lambda: not could_be(s, bot, enemy, "west_lane"), within=0.3)
    s.face(bot, "west_end")
    s.never(lambda: could_be(s, bot, enemy, "west_lane"), seconds=1.5)
    s.eventually(lambda: could_be(s, bot, enemy, "west_lane"), within=3)


def test_an_enemy_could_be_crouching_behind_a_low_wall(retake, hall):
    hall.box("LowWall", (-12, -1, 0), (4, 0.4, 1.2)).marker("behind_the_wall", (-12.5, -2.2))
    s = retake()
    bot = s.spawn("blue", at=(-12, 12), facing=180, frozen=True)
    enemy = s.spawn("red", at=(-12.5, -2.2), frozen=True)
    s.eventually(lambda: bot.threat, within=1)
    s.teleport(enemy, "nook")
    s.run(0.5)
    s.always(lambda: could_be(s, bot, enemy, "behind_the_wall"), seconds=1)
    assert not could_be(s, bot, enemy, (-12, 4))


@pytest.mark.control({"blue.without": "collapsing_positions"})
def test_a_sighting_collapses_that_enemys_set_and_no_other(retake):
    s = retake()
    bot = s.spawn("blue", at="west_end", facing="west_mouth", frozen=True)
    seen, unseen = (s.spawn("red", at=(x, -31), frozen=True) for x in (-11, -9))
    s.run(4)
    s.teleport(seen, "west_lane")
    s.eventually(lambda: area(s, bot, seen) < 60, within=1)  # once the bot has reacted and reported
    assert could_be(s, bot, seen, "west_lane") and area(s, bot, unseen) > 200


@pytest.mark.control({"blue.without": "hearing"})
def test_a_sound_collapses_a_set_less_sharply(retake):
    s = retake()
    bot = s.spawn("blue", at="hall_west", frozen=True)
    enemy = s.spawn("red", at="nook", frozen=True)
    s.run(4)
    before = area(s, bot, enemy)
    s.teleport(enemy, (-11, 8))
    s.face(enemy, "west_mouth")
    enemy.drive(fire=True)
    s.unfreeze(enemy, "trigger")
    s.eventually(lambda: area(s, bot, enemy) < before / 3, within=1)
    assert could_be(s, bot, enemy, enemy) and area(s, bot, enemy) > 25 and not s.can_see(bot, enemy)


@pytest.mark.control({"blue.without": "spreading_positions"})
@pytest.mark.parametrize("room", [160_000, 1], ids=["own set", "shared set"])
def test_a_runner_never_leaves_its_set(retake, room):
    s = retake({"retake.tracked_cells": room})
    bot = s.spawn("blue", at="hall_east", facing="west_door", frozen=True)
    enemy = s.spawn("red", at="spawn_red", frozen=True)
    s.send(enemy, "west_end")
    s.always(lambda: could_be(s, bot, enemy, enemy), seconds=9)
    assert s.distance(enemy, "west_end") < 8
