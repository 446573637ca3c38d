"""Bots work out smoke, flashes and fire from the level and from what their team knows."""

import pytest

from defilade.components import Bomb, Move, Use
from defilade.engine import InputError
from defilade.systems import request_throw
from defilade.systems.retake.signals import BombDefused
from defilade.systems.signals import Blinded, CalledOut, GrenadeBurst, GrenadeThrown, Hurt, Spotted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)


def carrying(*kinds):
    kit = {"grenades": 0, "throwables": dict.fromkeys(kinds, 1)}
    return {"mode": "retake", "round_break": 1e6, "weapons.rifle.damage": 0, "kinds.rifleman": kit}


def street():
    """The way to the site comes out from behind a house, and is overlooked from a street beyond a pit."""
    level = Sketch().floor(44, 8).floor(6, 22, (0, 23, 0)).floor(22, 8, (11, 38, 0)).floor(8, 30, (18, 19, 0))
    level.box("House", (-12.5, 5, 0), (19, 2, 3)).box("Block", (8.5, 19, 0), (11, 30, 6))
    return level.marker("spawn_red", (-20, 0)).marker("site_A", (18, 22)).marker("spawn_blue", (0, 30))


@pytest.mark.control({"red.without": "throwing_smoke"})
@pytest.mark.control({"red.without": "waiting_for_throws"})
def test_a_long_sightline_is_smoked_before_it_is_crossed(scenario):
    s = scenario(street(), carrying("smoke"))
    watcher = s.spawn("blue", at=(0, 30), facing=180, frozen=True)
    bot = s.spawn("red", at=(-10, 0))
    s.eventually(lambda: bot.position[0] > 5, within=10)
    assert not s.events(Spotted, bot=watcher)
    assert s.events(CalledOut, text="Smoke out")


@pytest.mark.control({"red.without": "throwing_flashes"})
def test_a_flash_goes_in_just_before_the_entry_and_spares_the_team(scenario, hall):
    s = scenario(hall.marker("spawn_blue", (0, 19)), carrying("flash"))
    holder = s.spawn("blue", at=(0, 17), facing="west_door", frozen=True)
    team = [s.spawn("red", at=(-11, y), facing=0, order="West") for y in (-8, -11)]
    s.eventually(lambda: any(s.events(Spotted, bot=bot) for bot in team), within=12)
    assert holder.is_blind and not any(s.events(Blinded, bot=bot) for bot in team)
    assert any("just before entering" in reason for bot in team for _, _, reason in bot.mind.decisions)


@pytest.mark.parametrize("mode", ["retake", "deathmatch"])
@pytest.mark.control({"red.without": "throwing_fire"})
def test_fire_is_put_on_a_known_hold(scenario, mode):
    level = Sketch().floor(40, 50).box("Wall", (6, -8, 0), (5, 0.5, 2)).marker("site_A", (0, 12))
    s = scenario(level.box("Low", (-6, -10, 0), (4, 0.5, 1.2)), carrying("fire") | {"mode": mode})
    camper = s.spawn("blue", at=(0, 6), frozen="movement mind", facing=180)
    s.spawn("red", at=(-6, -11), facing=camper)
    s.spawn("red", at=(7, -11), frozen="movement")
    s.eventually(lambda: any(hurt.damage for hurt in s.events(Hurt, bot=camper)), within=14)


@pytest.mark.control({"blue.without": "throwing_fire"})
def test_fire_drives_a_defuser_off_the_bomb(scenario):
    level = Sketch().floor(40, 50).box("Wall", (0, 0, 0), (12, 0.5, 2.5)).marker("site_A", (0, 10))
    s = scenario(level, carrying("fire"))
    defuser = s.spawn("red", at=(0, 10))
    s.spawn("blue", at=(0, -6), frozen="movement")
    defuser.give_order(Use(defuser.side.objective(Bomb).position))
    s.never(lambda: s.events(BombDefused), seconds=8)
    assert defuser.alive


@pytest.mark.parametrize("kind", ["fire", "smoke"])
@pytest.mark.control({"blue.without": "throwing_fire, throwing_smoke"})
def test_defenders_bar_a_way_that_an_enemy_is_coming_up(scenario, hall, kind):
    s = scenario(hall, carrying(kind))
    s.spawn("blue", at=(-11, 22), facing=180, frozen="movement trigger")
    s.spawn("blue", at=(-3, 13), facing=90, frozen="movement")
    s.send(s.spawn("red", at=(-11, -16), frozen="trigger"), (-11, -4), 0.6)
    s.eventually(lambda: s.events(GrenadeBurst, kind=kind), within=6)
    x, y, _ = s.events(GrenadeBurst)[0].pos
    assert x < -7 and -6 < y < 16


@pytest.mark.control({"red.without": "throwing_flashes"})
def test_a_squad_flashes_a_known_enemy_before_stepping_into_its_view(scenario):
    level = Sketch().floor(40, 40).box("Wall", (-8, 0, 0), (16, 0.5, 2.4)).marker("spawn_red", (-12, -3))
    s = scenario(level, carrying("flash") | {"mode": "deathmatch", "blue.teamwork": False})
    enemy = s.spawn("blue", at=(-2, 10), facing=190, frozen=True)
    for x in (-12, -14):
        s.spawn("red", at=(x, -3), facing=-90)
    s.spawn("red", at=(12, 16), facing=enemy, frozen="movement aim trigger")
    s.eventually(lambda: s.events(Blinded, bot=enemy), within=14)


def asked(scenario):
    level = Sketch().floor(40, 50).box("Wall", (0, 0, 0), (20, 0.5, 3)).marker("site_A", (0, 20))
    s = scenario(level, carrying("smoke", "fire"))
    return s, [s.spawn("red", at=(x, -8), frozen="movement") for x in (-15, 0)]


def test_a_team_tree_asks_for_a_throw_and_the_planner_picks_the_nearest_thrower(scenario):
    s, (_, near) = asked(scenario)
    assert all(request_throw(near.side, "smoke", (2, 10, 0), "a fake") for _ in range(2))
    s.eventually(lambda: near.mind.reason == "a fake", within=1)
    s.run(4)
    (thrown,), (burst,) = s.events(GrenadeThrown), s.events(GrenadeBurst)
    assert thrown.bot == near.id and s.distance(burst.pos, (2, 10)) < 1.5
    assert not request_throw(near.side, "flash", (2, 10, 0), "it has none")
    with pytest.raises(InputError, match=r"smoek.*smoke"):
        request_throw(near.side, "smoek", (2, 10, 0), "")


@pytest.mark.control({"red.without": "sparing_friends"})
def test_no_fire_is_thrown_at_a_teammates_feet(scenario):
    s, (_, near) = asked(scenario)
    s.spawn("red", at=(2, 10), order=Move((2, 10, 0)), frozen=True)
    request_throw(near.side, "fire", (2, 10, 0), "a mistake")
    s.never(lambda: s.events(GrenadeThrown), seconds=3)


def test_a_bot_gives_up_a_throw_to_fight(scenario):
    s, (_, near) = asked(scenario)
    request_throw(near.side, "smoke", (2, 10, 0), "a fake")
    s.spawn("blue", at=(0, -3), frozen=True)
    s.eventually(lambda: near.aim.engaged, within=0.8)
    assert not s.events(GrenadeThrown, bot=near)
