"""Competitive rules: what they do to bodies, bullets and the choice of weapon."""

import pytest

from defilade.engine.vectors import raised
from defilade.systems.combat.bullets import fire_bullet
from defilade.systems.signals import Heard, Hurt, Shot, WeaponSwitched
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

RULES = {"rules": "competitive", "kinds.rifleman.grenades": 0}
ARCADE = {"rules": "arcade"}
YARD = Sketch().floor(30, 70)


def shoot(s, target, height=1.1, weapon="rifle", start=(0, -6)):
    fire_bullet(s.world, (*start, height), raised(target.position, height), weapon)
    s.step()


@pytest.mark.seeds(1)
@pytest.mark.parametrize("weapon", ["rifle", "pistol", "shotgun", "scoped_rifle", "smg", "marksman"])
def test_a_head_shot_kills(scenario, weapon):
    s = scenario(YARD, RULES)
    target = s.spawn("blue", at=(0, 8), frozen=True)
    shoot(s, target, 1.66, weapon)
    assert not target.alive


@pytest.mark.control(ARCADE)
def test_a_wound_lasts(scenario):
    s = scenario(YARD, RULES)
    bot = s.spawn("blue", at=(0, 4), health=40, frozen=True)
    s.always(lambda: bot.health.current == 40, 6)


@pytest.mark.parametrize(("speed", "is_heard"), [(3.25, False), (5.9, True)])
def test_a_walk_is_silent_and_a_run_is_heard_from_far_off(scenario, speed, is_heard):
    s = scenario(YARD, RULES)
    s.spawn("red", at=(0, 0), facing=180, frozen=True)
    mover = s.spawn("blue", at=(-6, 22), frozen="trigger")
    s.send(mover, (6, 22), speed / mover.shape.run_speed)
    s.run(2)
    assert any(event.target == mover.id for event in s.events(Heard)) == is_heard


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("thickness", "weapon", "damage"),
    [
        (0.05, "rifle", 18),
        (0.1, "rifle", 9),
        (0.1, "pistol", 0),
        (0.1, "scoped_rifle", 55),
        (0.3, "scoped_rifle", 0),
    ],
)
def test_a_bullet_loses_damage_by_the_thickness_of_the_cover(scenario, thickness, weapon, damage):
    s = scenario(Sketch().floor(30, 30).box("Wall", (0, 0), (6, thickness, 3)), RULES)
    target = s.spawn("blue", at=(0, 3), frozen=True)
    shoot(s, target, weapon=weapon)
    assert 100 - target.health.current == pytest.approx(damage, abs=0.5)


@pytest.mark.seeds(1)
def test_neither_a_thick_walls_corner_nor_a_board_on_its_face_lets_a_bullet_through(scenario):
    level = Sketch().floor(30, 30).box("Block", (1.95, -2), (4, 4, 3))
    s = scenario(level.box("Board", (-9, -0.325), (3, 0.05, 3)).box("Wall", (-9, 0), (3, 0.6, 3)), RULES)
    past_the_corner, behind = (s.spawn("blue", at=at, frozen=True) for at in ((3, 3), (-9, 3)))
    shoot(s, past_the_corner, start=(-3, -3))
    shoot(s, behind, start=(-9, -6))
    assert len(s.events(Shot)) == 2
    assert not s.events(Hurt)


@pytest.mark.seeds(1)
def test_a_shotguns_round_is_one_shot_and_one_wound_that_fades_with_range(scenario):
    s = scenario(YARD, RULES)
    target = s.spawn("blue", at=(0, 0), frozen=True, invulnerable=True)
    for metres in (3, 8, 25):
        shoot(s, target, 0.8, "shotgun", (0, -metres))
    assert [shot.victim for shot in s.events(Shot)] == [target.id, target.id, None]
    near, far = (hurt.damage for hurt in s.events(Hurt))
    assert near == 180 > far


def face_off(scenario, metres, kind="rifleman"):
    s = scenario(YARD, RULES)
    bot = s.spawn("red", at=(0, -metres / 2), facing=0, kind=kind, frozen="movement")
    return s, bot, s.spawn("blue", at=(0, metres / 2), frozen=True, invulnerable=True)


@pytest.mark.control({"red.without": "switching_weapons"})
def test_a_bot_draws_its_pistol_when_that_is_quicker_than_reloading(scenario):
    s, bot, _ = face_off(scenario, 8)
    bot.weapon.loaded = 1
    s.eventually(lambda: len(s.events(Shot, bot=bot)) > 2, within=2.5)


@pytest.mark.control({"red.without": "switching_weapons"})
def test_a_bot_draws_its_pistol_for_an_enemy_that_its_shotgun_cannot_reach(scenario):
    s, _, enemy = face_off(scenario, 24, "shotgunner")
    s.eventually(lambda: s.events(Hurt, bot=enemy), within=8)


@pytest.mark.parametrize(("kind", "metres"), [("rifleman", 3), ("sniper", 5), ("shotgunner", 15)])
def test_a_bot_keeps_a_loaded_weapon_in_a_fight_and_after_it(scenario, kind, metres):
    s, bot, enemy = face_off(scenario, metres, kind)
    s.eventually(lambda: s.events(Shot, bot=bot), within=3)
    s.teleport(enemy, (0, -33))
    s.never(lambda: s.events(WeaponSwitched), 4)


@pytest.mark.control({"red.without": "aiming_for_the_head"})
def test_a_rifleman_aims_high(scenario):
    s, bot, _ = face_off(scenario, 6)
    s.run(3)
    heights = [shot.end[2] for shot in s.events(Shot, bot=bot) if shot.victim]
    assert sum(heights) / len(heights) > 1.33


@pytest.mark.control({"red.without": "following_through"})
def test_a_burst_goes_on_for_a_moment_after_its_target_has_hidden(scenario):
    level = Sketch().floor(30, 30).box("Wall", (4, 5), (4, 0.5, 3))
    s = scenario(level, RULES)
    bot = s.spawn("red", at=(0, -6), facing=0, frozen="movement", kind="rifleman")
    enemy = s.spawn("blue", at=(0, 6), frozen=True, invulnerable=True)
    began = s.eventually(lambda: s.events(Shot, bot=bot), within=2)
    s.teleport(enemy, (5, 7))
    s.run(1.5)
    assert 0.25 < s.times(Shot)[-1] - began < 0.7


@pytest.mark.control({"red.without": "following_through"})
def test_there_is_no_pause_between_bursts_that_are_hitting(scenario):
    s = scenario(YARD, RULES | {"weapons.rifle.damage": 1})
    bot = s.spawn("red", at=(0, -11), facing=0, frozen="movement")
    enemy = s.spawn("blue", at=(0, 11), frozen=True)
    hit = s.eventually(lambda: s.events(Hurt, bot=enemy), within=4)
    s.run(0.95)
    assert len(s.events(Shot, since=hit, bot=bot)) >= 10


@pytest.mark.control({"red.without": "standing_ground"})
def test_a_bot_that_is_running_for_cover_turns_to_fight_once_it_sees_the_enemy(scenario):
    level = Sketch().floor(40, 40).box("Wall", (-9, -6), (3, 0.5, 2.5))
    s = scenario(level, RULES | {"red.kinds": "rifleman", "blue.kinds": "rifleman"})
    bot = s.spawn("red", at=(0, -6), facing=180, invulnerable=True)
    s.spawn("blue", at=(0, 10), facing=bot, frozen="movement", invulnerable=True)
    with s.setting_up():
        s.eventually(lambda: bot.threat and bot.threat.visible, within=3)
    s.run(0.3)
    s.never(lambda: bot.mind.state == "take_cover", seconds=1.5)
    assert s.events(Shot, bot=bot)
