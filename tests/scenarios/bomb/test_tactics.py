"""Red takes map control and chooses a site; blue spreads out and rotates; a hopeless side stays alive."""

import pytest

from defilade.components import Bomb
from defilade.engine.behaviour import Sequence, Wait
from defilade.systems.bomb.signals import TacticChosen
from defilade.systems.bomb.tactics import choose_site, go_in
from defilade.systems.retake.signals import BombDefused, BombPlanted
from defilade.systems.signals import CalledOut, Heard

pytestmark = pytest.mark.seeds(2)
wait_and_rush = Sequence(Wait(3), choose_site, go_in(rush=True))


def team(s, name):
    return [bot for bot in s.match.bots if bot.team == name]


def near(s, name, site, metres=21):
    return [bot for bot in team(s, name) if bot.alive and s.distance(bot, f"site_{site}") < metres]


def lanes_walked(s):
    xs = [x for bot in team(s, "red") for x, y, _ in s.trails[bot.id] if abs(y + 18) < 2]
    return {round(x / 23) for x in xs}


def park(s, bots, place):
    for number, bot in enumerate(bots):
        s.teleport(bot, (place[0] + number * 1.2, place[1]))
        s.freeze(bot)
        bot.health.invulnerable = True


@pytest.mark.control({"red.without": "taking_map_control"})
def test_red_spreads_over_the_lanes_before_it_commits(bomb_round):
    s = bomb_round(5, 5, {"bomb.tactics": "default"})
    park(s, team(s, "blue"), (-3, 33))
    s.always(lambda: not near(s, "red", "A", 8) and not near(s, "red", "B", 8), seconds=21)
    assert len(lanes_walked(s)) >= 2


@pytest.mark.control({"red.without": "reading_the_defence"})
def test_red_goes_where_it_has_not_met_the_defenders(bomb_round, seed):
    for number, (stacked, weak) in enumerate(["AB", "BA"] * 4):
        s = bomb_round(3, 4, {"bomb.tactics": "default", "bomb.control": "2,2", "seed": 8 * seed + number})
        x = s.place(f"site_{stacked}")[0] * 0.9
        park(s, team(s, "blue"), (x - 2, 17))
        scout = next(bot for bot in team(s, "red") if bot.id != s.world.resource(Bomb).carrier)
        park(s, [scout], (x, 4))
        s.face(scout, (x, 17))
        s.run(2.5)
        assert [call.text for call in s.events(CalledOut, kind="site")] == [f"We go {weak}"]
    scout.health.invulnerable = False
    s.match.hurt(scout, 500)
    for bot in team(s, "blue"):
        s.teleport(bot, (bot.position[0] + 3, 33))
    s.eventually(lambda: s.events(BombPlanted, site=weak), within=45)


def test_a_rush_keeps_together_and_plants_early(bomb_round):
    s = bomb_round(5, 0, {"bomb.tactics": "rush"})
    s.eventually(lambda: s.events(BombPlanted), within=22)
    assert len(lanes_walked(s)) == 1


def test_a_split_comes_in_by_two_doors(bomb_round):
    s = bomb_round(5, 0, {"bomb.tactics": "split", "bomb.site": "A", "red.without": "taking_map_control"})
    s.eventually(lambda: s.events(BombPlanted), within=30)
    assert {-1, 0} <= lanes_walked(s)


def test_a_fake_is_heard_at_one_site_before_the_bomb_goes_to_the_other(bomb_round):
    s = bomb_round(5, 1, {"bomb.tactics": "fake", "bomb.site": "A", "red.without": "taking_map_control"})
    park(s, team(s, "blue"), (24, 16))
    s.eventually(lambda: s.events(Heard, bot=team(s, "blue")[0]), within=16)
    assert not near(s, "red", "A", 8)
    s.teleport(team(s, "blue")[0], (26, 33))
    s.eventually(lambda: s.events(BombPlanted, site="A"), within=35)


def test_a_users_tactic_is_played(bomb_round):
    s = bomb_round(2, 0, {"bomb.tactics": f"{__file__}:wait_and_rush"})
    s.always(
        lambda: all(bot.position[1] < -27 and abs(bot.position[0]) < 9 for bot in team(s, "red")), seconds=2.8
    )
    s.eventually(lambda: s.events(BombPlanted), within=22)


@pytest.mark.seeds(1)
def test_the_tactic_varies_by_seed(bomb_round):
    drawn = set()
    for seed in range(20):
        s = bomb_round(1, 0, {"seed": seed}, record=False)
        s.step()
        drawn |= {chosen.tactic for chosen in s.events(TacticChosen)}
    assert drawn == {"default", "split", "fake", "rush"}


def test_blue_covers_both_sites(bomb_round):
    s = bomb_round(1, 5)
    park(s, team(s, "red"), (0, -33))
    s.run(12)
    assert near(s, "blue", "A", 16) and near(s, "blue", "B", 16)
    assert all(s.distance(a, b) > 3 for a in team(s, "blue") for b in team(s, "blue") if a.id < b.id)


def spotted_at_a(s, place):
    reds, (lookout, *others) = team(s, "red"), team(s, "blue")
    park(s, reds, (-3, -33))
    s.run(9)
    park(s, [lookout], (-20, 18))
    s.face(lookout, (-21, 0))
    park(s, reds, place)
    s.run(16)
    return [bot for bot in others if s.distance(bot, "site_B") < s.distance(bot, "site_A") - 20]


@pytest.mark.control({"blue.without": "rotating"})
def test_blue_rotates_to_a_site_at_which_it_has_seen_the_enemy(bomb_round):
    assert not spotted_at_a(bomb_round(4, 5), (-23, 2))


def test_blue_does_not_rotate_on_enemies_that_nobody_has_sensed(bomb_round):
    s = bomb_round(4, 5, {"difficulties.normal.sight_range": 5})
    assert spotted_at_a(s, (-27, -12))


@pytest.mark.control({"blue.without": "saving"})
def test_one_against_five_stays_away_from_the_bomb(bomb_round):
    s = bomb_round(5, 1, {"bomb.tactics": "rush", "bomb.site": "A"})
    (blue,) = team(s, "blue")
    park(s, [blue], (25, 9))  # behind a shed, so that it has fought nobody
    s.eventually(lambda: s.events(BombPlanted), within=35)
    park(s, team(s, "red"), (-26, 18))  # two chance kills would make a retake worth trying
    s.teleport(blue, (20, 30))
    s.unfreeze(blue)
    s.always(lambda: s.distance(blue, "site_A") > 35, seconds=15)


@pytest.mark.seeds(4)
def test_a_rush_brings_the_bomb_in_with_it(bomb_round):
    s = bomb_round(5, 1, {"bomb.tactics": "rush", "bomb.site": "A"})
    park(s, team(s, "blue"), (20, -30))
    first = s.eventually(lambda: near(s, "red", "A"), within=20)
    assert s.eventually(lambda: s.events(BombPlanted), within=20) - first < 13


@pytest.mark.parametrize("site", ["A", "B"])
def test_the_bots_join_a_player_who_takes_the_bomb_to_a_site(bomb_round, site):
    s = bomb_round(3, 0, {"bomb.tactics": "default"})
    player = s.match.bot(s.world.resource(Bomb).carrier)
    s.match.take_over(player)
    s.run(1)
    s.teleport(player, f"site_{site}")
    s.eventually(lambda: len(near(s, "red", site)) == 3, within=20)


def planted_by_five(bomb_round, blue, settings=None):
    s = bomb_round(5, blue, settings)
    carrier = s.match.bot(s.world.resource(Bomb).carrier)
    park(s, team(s, "blue"), (20, 33))
    park(s, team(s, "red"), (20, -33))
    s.teleport(carrier, "site_A")
    carrier.drive(use=True)
    s.eventually(lambda: s.events(BombPlanted), within=4)
    s.teleport(carrier, (18, -33))
    for bot in s.match.bots:
        bot.health.invulnerable = False
    for bot in team(s, "blue"):
        s.unfreeze(bot)
    return s


def test_a_defuse_is_finished_though_the_odds_turn_hopeless(bomb_round):
    s = planted_by_five(bomb_round, 3)
    s.eventually(lambda: s.world.resource(Bomb).work_left < 3, within=30)
    for bot in team(s, "blue"):
        if bot.id != s.world.resource(Bomb).defuser:
            s.match.hurt(bot, 500)
    s.eventually(lambda: s.events(BombDefused), within=3.2)


def test_a_saving_bot_comes_back_when_the_odds_turn(bomb_round):
    s = planted_by_five(bomb_round, 1)
    s.run(2)
    for bot in team(s, "red")[1:]:
        s.match.hurt(bot, 500)
    s.eventually(lambda: s.events(BombDefused), within=38)


def test_a_third_team_does_not_make_a_retake_hopeless(bomb_round):
    s = planted_by_five(bomb_round, 3, {"green.bots": 0})
    park(s, [s.spawn("green", at="nook") for _ in range(3)], (-26, -34))
    s.eventually(lambda: s.events(BombDefused), within=35)


def test_short_of_time_red_plants_at_the_site_that_it_can_reach(bomb_round):
    s = bomb_round(1, 0, {"bomb.tactics": "default", "bomb.site": "B"})
    s.teleport(team(s, "red")[0], (-20, 6))
    s.world.resource(Bomb).clock = 8
    s.eventually(lambda: s.events(BombPlanted, site="A"), within=8)
