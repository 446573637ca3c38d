"""What one variant's matches add up to."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from defilade.components import TEAMS
from defilade.engine.arrays import Floats
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.statistics import SIGNIFICANCE, Rate, evenness, rate
from defilade.tools.playtest.variant import Variant

AHEAD = "on kills, when stopped"  # the reason given to a deathmatch that was stopped before its clock ran out


@dataclass(frozen=True, slots=True)
class Failure:
    seed: int
    error: str
    traceback: str


@dataclass(frozen=True, slots=True)
class Balance:
    red: Rate
    blue: Rate
    draws: int
    p_value: float  # of so uneven a split between equal sides
    favours: str | None  # a side, if that is more than chance

    @classmethod
    def of(cls, rounds: list[dict[str, Any]]) -> "Balance":
        winners = [played["winner"] for played in rounds]
        red, blue = (winners.count(team) for team in TEAMS)
        p_value = evenness(red, blue)
        favours = TEAMS[blue > red] if p_value < SIGNIFICANCE else None
        return cls(
            rate(red, len(rounds)), rate(blue, len(rounds)), len(rounds) - red - blue, p_value, favours
        )

    @property
    def verdict(self) -> str:
        if self.favours:
            return f"Favours {self.favours}"
        could_tell = evenness(self.red.count + self.blue.count, 0) < SIGNIFICANCE
        return "No bias found" if could_tell else "Too few to tell"

    def __str__(self) -> str:
        if not self.red.of:
            return "No round was finished."
        red, blue = (f"{r.count} ({r.share:.0%}; {r.low:.0%} to {r.high:.0%})" for r in (self.red, self.blue))
        return f"{self.verdict}: red won {red} and blue {blue} of {self.red.of}."


@dataclass(frozen=True, eq=False)
class Results:
    variant: Variant
    respawns: bool
    matches: dict[int, Observation]  # by seed, in order
    failures: list[Failure]

    def rounds_of(self, match: Observation) -> list[dict[str, Any]]:
        if match.rounds or not self.respawns:
            return match.rounds
        red, blue = (match.result["teams"][team]["kills"] for team in TEAMS)
        winner = None if red == blue else TEAMS[blue > red]
        return [{"winner": winner, "reason": AHEAD, "site": None, "seconds": match.result["seconds"]}]

    @cached_property
    def rounds(self) -> list[dict[str, Any]]:
        return [played for match in self.matches.values() for played in self.rounds_of(match)]

    @cached_property
    def balance(self) -> Balance:
        return Balance.of(self.rounds)

    @cached_property
    def balance_by_site(self) -> dict[str, Balance]:
        sites = sorted({played["site"] for played in self.rounds if played["site"]})
        return {site: Balance.of([p for p in self.rounds if p["site"] == site]) for site in sites}

    @cached_property
    def stuck(self) -> list[dict[str, Any]]:
        return [{"seed": seed, **spell} for seed, match in self.matches.items() for spell in match.stuck]

    @cached_property
    def first_contact(self) -> float | None:
        """The median of the seconds from a round's start to its first sighting."""
        seconds = [each for match in self.matches.values() for each in match.contact_seconds]
        return round(float(np.median(seconds)), 3) if seconds else None

    @cached_property
    def cover_seconds(self) -> Floats:
        """Spent at each of the level's cover spots."""
        spots, seconds = self._rows("cover", 2).T
        count = len(self.variant.level.cover)  # higher ids are cover that was found by sight
        return np.bincount(spots.astype(np.int64), seconds, count)[:count].astype(float)

    @property
    def cover_used(self) -> Rate:
        active = self.variant.level.cover.active
        return rate(int((active & (self.cover_seconds > 0)).sum()), int(active.sum()))

    def places(self, what: Literal["presence", "deaths", "kills", "contacts"]) -> Floats:
        """Rows of team, x, y, z and weight: seconds for presence, and otherwise 1."""
        if what != "presence":
            return np.pad(self._rows(what, 4), ((0, 0), (0, 1)), constant_values=1)
        team, cell, seconds = self._rows(what, 3).T
        totals = np.bincount((cell * 2 + team).astype(np.int64), seconds)
        visited = np.flatnonzero(totals)
        return np.column_stack(
            (visited % 2, self.variant.level.tactical.positions[visited // 2], totals[visited])
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "level": self.variant.level.name,
            "seeds": list(self.matches),
            "matches": [match.result for match in self.matches.values()],
            "failures": [{"seed": failure.seed, "error": failure.error} for failure in self.failures],
            "balance": dataclasses.asdict(self.balance),
            "sites": {site: dataclasses.asdict(each) for site, each in self.balance_by_site.items()},
            "first_contact": self.first_contact,
            "cover": {"used": self.cover_used.count, "spots": self.cover_used.of},
            "stuck": self.stuck,
        }

    def _rows(self, what: str, width: int) -> Floats:
        parts = [np.reshape(getattr(match, what), (-1, width)) for match in self.matches.values()]
        return np.concatenate([np.empty((0, width)), *parts])
