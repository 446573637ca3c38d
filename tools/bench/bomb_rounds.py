"""How whole bomb rounds go on a level: who wins, where the bomb is planted, and what the habits are worth."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from defilade.components import TEAMS, Bomb
from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.retake.planning import plan_retake
from defilade.systems.settings.behaviours import HABITS
from defilade.tools.bench.figure import Figure

_ROUNDS_A_SEED = 10


def play(level: Level, seed: int, settings: Mapping[str, Any] | None = None) -> tuple[str, str]:
    """The winner of one round, and the site of its plant, if there was one."""
    match = Match(level, {**(settings or {}), "mode": "bomb", "seed": seed})
    return match.run(rounds=1)["rounds"][0]["winner"], match.world.resource(Bomb).site


def balance(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    rounds = [play(level, seed) for seed in range(1, _ROUNDS_A_SEED * len(seeds) + 1)]
    name, plants = f"Bomb rounds on {level.name}", Counter(site for _, site in rounds if site)
    won = 100 * sum(winner == TEAMS[0] for winner, _ in rounds) / len(rounds)
    yield Figure(f"{name}: red wins", won, "%", at_most=65, at_least=35, note=f"of {len(rounds)}")
    sites = plan_retake(level).sites
    for site in sites:
        share = 100 * plants[site] / max(plants.total(), 1)
        yield Figure(
            f"{name}: plants at {site}", share, "%", at_least=50 / len(sites), note=f"of {plants.total()}"
        )


def habits(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    wins = [
        play(level, seed, {f"{plain}.without": HABITS})[0] != plain
        for seed in range(1, _ROUNDS_A_SEED * len(seeds) // len(TEAMS) + 1)
        for plain in TEAMS
    ]
    share, note = 100 * sum(wins) / len(wins), f"of {len(wins)} rounds"
    yield Figure(f"Habits against none, {level.name}", share, "%", at_least=55, note=note)
