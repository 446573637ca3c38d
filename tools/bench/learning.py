"""What an environment costs beside a plain match, and how the shipped policies fight."""

import importlib.util
import statistics
import time
from collections.abc import Iterator, Sequence
from functools import partial

from defilade.engine.collector import short_pauses
from defilade.engine.level import Level
from defilade.levels import DEFAULT_LEVEL
from defilade.systems import Match
from defilade.systems.policies.layout import CONTROLS
from defilade.tools.bench.duels import kill_share
from defilade.tools.bench.figure import Figure, cpu_seconds
from defilade.tools.bench.town import Sizes

_STRETCH = 3.0  # seconds that one plays before the other's turn
_LONGEST = 110.0  # seconds; an episode ends soon after


def steps(sizes: Sizes) -> Iterator[Figure]:
    if not importlib.util.find_spec("pettingzoo"):
        yield Figure("A step of an environment", 0, "ms", note='Not measured: it needs the "learn" extra.')
        return
    for level in (Match(name).level for name in (DEFAULT_LEVEL, "foundry")):
        for actions, unused in (("tactical", ()), ("controls", ("jump", "use")), ("controls", ())):
            yield from steps_on(level, actions, min(6 * sizes.seconds, _LONGEST), unused)


def steps_on(level: Level, actions: str, seconds: float, unused: Sequence[str] = ()) -> Iterator[Figure]:
    """Ten learners act at random, except that they never press the `unused` controls.

    Random jumps keep most bodies in the air, where moving one costs far more, as it does for a player.
    """
    from defilade.tools.learning import parallel_env

    env, plain = parallel_env(level, learners="all", actions=actions), Match(level)
    Match(level, {"seed": 2}).run(_STRETCH)  # so that neither pays for the level's first use
    resets = [cpu_seconds(partial(env.reset, seed)) for seed in range(5)]
    seen, _ = env.reset(plain.settings.seed)
    for seed, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed)
    each, ours, theirs, count = round(_STRETCH * plain.world.tick_rate / env.ticks_a_step), 0.0, 0.0, 0
    with short_pauses():
        # They take turns, so that a busy machine slows each alike.
        while plain.time < seconds:
            for _ in range(each):
                chosen = {a: env.action_space(a).sample(seen[a].get("action_mask")) for a in env.agents}
                for action in chosen.values() if unused else ():
                    action[list(map(CONTROLS.index, unused))] = -1
                began = time.process_time()
                seen = env.step(chosen)[0]
                ours += time.process_time() - began
            theirs += cpu_seconds(partial(plain.run, each * env.ticks_a_step * plain.world.dt))
            count += each
    work, beside = f"A {actions} step of ten learners on {level.name}", f"its {env.ticks_a_step} plain ticks"
    work += f", with no {' or '.join(unused)}" * bool(unused)
    note = f"a reset takes {1e3 * statistics.median(resets):.1f} ms"
    yield Figure(work, 1e3 * ours / count, "ms", beside, 1e3 * theirs / count, at_most=1.3, note=note)


def policies(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    """The last must win by more than its margin."""
    duels = (
        ("random", "tree", None),
        ("cloned", "tree", 40),
        ("learned", "tree", None),
        ("learned", "cloned", 50),
    )
    for ours, theirs, target in duels:
        duel = kill_share(level, {"brain": ours}, {"brain": theirs}, seeds)
        margin = 100 * (duel.margin or 0)
        rival = "the built-in bots" if theirs == "tree" else "the clone"
        yield Figure(
            f"The {ours} policy against {rival}, {level.name}",
            100 * duel.share,
            "%",
            at_least=target and target + margin * (theirs == "cloned"),
            note=f"of {duel.kills + duel.conceded:,} kills" + f"; ± {margin:.1f} at 95%" * bool(margin),
        )
