import json
import pickle
from functools import partial

import numpy as np
import pytest

from defilade.engine import InputError
from defilade.engine.behaviour import Selector, Sequence
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.vectors import turn
from defilade.systems import Brain
from defilade.systems.brains import knows_of_enemy, patrol
from defilade.systems.modes.catalogue import MODES
from defilade.systems.recording import Timeline
from defilade.systems.signals import Shot
from defilade.tools import learning
from defilade.tools.learning import CONTROLS, PLACES, TACTICAL_SHAPE, named_fields

pettingzoo_test = pytest.importorskip("pettingzoo.test")
gymnasium = pytest.importorskip("gymnasium")
parallel_env, gym_env = learning.parallel_env, learning.gym_env

YARD = Sketch().floor(30, 30).box("Wall", (4, 2), (3, 0.5, 1.25)).marker("site_A", (0, 8))
YARD.marker("spawn_red", (0, -10)).marker("spawn_blue", (0, 10), yaw=180)
SMALL = {"red.bots": 2, "blue.bots": 2, "deathmatch_time": 3}
BOTH = pytest.mark.parametrize("actions", ["tactical", "controls"])


@pytest.fixture(scope="module")
def yard():
    return build_level(YARD.scene())


def play(env, seed=1, steps=10_000, seen=None, **options):
    """At random. Returns all that each step gave."""
    seen, history = seen or env.reset(seed, options)[0], []
    for agent in env.agents:
        env.action_space(agent).seed(seed)
    while env.agents and len(history) < steps:
        history.append(
            env.step({a: env.action_space(a).sample(seen[a].get("action_mask")) for a in env.agents})
        )
        seen = history[-1][0]
        assert all(env.observation_space(agent).contains(seen[agent]) for agent in seen)
    return history


def same(first, second):
    return gymnasium.utils.env_checker.data_equivalence(tuple(first), tuple(second), exact=True)


@BOTH
@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
def test_the_ecosystems_own_checks_pass(yard, actions):
    from gymnasium.utils.env_checker import check_env

    pettingzoo_test.parallel_api_test(parallel_env(yard, SMALL, "all", actions))
    pettingzoo_test.parallel_seed_test(lambda: parallel_env(yard, SMALL, actions=actions))
    check_env(gym_env(yard, SMALL, "blue_1", actions))


@BOTH
@pytest.mark.parametrize("mode", MODES)
def test_every_mode_can_be_learned(yard, mode, actions):
    env = parallel_env(yard, {"mode": mode, "red.bots": 2, "blue.bots": 2}, "all", actions)
    fields = named_fields(env.reset(1)[0]["red_0"]["observation"])
    assert fields["self"]["alive"] and (fields["objective"]["present"] or mode == "mission")
    assert len(play(env, steps=6)) == 6


def test_an_episode_is_a_round_and_the_dead_stay_agents_until_it_ends(yard):
    env = parallel_env(yard, {"mode": "retake", "red.bots": 2, "blue.difficulty": "expert"})
    *earlier, (seen, rewards, ended, cut_short, infos) = play(env)
    assert ended == {"red_0": True, "red_1": True} and not any(cut_short.values()) and not env.agents
    assert infos["red_0"]["winner"] == "blue" and infos["red_0"]["rewards"]["win"] == -1
    assert rewards["red_0"] == sum(infos["red_0"]["rewards"].values())
    assert (
        sum(step[4]["red_0"]["rewards"]["death"] for step in earlier) + infos["red_0"]["rewards"]["death"]
        == -1
    )
    assert not any(any(step[2].values()) for step in earlier) and not seen["red_0"]["observation"].any()
    with pytest.raises(InputError, match="Call reset"):
        env.step({})
    assert all(play(parallel_env(yard, SMALL))[-1][3].values())  # a deathmatch is only cut short


def test_a_seed_repeats_an_episode_whatever_came_before(yard):
    env = parallel_env(yard, SMALL)
    first, other, again = play(env, 5), play(env, 6), play(env, 5)
    assert same(first, again) and not same(first, other)
    following = {seed: (env.reset(seed), env.reset()[1]["red_0"]["seed"])[1] for seed in (1, 2)}
    assert len({1, 2, *following.values()}) == 4  # so neighbours in a vector do not play each other's


def test_episodes_open_from_starts(yard, tmp_path):
    starts = [
        {"bots": [{"team": "red", "pos": [x, -5, 0]}, {"team": "blue", "pos": [0, 9, 0]}]} for x in (-6, 6)
    ]
    starts[1]["bots"].append({"team": "red", "pos": [0, -9, 0]})
    (file := tmp_path / "starts.json").write_text(json.dumps({"format": 1, "starts": starts}))
    env = parallel_env(yard, {"starts": str(file)})

    def opening(*arguments):
        infos = env.reset(*arguments)[1]
        return round(env.match.bots[0].position[0]), [info["alive"] for info in infos.values()]

    first, second = (-6, [True, False]), (6, [True, True])
    assert [opening(), opening(), opening(), opening(1, {"start": 2})] == [first, second, first, second]
    with pytest.raises(InputError, match="There is no start 3"):
        env.reset(options={"start": 3})


def test_a_learner_does_as_it_is_told_while_its_teammates_think_for_themselves(yard):
    env = gym_env(yard, {"red.bots": 3, "blue.bots": 0}, "red_1")
    env.reset(seed=1)
    starts = [bot.position for bot in env.match.bots]
    for _ in range(6):
        env.step(0)
    assert [bot.distance_to(at) > 1 for bot, at in zip(env.match.bots, starts, strict=True)] == [
        True,
        False,
        True,
    ]
    impossible, ahead = (
        np.ravel_multi_index((PLACES.index(p), 0, 0), TACTICAL_SHAPE) for p in ("the enemy", "ahead")
    )
    assert not env.action_masks()[impossible] and not env.step(impossible)[4]["allowed"]
    assert env.match.bots[1].distance_to(starts[1]) < 0.1
    assert env.step(ahead)[4]["allowed"] and env.match.bots[1].distance_to(starts[1]) > 0.5


def test_controls_are_relative_and_turn_no_faster_than_a_person(yard):
    looks = []

    def watch(match):
        match.add_system(lambda _: looks.append((match.bots[0].transform.yaw, match.bots[0].transform.pitch)))

    env = gym_env(yard, {"red.bots": 1, "blue.bots": 0}, actions="controls", plugins=[watch])

    def press(steps, **values):
        for _ in range(steps):
            env.step(np.array([values.get(name, 0) for name in CONTROLS]))

    env.reset(seed=1)
    bot = env.match.bots[0]
    bot.transform.yaw, (x, y, _) = 90, bot.position
    press(5, ahead=1, fire=1)
    assert (bot.position[0] < x - 1.5, bot.position[1]) == (True, pytest.approx(y, abs=0.05))
    assert bot.weapon.loaded < bot.gun.magazine
    press(5, left=-1, crouch=1)
    assert bot.position[1] > y + 0.5 and bot.body.crouched
    press(3, turn=1e6), press(3, turn=-7, tilt=7)
    turns = [np.hypot(turn(a[0], b[0]), b[1] - a[1]) for a, b in zip(looks, looks[1:], strict=False)]  # noqa: RUF007
    assert max(turns) == pytest.approx(540 / 30)


def test_rewards_can_be_weighed_and_added_to(yard):
    def shots(bot, step):
        return sum(shot.bot == bot.id for shot in step.events(Shot))

    env = parallel_env(
        yard, SMALL | {"deathmatch_time": 15}, "all", rewards={"kill": 10, "win": 0, shots: -0.5}
    )
    terms = [info["rewards"] for step in play(env) for info in step[4].values()]
    totals, result = {name: sum(each[name] for each in terms) for name in terms[0]}, env.match.result()
    assert totals["kill"] == 10 * sum(team["kills"] for team in result["teams"].values()) > 0
    assert totals["shots"] == -0.5 * result["shots"] and "win" not in totals


@BOTH
def test_an_environment_pickles_at_any_moment(yard, actions):
    env = parallel_env(yard, SMALL | {"blue.brain": "random"}, actions=actions)
    assert same(play(pickle.loads(pickle.dumps(env))), play(env))
    seen = play(env, steps=4)[-1][0]
    assert same(play(pickle.loads(pickle.dumps(env)), seen=seen), play(env, seen=seen))


def test_it_pickles_with_a_tree_a_policy_and_a_lambda(yard):
    brains = {"blue": Brain(priority=Selector(Sequence(knows_of_enemy, learning.Policy("learned")), patrol))}
    env = parallel_env(yard, SMALL, brains=brains, rewards={lambda bot, step: bot.position[0]: 1})
    seen = play(env, steps=4)[-1][0]
    assert same(play(pickle.loads(pickle.dumps(env)), seen=seen), play(env, seen=seen))


@pytest.mark.slow
def test_environments_run_in_other_processes(yard):
    makers = [partial(gym_env, yard, SMALL)] * 2
    apart, here = (
        gymnasium.vector.AsyncVectorEnv(makers, context="spawn"),
        gymnasium.vector.SyncVectorEnv(makers),
    )
    for envs in (apart, here):
        envs.reset(seed=3)
    for _ in range(14):  # past the end of an episode
        assert same(apart.step([0, 0])[:4], here.step([0, 0])[:4])
    apart.close()


@BOTH
def test_an_episode_is_drawn_and_recorded(tmp_path, actions):
    env = parallel_env(YARD.save(tmp_path / "yard.glb"), SMALL | {"deathmatch_time": 1}, actions=actions)
    with pytest.raises(InputError, match="the name of a file"):
        env.reset(options={"record": True})
    assert same(play(env), play(env, record=tmp_path / "episode"))
    picture = env.render()
    assert picture.dtype == np.uint8 and picture.shape[2] == 3 and picture.std() > 10
    timeline = Timeline.open(tmp_path / "episode")
    assert timeline.frame(timeline.last_tick).position[0] == pytest.approx(
        env.match.bots[0].position, abs=1e-3
    )


@pytest.mark.parametrize(
    ("options", "action", "message"),
    [
        ({"learners": "rde"}, {}, "rde"),
        ({"learners": "blue", "settings": {"blue.bots": 0}}, {}, "has no bots"),
        ({"actions": "tactics"}, {}, "tactical"),
        ({"rewards": {"kills": 1}}, {}, "kill"),
        ({"rewards": {"kill": np.nan}}, {}, "cannot weigh nan"),
        ({"rewards": {lambda bot, step: None: 1}}, {}, "gave None"),
        ({}, {"blue_0": 0}, "'blue_0' is no agent"),
        ({}, [0] * 5, "a dict by agent"),
        ({}, {"red_0": 500}, "red_0's action cannot be 500"),
        ({}, {"red_0": 1.5}, "red_0's action cannot be 1.5"),
        ({"actions": "controls"}, {"red_1": np.full(len(CONTROLS), np.nan)}, "red_1's action"),
        ({"actions": "controls"}, {"red_1": 0}, "13 finite numbers"),
    ],
)
def test_a_mistake_is_named(yard, options, action, message):
    with pytest.raises(InputError, match=message):
        env = parallel_env(yard, **options)
        env.reset()
        env.step(action)
