"""Which of two kinds of team wins, with sides swapped so that the level favours neither."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from defilade.components import TEAMS
from defilade.engine.level import Level
from defilade.systems import Match
from defilade.tools.playtest.comparing import mean_margin


@dataclass(frozen=True, slots=True)
class Duel:
    kills: int
    conceded: int
    margin: float | None = None  # of the share, at 95%, from how it varies between seeds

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
    scores = []
    for seed in seeds:
        kills = conceded = 0
        for us, them in (TEAMS, TEAMS[::-1]):
            settings = {**(common or {}), "seed": seed, us: ours, them: theirs}
            teams = Match(level, settings).run(seconds)["teams"]
            kills, conceded = kills + teams[us]["kills"], conceded + teams[them]["kills"]
        scores.append((kills, conceded))
    ours_each, theirs_each = np.array(scores, np.int64).reshape(-1, 2).T
    duel, totals = Duel(int(ours_each.sum()), int(theirs_each.sum())), ours_each + theirs_each
    return replace(
        duel, margin=mean_margin((ours_each - duel.share * totals) / totals.mean()) if totals.any() else None
    )
