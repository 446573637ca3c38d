"""Deathmatch teams find each other, do not stay in a stand-off, and respawn clear of the enemy."""

import pytest

from defilade.systems import Match
from defilade.systems.signals import Spawned
from defilade.systems.squad.signals import FlankAssigned, FlankGo
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)
BLANKS = {"weapons.rifle.damage": 0, "kinds.rifleman.grenades": 0}


def far_bases():
    return Sketch().floor(50, 130).marker("spawn_red", (0, -60, 0)).marker("spawn_blue", (0, 60, 0))


@pytest.mark.control({"red.without": "seeking_the_enemy"})
def test_a_patrol_makes_for_the_ground_between_the_bases_and_keeps_to_it(scenario):
    s = scenario(far_bases())
    bots = [s.spawn("red", at=(x, -60)) for x in (-2, 2)]
    s.eventually(lambda: all(abs(bot.position[1]) < 12 for bot in bots), within=18)
    s.always(lambda: all(abs(bot.position[1]) < 16 for bot in bots), seconds=24)


@pytest.mark.control({"red.without": "breaking_stand_offs"})
def test_a_squad_holds_its_line_only_until_a_stand_off_is_plain(scenario):
    s = scenario(far_bases().box("Wall", (0, 12, 0), (40, 0.5, 3)), BLANKS | {"squad.stand_off": 4})
    bots = [s.spawn("red", at=(x, -14)) for x in (-4, 0, 4)]
    for enemy in [s.spawn("blue", at=(x, 16), frozen="mind movement") for x in (-2, 0, 2)]:
        enemy.drive(fire=True, look=(0, 60))
    for bot in bots:
        bot.hearing.keenness = 2.0
    s.always(lambda: all(bot.position[1] < -5 for bot in bots), seconds=3.5)
    s.eventually(lambda: all(bot.position[1] > 0 for bot in bots), within=8)


@pytest.mark.control({"red.without": "seeing_it_through"})
def test_a_flank_that_is_under_way_goes_in_though_its_target_shifts(scenario, field, attack):
    s = scenario(field, BLANKS | {"squad.badly_hurt": 1.0})
    _, enemy = attack(s)
    s.eventually(lambda: s.events(FlankAssigned), within=5)
    plan = s.events(FlankAssigned)[0].plan
    s.run(4)
    s.send(enemy, (-5, 4))
    went = s.eventually(lambda: s.events(FlankGo, plan=plan), within=12)
    flankers = [s.match.bot(each.bot) for each in s.events(FlankGo, since=went)]
    s.eventually(
        lambda: any(s.can_see(bot, enemy) and abs(bot.position[0]) > 6 for bot in flankers), within=4
    )


def test_nobody_respawns_beside_an_enemy_even_in_an_overrun_base(scenario):
    s = scenario(Sketch().floor(40, 50).marker("spawn_red", (0, -15, 0)).marker("spawn_blue", (0, 20, 0)))
    match = Match(s.level, {"seed": s.seed, "respawn_delay": 0.1, "red.bots": 1, "blue.bots": 0})
    (bot,), camper = match.bots, match.spawn("blue", (1.5, -15, 0))
    match.take_over(camper)
    gaps = []
    match.connect(
        Spawned, lambda event: event.bot == bot.id and gaps.append(bot.distance_to(camper.position))
    )
    match.step()
    gaps.clear()
    for _ in range(15):
        match.hurt(bot, 1000)
        match.run(seconds=0.3)
    assert len(gaps) == 15 and min(gaps) > 10
