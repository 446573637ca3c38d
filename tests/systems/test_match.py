"""What holds of a whole match: it repeats, and it restores."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from defilade.components import Health
from defilade.engine import InputError
from defilade.engine.behaviour import RUNNING, action
from defilade.systems import Brain, Match
from defilade.systems.modes.catalogue import MODES
from defilade.systems.signals import Shot
from defilade.tools.testing import Scenario, Sketch

FULL = {"red.bots": 5, "blue.bots": 5, "respawn_delay": 3}


def trace_of(match, seconds):
    return [match.records() for _ in match.play(seconds)]


@pytest.mark.parametrize("mode", MODES)
def test_the_same_seed_gives_the_same_trace_in_two_processes(tmp_path, mode):
    def trace(seed, hashing):
        path = tmp_path / f"{seed}-{hashing}.jsonl"
        command = ["run", "courtyard", "--mode", mode, "--seconds", "12", "--seed", seed, "--trace", path]
        program = [sys.executable, "-c", "from defilade.tools.cli import main; main()"]
        subprocess.run([*program, *command], env=os.environ | {"PYTHONHASHSEED": hashing}, check=True)
        return path.read_bytes()

    assert trace("4", "1") == trace("4", "2")


def test_matches_interleave_and_seeds_differ():
    level = Scenario("courtyard").level
    alone = [trace_of(Match(level, {"seed": seed}), 6) for seed in (1, 2)]
    matches = [Match(level, {"seed": seed}) for seed in (1, 2)]
    together = [[trace_of(match, 1 / 30)[0] for match in matches] for _ in range(180)]
    assert [list(trace) for trace in zip(*together, strict=True)] == alone
    assert alone[0] != alone[1]


@dataclass
class Bleeding:
    rate: float = 1.5
    losses: list = field(default_factory=list)


def bleeding(match):
    def bleed(world):
        for _, wound, health in world.query(Bleeding, Health):
            wound.losses = [*wound.losses[-3:], world.random("bleeding").random() * wound.rate * world.dt]
            health.current -= sum(wound.losses)

    match.add_system(bleed)


@pytest.mark.parametrize(
    ("mode", "settings"),
    [*((mode, {}) for mode in MODES), ("deathmatch", {"red.brain": "fsm", "blue.difficulty": "easy"})],
)
def test_a_match_restored_at_any_tick_gives_the_same_trace(mode, settings):
    level = Scenario("courtyard").level
    match = Match(level, {"mode": mode, **settings}, plugins=[bleeding])
    match.world.add(match.bots[0].id, Bleeding())
    breakable = [
        r for r in level.props if any(p.node == r and p.surface.destructible for p in level.imported.parts)
    ]
    saves, trace = {}, []
    for tick in range(700):
        if tick == 100:
            match.destroy("Level/" + level.imported.scene.paths()[breakable[0]])
        if tick in (101, 290, 451, 602):
            saves[tick] = json.dumps(match.save(), allow_nan=False)
        trace += trace_of(match, 1 / 30)
    for tick, saved in saves.items():
        restored = Match.restore(json.loads(saved), level, plugins=[bleeding])
        assert trace_of(restored, 3) == trace[tick : tick + 90]
    match.load(json.loads(saves[290]))
    assert trace_of(match, 3) == trace[290:380]


def test_a_save_is_refused_on_another_level():
    saved = Scenario("courtyard").match.save()
    with pytest.raises(InputError, match=r"saved on courtyard\.glb"):
        Match.restore(saved, Scenario(Sketch().floor(20, 20)).level)


@action
def spin(bot):
    bot.drive(move=(0.5, 0.0), look=(bot.now * 90, 0.0))
    return RUNNING


def test_an_action_tree_can_be_replaced_by_one_that_writes_controls(scenario):
    s = scenario(Sketch().floor(40, 40), brains={"red": Brain(action=spin)})
    bot = s.spawn("red", at=(0, 0))
    s.run(1)
    assert bot.position[0] == pytest.approx(2.4, abs=0.2) and bot.transform.yaw == pytest.approx(90)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("setting", ["red.brain", "red.priority_tree", "red.team_tree"])
def test_a_plain_function_from_a_file_can_stand_for_a_tree(scenario, tmp_path, setting):
    policy = tmp_path / f"policy_{setting[4:]}.py"
    policy.write_text(
        "def go(agent):\n"
        "    for bot in getattr(agent, 'bots', [agent]):\n"
        "        bot.walk_to((10.0, 10.0, 0.0))\n"
    )
    s = scenario(Sketch().floor(40, 40), {setting: f"{policy}:go", "red.without": "patrolling"})
    bot = s.spawn("red", at=(0, 0))
    s.eventually(lambda: s.distance(bot, (10, 10)) < 0.2, within=4)


@pytest.mark.seeds(1)
def test_freeing_a_bot_leaves_the_rest_playing(scenario):
    s = scenario("courtyard", FULL)
    s.run(8)
    for bot in s.match.bots[2:5]:
        s.match.tree.node(bot.id).queue_free()
    s.run(8)
    assert len(s.match.bots) == 7 and s.events(Shot, since=9)


@pytest.mark.seeds(1)
def test_a_spawn_marker_chooses_the_kind_and_a_misspelt_one_is_a_warning(scenario):
    level = Sketch().floor(30, 30).marker("spawn_red", (-10, 0, 0), kind="Marksman")
    s = scenario(level.marker("spawn_blue", (10, 0, 0), kind="scuot"), {"red.bots": 2, "blue.bots": 1})
    assert [bot.soldier.kind for bot in s.match.bots] == ["marksman", "rifleman", "rifleman"]
    assert s.distance(s.match.bots[0], "spawn_red") < 0.1
    assert [('"scout"' in problem.message, problem.node) for problem in s.match.problems] == [
        (True, "spawn_blue")
    ]


@pytest.mark.seeds(1)
def test_a_decision_names_only_the_conditions_that_led_to_it(scenario):
    s = scenario(Sketch().floor(30, 30), {"red.teamwork": False})
    bot = s.spawn("red", at=(0, 0), facing=0, health=30)
    s.spawn("blue", at=(0, 10), frozen=True, invulnerable=True)
    s.run(1)
    assert [decision[1:] for decision in bot.mind.decisions] == [
        ("patrol", ""),
        ("back_away", "is badly hurt, uses cover"),
    ]
