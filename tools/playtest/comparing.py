"""Compares two variants seed by seed, so that the luck that they share cancels out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.settings import flattened
from defilade.systems.recording.code import defaults_for
from defilade.tools.playtest.examples import level_argument
from defilade.tools.playtest.findings import Finding
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.results import SIGNIFICANCE, Results

Measure: TypeAlias = Callable[[Observation, list[dict[str, Any]]], float | None]

_EXACT_PAIRS = 14  # up to this many, every way of flipping signs is tried
_FLIPS = 20_000  # random ways that are tried for more pairs than that
_FLIPS_AT_ONCE = 500  # bounds memory
_POWER = 0.8  # the chance that `matches_needed` are enough
_MOST_WORTH_PLAYING = 100_000  # matches
_SAME_FINDING = 8.0  # metres


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None


def _kills(match: Observation, team: str) -> float:
    """A team may be in only one of the two variants."""
    return float(match.result["teams"].get(team, {}).get("kills", 0))


def _wins(team: str, teams: Sequence[str], _: object, rounds: list[dict[str, Any]]) -> float | None:
    return _mean([100.0 * (r["winner"] == team) if r["winner"] else 100 / len(teams) for r in rounds])


def _lead(team: str, teams: Sequence[str], match: Observation, _: object) -> float:
    return _kills(match, team) - fmean(_kills(match, other) for other in teams if other != team)


def _time_in_cover(match: Observation, _: object) -> float | None:
    alive = sum(seconds for *_, seconds in match.presence)
    return 100 * sum(seconds for _, seconds in match.cover) / alive if alive else None


def _team_measures(teams: Sequence[str]) -> dict[str, Measure]:
    """Of two teams only the first is measured, since the second's figures mirror its."""
    if len(teams) == 2:
        measured, draw, others = teams[:1], "a draw as half", f"{teams[1]}'s"
    else:
        measured, draw, others = teams, "a draw shared", "the others' mean"
    return {
        **{f"{team.title()}'s wins (%, {draw})": partial(_wins, team, teams) for team in measured},
        **{f"{team.title()}'s kills less {others}": partial(_lead, team, teams) for team in measured},
    }


_MEASURES: dict[str, Measure] = {
    "Kills in a match": lambda match, _: sum(_kills(match, team) for team in match.result["teams"]),
    "Seconds to first contact": lambda match, _: _mean(match.contact_seconds),
    "Seconds in a round": lambda _, rounds: _mean([played["seconds"] for played in rounds]),
    "Time in cover (%)": _time_in_cover,
    "Stuck bots in a match": lambda match, _: len(match.stuck),
}


@dataclass(frozen=True, slots=True)
class Change:
    measure: str
    pairs: int  # seeds on which both could be measured
    before: float
    after: float
    difference: float
    margin: float | None  # of the difference, either way, at 95%
    p_value: float  # allowing for the number of measures
    significant: bool
    matches_needed: int | None = None  # of each, to settle a difference of this size that is within noise

    @property
    def verdict(self) -> str:
        if self.significant:
            return "more than noise"
        if self.matches_needed is None:
            return "within noise" if self.difference else "no change"
        if self.matches_needed > _MOST_WORTH_PLAYING:
            return f"within noise; over {_MOST_WORTH_PLAYING:,} matches would be needed to settle it"
        return f"within noise; about {self.matches_needed:,} matches would settle it"

    def __str__(self) -> str:
        return (
            f"{self.measure}: {self.before:.1f} to {self.after:.1f} (p = {self.p_value:.2g}), {self.verdict}."
        )


def compare(first: Results, second: Results) -> list[Change]:
    seeds = [seed for seed in first.matches if seed in second.matches]
    paired = {}
    teams = list(dict.fromkeys([*first.teams, *second.teams]))
    for name, measure in (_team_measures(teams) | _MEASURES).items():
        both = ([measure(r.matches[s], r.rounds_of(r.matches[s])) for r in (first, second)] for s in seeds)
        if pairs := [pair for pair in both if None not in pair]:
            paired[name] = np.array(pairs, float).T
    p_values = holm([paired_p_value(after - before) for before, after in paired.values()])
    return [
        Change(
            name,
            len(before),
            float(before.mean()),
            float(after.mean()),
            float((after - before).mean()),
            mean_margin(after - before),
            p_value,
            p_value < SIGNIFICANCE,
            None if p_value < SIGNIFICANCE else matches_needed(after - before, len(seeds), len(paired)),
        )
        for (name, (before, after)), p_value in zip(paired.items(), p_values, strict=True)
    ]


def matches_needed(differences: Floats, played: int, measures: int) -> int | None:
    """How many would show a true difference as large as this one, four times in five. None if it is 0.

    `differences` are those of the `played` seeds on which it could be measured.
    """
    from scipy import stats

    if len(differences) < 2 or abs(differences.mean()) < 1e-9:
        return None
    level = SIGNIFICANCE / measures / 2
    z = stats.norm.isf(level)
    pairs = ((z + stats.norm.ppf(_POWER)) * differences.std(ddof=1) / differences.mean()) ** 2 + z**2 / 2
    fewest = -math.log2(level) / (differences != 0).mean()  # for the permutation test to reach that level
    needed = max(max(pairs, fewest) * played / len(differences), played + 1)
    step = 10 ** max(int(math.log10(needed)) - 1, 0)  # two figures are all that it is good for
    return int(math.ceil(needed / step) * step)


def compare_findings(first: Results, second: Results) -> dict[str, list[Finding]]:
    """Those that "went", "came" and "stayed". One has stayed if there is one of its kind near its place."""
    pairs = [(old, new) for old in first.findings for new in second.findings if old.kind == new.kind]
    went, came, stayed = list(first.findings), list(second.findings), []
    for old, new in sorted(pairs, key=lambda pair: _apart(*pair)):
        if old in went and new in came and _apart(old, new) < _SAME_FINDING:
            went.remove(old)
            came.remove(new)
            stayed.append(new)
    return {"went": went, "came": came, "stayed": sorted(stayed, key=second.findings.index)}


def _apart(old: Finding, new: Finding) -> float:
    """Metres from either's place to the other's, or to the ground that the other is about."""
    return min(
        math.dist(one.position, point)
        for one, other in ((old, new), (new, old))
        for point in (other.position, *other.area)
    )


def mean_margin(values: Floats) -> float | None:
    """Half the width of Student's interval for the mean; None for fewer than two values."""
    from scipy import stats  # slow to import, and every worker imports this module

    if len(values) < 2:
        return None
    return float(stats.t.isf(SIGNIFICANCE / 2, len(values) - 1) * stats.sem(values))


def paired_p_value(differences: Floats) -> float:
    """The chance of a mean this far from 0 if each difference could as well have had the other sign."""
    from scipy import stats

    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    options: dict[str, Any] = {"alternative": "greater", "vectorized": True, "batch": _FLIPS_AT_ONCE}
    if len(differences) <= _EXACT_PAIRS:
        options |= {"permutation_type": "samples", "n_resamples": np.inf}
        return float(stats.permutation_test((differences,), _size_of_sum, **options).pvalue)
    random = np.random.default_rng(0)

    def flipped(size: tuple[int, ...]) -> Floats:
        return np.asarray(random.choice((-1, 1), size) * differences)

    return float(
        stats.monte_carlo_test(differences, flipped, _size_of_sum, n_resamples=_FLIPS, **options).pvalue
    )


def _size_of_sum(values: Floats, axis: int) -> Floats:
    """Rounded, so that sums which differ only by floating-point error count as ties."""
    return np.asarray(np.abs(values.sum(axis)).round(9))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which SciPy lacks: looking at more measures then finds no more changes by chance."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted


def labels(results: list[Results]) -> list[str]:
    """A name for each variant: its file's, with whatever it takes to tell it from the other."""
    if len(results) == 1:
        return [results[0].variant.level.name]
    settings = [dict(flattened(each.variant.settings)) for each in results]
    for own, other in zip(
        settings, reversed(results), strict=True
    ):  # a team that one lacks has no bots there
        lacking = {
            key: value for key, value in defaults_for(other.variant.settings).items() if key not in own
        }
        own |= {key: 0 if key.endswith(".bots") else value for key, value in lacking.items()}
    keys = [key for key in settings[0] | settings[1] if settings[0].get(key) != settings[1].get(key)]
    for own, each in zip(settings, results, strict=True):
        own["starts"] = own["starts"] and each.variant.settings.given_starts.source
    first, second = (
        ", ".join([name, *(f"{key}={own.get(key)}" for key in keys)])
        for name, own in zip(_file_names(results), settings, strict=True)
    )
    return [first, second if second != first else f"{second} (second)"]


def _file_names(results: list[Results]) -> list[str]:
    """Two files of one name are told apart by their folders."""
    names = [each.variant.level.name for each in results]
    paths = [Path(level_argument(each.variant.level)).absolute().parts for each in results]
    if names[0] != names[1] or paths[0] == paths[1]:
        return names
    depth = next(n for n in count(2) if paths[0][-n:] != paths[1][-n:])
    return [Path(*parts[-depth:]).as_posix() for parts in paths]
