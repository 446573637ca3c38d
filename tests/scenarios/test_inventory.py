"""Several weapons, and kinds of throwable, all from the settings."""

import pytest

from defilade.components import Throw
from defilade.engine import InputError
from defilade.systems.signals import Exploded, GrenadeThrown, Hurt, ReloadStarted, Shot, WeaponSwitched
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

SIDEARM = {
    "weapons.pistol": {"damage": 7, "magazine": 9, "reserve": 18, "best_range": 5, "draw_time": 0.4},
    "kinds.rifleman.spare_weapons": "pistol",
}
CHARGE = {"throwables.charge": {"damage": 300, "radius": 3, "fuse": 4}, "kinds.rifleman.throwables.charge": 2}


def face_off(scenario, settings):
    s = scenario(Sketch().floor(30, 60), settings)
    bot = s.spawn("red", at=(0, -8), facing=0, frozen="movement")
    return s, bot, s.spawn("blue", at=(0, 4), frozen=True, invulnerable=True)


@pytest.mark.control({"red.without": "switching_weapons"})
def test_a_bot_with_an_empty_magazine_draws_its_sidearm_in_a_fight(scenario):
    s, bot, enemy = face_off(scenario, SIDEARM)
    bot.weapon.loaded = 2
    s.eventually(lambda: s.events(Hurt, bot=enemy, damage=7), within=2.5)
    assert [event.weapon for event in s.events(WeaponSwitched)] == ["pistol"]


def test_at_peace_it_goes_back_to_its_first_weapon_and_loads_it(scenario):
    s, bot, enemy = face_off(scenario, SIDEARM)
    bot.weapon.loaded = 2
    s.eventually(lambda: s.events(Hurt, bot=enemy, damage=7), within=2.5)
    s.teleport(enemy, (0, -28))
    s.eventually(lambda: bot.inventory.weapon == 0 and bot.weapon.loaded == 20, within=12)


def test_a_players_switch_takes_the_draw_time_and_each_weapon_keeps_its_rounds(scenario):
    s, bot, _ = face_off(scenario, SIDEARM)
    s.match.take_over(bot)
    bot.weapon.loaded = 11
    bot.drive(weapon=1, fire=True)
    assert s.eventually(lambda: s.events(Shot, bot=bot), within=1) == pytest.approx(0.43, abs=0.04)
    bot.drive(weapon=0, fire=False)
    s.step()
    assert (bot.weapon.loaded, bot.inventory.weapons[1].count) == (11, 8)


def test_a_switch_gives_up_a_reload(scenario):
    s, bot, _ = face_off(scenario, SIDEARM)
    s.match.take_over(bot)
    bot.weapon.loaded = 3
    bot.drive(reload=True)
    s.eventually(lambda: s.events(ReloadStarted), within=0.2)
    for slot in (1, 0):
        bot.drive(weapon=slot)
        s.run(2)
    assert bot.weapon.loaded == 3


def test_each_kind_of_throwable_has_its_own_count_fuse_and_blast(scenario):
    s, bot, enemy = face_off(scenario, CHARGE)
    s.freeze(bot, "trigger")
    bot.give_order(Throw(enemy.position, "charge"))
    thrown = s.eventually(lambda: s.events(GrenadeThrown, kind="charge"), within=3)
    burst = s.eventually(lambda: s.events(Exploded, radius=3), within=5)
    assert burst - thrown == pytest.approx(4, abs=0.05)
    assert s.events(Hurt, bot=enemy)[0].damage > 140
    assert (bot.weapon.grenades, bot.inventory.throwables[0].count) == (1, 1)


@pytest.mark.seeds(1)
def test_what_is_not_in_the_settings_is_refused_by_name(scenario):
    with pytest.raises(InputError, match=r"spare_weapons.*pistl"):
        face_off(scenario, SIDEARM | {"kinds.rifleman.spare_weapons": "pistl"})
    _, bot, enemy = face_off(scenario, CHARGE)
    with pytest.raises(InputError, match=r"chrage.*charge"):
        bot.give_order(Throw(enemy.position, "chrage"))
