"""How retakes go on a level: who wins, and how well each team knows where the other could be."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from defilade.components import Bomb
from defilade.engine.level import Level
from defilade.systems import Match
from defilade.systems.retake.tracking import POSSIBLE, possible_cells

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

    def __str__(self) -> str:
        inside = f"{self.contained:.2%} of {self.samples} samples"
        return f"inside the set in {inside}; it holds {self.size:.1%} of the map"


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
    tactical, samples, inside, cells = level.tactical, 0, 0, 0
    for seed in seeds:
        match = _match(level, seed, settings)
        for _ in match.play(rounds=1):
            for side, enemies in zip(match.arena.sides, match.arena.sides[::-1], strict=True):
                if side.living and side.state.workings[POSSIBLE] and match.world.resource(Bomb).live:
                    for enemy in enemies.living:
                        possible = possible_cells(side, enemy.id)
                        samples += 1
                        inside += bool(possible[tactical.cell_at(enemy.position)])
                        cells += int(possible.sum())
    return Tracking(samples, inside / max(samples, 1), cells / max(samples, 1) / int(tactical.open.sum()))


def _match(level: Level, seed: int, settings: Mapping[str, Any] | None) -> Match:
    return Match(level, {**_THREE_A_SIDE, **(settings or {}), "mode": "retake", "seed": seed})
