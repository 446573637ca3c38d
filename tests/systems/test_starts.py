"""Rounds that open with given situations."""

import json
import math

import pytest

from defilade.components import Bomb
from defilade.engine import InputError
from defilade.systems import Match, Settings
from defilade.systems.knowledge.possible_positions import possible_cells
from defilade.systems.recording import Recorder, Timeline
from defilade.systems.retake.briefing import site_of
from defilade.systems.settings.starts import Start, StartingBot, append_start
from defilade.systems.signals import Died, RoundStarted
from defilade.tools.playtest.variant import settings_of_match
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(1)

YARD = Sketch().floor(50, 50).box("Wall", (0, 0), (40, 1, 3))
SHORT = {"deathmatch_time": 1, "round_break": 0, "respawn_delay": 0.1}


def bots(team, *places, **more):
    return [{"team": team, "pos": [*place, 0], **more} for place in places]


STARTS = [
    {"bots": bots("red", (0, -9), yaw=144, health=35) + bots("blue", (0, 9), (4, 9), (8, 9))},
    {"bots": bots("red", (-3, -12), (3, -12)) + bots("Blue", (-5, 5))},
]


def listed(match):
    return sorted((bot["team"], *(round(x) for x in bot["pos"][:2])) for bot in match.records()[-1]["bots"])


def wanted(start):
    return sorted((bot["team"].lower(), *bot["pos"][:2]) for bot in start["bots"])


@pytest.mark.parametrize("mode", ["deathmatch", "assault", "retake", "bomb"])
def test_each_round_opens_with_the_next_start_in_every_mode(scenario, mode):
    s = scenario(YARD, SHORT | {"mode": mode, "starts": STARTS})
    assert (s.match.bots[0].transform.yaw, s.match.bots[0].health.current) == (144, 35)
    for number in range(1, 4):
        start, red = STARTS[(number - 1) % 2], s.match.arena.sides[0]
        assert listed(s.match) == wanted(start)
        assert len(s.match.bots) == len(start["bots"]) == len(red.bots) + len(red.enemies_left)
        s.run(0.5)
        assert len(listed(s.match)) == len(start["bots"])  # those who sit out do not respawn
        for bot in red.bots:
            s.match.hurt(bot, 1000)
        s.eventually(lambda n=number: s.events(RoundStarted, number=n + 1), within=2)
    assert len(s.events(Died)) == s.match.result()["teams"]["red"]["deaths"] == 4


def test_a_team_is_told_nothing_of_the_enemys_places(scenario):
    told = []
    for place in ((0, -9), (20, -20)):
        start = {"bomb": [5, 12, 0], "bots": bots("red", place) + bots("blue", (0, 9))}
        s = scenario(YARD, {"mode": "retake", "starts": [start]})
        blue = s.match.arena.sides[1]
        assert possible_cells(blue)[s.level.tactical.open].all()
        s.run(1)
        told.append((blue.objective(Bomb), blue.bots[0].position))
    assert told[0] == told[1]


def test_a_retake_is_planned_round_the_given_bomb_and_near_bombs_share_the_plan(scenario):
    places = [[-20.3, 20.4, 0], [-19, 19, 0], [12, 0.6, 0], [12, -1, 0]]  # the last two have a wall between
    starts = [
        {"bomb": at, "site": "Q", "bots": bots("red", (-15, 10 if at[1] > 0 else -10))} for at in places
    ]
    s = scenario(YARD, {"mode": "retake", "starts": starts, "retake.defuse_time": 0.5, "round_break": 0})
    sites = []
    for at in places:
        bomb, site = s.world.resource(Bomb), site_of(s.match.arena.sides[0])
        assert (list(bomb.position), bomb.site) == (at, "Q")
        assert all(math.dist(order.way.points[-1], at) < 4 for order in site.orders)
        sites.append(site)
        s.eventually(lambda old=bomb: s.world.resource(Bomb) is not old, within=30)
    assert [each["reason"] for each in s.match.result()["rounds"]] == ["defused"] * 4
    assert sites[0].orders is sites[1].orders
    assert sites[2].orders is not sites[3].orders


def test_a_saved_match_and_a_recording_need_no_file(scenario, tmp_path):
    (file := tmp_path / "starts.json").write_text(json.dumps({"format": 1, "starts": STARTS}), "utf-16")
    s = scenario(YARD, SHORT | {"starts": file})
    recorder = s.recorder or Recorder(s.match)
    file.unlink()
    for _ in range(45):
        recorder.step()
    recorder.save(tmp_path / "match.dfr", YARD.save(tmp_path / "yard.glb"))
    twin = Match.restore(json.loads(json.dumps(s.match.save())), s.level)
    for _ in range(30):
        recorder.step(), twin.step()
        assert twin.records() == s.match.records()
    timeline = Timeline.open(tmp_path / "match.dfr")
    timeline.seek(40)
    assert len(timeline.frame().roster.absent) == 2
    assert len(timeline.match_now().bots) == 3


def test_a_place_off_the_ground_goes_to_it_with_a_warning_if_far(scenario):
    given = [{"team": "red", "pos": [3, 9, 1.6]}, {"team": "green", "pos": [40, 9, 0]}]
    match = scenario(YARD, {"starts": [{"bots": given}]}).match
    assert [(bot.team, round(bot.position[2])) for bot in match.bots] == [("red", 0), ("green", 0)]
    assert match.bots[1].position[0] < 25
    assert ["start 1: bot 2" in problem.message for problem in match.problems] == [True]


def test_bots_that_are_given_one_place_step_apart(scenario):
    s = scenario(YARD, {"starts": [{"bots": bots("red", (3, 9), (3, 9))}]})
    s.eventually(lambda: s.distance(*s.match.bots) > 0.6, within=1)


def test_a_playtests_matches_go_through_the_starts():
    settings = Settings(seed=7).with_values({"starts": [*STARTS, *STARTS, STARTS[0]]})
    assert [settings_of_match(settings, seed, 2).first_start for seed in range(7, 11)] == [1, 3, 5, 2]


def test_adding_a_start_keeps_the_rest_of_the_file_and_leaves_a_broken_one_alone(tmp_path):
    file, start = tmp_path / "starts.json", Start((StartingBot("red", (1, 2, 3)),))
    file.write_text(json.dumps({"note": "mine", "starts": [STARTS[0] | {"why": "a clutch"}]}))
    assert append_start(file, start) == 2
    kept = [STARTS[0] | {"why": "a clutch"}, {"bots": [{"team": "red", "pos": [1, 2, 3]}]}]
    assert json.loads(file.read_text()) == {"note": "mine", "starts": kept}
    file.write_text("{half")
    with pytest.raises(InputError, match="not valid JSON"):
        append_start(file, start)
    assert file.read_text() == "{half"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format": 2, "starts": STARTS}, "Upgrade"),
        ({"starts": []}, "empty"),
        ([{"site": "A"}], 'start 1: has no "bots"'),
        ([STARTS[0], {"bots": [{"team": "red", "pos": [1, 2]}]}], 'start 2, bot 1: "pos" takes 3'),
        ([{"bots": [{"team": "red", "pos": [1, 2, math.nan]}]}], "pos"),
        ([{"bots": bots("red", (1, 2), helth=5)}], 'Did you mean "health"'),
        ([{"bots": bots("red", (1, 2), health=0)}], "health"),
        ([{"bots": bots("rde", (1, 2))}], "rde"),
        ([STARTS[0] | {"site": "Z"}], "start 1: site"),
    ],
)
def test_a_mistake_is_named(scenario, tmp_path, content, message):
    (file := tmp_path / "mine.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=rf"mine\.json.*{message}"):
        scenario(YARD, {"mode": "retake", "starts": file})
