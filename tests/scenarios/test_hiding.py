"""A wounded bot, and the claims on cover."""

import pytest

from defilade.components import NO_SPOT
from defilade.systems.signals import CoverClaimed, Shot
from defilade.tools.testing import Sketch

TURRET = {"blue.cover": False, "red.teamwork": False, "blue.teamwork": False, "combat.heal_rate": 0}


def one_wall(height=1.25, width=3):
    level = Sketch().floor(40, 50).box("Wall", (4, 2, 0), (width, 0.5, height))
    return level.marker("open_ground", (0, 0, 0)).marker("far_end", (0, 20, 0))


@pytest.mark.control({"red.cover": False})
@pytest.mark.control({"red.without": "hiding_when_hurt"})
@pytest.mark.parametrize("height", [1.25, 2.4])
def test_a_wounded_bot_hides(scenario, height):
    s = scenario(one_wall(height), TURRET)
    bot = s.spawn("red", at="open_ground", facing="far_end", health=40)
    enemy = s.spawn("blue", at="far_end", frozen=True, invulnerable=True)
    s.eventually(lambda: bot.claim.hidden, within=2.2)
    s.never(lambda: s.can_see(enemy, bot), seconds=1.2)


@pytest.mark.control({"red.without": "peeking"})
@pytest.mark.parametrize("height", [1.25, 2.4])
def test_a_hidden_bot_peeks_to_fire_and_hides_again(scenario, height):
    s = scenario(one_wall(height), TURRET)
    bot = s.spawn("red", at="open_ground", facing="far_end", health=40)
    enemy = s.spawn("blue", at="far_end", frozen=True, invulnerable=True)
    hid = s.eventually(lambda: bot.claim.hidden, within=3)
    s.eventually(lambda: s.events(Shot, since=hid + 0.5, bot=bot, victim=enemy), within=5)
    s.eventually(lambda: bot.claim.hidden and not s.can_see(enemy, bot), within=5)


@pytest.mark.control({"red.without": "leaving_exposed_cover"})
def test_it_leaves_a_spot_that_is_exposed(scenario):
    s = scenario(one_wall(), TURRET | {"red.without": ""})
    bot = s.spawn("red", at="open_ground", facing="far_end", health=40, invulnerable=True)
    enemy = s.spawn("blue", at="far_end", facing=bot, frozen="movement trigger", invulnerable=True)
    s.eventually(lambda: bot.claim.hidden, within=3)
    s.teleport(enemy, (4, -15))
    s.unfreeze(enemy, "trigger")
    s.face(enemy, bot)
    assert s.can_see(enemy, bot)
    s.eventually(lambda: bot.claim.hidden and not s.can_see(enemy, bot), within=6)


def test_teammates_never_share_a_spot(scenario):
    s = scenario(one_wall(width=5), TURRET)
    bots = [s.spawn("red", at=(x, -1), facing="far_end", health=40) for x in (-1, 0, 1, 2)]
    s.spawn("blue", at="far_end", frozen=True, invulnerable=True)

    def claims():
        return [bot.claim.spot for bot in bots if bot.claim.spot != NO_SPOT]

    s.always(lambda: len(set(claims())) == len(claims()), seconds=5)
    assert len(claims()) >= 3


def test_death_frees_the_only_spot_for_a_teammate(scenario):
    s = scenario(one_wall(width=1.2), TURRET | {"red.without": "backing_away"})
    first = s.spawn("red", at=(3, 0), facing="far_end", health=40)
    s.spawn("blue", at="far_end", frozen=True, invulnerable=True)
    s.eventually(lambda: first.claim.hidden, within=3)
    spot = first.claim.position
    second = s.spawn("red", at=(-1, 0), facing="far_end", health=40)
    s.never(lambda: s.events(CoverClaimed, bot=second), seconds=1.5)
    s.match.hurt(first, 100)
    s.eventually(lambda: second.claim.hidden and s.distance(second, spot) < 1, within=4)
    assert first.claim.spot == NO_SPOT
