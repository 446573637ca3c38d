"""What a new match on a loaded level, and a new round, cost in ticks of a 5v5."""

import statistics
from collections.abc import Iterator
from functools import partial

from defilade.engine.collector import short_pauses
from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.match.rounds import start_round
from defilade.systems.modes.clock import Rounds
from defilade.systems.signals import RoundEnded
from defilade.tools.bench.figure import Figure, cpu_seconds
from defilade.tools.bench.town import Sizes


def restarts(sizes: Sizes) -> Iterator[Figure]:
    for name, mode in (("foundry", "bomb"), ("courtyard", "assault")):
        yield from on_level(Match(name).level, mode, round(sizes.seconds))


def on_level(level: Level, mode: str, seconds: int) -> Iterator[Figure]:
    """The rounds are of `mode`, since a deathmatch plays on through its own with nothing put back."""
    playing, restarting = Match(level), Match(level, {"mode": mode})
    playing.run(2)  # so that nothing pays for the level's first use
    ticks, matches, rounds = [], [], []
    with short_pauses():
        # They take turns, so that a busy machine slows each alike.
        for _ in range(seconds):
            ticks.append(cpu_seconds(partial(playing.run, 1)) / playing.world.tick_rate)
            matches.append(cpu_seconds(partial(Match, level)))
            restarting.run(1)
            restarting.world.resource(Rounds).results.append(RoundEnded(None, None, "timeout"))
            rounds.append(cpu_seconds(partial(start_round, restarting.world)))
    tick = 1e3 * statistics.mean(ticks)
    for work, taken in (("A new deathmatch", matches), (f"A new {mode} round", rounds)):
        yield Figure(
            f"{work} on {level.name}", 1e3 * statistics.mean(taken), "ms", "a tick", tick, at_most=10
        )
