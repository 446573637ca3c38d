"""Forming squads, searching in pairs, and helping each other in a fight."""

import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

from defilade.components import Contact
from defilade.engine.errors import InputError
from defilade.engine.vectors import stepped, yaw_towards
from defilade.systems.brains.membership import ROLE, SQUAD
from defilade.systems.signals import CalledOut, Shot
from defilade.tools.testing import Sketch

BLANKS = {"weapons.rifle.damage": 0, "kinds.rifleman.grenades": 0}


def yard():
    return Sketch().floor(60, 90)


def walled_yard():
    return yard().box("Wall", (-7, 2, 0), (3, 0.5, 1.25)).box("Wall", (7, -2, 0), (3, 0.5, 1.25))


def line_up(s, count, y=0.0, **options):
    return [s.spawn("red", at=(2 * number - count, y), **options) for number in range(count)]


def roles(bots):
    return Counter(bot.blackboard[ROLE] for bot in bots if bot.alive)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("count", "sizes", "flankers"),
    [(2, [2], 1), (3, [3], 1), (4, [4], 2), (5, [5], 2), (6, [3, 3], 2), (8, [4, 4], 4)],
)
def test_a_team_splits_into_even_squads_and_half_of_each_flanks(scenario, count, sizes, flankers):
    s = scenario(yard())
    bots = line_up(s, count)
    s.run(1)
    assert sorted(Counter(bot.blackboard[SQUAD] for bot in bots).values()) == sizes
    assert roles(bots) == {"flanker": flankers, "holder": count - flankers}


@pytest.mark.seeds(1)
@pytest.mark.parametrize("lost", ["flanker", "holder"])
def test_roles_are_refilled_as_members_die(scenario, lost):
    s = scenario(yard())
    bots = line_up(s, 4)
    s.run(1)
    for bot in bots:
        if bot.blackboard[ROLE] == lost:
            s.match.hurt(bot, 1000)
    s.run(1)
    assert roles(bots) == {"flanker": 1, "holder": 1}


@pytest.mark.control({"red.without": "keeping_together,searching,patrolling"})
def test_bots_far_apart_form_two_squads_that_meet_and_become_one(scenario):
    s = scenario(yard())
    bots = line_up(s, 2, y=-35) + line_up(s, 2, y=35)
    s.run(1)
    with s.setting_up():
        assert len({bot.blackboard[SQUAD] for bot in bots}) == 2
    s.eventually(lambda: len({bot.blackboard[SQUAD] for bot in bots}) == 1, within=8)
    assert s.distance(bots[0], bots[3]) < 25


@pytest.mark.seeds(1)
def test_a_respawned_bot_rejoins_its_squad(scenario):
    s = scenario(Sketch().floor(30, 30), {"respawn_delay": 1})
    bots = line_up(s, 4)
    s.run(1)
    s.match.hurt(bots[0], 1000)
    s.run(1.5)
    s.eventually(lambda: bots[0].blackboard[SQUAD] == bots[1].blackboard[SQUAD], within=6)
    s.run(0.5)
    assert roles(bots) == {"flanker": 2, "holder": 2}


@pytest.mark.control({"red.without": "searching_in_pairs"})
def test_a_lost_enemy_is_searched_for_in_pairs(scenario, field):
    s = scenario(field, {"squad.search_time": 14, "squad.suppress_for": 0})
    bots = line_up(s, 4, y=-10)
    s.run(0.5)
    bots[0].memory.leads[99] = Contact(99, "sight", -2.5, (0, 3, 0), (0, 3, 1.65), error=2.0)
    with s.setting_up():
        s.eventually(lambda: any(s.distance(bot, (0, 3)) < 2.5 for bot in bots), within=6)
    paired, split = [], False
    for _ in range(16):
        s.run(0.5)
        gaps = [sorted(s.distance(bot, other) for other in bots)[1:] for bot in bots]
        paired.append(all(nearest < 3.5 for nearest, *_ in gaps))
        split |= paired[-1] and all(second > 6 for _, second, _ in gaps)
    assert split
    assert sum(paired) >= 12


@pytest.mark.control({"red.without": "crossfire,hearing,searching,patrolling"})
@pytest.mark.control({"red.without": "radio,hearing,searching,patrolling"})
def test_a_bot_behind_a_wall_comes_round_it_to_join_a_teammates_fight(scenario):
    level = Sketch().floor(40, 50).box("Wall", (8, -4, 0), (10, 0.5, 2.6))
    s = scenario(level, BLANKS | {"red.without": "hearing,searching,patrolling", "squad.settled": 100})
    enemy = s.spawn("blue", at=(0, 8), frozen=True)
    s.spawn("red", at=(-4, -8), facing=enemy, frozen="movement")
    helper = s.spawn("red", at=(10, -6), facing=180)
    s.eventually(lambda: s.can_see(helper, enemy) and s.events(Shot, bot=helper), within=4.5)


@pytest.mark.control({"red.without": "focusing_fire"})
def test_a_bot_turns_on_the_enemy_that_a_teammate_has_wounded(scenario):
    s = scenario(yard(), {"squad.settled": 100, "weapons.rifle.damage": 1})
    near, wounded = s.spawn("blue", at=(-4, 8), frozen=True), s.spawn("blue", at=(4, 13), frozen=True)
    bot = s.spawn("red", at=(-4, 0), facing=0, frozen="movement")
    with s.setting_up():
        s.eventually(lambda: s.events(Shot, bot=bot, victim=near), within=2)
        mate = s.spawn("red", at=(8, 13), facing=wounded, frozen="movement")
        s.eventually(lambda: s.events(Shot, bot=mate, victim=wounded), within=2)
        assert not s.events(Shot, bot=bot, victim=wounded)
    mate.memory.dealt[wounded.id] = (80.0, s.time)
    s.eventually(lambda: s.events(Shot, bot=bot, victim=wounded), within=2.5)


@pytest.mark.control({"red.without": "covering_the_wounded"})
def test_a_wounded_bot_keeps_its_head_down_while_a_teammate_fights(scenario, field):
    s = scenario(field, BLANKS | {"combat.heal_delay": 100, "squad.settled": 100})
    enemy = s.spawn("blue", at=(0, 0), frozen=True)
    s.spawn("red", at=(6, -12), facing=enemy)
    wounded = s.spawn("red", at=(-3, -15), facing=enemy, health=30)
    with s.setting_up():
        hid = s.eventually(lambda: wounded.claim.hidden, within=3)
    s.never(lambda: s.events(Shot, since=hid + 0.5, bot=wounded, victim=enemy), seconds=6)


@pytest.mark.control({"red.without": "falling_back"})
def test_a_wounded_bot_falls_back_out_of_sight(scenario):
    level = yard().box("Wall", (-8, -8, 0), (12, 0.5, 3))
    s = scenario(level, BLANKS | {"combat.heal_delay": 100, "squad.settled": 100})
    enemy = s.spawn("blue", at=(0, 0), frozen=True)
    s.spawn("red", at=(6, -10), facing=enemy)
    wounded = s.spawn("red", at=(-1.5, -9.5), facing=enemy)
    s.run(1)
    s.match.hurt(wounded, 30)
    s.eventually(lambda: wounded.distance_to(enemy.position) > 18 and not s.can_see(enemy, wounded), within=5)


@pytest.mark.control({"squad.fall_back": 40})
def test_a_bot_that_is_grazed_at_long_range_stays_in_the_fight(scenario):
    level = yard().box("Low", (0, -17, 0), (16, 0.5, 1.2))
    s = scenario(level, BLANKS | {"combat.heal_delay": 100, "squad.settled": 100})
    enemy = s.spawn("blue", at=(0, 10), frozen=True)
    s.spawn("red", at=(5, -18), facing=enemy)
    wounded = s.spawn("red", at=(-3, -18), facing=enemy, health=70)
    s.eventually(lambda: s.events(Shot, since=4, bot=wounded), within=9)


@pytest.mark.control({"combat.heal_rate": 0.01})
def test_a_wounded_bot_fights_on_where_nobody_heals(scenario, field):
    s = scenario(field, BLANKS | {"combat.heal_rate": 0, "squad.settled": 100})
    enemy = s.spawn("blue", at=(0, 0), frozen=True)
    s.spawn("red", at=(6, -12), facing=enemy)
    wounded = s.spawn("red", at=(-3, -15), facing=enemy, health=70)
    s.eventually(lambda: s.events(Shot, since=4, bot=wounded, victim=enemy), within=10)


@pytest.mark.control({"red.without": "heeding_calls,crossfire,hearing"})
def test_a_marching_bot_stops_and_turns_on_an_enemy_that_is_called_behind_it(scenario):
    s = scenario(yard(), BLANKS | {"red.without": "crossfire,hearing", "squad.settled": 100})
    bot, mate = s.spawn("red", at=(0, 0)), s.spawn("red", at=(6, -6), frozen="movement aim")
    s.run(1)
    # The squad marches where it pleases, so the other two are put behind the bot once it has set off.
    behind = yaw_towards(bot.position, (0, 0, 0))
    s.teleport(mate, stepped(bot.position, behind + 45, 8))
    s.face(mate, s.spawn("blue", at=stepped(bot.position, behind, 20), frozen=True))
    s.eventually(lambda: bot.mind.state == "turn_on_the_called", within=1.2)
    s.eventually(lambda: s.events(Shot, bot=bot), within=1.5)
    assert mate.threat.visible


@pytest.mark.control({"red.without": "standing_together"})
def test_two_guns_on_one_enemy_do_not_run_for_cover(scenario):
    s = scenario(walled_yard(), BLANKS | {"squad.settled": 100, "blue.cover": False})
    pair = [s.spawn("red", at=(x, 0), facing=0) for x in (-3, 3)]
    enemy = s.spawn("blue", at=(0, 16), facing=180, frozen="movement trigger")
    with s.setting_up():
        s.eventually(lambda: all(bot.aim.engaged for bot in pair), within=1.5)
        s.unfreeze(enemy, "trigger")
        s.eventually(lambda: any(bot.under_fire for bot in pair), within=1.5)
    s.always(lambda: all(bot.claim.spot < 0 for bot in pair), seconds=1)


@pytest.mark.control({"red.without": "all_round_defence,standing_together"})
def test_a_squad_that_is_surrounded_fights_where_it_stands(scenario):
    s = scenario(
        walled_yard(),
        BLANKS | {"red.without": "standing_together", "weapons.rifle.magazine": 99, "blue.cover": False},
    )
    pair = [s.spawn("red", at=(0, y), facing=yaw, frozen="aim") for y, yaw in ((2, 0), (-2, 180))]
    places = [(x, y) for x in (-6, 0, 6) for y in (-16, 16)]
    enemies = [s.spawn("blue", at=at, facing=(0, 0), frozen="movement trigger") for at in places]
    s.run(1)
    for enemy in enemies:
        s.unfreeze(enemy, "trigger")
    with s.setting_up():
        s.eventually(lambda: all(bot.under_fire for bot in pair), within=2)
    s.always(lambda: all(bot.claim.spot < 0 for bot in pair), seconds=1)


@pytest.mark.control({"red.without": "holding_the_line"})
def test_a_squad_does_not_chase_a_strong_enemy_into_its_base(scenario):
    level = yard().marker("spawn_red", (0, -40, 0)).marker("spawn_blue", (0, 40, 0))
    s = scenario(level.box("Wall", (0, 20, 0), (30, 0.5, 3)), BLANKS)
    bots = line_up(s, 3, y=-12)
    for enemy in [s.spawn("blue", at=(x, 24), frozen="mind movement") for x in (-2, 0, 2)]:
        enemy.drive(fire=True, look=(0, 60))
    for bot in bots:
        bot.hearing.keenness = 2.0
    s.always(lambda: all(bot.position[1] < 3 for bot in bots), seconds=6)


@pytest.mark.control({"red.without": "keeping_together"})
def test_a_squad_patrols_together(scenario):
    s = scenario(yard())
    bots = line_up(s, 4, y=0)
    s.always(lambda: max(s.distance(a, b) for a in bots for b in bots) < 26, seconds=20)
    assert all(sum(map(s.distance, s.trails[bot.id], s.trails[bot.id][1:])) > 30 for bot in bots)


def test_the_example_tactic_falls_back(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "squad_tactic.py"), run_name="__main__")
    distances = re.findall(r"fallen back (-?\d+) m", capsys.readouterr().out)
    assert [int(metres) > 8 for metres in distances] == [True, True]


@pytest.mark.seeds(1)
def test_without_teamwork_there_are_no_squads_calls_or_grenades(scenario, field, attack):
    s = scenario(field, {"red.teamwork": False, "weapons.rifle.damage": 0})
    squad, _ = attack(s, at=(0, -16))
    s.run(8)
    assert s.events(Shot)
    assert not any(s.events(CalledOut, bot=bot) for bot in squad)
    assert all(bot.blackboard[SQUAD] == 0 and bot.weapon.grenades == 1 for bot in squad)


TACTIC = """
from defilade.engine.behaviour import RUNNING, Sequence, action, condition
from defilade.systems.squad import Move

@condition
def is_early(squad):
    return squad.now < 5

@action
def muster(squad):
    for number, bot in enumerate(squad.members):
        squad.order(bot, Move((2.0 * number, 15.0, 0.0)))
    return RUNNING

tactic = Sequence(is_early, muster)
not_a_tactic = 7
"""


@pytest.mark.seeds(1)
@pytest.mark.control({"red.tactics": ""})
def test_a_users_tactic_commands_the_squad_and_then_lets_it_go(scenario, tmp_path):
    (tmp_path / "muster.py").write_text(TACTIC)
    s = scenario(yard(), {"red.tactics": str(tmp_path / "muster.py")})
    bots = line_up(s, 3)
    s.eventually(lambda: all(s.distance(bot, (2, 15)) < 2.5 for bot in bots), within=5)
    s.eventually(lambda: all(s.distance(bot, (2, 15)) > 6 for bot in bots), within=8)


@pytest.mark.seeds(1)
def test_a_tactic_that_is_no_tree_is_refused_by_name(scenario, tmp_path):
    (tmp_path / "muster.py").write_text(TACTIC)
    with pytest.raises(InputError, match=r"not_a_tactic.*cannot be a squad tactic"):
        scenario(yard(), {"red.tactics": f"{tmp_path / 'muster.py'}:not_a_tactic"})
