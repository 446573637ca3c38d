"""The bomb: defusing, guarding, contesting, and how a round ends."""

import pytest

from defilade.components import Bomb
from defilade.systems.retake.signals import BombDefused, DefuseStarted, DefuseStopped
from defilade.systems.signals import Exploded, RoundEnded, Shot

pytestmark = pytest.mark.seeds(2)


def ending(s):
    return [(end.winner, end.reason) for end in s.events(RoundEnded)]


def player(s, team, at):
    bot = s.spawn(team, at=at)
    s.match.take_over(bot)
    bot.drive(use=True)
    return bot


@pytest.mark.control({"retake.defuse_time": 3})
def test_defusing_takes_five_seconds_and_wins_the_round(retake):
    s = retake()
    s.spawn("red", at="west_door")
    with s.setting_up():
        began = s.eventually(lambda: s.events(DefuseStarted), within=3.5)
    ended = s.eventually(lambda: ending(s), within=5.5)
    assert ending(s) == [("red", "defused")] and ended - began == pytest.approx(5, abs=0.05)


@pytest.mark.control({"red.without": "guarding"})
def test_one_defuses_while_the_others_guard(retake):
    s = retake({"retake.baiters": 0})
    bots = [s.spawn("red", at=(-11, y), order="West") for y in (10, 12, 14)]
    s.eventually(lambda: s.events(DefuseStarted), within=5)
    s.run(3)
    (started,) = s.events(DefuseStarted)
    first, second = (bot for bot in bots if bot.id != started.bot)
    assert all(
        2 < s.distance(guard, "bomb") < 8 and s.can_see(guard, s.match.arena.bots[started.bot])
        for guard in (first, second)
    )
    assert s.distance(first, second) > 2


@pytest.mark.control({"retake.keep_progress": False})
def test_a_teammate_resumes_the_defuse_of_the_dead(retake):
    s = retake({"retake.baiters": 0})
    first, second = (s.spawn("red", at=place) for place in ("bomb", "hall_west"))
    s.eventually(lambda: s.events(DefuseStarted, bot=first), within=1)
    s.run(3)
    s.match.hurt(first, 100)
    resumed = s.eventually(lambda: s.events(DefuseStarted, bot=second), within=3)
    done = s.eventually(lambda: s.events(BombDefused, bot=second), within=5.5)
    assert done - resumed == pytest.approx(2, abs=0.2)


def test_a_defuser_breaks_off_to_fight_and_then_resumes(retake):
    s = retake()
    bot, enemy = s.spawn("red", at="bomb"), s.spawn("blue", at="nook", frozen=True)
    s.eventually(lambda: s.events(DefuseStarted), within=1)
    s.teleport(enemy, "hall_south")
    s.face(bot, enemy)
    s.eventually(lambda: s.events(DefuseStopped, bot=bot), within=1)
    s.eventually(lambda: not enemy.alive, within=3)
    s.eventually(lambda: ending(s) == [("red", "defused")], within=7)


@pytest.mark.control({"red.without": "minding_the_clock"})
def test_a_defuser_with_no_time_left_ignores_an_enemy(retake):
    s = retake()
    s.world.resource(Bomb).clock = 6
    s.spawn("red", at="bomb", facing="hall_south")
    s.spawn("blue", at="hall_south", frozen=True, invulnerable=True)
    s.eventually(lambda: ending(s) == [("red", "defused")], within=6.1)


def hidden_defender(s):
    """It holds from outside the hall, and cannot see the bomb."""
    bot = s.spawn("blue", at="hold_Outside", order="West", role="pusher")
    s.spawn("red", at="nook", frozen=True)
    return bot


@pytest.mark.control({"blue.without": "contesting,supporting"})
@pytest.mark.control({"retake.defuse_loudness": 0})
def test_a_defender_that_hears_a_defuse_comes_to_stop_it(retake, hall):
    hall.marker("hold_Outside", (-10, 19), style="aggressive")
    s = retake({"blue.without": "supporting"})
    defender, defuser = hidden_defender(s), player(s, "red", "bomb")
    assert not s.can_see(defender, defuser)
    s.eventually(lambda: s.events(Shot, bot=defender, victim=defuser), within=4.5)


def test_killing_every_defender_does_not_win(retake):
    s = retake()
    s.world.resource(Bomb).clock = 3
    s.spawn("red", at="nook")
    s.match.hurt(s.spawn("blue", at="bomb"), 100)
    ended = s.eventually(lambda: ending(s), within=3.1)
    assert ending(s) == [("blue", "exploded")] and ended == pytest.approx(3) and s.events(Exploded)


def test_the_defenders_win_when_the_last_attacker_dies(retake):
    s = retake()
    s.match.hurt(s.spawn("red", at="nook"), 100)
    s.eventually(lambda: ending(s) == [("blue", "eliminated")], within=0.2)


def test_the_player_defuses_by_holding_use(retake):
    s = retake()
    bot = player(s, "red", "bomb")
    s.run(2.5)
    assert s.match.mode.status()["bomb"]["defuser"] == bot.id
    bot.drive(use=False)
    s.run(1)
    assert s.match.mode.status()["bomb"]["defused_share"] == pytest.approx(0.5, abs=0.02)
    bot.drive(use=True)
    s.eventually(lambda: ending(s) == [("red", "defused")], within=2.6)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("team", "at", "fire"), [("blue", "bomb", False), ("red", (0, 17), False), ("red", "bomb", True)]
)
def test_nobody_defuses_as_a_defender_from_afar_or_while_firing(retake, team, at, fire):
    s = retake()
    player(s, team, at).drive(fire=fire)
    s.never(lambda: s.events(DefuseStarted), seconds=1)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    "changes", [{"red.teamwork": False}, {"red.brain": "fsm"}, {"red.without": "radio"}], ids=str
)
def test_simpler_brains_defuse_too(retake, changes):
    s = retake({"red.bots": 3, **changes})
    s.eventually(lambda: ending(s) == [("red", "defused")], within=22)
    assert len(s.events(DefuseStarted)) == 1


@pytest.mark.parametrize("brain", ["tree", "fsm"])
@pytest.mark.control({"red.without": "minding_the_clock"})
def test_with_the_clock_nearly_out_either_brain_defuses_under_an_enemys_eyes(retake, brain):
    s = retake({"red.brain": brain})
    s.spawn("red", at="hall_south", facing="hall_east")
    s.spawn("blue", at="hall_east", frozen=True, invulnerable=True)
    s.world.resource(Bomb).clock = 7.5
    s.eventually(lambda: ending(s) == [("red", "defused")], within=8)
