"""Carrying, dropping, planting and the ways in which a bomb round ends."""

import json

import pytest

from defilade.components import NOBODY, Bomb
from defilade.engine import InputError
from defilade.systems import Match
from defilade.systems.bomb.signals import BombDropped, BombTaken
from defilade.systems.retake.signals import BombPlanted
from defilade.systems.signals import RoundEnded

pytestmark = pytest.mark.seeds(2)
RUSH = {"bomb.tactics": "rush"}


def bomb(s):
    return s.world.resource(Bomb)


def ending(s, within):
    s.eventually(lambda: s.events(RoundEnded), within=within)
    (ended,) = s.events(RoundEnded)
    return ended.winner, ended.reason


def player_at(s, place):
    (bot,) = s.match.arena.sides[0].bots[:1]
    s.teleport(bot, place)
    s.match.take_over(bot)
    return bot


@pytest.mark.parametrize("site", ["A", "B"])
def test_red_plants_and_the_bomb_explodes(bomb_round, site):
    s = bomb_round(1, 0, RUSH | {"bomb.site": site, "retake.clock": 1})
    s.eventually(lambda: s.events(BombPlanted), within=25)
    (plant,) = s.events(BombPlanted, bot=s.match.bots[0], site=site)
    assert s.distance(plant.pos, f"site_{site}") < 5
    assert ending(s, plant.seconds + 0.1) == ("red", "exploded")
    assert s.time - s.times(BombPlanted)[0] == pytest.approx(plant.seconds, abs=0.1)


def test_a_plant_in_the_last_seconds_outlasts_the_rounds_clock_and_its_planter(bomb_round):
    s = bomb_round(1, 1)
    red, blue = player_at(s, "site_A"), s.match.bots[1]
    s.freeze(blue)
    bomb(s).clock = 3.5
    red.drive(use=True)
    s.eventually(lambda: bomb(s).live, within=3.2)
    s.match.hurt(red, 500)
    s.unfreeze(blue)
    assert ending(s, 25) == ("blue", "defused")


def test_blue_wins_when_the_clock_runs_out_with_no_plant(bomb_round):
    s = bomb_round(1, 0, {"tick_rate": 10, "bomb.time": 1})
    s.freeze(s.match.bots[0])
    assert ending(s, bomb(s).clock + 0.2) == ("blue", "timeout")


@pytest.mark.parametrize(("dead", "winner"), [(0, "blue"), (1, "red")])
def test_the_last_death_of_a_team_ends_the_round(bomb_round, dead, winner):
    s = bomb_round(1, 1)
    s.match.hurt(s.match.bots[dead], 500)
    assert ending(s, 0.2) == (winner, "eliminated")


def test_a_plant_needs_a_site_and_starts_again_if_it_is_broken_off(bomb_round):
    s = bomb_round(1, 0)
    bot = player_at(s, "mid_lane")
    bot.drive(use=True)
    s.never(lambda: bomb(s).planted, seconds=4)
    s.teleport(bot, "site_B")
    s.run(2)
    bot.drive(use=False)
    s.run(0.1)
    bot.drive(use=True)
    s.never(lambda: bomb(s).planted, seconds=2.8)
    s.eventually(lambda: bomb(s).site == "B", within=0.4)


@pytest.mark.control({"red.without": "fetching_the_bomb"})
def test_a_teammate_fetches_the_bomb_from_its_dead_carrier(bomb_round):
    s = bomb_round(2, 0, RUSH | {"bomb.site": "B"})
    carrier = s.match.bot(bomb(s).carrier)
    s.teleport(carrier, "nook")
    s.match.hurt(carrier, 500)
    s.eventually(lambda: s.events(BombDropped, bot=carrier), within=0.2)
    s.eventually(lambda: len(s.events(BombTaken)) == 2, within=10)
    assert s.distance(s.match.bot(bomb(s).carrier), "nook") < 2


def test_the_player_can_put_the_bomb_down_and_take_it_again(bomb_round):
    s = bomb_round(1, 0)
    bot = player_at(s, "mid_lane")
    bot.drive(drop=True, look=(0, 0))
    s.run(0.2)
    s.always(lambda: bomb(s).carrier == NOBODY, seconds=1)
    bot.drive(move=(0, 1))
    s.eventually(lambda: bomb(s).carrier == bot.id, within=1)


def test_blue_cannot_take_the_bomb_and_is_not_told_where_it_is(bomb_round):
    s = bomb_round(2, 1)
    for bot in s.match.bots:
        s.freeze(bot)
    carrier, blue = s.match.bot(bomb(s).carrier), s.match.arena.sides[1].bots[0]
    s.teleport(carrier, "nook")
    s.match.hurt(carrier, 500)
    s.teleport(blue, "nook")
    s.run(0.5)
    told = blue.side.objective(Bomb)
    assert bomb(s).carrier == told.carrier == NOBODY and told.position == (0, 0, 0) and told.site == ""


def test_a_start_with_a_bomb_opens_after_the_plant(bomb_round, tmp_path):
    bots = [{"team": "red", "pos": [-26, -34, 0]}, {"team": "blue", "pos": [-20, 30, 0]}]
    (tmp_path / "s.json").write_text(
        json.dumps({"format": 1, "starts": [{"bomb": [-24, 28, 0], "bots": bots}]})
    )
    s = bomb_round(1, 1, {"starts": str(tmp_path / "s.json")})
    s.freeze(s.match.bots[0])
    assert ending(s, 15) == ("blue", "defused") and s.distance(s.match.bots[1], (-24, 28)) < 1.5


@pytest.mark.seeds(1)
@pytest.mark.parametrize("seconds", [4, 26])
def test_a_saved_round_plays_on_the_same(bomb_round, seconds):
    s = bomb_round(
        3, 3, {"bomb.tactics": "fake", "bomb.control": "5,6", "weapons.rifle.damage": 1}, record=False
    )
    s.run(seconds)
    twin = Match.restore(json.loads(json.dumps(s.match.save())), s.level)
    s.match.run(5), twin.run(5)
    assert [bot.position for bot in twin.bots] == [bot.position for bot in s.match.bots]


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bomb.tactics": "rsuh"}, "rush"),
        ({"bomb.tactics": ""}, "bomb.tactics"),
        ({"bomb.tactics": "math:pi"}, "cannot be a bomb tactic"),
        ({"bomb.site": "C"}, "bomb.site"),
    ],
)
def test_a_wrong_name_is_refused_before_the_round(bomb_round, settings, message):
    with pytest.raises(InputError, match=message):
        bomb_round(1, 1, settings)
