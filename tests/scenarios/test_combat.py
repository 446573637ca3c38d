"""Shooting, dying, healing, and what stops bullets."""

import pytest

from defilade.systems.signals import (
    Died,
    Exploded,
    Hurt,
    PropDestroyed,
    ReloadStarted,
    Shot,
    Spawned,
    Spotted,
)
from defilade.tools.testing import Sketch


def yard():
    return Sketch().floor(40, 60)


def shoot_north(s, rounds=1):
    """A marksman with no spread fires at chest height from (0, 0)."""
    shooter = s.spawn("red", at=(0, 0), facing=0, frozen="movement mind")
    for _ in range(rounds):
        shooter.drive(fire=True, look=(0, -2))
        s.step()
        shooter.drive(fire=False)
        s.run(0.3)
    return shooter


EXACT = {"weapons.rifle.spread": 0, "weapons.rifle.recoil": 0}


@pytest.mark.parametrize("brain", ["tree", "fsm"])
def test_a_bot_spots_shoots_reloads_and_kills_and_the_dead_respawn(scenario, brain):
    s = scenario(yard(), {"red.brain": brain, "respawn_delay": 3})
    bot = s.spawn("red", at=(0, 0), facing=0)
    enemy = s.spawn("blue", at=(0, 15), frozen=True)
    bot.weapon.loaded = 2
    s.in_order(
        lambda: s.events(Spotted, bot=bot),
        lambda: s.events(Shot, bot=bot),
        lambda: s.events(ReloadStarted, bot=bot),
        lambda: s.events(Died, bot=enemy, killer=bot),
        lambda: s.events(Spawned, since=1, bot=enemy),
        within=12,
    )
    assert s.times(Spawned, bot=enemy)[1] - s.times(Died)[0] == pytest.approx(3, abs=0.1)
    assert enemy.health.current == 100 and s.match.result()["teams"]["red"]["kills"] == 1


@pytest.mark.control({"red.without": "strafing"})
def test_with_no_cover_it_keeps_moving_under_fire(scenario):
    s = scenario(yard(), {"red.teamwork": False})
    bot = s.spawn("red", at=(0, 0), facing=0, invulnerable=True)
    s.spawn("blue", at=(0, 18), facing=bot, frozen="movement", invulnerable=True)
    s.run(6)
    trail = s.trails[bot.id]
    assert sum(map(s.distance, trail, trail[1:])) > 6
    assert len(s.events(Shot, bot=bot)) > 10


@pytest.mark.control({"combat.heal_rate": 0})
def test_health_returns_slowly_after_some_seconds_unhurt(scenario):
    s = scenario(yard())
    bot = s.spawn("red", at=(0, 0), health=60, frozen=True)
    s.always(lambda: bot.health.current == 60, seconds=3.4)
    assert s.eventually(lambda: bot.health.current == 100, within=6) > 6.5


@pytest.mark.seeds(1)
@pytest.mark.parametrize(("surface", "damage"), [("bush", 20), ("fence", 10), ("rock", 0)])
def test_a_bush_stops_no_bullet_a_fence_weakens_it_and_rock_stops_it(scenario, surface, damage):
    s = scenario(yard().box("Screen", (0, 10, 0), (4, 0.4, 2.5), surface=surface), EXACT)
    enemy = s.spawn("blue", at=(0, 15), frozen=True)
    shoot_north(s)
    assert enemy.health.current == pytest.approx(100 - damage)


@pytest.mark.control({"red.without": "shooting_through_concealment"})
def test_it_keeps_firing_at_an_enemy_who_steps_behind_a_bush(scenario):
    s = scenario(yard().box("Bush", (0, 11, 0), (4, 0.6, 1.4), surface="bush"))
    bot = s.spawn("red", at=(0, 0), facing=0, frozen="movement trigger")
    enemy = s.spawn("blue", at=(0, 12), frozen=True, invulnerable=True)
    s.run(1)
    enemy.stop(crouch=True)
    s.run(0.2)
    s.unfreeze(bot, "trigger")
    s.eventually(lambda: s.events(Shot, bot=bot) and not s.can_see(bot, enemy), within=0.8)


@pytest.mark.seeds(1)
def test_a_shot_barrel_explodes_and_walls_block_the_blast(scenario):
    level = (
        yard()
        .box("Barrel", (0, 10, 0), (0.7, 0.7, 1.5), surface="barrel")
        .box("Wall", (-1.5, 10, 0), (0.3, 5, 3))
    )
    s = scenario(level, EXACT)
    beside, sheltered = (s.spawn("blue", at=(x, 10), frozen=True) for x in (2.2, -2.2))
    shooter = shoot_north(s, rounds=5)
    assert s.events(PropDestroyed, bot=shooter) and len(s.events(Exploded)) == 1
    assert s.events(Hurt, bot=beside, attacker=shooter) and beside.health.current < 50
    assert sheltered.health.current == 100


@pytest.mark.seeds(1)
def test_two_bots_can_kill_each_other_in_one_tick(scenario):
    s = scenario(yard(), EXACT)
    bots = [
        s.spawn(team, at=(0, y), health=1, frozen="movement mind") for team, y in (("red", 0), ("blue", 10))
    ]
    for bot, yaw in zip(bots, (0, 180), strict=True):
        bot.drive(fire=True, look=(yaw, -2))
    s.step()
    assert not any(bot.alive for bot in bots)


@pytest.mark.control({"combat.suppression_error": 0})
def test_suppression_spoils_aim(scenario):
    def hits(suppression):
        s = scenario(yard(), {"weapons.rifle.magazine": 120, "weapons.rifle.reserve": 0})
        bot = s.spawn("red", at=(0, -10), facing=0, frozen="movement")
        enemy = s.spawn("blue", at=(0, 12), frozen=True, invulnerable=True)
        s.match.add_system(lambda _: setattr(bot.nerves, "suppression", suppression))
        s.run(22)
        return len(s.events(Shot, victim=enemy))

    assert hits(1.0) < 0.75 * hits(0.0)


@pytest.mark.control({"combat.suppression_per_round": 0})
def test_steady_fire_keeps_a_head_down(scenario):
    settings = {"weapons.rifle.magazine": 500, "weapons.rifle.recoil": 0, "red.teamwork": False}
    s = scenario(yard().box("Wall", (0, 1, 0), (3, 0.5, 1.25)), settings)
    bot = s.spawn("red", at=(0, 0), facing=0, invulnerable=True)
    gunner = s.spawn("blue", at=(0, 15), frozen="movement mind", invulnerable=True)
    gunner.drive(fire=True, look=(180, -0.5))
    with s.setting_up():
        arrived = s.eventually(lambda: bot.claim.arrived, within=3.5)
    s.eventually(lambda: bot.claim.hidden, within=3.5 - arrived)
    s.always(lambda: bot.claim.hidden, seconds=4)


@pytest.mark.seeds(1)
def test_a_team_mixes_kinds_whose_bodies_and_weapons_are_data(scenario):
    settings = {
        "bodies.slow": {"run_speed": 2, "height": 2.0},
        "weapons.cannon": {"damage": 500, "rate": 1},
        "kinds.heavy": {"body": "slow", "weapon": "cannon", "health": 300},
        "red.kinds": "heavy,scout",
    }
    s = scenario(yard(), settings)
    heavy, scout = s.spawn("red", at=(-5, -20)), s.spawn("red", at=(5, -20))
    s.send(heavy, (-5, 25))
    s.send(scout, (5, 25))
    s.run(4)
    assert heavy.position[1] == pytest.approx(-12, abs=0.5) and scout.position[1] == pytest.approx(2, abs=1)
    assert heavy.health.current == 300 and heavy.eye[2] > scout.eye[2]
    s.unfreeze(heavy)
    enemy = s.spawn("blue", at=(-5, -4), frozen=True)
    s.eventually(lambda: not enemy.alive, within=4)
    assert len(s.events(Hurt, bot=enemy)) == 1
