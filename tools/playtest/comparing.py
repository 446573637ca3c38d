"""Compares two variants seed by seed, so that the luck that they share cancels out."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from defilade.engine.settings import flattened
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.results import Results
from defilade.tools.playtest.statistics import SIGNIFICANCE, holm, mean_margin, paired_p_value

Measure: TypeAlias = Callable[[Observation, list[dict[str, Any]]], float | None]

_POINTS = {"red": 100.0, "blue": 0.0}


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None


def _kills(match: Observation, team: str) -> float:
    return float(match.result["teams"][team]["kills"])


def _time_in_cover(match: Observation, _: object) -> float | None:
    alive = sum(seconds for *_, seconds in match.presence)
    return 100 * sum(seconds for _, seconds in match.cover) / alive if alive else None


_MEASURES: dict[str, Measure] = {
    "Red's wins (%, a draw as half)": lambda _, rounds: _mean(
        [_POINTS.get(r["winner"], 50.0) for r in rounds]
    ),
    "Red's kills less blue's": lambda match, _: _kills(match, "red") - _kills(match, "blue"),
    "Kills in a match": lambda match, _: _kills(match, "red") + _kills(match, "blue"),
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

    def __str__(self) -> str:
        verdict = "more than noise" if self.significant else "within noise"
        return f"{self.measure}: {self.before:.1f} to {self.after:.1f}, {verdict} (p = {self.p_value:.2g})."


def compare(first: Results, second: Results) -> list[Change]:
    seeds = [seed for seed in first.matches if seed in second.matches]
    paired = {}
    for name, measure in _MEASURES.items():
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
        )
        for (name, (before, after)), p_value in zip(paired.items(), p_values, strict=True)
    ]


def labels(results: list[Results]) -> list[str]:
    """A name for each variant, which says how it differs from the other."""
    if len(results) == 1:
        return [results[0].variant.level.name]
    settings = [dict(flattened(each.variant.settings)) for each in results]
    keys = [key for key in settings[0] | settings[1] if settings[0].get(key) != settings[1].get(key)]
    return [
        ", ".join([f"{letter}: {each.variant.level.name}", *(f"{key}={own.get(key)}" for key in keys)])
        for letter, each, own in zip("AB", results, settings, strict=True)
    ]
