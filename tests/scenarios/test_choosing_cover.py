"""Which cover a bot takes, and when."""

import pytest

from defilade.components import NO_SPOT, Drift
from defilade.systems.signals import AmmunitionTaken, CoverClaimed, ReloadStarted, Shot
from defilade.tools.testing import Sketch

ALONE = {
    "blue.cover": False,
    "red.teamwork": False,
    "blue.teamwork": False,
    "combat.heal_rate": 0,
    "difficulties.normal.cover_judgement": 1,
    "red.without": "searching,patrolling",
}
LOW_WALL = (3, 0.5, 1.25)


def without(*behaviours):
    return {"red.without": ["searching", "patrolling", *behaviours]}


def field(width=50, depth=70):
    return Sketch().floor(width, depth).marker("start", (0, 0, 0)).marker("far_end", (0, 24, 0))


def duel(scenario, level, settings=None, enemy_at="far_end", shooting=True, **options):
    """A bot in the open, and an enemy that stands and fires at it. Neither can die."""
    s = scenario(level, ALONE | (settings or {}))
    bot = s.spawn("red", at="start", facing=enemy_at, invulnerable=True, **options)
    enemy = s.spawn(
        "blue", at=enemy_at, facing=bot, frozen="movement" if shooting else True, invulnerable=True
    )
    return s, bot, enemy


def behind(s, bot, name, within=2.6):
    return bot.claim.spot != NO_SPOT and bot.claim.arrived and s.distance(bot, name) < within


def first_claim(s, bot):
    s.eventually(lambda: s.events(CoverClaimed, bot=bot), within=3)
    return s.events(CoverClaimed, bot=bot)[0].pos


@pytest.mark.control({"red.cover": False})
@pytest.mark.parametrize("brain", ["tree", "fsm"])
def test_a_healthy_bot_under_fire_fights_from_cover(scenario, brain):
    s, bot, enemy = duel(scenario, field().box("Wall", (5, 2, 0), LOW_WALL), {"red.brain": brain})
    arrived = s.eventually(lambda: behind(s, bot, "Wall"), within=4)
    s.eventually(lambda: s.events(Shot, since=arrived, bot=bot, victim=enemy), within=6)


def test_it_stays_out_of_cover_while_nobody_shoots_back(scenario):
    s, bot, enemy = duel(scenario, field().box("Wall", (5, 2, 0), LOW_WALL), shooting=False)
    s.never(lambda: bot.claim.spot != NO_SPOT, seconds=2.5)
    assert s.events(Shot, bot=bot, victim=enemy)


@pytest.mark.control(without("reloading_in_cover"))
def test_it_reloads_behind_cover(scenario):
    s, bot, enemy = duel(scenario, field().box("Wall", (4, 2, 0), LOW_WALL), shooting=False)
    bot.weapon.loaded = 2
    s.eventually(lambda: s.events(ReloadStarted, bot=bot), within=3)
    s.eventually(lambda: bot.weapon.reloading and not s.can_see(enemy, bot), within=2)


@pytest.mark.control(without("minding_every_threat"))
def test_cover_is_judged_against_every_threat(scenario):
    level = field().box("Near", (-2.5, 2, 0), (2, 0.5, 1.25))
    level.box("Corner", (5, 2, 0), LOW_WALL).box("Return", (6.5, 0.5, 0), (0.5, 3, 1.25))
    s = scenario(level, ALONE | {"kinds.rifleman.field_of_view": 200})
    bot = s.spawn("red", at="start", facing=-45, health=40, invulnerable=True)
    enemies = [s.spawn("blue", at=at, frozen=True, invulnerable=True) for at in ((0, 14), (22, -7))]
    s.freeze(bot, "movement")
    bot.claim.next_search = 0.6  # by when it has reacted to both
    s.run(0.5)
    s.unfreeze(bot)
    with s.setting_up():
        chosen = first_claim(s, bot)
    assert s.distance(chosen, "Corner") < 3
    s.eventually(lambda: bot.claim.hidden, within=3)
    assert not any(s.can_see(enemy, bot) for enemy in enemies)


@pytest.mark.parametrize(("left", "right", "taken"), [(1, 0.6, "Left"), (0.6, 1, "Right"), (0, 0.3, "Right")])
def test_the_heavier_of_two_equal_spots_wins(scenario, left, right, taken):
    level = field()
    for name, x, weight in (("Left", -5, left), ("Right", 5, right)):
        level.box(name, (x, 2, 0), (1.4, 0.5, 1.25)).marker(f"cover_{name}", (x, 1.3, 0), weight=weight)
    s, bot, _ = duel(scenario, level, health=40, shooting=False)
    assert s.distance(first_claim(s, bot), taken) < 2


def bush_fence_and_boulder():
    level = field(130, 70).box("Bush", (5, 1, 0), (2.4, 1.2, 1.25), surface="bush")
    level.box("Fence", (-20, 1, 0), (4, 0.1, 1.3), surface="fence")
    return level.box("Boulder", (50, 0, 0), (3, 3, 1.25))


@pytest.mark.control(without("moving_up"))
def test_it_dives_behind_a_bush_fires_back_and_moves_up_to_the_boulder(scenario):
    s, bot, enemy = duel(scenario, bush_fence_and_boulder())
    dived = s.eventually(lambda: behind(s, bot, "Bush"), within=4)
    s.eventually(lambda: s.events(Shot, since=dived, bot=bot), within=5)
    s.eventually(lambda: behind(s, bot, "Boulder", 3.5), within=25)
    assert not any(s.distance(claim.pos, "Fence") < 4 for claim in s.events(CoverClaimed))
    assert s.events(Shot, bot=enemy)


@pytest.mark.control({"red.cover": False})
def test_of_three_bushes_it_takes_the_nearest_and_stays(scenario):
    level = field()
    for name, x in (("Near", 5), ("Middle", -9), ("Far", 15)):
        level.box(name, (x, 1, 0), (2.4, 1.2, 1.25), surface="bush")
    s, bot, _ = duel(scenario, level, enemy_at=(0, 16))
    s.eventually(lambda: behind(s, bot, "Near"), within=4)
    s.always(lambda: s.distance(bot, "Near") < 4, seconds=8)


@pytest.mark.control(without("moving_up"))
def test_it_moves_up_for_a_better_shot_without_dithering(scenario):
    level = field(30, 110).box("Back", (2, 2, 0), LOW_WALL).box("Front", (3, 14, 0), LOW_WALL)
    s, bot, _ = duel(scenario, level, enemy_at=(0, 36), shooting=False)
    s.freeze(bot, "movement")
    bot.weapon.loaded = 0
    s.run(0.5)
    s.unfreeze(bot)
    s.in_order(lambda: behind(s, bot, "Back"), lambda: behind(s, bot, "Front"), within=12)
    s.always(lambda: s.distance(bot, "Front") < 3, seconds=8)
    assert len(s.events(CoverClaimed)) == 2


@pytest.mark.control({"cover.search_radius": 30})
def test_it_searches_a_hundred_metres(scenario):
    s, bot, _ = duel(
        scenario, field(200, 60).box("Wall", (90, 0, 0), (0.5, 3, 1.25)), health=40, shooting=False
    )
    assert s.distance(first_claim(s, bot), "Wall") < 3


def barrels(level):
    return level.box("Barrels", (3, 2, 0), (1.6, 0.8, 1.25), surface="barrel")


@pytest.mark.control({"cover.search_radius": 10})
def test_it_passes_explosive_barrels_for_a_distant_wall(scenario):
    s, bot, _ = duel(scenario, barrels(field()).box("Wall", (-20, 0, 0), LOW_WALL), health=40, shooting=False)
    assert s.distance(first_claim(s, bot), "Wall") < 3


@pytest.mark.control({"red.cover": False})
def test_barrels_are_still_a_last_resort(scenario):
    s, bot, _ = duel(scenario, barrels(field()), health=40, shooting=False)
    assert s.distance(first_claim(s, bot), "Barrels") < 2


@pytest.mark.control({"difficulties.normal.cover_judgement": 1})
def test_a_poor_judge_trusts_a_bush(scenario):
    level = field().box("Bush", (4, 1, 0), (2.4, 1.2, 1.25), surface="bush").box("Wall", (-8, 1, 0), LOW_WALL)
    s, bot, _ = duel(scenario, level, {"difficulties.normal.cover_judgement": 0}, health=40, shooting=False)
    assert s.distance(first_claim(s, bot), "Bush") < 3


def crate_and_wall(**properties):
    level = field().box("Crate", (3, 2, 0), (2, 1.2, 1.25), **properties)
    return level.box("Wall", (-9, 2, 0), LOW_WALL)


def test_it_chooses_again_within_half_a_second_of_losing_its_cover(scenario):
    s, bot, enemy = duel(scenario, crate_and_wall(destructible=True), health=40, shooting=False)
    with s.setting_up():
        s.eventually(lambda: bot.claim.hidden and behind(s, bot, "Crate"), within=3)
        assert s.level.navmesh.raycast((3, 0, 0), (3, 4, 0)) < 1
    s.match.destroy("Level/Crate")
    s.eventually(lambda: bot.claim.spot != NO_SPOT and s.distance(bot.claim.position, "Wall") < 3, within=0.5)
    assert s.level.navmesh.raycast((3, 0, 0), (3, 4, 0)) == 1
    s.eventually(lambda: bot.claim.hidden and not s.can_see(enemy, bot), within=5)


@pytest.mark.control(without("following_cover", "peeking"))
def test_it_shifts_with_a_pushed_crate(scenario):
    s, bot, enemy = duel(
        scenario, crate_and_wall(movable=True), without("peeking"), health=40, shooting=False
    )
    s.eventually(lambda: bot.claim.hidden, within=3)
    s.match.tree.get_node("Level/Crate").move_to((4.5, 2, 0))
    s.run(1.5)
    assert behind(s, bot, "Crate") and not s.can_see(enemy, bot)
    assert len(s.events(CoverClaimed)) == 1


@pytest.mark.control({"cover.follow": 100})
def test_it_gives_up_a_crate_that_has_gone_too_far(scenario):
    s, bot, _ = duel(scenario, crate_and_wall(movable=True), health=40, shooting=False)
    s.eventually(lambda: bot.claim.hidden, within=3)
    s.match.tree.get_node("Level/Crate").move_to((20, 2, 0))
    s.eventually(lambda: behind(s, bot, "Wall"), within=4)


@pytest.mark.control(without("following_cover", "peeking"))
def test_it_walks_in_the_lee_of_a_vehicle(scenario):
    level = field().box("Truck", (3.5, 2.5, 0), (5, 2, 2.2), movable=True)
    s, bot, enemy = duel(scenario, level, without("peeking"), enemy_at=(-6, 24), health=40, shooting=False)
    with s.setting_up():
        s.eventually(lambda: bot.claim.hidden, within=3)
    start = bot.position
    s.world.add(s.match.tree.get_node("Level/Truck").entity, Drift((-1.2, 0, 0)))
    s.never(lambda: s.can_see(enemy, bot), seconds=6)
    assert s.distance(bot, start) > 6
    assert len(s.events(CoverClaimed)) == 1


@pytest.mark.control(without("fetching_ammunition"))
def test_it_picks_up_ammunition_that_the_dead_drop(scenario):
    s = scenario(field(), ALONE)
    bot = s.spawn("red", at="start")
    bot.weapon.reserve = 5
    s.match.hurt(s.spawn("blue", at=(6, 10), frozen=True), 100)
    s.eventually(lambda: bot.weapon.reserve == bot.gun.reserve, within=6)
    assert s.events(AmmunitionTaken, bot=bot) and s.distance(bot, (6, 10)) < 1.5
