"""The assault mode, from its position to the end of its round."""

import json
import math

import pytest

from defilade.engine.debug_draw import DebugDraw
from defilade.engine.level import load_level
from defilade.levels import find_level, shipped_levels
from defilade.systems import Match, Settings
from defilade.systems.signals import RoundEnded
from defilade.systems.squad.signals import FlankAssigned
from defilade.tools.bench.squads import assaults
from defilade.tools.testing import Sketch

ASSAULT = {"mode": "assault", "red.bots": 4, "blue.bots": 1}
NOBODY_YET = {"mode": "assault"}


def position(s):
    return s.match.mode.status()["position"]


def marked(field):
    return field.marker("hold", (0, 1, 0)).marker("spawn_red", (0, -37, 0))


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        (["spawn_blue"], (-6, 12)),
        (["spawn_blue", "site_A"], (0, 12)),
        (["spawn_blue", "site_A", "hold"], (6, 12)),
    ],
)
def test_the_position_is_a_hold_marker_or_a_site_or_blues_spawn(scenario, markers, expected):
    level = Sketch().floor(30, 50).marker("spawn_red", (0, -20, 0))
    for number, name in enumerate(markers):
        level.marker(name, (6 * number - 6, 12, 0))
    s = scenario(level, ASSAULT)
    assert s.distance(position(s), expected) < 0.5
    assert all((s.distance(bot, expected) < 5) == (bot.team == "blue") for bot in s.match.bots)


def test_an_unmarked_level_gets_a_position_with_cover_well_away_from_the_attackers(scenario, field):
    s = scenario(field, ASSAULT | {"blue.bots": 3})
    assert len(s.level.cover.near(position(s), 4))
    for bot in s.match.bots:
        assert s.distance(bot, position(s)) < 8 if bot.team == "blue" else s.distance(bot, position(s)) > 15


@pytest.mark.seeds(2)
@pytest.mark.control({"blue.without": "hearing"})
def test_a_guard_patrols_leaves_to_check_a_sound_and_returns(scenario, field):
    s = scenario(marked(field).box("Screen", (0, 8, 0), (14, 0.5, 2.6)), NOBODY_YET)
    guard, intruder = s.spawn("blue"), s.spawn("red", at=(0, 12), frozen="mind")
    s.always(lambda: s.distance(guard, (0, 1)) < 5, seconds=6)
    assert max(math.dist(point, s.trails[guard.id][0]) for point in s.trails[guard.id]) > 0.8
    intruder.drive(fire=True, look=(0, 60))
    s.run(0.2)
    intruder.drive(fire=False)
    s.teleport(intruder, (20, -38))
    intruder.noise.reach, guard.vision.range = 0.0, 15.0
    s.eventually(lambda: s.distance(guard, (0, 12)) < 5, within=10)
    s.eventually(lambda: s.distance(guard, (0, 1)) < 4.5, within=12)


def test_a_guard_is_not_drawn_far_from_its_post(scenario, field):
    s = scenario(marked(field), NOBODY_YET | {"weapons.rifle.damage": 0})
    guard, intruder = s.spawn("blue"), s.spawn("red", at=(9, -21), frozen="mind")
    intruder.drive(fire=True, look=(180, 60))
    s.always(lambda: s.distance(guard, (0, 1)) < 15, seconds=10)


def hide_away(field):
    for at, size in (((22, 17, 0), (8, 0.5, 3)), ((18, 20, 0), (0.5, 4, 3))):
        field.box("Shed", at, size)
    return marked(field)


@pytest.mark.seeds(1)
def test_attackers_know_the_position_but_not_where_the_defender_is(scenario, field):
    level, trails = hide_away(field), []
    for place in ((21, 19), (24, 21)):
        s = scenario(level, NOBODY_YET)
        squad = [s.spawn("red") for _ in range(4)]
        s.spawn("blue", at=place, frozen=True)
        s.run(8)
        assert [s.distance(each.around, (0, 1)) < 0.1 for each in s.events(FlankAssigned)] == [True, True]
        trails.append([s.trails[bot.id] for bot in squad])
    assert trails[0] == trails[1]


@pytest.mark.seeds(1)
@pytest.mark.parametrize("teamwork", [True, False])
def test_attackers_who_find_the_position_empty_search_until_the_round_ends(scenario, field, teamwork):
    blind = {"difficulties.normal.sight_range": 3, "red.teamwork": teamwork}
    s = scenario(hide_away(field), NOBODY_YET | blind | {"red.bots": 4, "assault.time": 22})
    squad = s.match.bots
    s.spawn("blue", at=(22, 19), frozen=True, invulnerable=True).stop(crouch=True)
    s.eventually(lambda: any(s.distance(bot, (0, 1)) < 3 for bot in squad), within=28)
    s.eventually(lambda: any(s.distance(bot, (0, 1)) > 9 for bot in squad), within=12)
    s.eventually(lambda: s.events(RoundEnded, winner="blue", reason="timeout"), within=40)


@pytest.mark.parametrize("name", shipped_levels())
def test_four_against_one_on_the_shipped_levels(name):
    tally = assaults(load_level(find_level(name), Settings().for_level()), range(1, 4))
    assert tally.two_sided >= 2
    assert tally.wide_share >= 0.8
    assert max(tally.lags, default=0) <= 0.5
    assert tally.idle == 0


def test_a_match_saved_in_the_middle_of_a_plan_goes_on_the_same():
    match = Match("courtyard", ASSAULT | {"blue.bots": 2})
    for seconds in (0.1, 2):
        match.run(seconds)
        copy = Match.restore(json.loads(json.dumps(match.save())), match.level.as_built or match.level)
        assert [copy.records() for _ in copy.play(3)] == [match.records() for _ in match.play(3)]


@pytest.mark.seeds(1)
@pytest.mark.parametrize("layer", ["ring", "routes", "staging", "roles"])
def test_a_plan_is_drawn(scenario, field, layer):
    s = scenario(marked(field), ASSAULT)
    s.eventually(lambda: s.events(FlankAssigned), within=3)
    s.match.arena.layers[layer].draw(draw := DebugDraw())
    assert draw.lines
