"""No cheating: whatever nobody has sensed changes nobody's controls."""

import random

import pytest

from defilade.components import Awareness, Bomb, Grenades, Move, Throw, Use
from defilade.components.grenades import AreaEffect
from defilade.engine import InputError
from defilade.systems import deal_damage, make_noise, possible_cells, team_reports
from defilade.systems.arena import Arena
from defilade.systems.modes.assault.position import Position
from defilade.systems.modes.catalogue import MODES
from defilade.systems.modes.mode import Mode
from defilade.systems.perception.evidence import Evidence
from defilade.systems.policies.observing import observe
from defilade.systems.side import SideStates
from defilade.systems.signals import CalledOut, GrenadeBurst, Heard, Shot, Spotted
from defilade.tools.testing import Sketch

# Beyond a partition: an alley, from which only quiet feet go unheard, and a range. A shot on the range
# would carry to the fight in the open, and does not through the partition.
ALLEY, RANGE = (15.5, 19), (42, 54)
# Competitive rules are played with the sounds that those distances suit.
QUIET = {"weapons.rifle.loudness": 45, "senses.footsteps": 12, "blue.kinds": "rifleman"}


def compound():
    level = Sketch().floor(26, 50).marker("spawn_red", (0, -20, 0)).marker("spawn_blue", (0, 20, 0))
    for x, y in ((-6, -6), (7, -3), (-5, 8), (6, 10)):
        level.box("Wall", (x, y, 0), (4, 0.5, 1.25))
    for x, width in ((17, 6), (48, 14)):
        level.floor(width, 50, at=(x, 0, 0), name="Beyond").marker("spawn_green", (x, 0, 0))
    level.marker(
        "trigger_Never", (0, 0, 30), spawn="spawn_green, spawn_blue"
    )  # so a mission starts without them
    return level.box("Partition", (13.5, 0, 0), (1, 52, 8)).marker("site_A", (0, 12, 0))


STEALTH = {"red.companions": True, "blue.unaware": True, "green.unaware": True}
UTILITY = ("smoke", "flash", "fire")
WITH_UTILITY = {
    "kinds.rifleman.throwables": dict.fromkeys(UTILITY, 3),
    "utility.fire.damage": 1,
}


def meddle(s, hidden, chance):
    """A few of the hidden do something: any of what a body can do, short of being seen or heard."""
    for bot in chance.sample(hidden, 3):
        is_far = bot.position[0] > ALLEY[1] + 5
        deed = chance.choice(["move", "walk", "walk", "fire", "fire", "noise", "wound", "reload"])
        if deed == "move":
            bot.drive(fire=False)
            if s.time - bot.noise.made_at > 1:
                s.teleport(bot, somewhere(chance, chance.choice([ALLEY, RANGE])))
        elif deed == "walk":
            goal = somewhere(chance, RANGE if is_far else ALLEY)
            bot.walk_to((*goal, 0.0), 1.0 if is_far else 0.4, crouch=chance.random() < 0.3)
        elif deed == "fire":
            bot.drive(fire=is_far, look=(chance.uniform(-180, 0), 70))
        elif deed == "noise" and is_far:
            make_noise(s.world, None, chance.uniform(0, 45), bot)
        elif deed == "wound":
            deal_damage(s.world, bot, chance.uniform(0, 5))
        else:
            bot.reload()


def throw_something(hidden, chance):
    """On the range, from where neither the grenade nor its smoke shows over the partition."""
    if throwers := [bot for bot in hidden if bot.position[0] > ALLEY[1] + 5]:
        chance.choice(throwers).drive(look=(-90, -80), throwable=chance.randint(1, 3), throw=0.2, fire=False)


def somewhere(chance, strip):
    return chance.uniform(*strip), chance.uniform(-23, 23)


def controls(scenario, script, mode, unseen, reds=4, seconds=8, plugins=(), utility=False, stealth=False):
    """Those of everyone in the fight who is no teammate of the hidden, while `script` seeds their doings."""
    # Blue's own would rightly act on where their teammates are, and red would see that.
    settings = {"mode": mode, "green.bots": 0, "blue.teamwork": unseen != "blue", "round_break": 1e6}
    settings |= QUIET | (STEALTH if stealth else {})
    s = scenario(compound(), settings | WITH_UTILITY if utility else settings, plugins=plugins)
    chance = random.Random(f"{s.seed}/{script}")
    fighters = [s.spawn("red", at=(n % 12 * 1.5 - 8, -18 - n // 12), facing=0) for n in range(reds)]
    fighters += [s.spawn("blue", at=(x, 16), facing=180) for x in (-4, 0, 4)]
    if stealth:
        s.match.take_over(fighters[0])
        s.teleport(fighters[0], (1.5, -4))
        fighters[0].drive(move=(0, 0.5))
    strips = chance.choices([ALLEY, RANGE], [chance.random(), 0.5], k=24)
    hidden = [s.spawn(unseen, at=somewhere(chance, strip), frozen="mind") for strip in strips]
    judged, seen = [bot for bot in fighters if bot.team != unseen], []
    for tick in range(seconds * s.world.tick_rate):
        if tick % 3 == 0:
            meddle(s, hidden, chance)
        if utility and tick % 10 == 0:
            throw_something(hidden, chance)
        if utility and tick % 45 == 0:  # and the fight has its own
            judged[tick // 45 % len(judged)].give_order(Throw((0, -2, 0), UTILITY[tick // 45 % 3]))
        s.step()
        seen.append([bot.controls.values() for bot in judged])
        possible_cells(judged[0].side)
    with s.setting_up():
        ids = {bot.id for bot in hidden}
        assert not [e for e in s.events(Spotted) + s.events(Heard) if e.target in ids and e.bot not in ids]
        assert not ids & team_reports(judged[0].side).keys()
        assert len({shot.bot for shot in s.events(Shot)} & ids) > 3
        assert any(s.events(Shot, bot=bot) for bot in judged)
        if utility:
            assert {e.kind for e in s.events(GrenadeBurst) if e.bot in ids} == set(UTILITY)
            assert any(s.events(GrenadeBurst, bot=bot, kind="smoke") for bot in judged)
    return seen, possible_cells(judged[0].side).tolist()


@pytest.mark.seeds(2)
@pytest.mark.parametrize("unseen", ["blue", "green"])
@pytest.mark.parametrize("mode", MODES)
def test_what_nobody_sensed_changes_no_controls(scenario, mode, unseen):
    assert controls(scenario, 1, mode, unseen) == controls(scenario, 2, mode, unseen)


def observations(scenario, script, mode, unseen, **options):
    """Red's on every third tick, with its masks and its places. Everyone is observed in the same batch."""
    kept = []

    def watch(match):
        def note(world):
            bots = match.bots
            for actions in ("tactical", "controls") if world.tick % 3 == 0 else ():
                seen, red = observe(match.arena, bots, actions), [bot.team == "red" for bot in bots]
                kept.append([part[red].tobytes() for part in (seen.values, seen.masks, seen.places)])

        match.add_system(note, "flush")

    controls(scenario, script, mode, unseen, plugins=[watch], **options)
    return kept


@pytest.mark.seeds(1)
@pytest.mark.parametrize(("unseen", "utility"), [("blue", True), ("green", False)])
@pytest.mark.parametrize("mode", MODES)
def test_nor_any_observation_or_mask(scenario, mode, unseen, utility):
    first, second = (observations(scenario, script, mode, unseen, utility=utility) for script in (1, 2))
    assert first == second and len({seen[1] for seen in first}) > 10


@pytest.mark.seeds(1)
def test_that_check_catches_an_observation_that_cheats(scenario, monkeypatch):
    def nearest_enemy(mode, bot):
        return Move(min((b.position for b in mode.arena.sides[2].living), key=bot.distance_to))

    monkeypatch.setattr(MODES["deathmatch"], "objective_order", nearest_enemy)
    first, second = (observations(scenario, script, "deathmatch", "green", seconds=4) for script in (1, 2))
    assert first != second


@pytest.mark.seeds(1)
def test_nor_those_of_guards_and_companions(scenario):
    first, second = (controls(scenario, n, "deathmatch", "green", stealth=True) for n in (1, 2))
    assert first == second


def sneaking_party(scenario, guard_at):
    """A player and a companion, who has a guard's back in view. Returns them with another guard."""
    s = scenario(compound(), STEALTH | {"green.bots": 0})
    player, mate = (s.spawn("red", at=(x, -20), facing=0) for x in (0, 2))
    s.match.take_over(player)
    seen, other = (s.spawn("blue", at=at, facing=0, frozen=True) for at in ((0, -10), guard_at))
    return s, player, mate, seen, other


@pytest.mark.seeds(1)
@pytest.mark.parametrize("crouch", [False, True])
def test_a_companion_cannot_read_a_guards_mind(scenario, crouch):
    def play(alerted):
        s, player, mate, *guards = sneaking_party(scenario, (50, 0))
        player.drive(crouch=crouch)
        s.run(1)
        for guard in guards if alerted else ():
            awareness = guard.get(Awareness)
            awareness.alerted, awareness.of, guard.aim.target = True, player.id, player.id
        assert mate.threat.enemy == guards[0].id
        return [(s.step(), mate.controls.values())[1] for _ in range(45)]

    assert play(alerted=True) == play(alerted=False)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(("at", "is_heard"), [((-10, -16), True), ((17, -10), False), ((0, 20), False)])
def test_an_alarm_starts_a_companions_fight_only_if_it_is_heard(scenario, at, is_heard):
    s, player, mate, _, caller = sneaking_party(scenario, at)
    player.drive(crouch=True)
    s.run(1)
    s.world.emit(CalledOut(caller.id, "contact", "Contact"))
    s.run(2)
    assert bool(s.events(Shot, bot=mate)) == is_heard


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mode", MODES)
def test_nor_do_smoke_flashes_and_fire_that_nobody_sensed(scenario, mode):
    first, second = (controls(scenario, script, mode, "blue", utility=True) for script in (1, 2))
    assert first == second


@pytest.mark.seeds(2)
@pytest.mark.parametrize("mode", MODES)
def test_smoke_that_a_team_has_not_sensed_changes_none_of_its_plans(scenario, mode):
    """The smoke lies on lines that red asks about: between a known enemy and the ground round it."""

    def play(smoked):
        level = compound().box("Screen", (-3, -12, 0), (20, 0.5, 7))
        s = scenario(level, {"mode": mode, "round_break": 1e6})
        for player in s.match.bots:  # a mission has one
            s.freeze(player)
        team = [s.spawn("red", at=(x, -18), facing=0, frozen="movement") for x in (-9, -7, -5, -3)]
        enemy = s.spawn("blue", at=(0, 4), frozen=True)
        if smoked:
            s.world.resource(Grenades).smokes += [
                AreaEffect((x, 3, 0), 3.7, -1, 99, 0, "smoke") for x in (-3, 3)
            ]
        seen = []
        for _ in range(120):
            make_noise(s.world, None, 90, enemy)
            s.step()
            asked = team[0].has_line((-8, 4, 1.6), enemy.eye), team[0].side.sight.sees((8, 4, 1.6), enemy.eye)
            seen.append([asked, *((bot.controls.values(), bot.mind.destination) for bot in team)])
        return seen, possible_cells(team[0].side).tolist()

    assert play(smoked=True) == play(smoked=False)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("reds", [14, 66], ids=["glimpsing", "culling"])
def test_nor_for_a_team_so_large_that_it_looks_more_cheaply(scenario, reds):
    first, second = (controls(scenario, script, "deathmatch", "green", reds, 4) for script in (1, 2))
    assert first == second


@pytest.mark.seeds(1)
def test_that_check_catches_a_cheat(scenario):
    def cheat(match):
        def peek(_):
            match.bots[0].controls.crouch = match.bots[-1].position[1] > 0

        match.add_system(peek, "control")

    first, second = (controls(scenario, n, "deathmatch", "green", 4, 4, [cheat]) for n in (1, 2))
    assert first != second


@pytest.mark.seeds(2)
def test_a_nearer_shooter_that_a_wall_silences_does_not_mask_one_in_the_open(scenario):
    s = scenario(Sketch().floor(90, 90).box("Wall", (10, 0, 0), (0.5, 80, 6)))
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    silenced, audible = (s.spawn("blue", at=at, frozen="movement mind") for at in ((29, 0), (0, -38)))
    for enemy in (silenced, audible):
        enemy.drive(fire=True, look=(0, 80))
    s.run(0.5)
    assert {heard.target for heard in s.events(Heard, bot=bot)} == {audible.id}


@pytest.mark.seeds(1)
@pytest.mark.parametrize("crowd", [0, 40])
def test_a_shoulder_is_seen_at_the_first_look_however_many_enemies_are_hidden(scenario, crowd):
    level = Sketch().floor(70, 70).box("Wall", (-1.88, 19, 0), (4, 0.4, 2.5))
    s = scenario(level.box("Screen", (-17, 15, 0), (22, 0.5, 6)))
    bot = s.spawn("red", at=(0, 0), facing=0, frozen=True)
    for number in range(crowd):
        s.spawn("blue", at=(-14 - number % 8, 22 + number // 8), frozen=True)
    shown = s.spawn("blue", at=(0, 20), frozen=True)
    s.step()
    assert [spotted.target for spotted in s.events(Spotted, bot=bot)] == [shown.id]


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", [Arena, Mode, Grenades, Evidence, SideStates])
def test_a_brain_is_refused_whatever_holds_the_truth(scenario, kind):
    side = scenario(Sketch().floor(10, 10)).spawn("red").side
    for read in (side.briefing, side.objective):
        with pytest.raises(InputError, match=f"A brain cannot read {kind.__name__}"):
            read(kind)


@pytest.mark.seeds(1)
def test_defenders_are_not_told_of_a_defuse(scenario):
    s = scenario(compound(), {"mode": "retake"})
    attacker, defender = s.spawn("red", at="site_A"), s.spawn("blue", at=(50, 0), frozen=True)
    attacker.give_order(Use(attacker.side.objective(Bomb).position))
    s.eventually(lambda: attacker.side.objective(Bomb).work_left < 4, within=4)
    told = defender.side.objective(Bomb)
    assert (told.defuser, told.work_left, told.clock) == (-1, 5, attacker.side.objective(Bomb).clock)


@pytest.mark.seeds(1)
def test_attackers_are_told_of_the_position_and_not_of_its_posts(scenario):
    s = scenario(compound().marker("hold_A", (5, 14)).marker("hold_A.001", (-5, 14)), {"mode": "assault"})
    attacker, guard = s.spawn("red"), s.spawn("blue")
    assert len(guard.side.objective(Position).posts) == 2
    assert attacker.side.objective(Position) == Position(guard.side.objective(Position).centre)
