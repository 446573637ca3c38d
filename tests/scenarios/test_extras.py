"""Entities that compose: anything with a place, health and a team takes part, with what else it has."""

import json

import pytest

from defilade.components import (
    Follow,
    Health,
    Hearing,
    Inventory,
    Mind,
    Move,
    Steering,
    Team,
    Throw,
    Transform,
    Vision,
    Weapon,
)
from defilade.components.weapon import Stowed
from defilade.engine import InputError
from defilade.systems import Match, fire_bullet, possible_cells, team_reports
from defilade.systems.signals import Died, Hurt, Shot, Spotted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

TOWNSFOLK = {"white.bots": 0, "white.enemies": "none", "kinds.civilian.weapon": "none"}


def yard():
    return Sketch().floor(40, 60).box("Wall", (8, 6, 0), (5, 0.5, 2.5))


def civilian(s, at, *abilities):
    return s.match.add("Civilian", "white", (*at, 0), *abilities, kind="civilian")


@pytest.mark.control({"red.enemies": "none"})
def test_a_bare_entity_is_seen_remembered_reported_and_shot(scenario):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, -10), facing=0)
    entity = s.world.spawn(Transform((0.0, 10.0, 0.0)), Team(1), Health())
    s.in_order(
        lambda: s.events(Spotted, bot=bot, target=entity),
        lambda: entity in bot.memory.contacts,
        lambda: entity in team_reports(bot.side),
        lambda: s.events(Died, bot=entity, killer=bot),
        within=5,
    )


def test_a_decoy_scores_nothing_and_stays_down(scenario):
    s = scenario(yard(), {"respawn_delay": 0.5})
    bot = s.spawn("red", at=(0, -10), facing=0)
    decoy = s.match.add("Decoy", "blue", (0, 10, 0), Health(40))
    s.eventually(lambda: not decoy.alive, within=4)
    s.always(lambda: not decoy.alive, seconds=1.5)
    assert s.match.bots == [bot]
    assert s.match.result()["teams"] == {team: {"kills": 0, "deaths": 0} for team in ("red", "blue")}


@pytest.mark.control({"blue.enemies": "none"})
def test_a_turret_turns_and_kills_and_never_moves(scenario):
    s = scenario(yard())
    turret = s.match.add("Turret", "blue", (0, 10, 1.5), Vision(field_of_view=360), Weapon(), Mind())
    bot = s.spawn("red", at=(0, -5), frozen=True)
    s.eventually(lambda: s.events(Died, bot=bot, killer=turret), within=5)
    assert turret.position == (0, 10, 1.5)


@pytest.mark.parametrize("lacking", [Vision, Weapon, Mind])
def test_a_turret_needs_eyes_a_gun_and_a_mind(scenario, lacking):
    s = scenario(yard())
    abilities = (kind() for kind in (Vision, Weapon, Mind) if kind is not lacking)
    s.match.add("Turret", "blue", (0, 10, 0), *abilities, yaw=180)
    s.spawn("red", at=(0, -5), frozen=True)
    s.never(lambda: s.events(Shot), seconds=2)


@pytest.mark.control({"white.enemies": "all"})
def test_a_civilian_is_remembered_and_left_alone(scenario):
    s = scenario(yard(), TOWNSFOLK)
    bot = s.spawn("red", at=(0, -10), facing=0, frozen="movement")
    bystander = civilian(s, (0, 5))
    s.never(lambda: s.events(Shot), seconds=2)
    assert bot.memory.neutrals[bystander.id].position == bystander.position


@pytest.mark.control({"red.without": "minding_neutrals"})
def test_a_bot_holds_its_fire_while_a_civilian_is_in_the_way(scenario):
    s = scenario(yard(), TOWNSFOLK)
    bot = s.spawn("red", at=(0, -10), facing=0, frozen="movement")
    bystander, enemy = civilian(s, (0, -2)), s.spawn("blue", at=(0, 8), frozen=True)
    s.never(lambda: s.events(Shot, bot=bot), seconds=2)
    s.unfreeze(bot)
    s.eventually(lambda: not enemy.alive, within=6)
    assert not s.events(Hurt, bot=bystander)


@pytest.mark.control({"white.cover": False, "white.without": "backing_away"})
def test_a_civilian_runs_from_gunfire(scenario):
    s = scenario(yard(), TOWNSFOLK)
    bystander = civilian(s, (4, 4), Vision(), Hearing(), Steering(), Mind())
    s.run(0.5)
    for _ in range(6):
        fire_bullet(s.world, (4, -15, 1.5), (4.8, 4, 1.5))
        s.run(0.3)
    assert s.distance(bystander, (4, 4)) > 3


def test_an_extra_with_legs_obeys_an_order(scenario):
    s = scenario(yard(), TOWNSFOLK)
    walker = civilian(s, (8, 2), Steering(), Mind())
    walker.give_order(Move((8.0, 10.0, 0.0)))
    s.eventually(lambda: s.distance(walker, (8, 10)) < 0.5, within=4)


@pytest.mark.parametrize("lost", [Vision, Weapon, Mind])
def test_a_soldier_that_loses_a_component_stays_in_the_match(scenario, lost):
    s = scenario(yard(), {"red.without": "hearing"})
    bot, enemy = s.spawn("red", at=(0, -10), facing=0), s.spawn("blue", at=(0, 5), facing=180)
    s.world.remove(bot.id, lost)
    s.never(lambda: s.events(Shot, bot=bot), seconds=0.9)
    s.eventually(lambda: s.events(Hurt, bot=bot, attacker=enemy), within=3)


def test_a_soldier_without_steering_fights_where_it_stands(scenario):
    s = scenario(yard())
    bot, enemy = s.spawn("red", at=(0, -10), facing=0), s.spawn("blue", at=(0, 5), frozen=True)
    start = bot.position
    s.world.remove(bot.id, Steering)
    s.eventually(lambda: not enemy.alive, within=4)
    s.always(lambda: bot.position == start, seconds=2)


def test_a_freed_extra_is_lost_from_sight_and_then_forgotten(scenario):
    s = scenario(yard(), {"weapons.rifle.damage": 0})
    bot = s.spawn("red", at=(0, -10), facing=0)
    decoy = s.match.add("Decoy", "blue", (0, 10, 0)).id
    s.eventually(lambda: s.events(Shot, victim=decoy), within=3)
    s.world.queue_free(decoy)
    s.in_order(lambda: not (bot.threat and bot.threat.visible), lambda: not bot.threat, within=3)
    s.never(lambda: bot.aim.engaged, seconds=2)


def test_extras_are_back_at_their_posts_in_the_next_round(scenario):
    s = scenario(yard(), {"mode": "assault", "red.bots": 1, "blue.bots": 1, "round_break": 0.2})
    decoy = s.match.add("Decoy", "blue", (15, 25, 0), Health(40))
    for victim in (decoy, s.match.bots[1]):
        s.match.hurt(victim, 1000)
    s.in_order(lambda: not decoy.alive, lambda: s.events(Died) and decoy.alive, within=1)
    assert (decoy.position, decoy.health.current) == ((15, 25, 0), 40)


def test_a_match_with_extras_is_restored_exactly(scenario):
    s = scenario(yard(), TOWNSFOLK | {"red.bots": 3, "blue.bots": 2})
    s.match.add("Turret", "blue", (0, 0, 0), Health(900), Vision(field_of_view=360), Weapon(), Mind())
    s.match.add("Decoy", "red", (5, 0, 0), Health(900))
    civilian(s, (2, 2), Vision(), Hearing(), Steering(), Mind())
    s.run(2)
    copy = Match.restore(json.loads(json.dumps(s.match.save())), s.level)
    assert [copy.records() for _ in copy.play(3)] == [s.match.records() for _ in s.match.play(3)]
    assert copy.result()["shots"]


@pytest.mark.seeds(1)
def test_an_extra_of_an_unknown_team_or_kind_is_refused_by_name(scenario):
    s = scenario(yard())
    with pytest.raises(InputError, match="bleu"):
        s.match.add("Decoy", "bleu", (0, 0, 0))
    with pytest.raises(InputError, match="turet"):
        s.match.add("Decoy", "blue", (0, 0, 0), kind="turet")


@pytest.mark.seeds(1)
def test_an_extra_keeps_the_weapon_and_the_counts_that_it_is_given(scenario):
    s = scenario(yard())
    belt_fed = s.match.add("Turret", "blue", (0, 10, 0), Weapon(loaded=500, reserve=9999, grenades=0))
    sniper = s.match.add("Nest", "blue", (4, 10, 0), Weapon(), Inventory([Stowed("marksman", 8, 3)]))
    for match in (s.match, Match.restore(json.loads(json.dumps(s.match.save())), s.match.level)):
        first, second = (match.bot(extra.id) for extra in (belt_fed, sniper))
        assert (first.weapon.loaded, first.weapon.reserve, first.weapon.grenades) == (500, 9999, 0)
        assert (second.weapon.loaded, second.weapon.reserve) == (8, 3)
        assert second.gun == match.settings.weapons["marksman"]


@pytest.mark.seeds(1)
def test_only_what_has_legs_heals(scenario):
    s = scenario(yard(), TOWNSFOLK | {"combat.heal_delay": 0.1})
    turret, walker = s.match.add("Turret", "blue", (0, 10, 0)), civilian(s, (5, -5), Steering())
    for extra in (turret, walker):
        s.match.hurt(extra, 50)
    s.run(2)
    assert turret.health.current == 50 < walker.health.current


@pytest.mark.control({"red.without": "sparing_friends,patrolling"})
def test_a_bot_throws_no_grenade_at_its_own_teams_hostage(scenario):
    s = scenario(yard(), {"red.without": "patrolling"})
    bot, hostage = s.spawn("red", at=(0, -15)), s.match.add("Hostage", "red", (0, 0, 0))
    bot.give_order(Throw((0, 0, 0)))
    s.always(lambda: hostage.health.current == 100, seconds=6)


@pytest.mark.control({"weapons.rifle.loudness": 1})
def test_a_civilian_hears_gunfire_and_blames_nobody(scenario):
    s = scenario(yard(), TOWNSFOLK)
    listener = civilian(s, (-5, -10), Hearing(), Mind())
    s.spawn("red", at=(0, -10), facing=0, frozen="movement")
    s.match.add("Decoy", "blue", (0, 10, 0))
    s.eventually(lambda: listener.memory.leads, within=3)
    assert not listener.memory.contacts


def test_a_civilian_follows_a_soldier_that_it_can_see(scenario):
    s = scenario(yard(), TOWNSFOLK)
    follower, escort = civilian(s, (0, -25), Vision(), Steering(), Mind()), s.spawn("red", at=(0, -20))
    follower.give_order(Follow(escort.id))
    s.send(escort, (-10, 10), pace=0.6)
    s.eventually(lambda: escort.arrived and s.distance(follower, escort) < 4, within=14)


def test_a_reported_extra_has_its_own_possible_positions(scenario):
    s = scenario(yard().marker("spawn_blue", (15, 28)), {"mode": "assault", "weapons.rifle.damage": 0})
    bot = s.spawn("red", at=(0, -10), facing=0, frozen="movement")
    decoy = s.match.add("Decoy", "blue", (0, 10, 0))
    possible_cells(bot.side)
    s.run(1.5)
    cells = possible_cells(bot.side, decoy.id)
    assert cells[decoy.cell] and cells.mean() < 0.2
