"""The shipped levels are playable, are what their descriptions say, and are what their scripts build."""

import math
import os
import subprocess
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from defilade.engine.importing import import_scene
from defilade.engine.level import load_level
from defilade.engine.navigation import LinkKind, PathStatus
from defilade.engine.physics import Layer
from defilade.levels import shipped_levels

LEVELS = shipped_levels()
BPY_PYTHON = os.environ.get("DEFILADE_BPY_PYTHON", "")
EYES = (0, 0, 1.65)


@cache
def level(name):
    return load_level(LEVELS[name])


def places(name, kind, team=None):
    return np.array([m.position for m in level(name).markers if m.kind == kind and m.team == team])


def region(tactical, name):
    return tactical.regions[tactical.region_named(name)]


def neighbours(tactical, name):
    return {tactical.regions[index].name for index in region(tactical, name).neighbours}


@pytest.mark.parametrize("name", LEVELS)
def test_the_teams_can_reach_but_not_see_each_other(name):
    pairs = np.array(list(product(places(name, "spawn", "red"), places(name, "spawn", "blue"))))
    assert len(pairs) == 25
    assert level(name).physics.blocked(pairs[:, 0] + EYES, pairs[:, 1] + EYES, Layer.SIGHT).all()
    assert all(level(name).navmesh.path(*map(tuple, pair)).status == PathStatus.COMPLETE for pair in pairs)
    assert not level(name).problems


@pytest.mark.parametrize("name", LEVELS)
def test_every_named_region_is_in_play(name):
    tactical = level(name).tactical
    for marker in level(name).markers:
        if marker.kind == "region":
            cells = region(tactical, marker.label).cells
            assert tactical.usable[cells[~tactical.perches[cells]]].mean() > 0.9, marker.label


@pytest.mark.parametrize("name", ["courtyard", "building"])
def test_each_half_is_the_other_turned_round(name):
    parts = level(name).imported.parts
    centres = np.array([(part.vertices.min(axis=0) + part.vertices.max(axis=0)) / 2 for part in parts])
    gaps = np.linalg.norm(centres[:, None] - centres[None] * (-1, -1, 1), axis=2)
    assert gaps.min(axis=1).max() < 0.01
    assert np.allclose(places(name, "spawn", "red") * (-1, -1, 1), places(name, "spawn", "blue"), atol=1e-3)


def test_the_courtyard_has_every_kind_of_cover():
    cover, imported = level("courtyard").cover, level("courtyard").imported
    sheltering = {part.surface for part in imported.parts if part.node in set(cover.node.tolist())}
    assert {(s.concealment, s.protection) for s in sheltering} == {(1, 1), (1, 0), (0.5, 0.5)}
    assert {(s.destructible, s.explosive, s.movable) for s in sheltering} == {
        (False, False, False),
        (True, False, False),
        (True, True, False),
        (False, False, True),
    }
    assert 0.25 < cover.high.mean() < 0.75


@pytest.mark.parametrize(
    ("start", "end"),
    [((-17.5, -1.5, 0), (-12.5, -1.5, 0)), ((-7.6, 0, 0), (-7.6, 2, 0)), ((-8.75, -2, 3.2), (-8.75, 2, 3.2))],
)
def test_the_vents_are_short_cuts_for_those_who_crouch(start, end):
    navmesh = level("building").navmesh
    assert navmesh.raycast(start, end) == 1
    assert navmesh.path(start, end, {"crouch": math.inf}).length > math.dist(start, end) + 3


def test_the_upper_floor_is_reached_by_stairs_and_can_be_left_by_drops():
    navmesh = level("building").navmesh
    on_foot = dict.fromkeys(("crouch", "jump_up", "drop", "gap"), math.inf)
    assert navmesh.path((-23.6, 0, 0), (0, 7, 3.2), on_foot).status == PathStatus.COMPLETE
    drops = navmesh.links[navmesh.links.kind == LinkKind.DROP]
    assert (drops.start[:, 2] - drops.end[:, 2] > 3).sum() >= 6


def test_each_bomb_site_has_three_ways_in():
    tactical = level("three-lanes").tactical
    assert len(places("three-lanes", "site")) == 2
    assert neighbours(tactical, "A Site") == {"Long", "Short", "West Lane"}
    assert neighbours(tactical, "B Site") == {"Market", "Arches", "East Lane"}


def test_the_foundry_has_every_kind_of_fixture():
    fixtures = level("foundry").imported.fixtures
    assert Counter((door.slide is not None, door.locked) for door in fixtures.doors) == {
        (False, False): 4,
        (False, True): 1,
        (True, False): 1,
    }
    assert len(fixtures.ladders) == 2
    kinds = set(level("foundry").navmesh.links.kind.tolist())
    assert kinds >= {LinkKind.VAULT, LinkKind.LADDER, LinkKind.LIFT, LinkKind.GLASS}
    rides = {lift.path: np.subtract(*reversed(lift.stops)) for lift in fixtures.lifts}
    assert rides["Lifts/Hoist"] == pytest.approx((0, 0, 3.48), abs=0.01)
    assert rides["Lifts/Crane"] == pytest.approx((0, 13.1, 0), abs=0.01)


def test_on_the_foundry_blue_is_first_to_each_site_and_can_rotate_in_time():
    foundry = level("foundry")
    on_foot = dict.fromkeys(("crouch", *(kind.name.lower() for kind in LinkKind)), math.inf)

    def seconds(start, end):
        path = foundry.navmesh.path(tuple(start), tuple(end), on_foot)
        assert path.status == PathStatus.COMPLETE
        return path.length / foundry.settings.body.run_speed

    red, blue = (places("foundry", "spawn", team)[2] for team in ("red", "blue"))
    sites = places("foundry", "site")
    assert all(5 < seconds(red, site) - seconds(blue, site) < 10 for site in sites)
    assert 12 < seconds(*sites) < 20
    assert neighbours(foundry.tactical, "A Site") >= {"Long", "Short", "A Back"}
    assert neighbours(foundry.tactical, "B Site") >= {"B Main", "Boilers", "B Back"}


@pytest.mark.skipif(not BPY_PYTHON, reason="set DEFILADE_BPY_PYTHON to a Python that has bpy")
def test_the_scripts_build_the_committed_levels(tmp_path):
    script = LEVELS["courtyard"].parent / "source" / "build.py"
    subprocess.run([BPY_PYTHON, script, "--", "--out", tmp_path], check=True, capture_output=True)
    for name, path in LEVELS.items():
        built, committed = import_scene(tmp_path / path.name), level(name).imported
        assert built.scene.paths() == committed.scene.paths()
        for new, old in zip(built.parts, committed.parts, strict=True):
            assert new.surface == old.surface
            assert np.allclose(
                new.vertices[new.faces].mean(axis=(0, 1)),
                old.vertices[old.faces].mean(axis=(0, 1)),
                atol=0.01,
            )
        assert built.geometry.area == pytest.approx(committed.geometry.area)
