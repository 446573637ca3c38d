"""An ONNX file as a brain or a node: what it chooses is carried out, explained, and checked."""

import json
import subprocess
import sys

import numpy as np
import pytest

from defilade.components import Bomb, Move
from defilade.engine import InputError
from defilade.engine.behaviour import Selector, Sequence
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.vectors import turn
from defilade.systems import Brain, Match
from defilade.systems.brains import is_badly_hurt, patrol
from defilade.systems.policies import Policy
from defilade.systems.policies.layout import CONTROLS, TACTICAL_ACTIONS, Stance
from defilade.systems.policies.model import OnnxModel
from defilade.systems.recording import Recorder, Timeline
from defilade.systems.signals import GrenadeThrown, Shot

YARD = Sketch().floor(40, 50).box("Wall", (4, 2), (3, 0.5, 1.25)).marker("site_A", (0, 12))
EVEN = np.zeros(TACTICAL_ACTIONS)


@pytest.fixture(scope="module")
def yard():
    return build_level(YARD.scene())


@pytest.mark.seeds(2)
@pytest.mark.parametrize("stance", [Stance.RUN, Stance.CROUCH])
def test_it_goes_to_the_cover_that_it_chooses_and_peeks_unless_it_keeps_down(scenario, preferring, stance):
    s = scenario(YARD, {"red.brain": preferring("its cover", "cover 1", stance=stance)})
    bot = s.spawn("red", at=(2, -2), facing=0)
    s.spawn("blue", at=(4, 20), frozen=True, invulnerable=True)
    since = s.eventually(lambda: bot.claim.arrived, within=4) + 0.5
    s.run(2.5)
    assert bool(s.events(Shot, since=since, bot=bot)) == (stance == Stance.RUN)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("obeys", [True, False])
def test_an_order_is_followed_only_if_the_policy_chooses_it(scenario, preferring, obeys):
    s = scenario(YARD, {"red.priority_tree": preferring("its order") if obeys else preferring()})
    bot = s.spawn("red", at=(-10, -10), order=Move((-10, 0, 0)))
    s.run(3)
    assert s.distance(bot, (-10, 0 if obeys else -10)) < 0.5


@pytest.mark.seeds(2)
@pytest.mark.parametrize("throw", [None, "blast"])
def test_it_throws_when_it_chooses_to(scenario, preferring, throw):
    s = scenario(YARD, {"red.brain": preferring(throw=throw)})
    s.spawn("red", at=(-8, -8), facing=0)
    s.spawn("blue", at=(-8, 10), frozen=True, invulnerable=True)
    s.run(4)
    assert [s.distance(each.pos, (-8, 10)) < 5 for each in s.events(GrenadeThrown)] == [True] * bool(throw)


@pytest.mark.seeds(1)
def test_choosing_the_objective_plants_and_defuses(scenario, preferring):
    s = scenario(YARD, {"mode": "retake", "red.brain": preferring("the objective")})
    s.spawn("red", at=(0, 4))
    s.eventually(lambda: s.world.resource(Bomb).work_left == 0, within=9)
    settings = {"mode": "bomb", "red.bots": 1, "blue.bots": 0, "red.brain": preferring("the objective")}
    match = Match(s.match.level, settings)
    assert any(match.world.resource(Bomb).planted for _ in match.play(15))


@pytest.mark.seeds(1)
def test_a_policy_is_one_node_of_a_tree(scenario, preferring):
    tree = Selector(Sequence(is_badly_hurt, Policy(preferring(stance=Stance.CROUCH))), patrol)
    s = scenario(YARD, brains={"red": Brain(priority=tree)})
    bot = s.spawn("red", at=(0, -10))
    s.eventually(lambda: bot.mind.state == "patrol", within=1)
    s.match.hurt(bot, 70)
    s.eventually(lambda: bot.body.crouched and bot.mind.state == "stay", within=1)


@pytest.mark.parametrize("mode", ["deathmatch", "retake"])
def test_a_model_is_run_once_a_step_for_the_whole_team(yard, monkeypatch, policy_file, mode):
    runs, run = [], OnnxModel.run
    monkeypatch.setattr(
        OnnxModel, "run", lambda *given: runs.append((match.world.tick, len(given[1]))) or run(*given)
    )
    match = Match(yard, {"mode": mode, "red.brain": policy_file(EVEN), "blue.bots": 0})
    match.run(3)
    assert runs == [(tick, 5) for tick in range(1, 90, 9)]


def test_a_match_with_a_policy_is_restored_exactly(yard):
    match = Match(yard, {"red.brain": "learned", "blue.brain": "random"})
    match.run(2.1)
    twin = Match.restore(json.loads(json.dumps(match.save())), yard)
    assert [twin.records() for _ in twin.play(2)] == [match.records() for _ in match.play(2)]


def test_a_recording_keeps_the_probabilities_and_loads_no_file_unless_it_is_named_again(
    tmp_path, policy_file
):
    file, level = policy_file(EVEN), YARD.save(tmp_path / "yard.glb")
    with Recorder(match := Match(level, {"red.brain": file}), tmp_path / "match") as recorder:
        list(recorder.play(1))
    stored, trusted = (Timeline.open(tmp_path / "match", allow=a) for a in ({}, {"red.brain": file}))
    stored.seek(20), trusted.seek(20)
    assert stored.match_now() is None and f"red.brain={file}" in stored.notice
    decision = stored.explain(match.bots[0].id).blackboard["policy"]
    assert decision["chosen"][0] in decision["choices"] and 0 < max(decision["choices"].values()) < 0.5
    verdicts = trusted.explain(match.bots[0].id).query.verdicts
    assert sum(verdict.score or 0 for verdict in verdicts) == pytest.approx(1)


@pytest.mark.seeds(1)
def test_a_policy_that_gives_controls_turns_no_faster_than_a_person(scenario, policy_file):
    pressed = [{"turn": 50, "fire": 1}.get(name, 0) for name in CONTROLS]
    s = scenario(YARD, {"red.brain": policy_file(pressed, gives="controls")})
    bot = s.spawn("red", at=(0, -10))
    yaws = [(s.step(), bot.transform.yaw)[1] for _ in range(30)]
    assert list(map(turn, yaws, yaws[1:])) == pytest.approx([18] * 29)
    assert s.events(Shot, bot=bot)


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (EVEN, {"given": "observation_v2"}, "for observation version 2, and this Defilade gives version 1"),
        (EVEN, {"given": "obs"}, 'one input, called "observation_v1"'),
        (EVEN, {"gives": "actions"}, 'no output called "logits"'),
        (EVEN, {"size": 7}, r"takes an array of shape \['bots', 7\]"),
        (EVEN, {"rows": 1}, "dynamic first axis"),
        (EVEN[:9], {}, r"of shape \(5, 9\), not \(5, 500\)"),
        (EVEN + np.nan, {}, "gave NaN"),
        (np.full(len(CONTROLS), np.nan), {"gives": "controls"}, "gave NaN"),
        (EVEN + np.inf, {}, "gave infinity"),
        (EVEN - np.inf, {}, "minus infinity to every action"),
    ],
)
def test_a_bad_policy_is_named_with_its_fault(yard, policy_file, output, options, message):
    with pytest.raises(InputError, match=f"policy.onnx: .*{message}"):
        Match(yard, {"red.brain": policy_file(output, **options)}).step()


def test_so_is_a_file_that_is_no_policy(yard, tmp_path):
    with pytest.raises(InputError, match=r"none\.onnx: cannot be read"):
        Match(yard, {"red.brain": str(tmp_path / "none.onnx")})
    (tmp_path / "text.onnx").write_text("hello")
    with pytest.raises(InputError, match=r"text\.onnx: is not an ONNX model"):
        Match(yard, {"kinds.scout.brain": str(tmp_path / "text.onnx")})
    with pytest.raises(InputError, match="cannot be the team tree"):
        Match(yard, {"red.team_tree": "learned"})


@pytest.mark.slow
def test_playing_needs_neither_pytorch_nor_pettingzoo():
    program = """import sys
sys.modules.update(torch=None, pettingzoo=None, gymnasium=None, onnx=None)
from defilade.systems import Match
from defilade.tools.learning import Policy
Match("courtyard", {"red.brain": "learned"}).run(1)
try:
    from defilade.tools.learning import parallel_env
except ImportError as error:
    print(error)"""
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert 'parallel_env needs gymnasium. Install the "learn" extra' in printed


@pytest.mark.slow
def test_the_shipped_policies_beat_a_random_one_on_a_level_that_they_were_not_trained_on():
    for brain in ("cloned", "learned"):
        settings = {"red.brain": brain, "blue.brain": "random", "spawn": "scattered"}
        scores = [Match("foundry", settings | {"seed": seed}).run(90)["teams"]["red"] for seed in (1, 2, 3)]
        assert sum(score["kills"] for score in scores) > 1.5 * sum(score["deaths"] for score in scores)
