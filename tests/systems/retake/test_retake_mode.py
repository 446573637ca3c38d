"""Whole retakes: the rules, saving and restoring, replaced trees, and not cheating."""

import json

import pytest

from defilade.components import Bomb, Controls
from defilade.engine.behaviour import Action
from defilade.engine.debug_draw import DebugDraw
from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level, load_level
from defilade.levels import find_level
from defilade.systems import Brain, Match
from defilade.systems.retake.tasks import order_of
from defilade.tools.bench.retakes import tracking, undefended

RETAKE = {"mode": "retake", "red.bots": 3, "blue.bots": 3}


@pytest.fixture(scope="module")
def level():
    return load_level(find_level("three-lanes"))


def records(match, seconds):
    return [match.records() for _ in match.play(seconds)]


@pytest.mark.parametrize("name", ["three-lanes", "courtyard", "building"])
def test_an_undefended_bomb_is_defused(name):
    assert undefended(load_level(find_level(name)), [1, 2]).defused == 2


def test_with_no_attackers_the_bomb_explodes_after_forty_seconds(level):
    result = Match(level, RETAKE | {"red.bots": 0, "blue.bots": 1, "tick_rate": 10}).run(rounds=1)
    assert result["rounds"] == [{"winner": "blue", "reason": "exploded"}] and result["seconds"] == 40


def test_the_clock_is_longer_where_the_walk_needs_it():
    road = Sketch().floor(6, 240).marker("spawn_red", (0, -115)).marker("site_A", (0, 115))
    match = Match(build_level(road.scene()), RETAKE | {"red.bots": 1, "blue.bots": 0, "tick_rate": 10})
    assert match.run(rounds=1)["rounds"] == [{"winner": "red", "reason": "defused"}]
    assert match.time > 45


def test_rounds_use_every_site_unless_one_is_named(level):
    def sites(changes):
        return {Match(level, RETAKE | changes | {"seed": seed}).mode.status()["site"] for seed in range(6)}

    assert sites({}) == {"A", "B"}
    assert sites({"retake.site": "b"}) == {"B"}
    with pytest.raises(InputError, match=r"retake\.site.*A, B"):
        sites({"retake.site": "Q"})


def test_each_round_starts_afresh(level):
    match = Match(level, RETAKE | {"red.bots": 2, "blue.bots": 0, "tick_rate": 15})
    assert [each["reason"] for each in match.run(rounds=2)["rounds"]] == ["defused"] * 2


def test_a_restored_retake_plays_on_the_same(level):
    match = Match(level, RETAKE)
    match.run(12)
    snapshot = json.loads(json.dumps(match.save()))
    assert records(Match.restore(snapshot, level), 8) == records(match, 8)


def test_drawing_shows_every_layer_and_changes_nothing(level):
    match = Match(level, RETAKE)
    match.run(5)
    before = match.save()
    for name in ("orders", "holds", "order_chokes", "danger", "possible"):
        drawing = DebugDraw()
        match.arena.layers[name].draw(drawing)
        assert drawing.lines or any(points for points, *_ in drawing.dots)
    assert match.save() == before


@pytest.mark.parametrize(
    ("team", "hideouts"), [(0, [(-16, 29, 0), (16, 29, 0)]), (1, [(-22, -29, 0), (22, -29, 0)])]
)
def test_moving_an_enemy_that_nobody_has_sensed_changes_no_controls(level, team, hideouts):
    def controls(hideout):
        match = Match(level, RETAKE)
        for enemy in match.arena.sides[1 - team].bots:
            match.take_over(enemy)
            match.mover.place(enemy.id, hideout)
        bots = match.arena.sides[team].bots
        played = [[bot.get(Controls).values() for bot in bots] for _ in match.play(5)]
        assert not any(bot.memory.contacts or bot.memory.leads for bot in bots)
        return played

    assert controls(hideouts[0]) == controls(hideouts[1])


def test_defenders_are_not_told_of_a_defuse_that_they_cannot_hear(level):
    def controls(defusing):
        match = Match(level, RETAKE | {"red.bots": 0, "retake.site": "A", "retake.defuse_loudness": 0})
        attacker = match.spawn("red", match.world.resource(Bomb).position)
        match.take_over(attacker)
        attacker.drive(use=defusing)
        played = [[bot.controls.values() for bot in match.arena.sides[1].bots] for _ in match.play(2)]
        assert (match.mode.status()["bomb"]["defused_share"] > 0) == defusing
        return played

    assert controls(True) == controls(False)


def test_bots_still_play_under_a_team_tree_that_gives_no_orders(level):
    idle = Brain(team=Action(lambda side: None, "idle"))
    match = Match(level, RETAKE | {"blue.bots": 0}, brains={"red": idle})
    assert match.run(rounds=1)["rounds"][0]["reason"] == "defused"


def test_a_large_team_takes_every_order_and_a_hold_each(level):
    match = Match(level, RETAKE | {"red.bots": 24, "blue.bots": 24})
    match.run(0.5)
    for side in match.arena.sides:
        assert len({order_of(bot).name for bot in side.bots}) == 3
    assert len({bot.mind.destination for bot in match.arena.sides[1].bots}) == 24


def test_enemies_stay_inside_sets_that_are_smaller_than_the_map(level):
    result = tracking(level, [1, 2])
    assert result.contained >= 0.99 and result.size < 0.5
