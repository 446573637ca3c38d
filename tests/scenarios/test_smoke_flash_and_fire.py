"""What smoke, a flash and fire do, and how a bot answers each."""

import pytest

from defilade.components import Grenade, Grenades, Move, Urgency
from defilade.components.grenades import FRAG
from defilade.systems import Match, Settings, possible_cells
from defilade.systems.combat.flight import AT_REST
from defilade.systems.recording.capture import capture
from defilade.systems.signals import Blinded, FireDoused, GrenadeBurst, GrenadeThrown, Hurt, Spotted
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

KIT = {"kinds.rifleman.throwables": {"smoke": 1, "flash": 1, "fire": 1}}


def yard():
    return Sketch().floor(30, 50)


def set_off(s, kind, x, y, z=0.1):
    s.world.resource(Grenades).flying.append(Grenade(0, (x, y, z), AT_REST, s.time, ((x, y, z),), kind=kind))
    s.step()


def throw(s, player, kind, pitch, strength):
    s.match.take_over(player)
    slot = [each.name for each in player.inventory.throwables].index(kind)
    player.drive(look=(player.transform.yaw, pitch), throwable=slot, throw=strength)


@pytest.mark.seeds(1)
def test_a_players_smoke_hides_both_ways_stops_no_bullet_and_clears(scenario):
    s = scenario(yard(), KIT | {"utility.smoke.lasts": 4})
    player = s.spawn("red", at=(0, -12), facing=0)
    enemy = s.spawn("blue", at=(0, 12), facing=180, frozen=True, invulnerable=True)
    throw(s, player, "smoke", 20, 0.7)
    s.eventually(lambda: not s.can_see(enemy, player) and not s.can_see(player, enemy), within=2.5)
    assert s.events(GrenadeThrown, kind="smoke") and s.events(GrenadeBurst, effect="smoke")
    player.drive(look=(0, -1), fire=True)
    s.run(0.5)
    assert s.events(Hurt, bot=enemy) and not enemy.threat.visible
    s.eventually(lambda: enemy.threat and enemy.threat.visible, within=4)


@pytest.mark.seeds(1)
def test_smoke_and_fire_do_not_pass_a_wall(scenario):
    s = scenario(yard().box("Wall", (0, 0, 0), (0.3, 40, 6)))
    looker, near = (s.spawn("red", at=(1, y), frozen=True) for y in (-10, 10))
    burnt = s.spawn("red", at=(-2, 10), frozen=True)
    set_off(s, "smoke", -0.6, 0)
    set_off(s, "fire", -0.6, 10)
    s.always(lambda: s.can_see(looker, near), seconds=2)
    assert near.health.current == 100 and burnt.health.current == pytest.approx(40, abs=15)


def test_an_enemy_could_be_in_smoke_or_behind_it(scenario):
    s = scenario(yard().marker("spawn_blue", (0, 10)))
    set_off(s, "smoke", 0, 0)
    s.run(1)
    bot = s.spawn("red", at=(0, -12), facing=0, frozen=True)
    s.spawn("blue", at=(0, 10), frozen=True)
    possible_cells(bot.side)
    s.run(4)
    inside, behind, beside = possible_cells(bot.side)[
        s.level.tactical.cells_at([(0, 0, 0), (0, 10, 0), (8, -2, 0)])
    ]
    assert inside and behind and not beside and not s.events(Spotted)


@pytest.mark.seeds(1)
def test_a_bot_reckons_only_with_smoke_that_it_has_sensed(scenario):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, -15), facing=180, frozen=True)
    set_off(s, "smoke", 0, 5)
    s.always(lambda: bot.has_line((-8, 5, 1.6), (8, 5, 1.6)), seconds=2)
    s.face(bot, 0)
    s.eventually(lambda: not bot.has_line((-8, 5, 1.6), (8, 5, 1.6)), within=0.3)


@pytest.mark.seeds(1)
def test_a_flash_blinds_by_angle_and_distance_and_needs_a_line(scenario):
    s = scenario(yard().box("Wall", (0, 4, 0), (4, 0.3, 4)))
    places = [((0, -5), 0), ((1, -20), 0), ((-5, 0), 0), ((5, 0), -90), ((0, 6), 180)]
    near, far, aside, _, _ = (s.spawn("red", at=at, facing=yaw, frozen=True) for at, yaw in places)
    set_off(s, "flash", 0, 0, 1.6)
    seconds = {event.bot: event.seconds for event in s.events(Blinded)}
    assert seconds.keys() == {near.id, far.id, aside.id}
    assert seconds[near.id] == pytest.approx(3.5) and max(seconds[far.id], seconds[aside.id]) < 2
    s.spawn("blue", at=(0, 0), frozen=True)
    assert s.eventually(lambda: s.events(Spotted, bot=near), within=4) > 3.4


@pytest.mark.parametrize(("team", "facing"), [("blue", 180), ("red", 0)], ids=["sees it", "is warned"])
@pytest.mark.control({"blue.without": "turning_from_flashes", "red.without": "turning_from_flashes"})
def test_a_bot_turns_from_a_flash_that_it_expects(scenario, team, facing):
    s = scenario(yard().box("Wall", (0, -10, 0), (24, 0.3, 2.2)), KIT)
    player = s.spawn("red", at=(0, -14), facing=0)
    place = (4, 20 if team == "blue" else -8)
    bot = s.spawn(team, at=place, facing=facing, order=Move((*place, 0), 0, watch=(0, 4, 2)))
    throw(s, player, "flash", 35, 0.75)
    s.eventually(lambda: s.events(GrenadeBurst), within=2)
    assert sum(event.seconds for event in s.events(Blinded, bot=bot)) < 0.7


@pytest.mark.parametrize("brain", ["tree", "fsm"])
@pytest.mark.control({"red.without": "avoiding_fire"})
def test_a_bot_leaves_a_fire_and_keeps_out_until_it_is_over(scenario, brain):
    s = scenario(yard(), {"red.brain": brain, "utility.fire.lasts": 4})
    bot = s.spawn("red", at=(0, 1), order=Move((0, 1, 0)))
    set_off(s, "fire", 0, 0)
    s.always(lambda: bot.health.current > 70, seconds=4)
    s.eventually(lambda: s.distance(bot, (0, 1)) < 0.5, within=2)


@pytest.mark.parametrize(("width", "seconds"), [(30, (3, 6.5)), (4, (7, 11))], ids=["round", "waits"])
@pytest.mark.control({"red.without": "avoiding_fire"})
def test_a_bot_goes_round_a_fire_or_waits(scenario, width, seconds):
    s = scenario(Sketch().floor(width, 40))
    set_off(s, "fire", 0, 0)
    bot = s.spawn("red", at=(0, -10), facing=0, order=Move((0, 10, 0)))
    arrived = s.eventually(lambda: s.distance(bot, (0, 10)) < 1, within=seconds[1])
    assert arrived > seconds[0] and not s.events(Hurt)


def test_a_desperate_bot_runs_through_fire(scenario):
    s = scenario(Sketch().floor(4, 40))
    set_off(s, "fire", 0, 0)
    bot = s.spawn("red", at=(0, -10), facing=0, order=Move((0, 10, 0), urgency=Urgency.DESPERATE))
    s.eventually(lambda: s.distance(bot, (0, 10)) < 1, within=5)
    assert s.events(Hurt)


def test_smoke_puts_out_a_fire_and_a_bot_that_was_waiting_goes_on(scenario):
    s = scenario(Sketch().floor(4, 40))
    set_off(s, "fire", 0, 0)
    bot = s.spawn("red", at=(0, -7), facing=0, order=Move((0, 5, 0)))
    s.eventually(lambda: bot.mind.state == "wait_for_fire", within=1.5)
    set_off(s, "smoke", 0, 1)
    s.eventually(lambda: s.distance(bot, (0, 5)) < 1, within=3.5)
    assert s.events(FireDoused) and not s.events(Hurt)


@pytest.mark.seeds(1)
def test_they_are_saved_recorded_and_gone_by_the_next_round(scenario):
    s = scenario(yard().marker("site_A", (0, 20)), {"mode": "retake", "round_break": 0.2})
    bot = s.spawn("red", at=(0, -10), facing=0)
    for kind, y in (("smoke", 10), ("fire", 0), ("flash", -6)):
        set_off(s, kind, 0, y)
    s.run(1)
    frame, saved = capture(s.match.arena), s.match.save()
    assert [area.kind for area in frame.smokes + frame.fires] == ["smoke", "fire"] and frame.blind_for[0] > 1
    twin = Match.restore(saved, s.level)
    for _ in range(30):
        s.step()
        twin.step()
    assert twin.save() == s.match.save()
    s.match.hurt(bot, 500)
    s.run(0.4)
    assert s.world.resource(Grenades) == Grenades() and not bot.is_blind and not bot.memory.dangers


def test_a_users_own_throwable_called_smoke_is_still_a_blast():
    settings = Settings().with_values({"throwables.Smoke.radius": 2, "kinds.rifleman.throwables.smoke": 1})
    assert settings.throwable("smoke") == Settings().with_values({"grenades.radius": 2}).throwable(FRAG)
