"""Which of two kinds of team wins, with sides swapped so that the level favours neither."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from defilade.components import TEAMS
from defilade.engine.level import Level
from defilade.systems import Match


@dataclass(frozen=True, slots=True)
class Duel:
    kills: int
    conceded: int

    @property
    def share(self) -> float:
        return self.kills / max(self.kills + self.conceded, 1)

    def __str__(self) -> str:
        return f"{self.share:.1%} of {self.kills + self.conceded} kills"


def kill_share(
    level: Level,
    ours: Mapping[str, Any],
    theirs: Mapping[str, Any],
    seeds: Iterable[int],
    seconds: float = 120.0,
    common: Mapping[str, Any] | None = None,
) -> Duel:
    """`ours` and `theirs` are team settings, such as {"cover": False}. Each seed is played both ways."""
    kills = conceded = 0
    for seed in seeds:
        for us, them in (TEAMS, TEAMS[::-1]):
            settings = {**(common or {}), "seed": seed, us: ours, them: theirs}
            teams = Match(level, settings).run(seconds)["teams"]
            kills, conceded = kills + teams[us]["kills"], conceded + teams[them]["kills"]
    return Duel(kills, conceded)
