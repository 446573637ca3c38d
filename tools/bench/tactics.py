"""How well the bots play. These figures count outcomes, so they do not depend on the machine."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise

from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.settings.roster import DIFFICULTIES
from defilade.systems.signals import Shot, Spotted
from defilade.tools.bench import retakes, squads
from defilade.tools.bench.duels import Duel, kill_share
from defilade.tools.bench.figure import Figure
from defilade.tools.bench.town import Sizes

_WIN = 60  # percent of the kills
_LONGEST_REACTION = 1.5  # seconds; a later shot answers something else


def _duel(work: str, duel: Duel, at_least: float | None = _WIN) -> Figure:
    return Figure(
        work, duel.share * 100, "%", at_least=at_least, note=f"of {duel.kills + duel.conceded:,} kills"
    )


def cover(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    yield _duel(f"Cover against none, {level.name}", kill_share(level, {}, {"cover": False}, seeds))


def teamwork(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    yield _duel(f"Teamwork against none, {level.name}", kill_share(level, {}, {"teamwork": False}, seeds))


def difficulty(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    for lower, higher in pairwise(DIFFICULTIES):
        duel = kill_share(
            level, {"difficulty": higher}, {"difficulty": lower}, seeds[: max(1, len(seeds) // 5)]
        )
        yield _duel(f"{higher.title()} against {lower}, {level.name}", duel, at_least=50)


def assault(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    tally, name = squads.assaults(level, seeds), f"4v1 assaults on {level.name}"
    yield Figure(f"{name}: with a two-sided flank", 100 * tally.two_sided / tally.rounds, "%", at_least=50)
    plans = f"of {len(tally.angles)} plans"
    yield Figure(f"{name}: flankers 90° apart", 100 * tally.wide_share, "%", at_least=80, note=plans)
    went = f"the worst of {len(tally.lags)}"
    yield Figure(f"{name}: lag in setting off", max(tally.lags, default=0), "s", at_most=0.5, note=went)
    yield Figure(
        f"{name}: ended idle", tally.idle, "rounds", at_most=0, note=f"red won {tally.won} of {tally.rounds}"
    )


def retake(level: Level, seeds: Sequence[int]) -> Iterator[Figure]:
    name, rounds = f"Retakes on {level.name}", range(1, 5 * len(seeds) + 1)
    empty = retakes.undefended(level, rounds[: len(rounds) // 2])
    yield Figure(f"{name}: defused with no defenders", empty.defused, "bombs", at_least=empty.rounds)
    played = retakes.win_rates(level, rounds)
    share = 100 * played.defused / played.rounds
    yield Figure(f"{name}: red wins at 3v3", share, "%", at_most=80, at_least=20, note=str(played))
    tracked = retakes.tracking(level, seeds[: max(1, len(seeds) // 2)])
    size = f"the set holds {tracked.size:.0%} of the map"
    yield Figure(
        f"{name}: enemy inside its possible set", 100 * tracked.contained, "%", at_least=99, note=size
    )


def crowd_tactics(sizes: Sizes) -> Iterator[Figure]:
    level, name = sizes.town.level, f"{sizes.bots:,} bots"
    for switch in ("cover", "teamwork"):
        work, control = f"{switch.title()} against none, {name}", {switch: False}
        yield _duel(work, kill_share(level, {}, control, [1], 6 * sizes.seconds, sizes.crowd()))
        melee = kill_share(level, {}, control, [1], sizes.seconds, sizes.crowd() | {"spawn_leeway": 0})
        yield _duel("The same, with no leeway in spawning", melee, at_least=None)
    many = _reaction(Match(level, sizes.crowd()), sizes.seconds / 2)
    few = _reaction(Match(sizes.small.level, sizes.crowd(max(2, sizes.bots // 100))), 9 * sizes.seconds)
    yield Figure(f"From sighting to first shot, {name}", many, "s", "a hundredth as many", few, at_most=1.2)


def _reaction(match: Match, seconds: float) -> float:
    """The median, for bots that had no enemy in mind."""
    spotted: dict[int | None, float] = {}
    delays = []
    for _ in match.play(seconds):
        for signal in match.world.signals.delivered:
            if isinstance(signal, Spotted) and match.arena.bots[signal.bot or 0].threat is None:
                spotted[signal.bot] = match.time
            elif isinstance(signal, Shot) and signal.bot in spotted:
                delays.append(match.time - spotted.pop(signal.bot))
    return statistics.median([delay for delay in delays if delay < _LONGEST_REACTION] or [0.0])
