import json

import pytest

from defilade.engine.importing import GlbNode, write_glb
from defilade.engine.level import Level, load_level
from defilade.engine.physics import Layer
from defilade.systems import Match
from defilade.systems.signals import Exploded
from defilade.tools.bench.town import CORNERS, FACES

PLACES = [(2.5 * number - 10, 0.0, 0.0) for number in range(9)]


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    barrels = [
        GlbNode(f"Barrel {number}", CORNERS * (0.6, 0.6, 1.5), FACES, at, properties={"surface": "barrel"})
        for number, at in enumerate(PLACES)
    ]
    path = tmp_path_factory.mktemp("chain") / "row.glb"
    write_glb(path, [GlbNode("Floor", CORNERS * (30, 30, 1), FACES, (0, 0, -1)), *barrels])
    return load_level(path)


def lit(level):
    match = Match(level, {"red.bots": 2, "blue.bots": 2})
    match.destroy("Level/Barrel 0")
    return match


def is_walkable(match, place):
    return match.level.navmesh.nearest(place, 0.1) is not None


def test_rays_follow_each_link_and_the_navmesh_the_whole_chain(level, monkeypatch):
    bakes, changed, blasts = [], Level.changed, []
    monkeypatch.setattr(Level, "changed", lambda *given: bakes.append(1) or changed(*given))
    match = lit(level)
    match.connect(Exploded, blasts.append)
    for link, (x, _, _) in enumerate(PLACES, 1):
        assert match.level.physics.ray((x, -1, 1), (x, 1, 1), Layer.SIGHT)
        match.step()
        assert len(blasts) == link and not match.level.physics.ray((x, -1, 1), (x, 1, 1), Layer.SIGHT)
    assert is_walkable(match, PLACES[0]) and not is_walkable(match, PLACES[1])
    match.step()
    assert all(is_walkable(match, place) for place in PLACES) and len(bakes) == 2


def test_the_navmesh_catches_up_with_a_chain_that_goes_on_and_on(level, monkeypatch):
    monkeypatch.setattr("defilade.systems.world.prop_state._CHAIN_PATIENCE", 0.12)
    match = lit(level)
    for _ in range(6):
        match.step()
    assert [is_walkable(match, place) for place in PLACES[:6]] == [True] * 5 + [False]


def test_a_match_saved_in_the_middle_of_a_chain_plays_on_the_same(level):
    match = lit(level)
    for _ in range(4):
        match.step()
    restored = Match.restore(json.loads(json.dumps(match.save())), level)
    for _ in range(30):
        match.step()
        restored.step()
        assert restored.records() == match.records()
    assert all(is_walkable(restored, place) for place in PLACES)
