"""How retakes go on a level: who wins, and how well each team knows where the other could be."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.knowledge.possible_positions import POSSIBLE, possible_cells

_THREE_A_SIDE = {"red.bots": 3, "blue.bots": 3}


@dataclass(frozen=True, slots=True)
class Retakes:
    reasons: Counter[str]  # rounds, by how they ended

    @property
    def rounds(self) -> int:
        return self.reasons.total()

    @property
    def defused(self) -> int:
        """The rounds that red won."""
        return self.reasons["defused"]

    def __str__(self) -> str:
        lost = f"{self.reasons['eliminated']} eliminated, {self.reasons['exploded']} exploded"
        return f"{self.defused} of {self.rounds} defused ({lost})"


@dataclass(frozen=True, slots=True)
class Tracking:
    samples: int  # one for each living enemy of each living team, on every tick
    contained: float  # the share of them in which the enemy was inside its possible set
    size: float  # the set's mean share of the level's cells
    size_once_sensed: float  # the same, from the first sight or sound of that enemy on

    def __str__(self) -> str:
        return (
            f"inside its set in {self.contained:.2%} of {self.samples} samples; "
            f"the set is {self.size:.1%} of the map, and {self.size_once_sensed:.1%} once sensed"
        )


def win_rates(level: Level, seeds: Iterable[int], settings: Mapping[str, Any] | None = None) -> Retakes:
    """One round for each seed, three a side unless the settings say otherwise."""
    return Retakes(
        Counter(_match(level, seed, settings).run(rounds=1)["rounds"][0]["reason"] for seed in seeds)
    )


def undefended(level: Level, seeds: Iterable[int], settings: Mapping[str, Any] | None = None) -> Retakes:
    """With no defenders, every bomb should be defused."""
    return win_rates(level, seeds, {**(settings or {}), "blue.bots": 0})


def tracking(level: Level, seeds: Iterable[int], settings: Mapping[str, Any] | None = None) -> Tracking:
    """Compare both teams' possible sets with where their enemies really are."""
    matches = (_match(level, seed, settings) for seed in seeds)
    samples = [sample for match in matches for _ in match.play(rounds=1) for sample in _samples(match, level)]
    inside, share, sensed = np.reshape(samples, (-1, 3)).T
    count = max(len(samples), 1)
    return Tracking(
        len(samples), inside.sum() / count, share.sum() / count, share @ sensed / max(sensed.sum(), 1)
    )


def _samples(match: Match, level: Level) -> Iterator[tuple[bool, float, bool]]:
    """For each living enemy: is it in its set, the set's share of the map, and has it been sensed."""
    tactical = level.tactical
    for side, enemies in zip(match.arena.sides, match.arena.sides[::-1], strict=True):
        sets = side.state.internals[POSSIBLE]
        for enemy in enemies.living if sets and side.living else ():
            possible = possible_cells(side, enemy.id)
            share = np.count_nonzero(possible) / np.count_nonzero(tactical.open)
            yield (
                bool(possible[tactical.cell_at(enemy.position)]),
                float(share),
                bool(sets and enemy.id in sets.evidence),
            )


def _match(level: Level, seed: int, settings: Mapping[str, Any] | None) -> Match:
    return Match(level, {**_THREE_A_SIDE, **(settings or {}), "mode": "retake", "seed": seed})
