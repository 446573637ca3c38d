"""Watching the places where an enemy could appear, alone and in pairs."""

from itertools import groupby

import pytest

from defilade.engine.vectors import turn, yaw_towards

pytestmark = pytest.mark.seeds(2)
DOORS = ("west_door", "east_door")
QUICK = {"retake.attention": "0.85,1.25"}  # so that a few seconds hold many looks
FILLED = 7.5  # seconds by which an enemy from the yard could be at either door


def sentry(s, at):
    """A defender that stands where it is put, with no choke of its own to s."""
    return s.spawn("blue", at=at, facing="hall_south", frozen="movement")


def doors_watched(s, bots, seconds):
    """For each tenth of a second, the door that each bot's aim is on, or None."""

    def door_of(bot):
        off = {door: abs(turn(bot.transform.yaw, yaw_towards(bot.position, s.place(door)))) for door in DOORS}
        return next((door for door in DOORS if off[door] < 20), None)

    samples = []
    for _ in range(round(seconds * 10)):
        s.run(0.1)
        samples.append([door_of(bot) for bot in bots])
    return samples


def share(samples, test):
    return sum(map(test, samples)) / len(samples)


def threatened(retake, settings=QUICK):
    s = retake({"blue.without": "watching_chokes", **settings})
    s.spawn("red", at="nook", frozen=True)
    return s


@pytest.mark.control({"blue.without": "watching_chokes,watching_danger"})
def test_a_lone_bot_checks_both_doors_in_turn(retake):
    s = threatened(retake)
    bot = sentry(s, (0, 22))
    s.run(FILLED)
    samples = doors_watched(s, [bot], seconds=6)
    assert all(share(samples, lambda doors, door=door: doors == [door]) > 0.25 for door in DOORS)


@pytest.mark.control({"retake.attention": "13,13"})
def test_attention_holds_for_a_few_seconds(retake):
    s = threatened(retake, {})
    bot = sentry(s, (0, 22))
    s.run(FILLED)
    doors = [door for (door,) in doors_watched(s, [bot], seconds=12) if door]
    assert 3 <= len(list(groupby(doors))) <= 7
    assert len(doors) > 30


@pytest.mark.control({"blue.without": "watching_chokes,clearing_positions"})
def test_a_bot_watches_the_door_that_an_enemy_could_reach_sooner(retake):
    """A teammate has the whole east lane in view, so nobody can have come up it."""
    s = threatened(retake)
    bot = sentry(s, (0, 22))
    s.spawn("blue", at="east_end", facing="east_mouth", frozen=True)
    s.run(FILLED - 2)
    samples = doors_watched(s, [bot], seconds=4)
    assert share(samples, lambda doors: doors == ["west_door"]) > 0.8


@pytest.mark.control({"blue.without": "watching_chokes,sharing_danger"})
def test_a_pair_splits_the_doors(retake):
    s = threatened(retake)
    bots = [sentry(s, (x, 22)) for x in (-0.6, 0.6)]
    s.run(FILLED)
    samples = doors_watched(s, bots, seconds=8)
    assert share(samples, lambda doors: set(doors) == set(DOORS)) > 0.75


@pytest.mark.control({"red.without": "watching_danger"})
def test_an_attacker_has_its_aim_on_the_door_as_it_comes_up(retake):
    s = retake(plain=True)
    s.spawn("blue", at="nook", frozen=True)
    bot = s.spawn("red", at=(-13, 7), facing="west_end", frozen="movement", order="East", role="pusher")
    s.run(1)
    samples = doors_watched(s, [bot], seconds=3)
    assert share(samples, lambda doors: doors == ["west_door"]) > 0.9
