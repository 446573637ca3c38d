"""A fair level of three lanes, and the same with one flaw at a time planted in it."""

import math
import re
from dataclasses import replace
from itertools import groupby

import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.level.checks.report import PlayerOnly
from defilade.systems import Match, Settings
from defilade.tools.playtest import Results, Variant
from defilade.tools.playtest.findings import level_findings
from defilade.tools.playtest.findings.fights import spawn_kills, unbeaten_holds
from defilade.tools.playtest.findings.lanes import unused_lanes
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.records import Death, Hold
from defilade.tools.playtest.report.wording import nothing_found

# Walls are # and crates are c. Red starts at r and blue at b, and A and B are the sites.
# A digit is a wall that a flaw takes away, and e is a door that one walls up.
PLAN = """
#####################
#########bbb####2222#
#########.1.####2##2#
#3333...c...c..e..#2#
#3###...###.###...#2#
#33##.A.#.....#.B.#2#
##3##..c#..1..#c..#2#
##3###.##.c1c.##.##2#
#33###..#..1..#..##2#
#3#####.##...##.###2#
#33###..###.###..##2#
##3###.####.####.##2#
##333.c.......c..222#
#########.1.#########
#########rrr#########
#####################
"""
FLAWS = {"spawn_sightline": "1", "long_sightline": "2", "unused_lane": "3"}
NOTHING_MISSED = PlayerOnly((), finished=True)
_HEIGHT = 5.0  # metres, of the walls


class Lanes:
    def __init__(self, flaw=None, tile=4.0, yaw=0.0):
        self.tile, self.yaw, self.sketch = tile, yaw, Sketch(flaw or "fair")
        self.rows = PLAN.split()
        width, depth = len(self.rows[0]), len(self.rows)
        self._block("Floor", (width - 1) / 2, (depth - 1) / 2, (width * tile, depth * tile, 0.5), -0.5)
        solid = set("#123e") - {FLAWS.get(flaw), "e" * (flaw != "single_entrance")}
        for y, row in enumerate(self.rows):
            for is_wall, run in groupby(enumerate(row), lambda each: each[1] in solid):
                xs = [x for x, _ in run]
                if is_wall:
                    self._block(f"Wall {xs[0]} {y}", sum(xs) / len(xs), y, (len(xs) * tile, tile, _HEIGHT))
        for x, y in self.tiles("c"):
            self._block(f"Crate {x} {y}", x, y, (1.4, 1.4, 1.2))
        for team, facing in (("red", 0), ("blue", 180)):
            for number, place in enumerate(self.tiles(team[0])):
                if flaw == "spawn_kills" and team == "blue":  # round the corner from red, facing a wall
                    place = (place[0] - 1.5, 12) if number < 2 else (12.5, 12)
                self.sketch.marker(f"spawn_{team}.{number:03}", self.at(*place), yaw + facing)
        for site in "AB":
            self.sketch.marker(f"site_{site}", self.at(*self.tiles(site)[0]))
        if flaw == "player_only_ground":  # a post is too thin for the bots to hop from
            self._block("Shed", 9.1, 5.1, (3, 3, 2.4))
            self._block("Post", 9.1, 5.1 + 2.9 / tile, (0.3, 0.3, 1.2))

    def tiles(self, letter):
        return [(x, y) for y, row in enumerate(self.rows) for x, each in enumerate(row) if each == letter]

    def at(self, x, y, z=0.0):
        """The middle of a tile."""
        cos, sin = math.cos(math.radians(self.yaw)) * self.tile, math.sin(math.radians(self.yaw)) * self.tile
        return x * cos + y * sin, x * sin - y * cos, z

    def _block(self, name, x, y, size, z=0.0):
        self.sketch.box(name, self.at(x, y, z), size, self.yaw)


def range_with_a_hold(is_a_bunker):
    """Red must cross open ground to a site that blue watches from a marked hold."""
    sketch = Sketch().floor(14, 40).marker("site_A", (0, 10)).marker("hold_Back", (0, 16))
    sketch.marker("spawn_blue", (0, 17), 180).marker("spawn_red", (0, -18)).box(
        "Screen", (0, -14), (9, 0.4, 3)
    )
    if is_a_bunker:
        sketch.box("Sill", (0, 15), (5, 0.3, 1.55)).box("Lintel", (0, 15, 1.75), (5, 0.3, 2))
    return sketch


def played(sketch, matches=0, seconds=None, bots=3, mode="bomb", explored=NOTHING_MISSED):
    """With `explored` as None, the level is explored, which takes seconds."""
    settings = Settings().with_values({"mode": mode, "red.bots": bots, "blue.bots": bots})
    level = build_level(sketch.scene(), settings.for_level())
    seen = {
        seed: observe(Match(level, settings.with_values({"seed": seed})), seconds, 1)
        for seed in range(matches)
    }
    return Results(Variant(level, settings, seconds), mode == "deathmatch", seen, [], explored)


def first(results, count):
    return replace(results, matches=dict(list(results.matches.items())[:count]))


def kinds(findings):
    return [finding.kind for finding in findings]


def checked(sketch):
    return level_findings(Layout(build_level(sketch.scene()), Settings()))


# Metres to a tile, and degrees. Much larger, and the crates stand too far apart for it to be fair.
SHAPES = [(4.2, 20), (4.5, 0), (5, 127), (4.7, 45)]


@pytest.mark.parametrize(("tile", "yaw"), [*SHAPES, (3, 71)])
def test_the_fair_level_has_no_findings_before_a_match(tile, yaw):
    explored = None if (tile, yaw) == SHAPES[0] else NOTHING_MISSED
    assert played(Lanes(None, tile, yaw).sketch, explored=explored).findings == []


@pytest.mark.parametrize(
    ("flaw", "place", "within", "tile", "yaw"),  # the place and the distance are in tiles
    [
        *(("spawn_sightline", (11, 7.5), 1, *shape) for shape in SHAPES),
        *(("long_sightline", (19, 6.5), 2, *shape) for shape in SHAPES),
        *(("single_entrance", (16, 7), 1.5, *shape) for shape in SHAPES),
        ("player_only_ground", (9.1, 5.1), 1, *SHAPES[0]),
    ],
)
def test_a_flaw_that_needs_no_match_is_found_where_it_is(flaw, place, within, tile, yaw):
    lanes = Lanes(flaw, tile, yaw)
    found = (
        played(lanes.sketch, explored=None).findings
        if flaw == "player_only_ground"
        else checked(lanes.sketch)
    )
    finding, *others = found
    assert kinds(others) in ([], ["long_sightline"] * (flaw == "spawn_sightline"))  # the same line is bare
    assert finding.kind == flaw and finding.cure and finding.node
    assert math.dist(finding.position, lanes.at(*place)) < within * tile


def test_cover_along_a_long_line_cures_it():
    def street(*crates):
        sketch = Sketch().floor(6, 70)
        for y in crates:
            sketch.box(f"Crate {y}", (1.5 if y % 2 else -1.5, y), (1.2, 1.2, 1.2))
        return checked(sketch)

    assert kinds(street()) == kinds(street(-30, 29)) == ["long_sightline"]
    assert street(-22, -7, 8, 23) == []


def test_the_empty_plain_round_a_village_is_not_judged():
    sketch = Sketch().floor(90, 90).box("Hall", (0, 0), (16, 16, 5))
    assert checked(sketch.marker("spawn_red", (0, -10)).marker("spawn_blue", (0, 10))) == []


def test_spawns_are_judged_by_whether_a_shot_gets_through():
    def across(names=("spawn_red", "spawn_blue"), **screen):
        sketch = Sketch().floor(24, 24).marker(names[0], (0, -9)).marker(names[1], (0, 9))
        return kinds(checked(sketch.box("Screen", (0, 0), (12, 0.3, 3), **screen)))

    assert across() == across(concealment=0) == across(("spawn", "spawn.001")) == []
    assert across(surface="glass") == across(("spawn", "spawn.001"), surface="glass") == ["spawn_sightline"]


def test_a_site_in_a_corner_has_no_entrance_to_speak_of():
    sketch = Sketch().floor(30, 30).marker("spawn_red", (-12, -12))
    assert checked(sketch.marker("site_A", (14, 14))) == []


@pytest.mark.parametrize(
    ("tile", "yaw", "mode", "matches"), [(3, 71, "bomb", 14), (4.5, 33, "deathmatch", 4)]
)
def test_matches_find_nothing_in_the_fair_level(tile, yaw, mode, matches):
    results = played(Lanes(None, tile, yaw).sketch, matches, mode=mode)
    assert all(first(results, count).findings == [] for count in (3, matches))


def test_a_lane_is_called_unused_only_after_enough_rounds():
    lanes = Lanes("unused_lane", 4, 20)
    results = played(lanes.sketch, 12)
    (finding,) = results.findings
    assert finding.kind == "unused_lane" and math.dist(finding.position, lanes.at(1.5, 7.5)) < 12
    assert first(results, 5).findings == []


@pytest.mark.parametrize("has_an_alley", [True, False])
def test_a_lane_is_found_behind_the_unused_edge_of_a_yard(has_an_alley):
    sketch = Sketch().floor(30, 30).marker("spawn", (-10, 0))
    if has_an_alley:
        sketch.floor(10, 3, (20, -10)).floor(10, 3, (20, 10)).floor(3, 23, (26.5, 0))
    layout = Layout(build_level(sketch.scene()), Settings())
    seen = observe(Match(layout.level, layout.settings), 0.1, 1)
    seen.rounds = [{}]
    seen.presence = [[0, cell, 1.0] for cell, at in enumerate(layout.level.tactical.positions) if at[0] < 4]
    found = unused_lanes(layout, dict.fromkeys(range(20), seen))
    assert [finding.position[0] > 20 for finding in found] == [True] * has_an_alley


def test_a_clean_report_claims_only_what_was_looked_for():
    told = nothing_found(played(Sketch().floor(10, 10), 1, 0.1, mode="deathmatch"))
    assert "no unused lane" in told and "spawn marker" in told
    assert not re.search("between spawns|entrance|hold", told)


def test_spawn_kills_are_found_with_an_example():
    results = played(Lanes("spawn_kills", 4, 20).sketch, 4, 40, mode="deathmatch")
    finding = next(each for each in results.findings if each.kind == "spawn_kills")
    assert finding.node.startswith("spawn_")
    shown = [death for death in results.deaths if death.position == finding.example.look_at]
    assert any(d.seed == finding.example.seed and 0 < d.time - finding.example.time < 3 for d in shown)


@pytest.mark.parametrize("is_a_bunker", [True, False])
def test_a_bunker_is_a_hold_that_is_never_beaten(is_a_bunker):
    results = played(range_with_a_hold(is_a_bunker), 16, bots=1, mode="retake")
    found = [each for each in results.findings if each.kind == "unbeaten_hold"]
    assert [math.dist(each.position, (0, 16, 0)) < 2 for each in found] == [True] * is_a_bunker


def test_a_few_cases_raise_no_alarm(variant):
    made = variant()
    layout, spawn = Layout(made.level, made.settings), (3.0, -10.0, 0.0)

    def deaths(early, late):
        ages = [2.0] * early + [30.0] * late
        return [Death(0, 9.0, "red", spawn, age, spawn, None, "blue", (3.0, 10.0, 0.0)) for age in ages]

    def holds(rounds, wins, kills, lost):
        return [Hold("blue", "A", "Long", (0.0, 9.0, 0.0), rounds, wins, kills, lost, 0, 9.0)]

    assert kinds(spawn_kills(layout, deaths(12, 20))) == ["spawn_kills"]
    assert not [*spawn_kills(layout, deaths(3, 0)), *spawn_kills(layout, deaths(12, 100))]
    given = Settings().with_values({"starts": {"starts": [{"bots": [{"team": "red", "pos": spawn}]}]}})
    assert not [*spawn_kills(Layout(made.level, given), deaths(12, 20))]
    guards = [replace(death, team="blue", killer_team="red") for death in deaths(12, 0)]
    mission = Layout(made.level, Settings(mode="mission"))
    assert [*spawn_kills(mission, guards)] and not [
        *spawn_kills(mission, [replace(d, time=2.0) for d in guards])
    ]
    (unmarked,) = spawn_kills(Layout(build_level(Sketch().floor(10, 24).scene()), Settings()), deaths(12, 20))
    assert 'Add a "spawn_red"' in unmarked.cure
    assert kinds(unbeaten_holds(layout, holds(20, 20, 25, 0))) == ["unbeaten_hold"]
    for figures in ((3, 3, 9, 0), (20, 12, 25, 0), (20, 20, 25, 9), (40, 40, 7, 0)):
        assert not unbeaten_holds(layout, holds(*figures))
