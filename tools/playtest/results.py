"""What one variant's matches add up to."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from defilade.components import TEAMS
from defilade.components.teams import ATTACKERS
from defilade.engine.arrays import Floats
from defilade.engine.level.checks.report import PlayerOnly
from defilade.systems.world.spawn_areas import team_sizes
from defilade.tools.playtest.examples import death_command, finding_command
from defilade.tools.playtest.exploring import explore
from defilade.tools.playtest.fighting import DeathCluster, death_clusters
from defilade.tools.playtest.findings import Finding, playtest_findings
from defilade.tools.playtest.findings.evidence import SIGNIFICANCE as SIGNIFICANCE
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.records import Burst, Death, Hold, Route
from defilade.tools.playtest.saved import PLAYTEST_FORMAT, HeatMap, heat_as_json
from defilade.tools.playtest.tallying import tally_holds, tally_routes
from defilade.tools.playtest.variant import Variant

AHEAD = "on kills, when stopped"  # the reason given to a deathmatch that was stopped before its clock ran out


@dataclass(frozen=True, slots=True)
class Failure:
    seed: int
    error: str
    traceback: str


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int
    share: float
    low: float
    high: float


def rate(count: int, of: int) -> Rate:
    """A share with Wilson's interval, which holds for few trials and for shares near 0 or 1."""
    from scipy import stats  # slow to import, and every worker imports this module

    if not of:
        return Rate(0, 0, 0.0, 0.0, 1.0)
    interval = stats.binomtest(count, of).proportion_ci(1 - SIGNIFICANCE, method="wilson")
    return Rate(count, of, count / of, float(interval.low), float(interval.high))


def evenness(*wins: int) -> float:
    """At most the chance that any of these sides, if they were equal, would win as often as the leader did.

    For two sides it is the exact, two-sided binomial test.
    """
    from scipy import stats

    return min(1.0, len(wins) * float(stats.binom.sf(max(wins) - 1, sum(wins), 1 / len(wins))))


@dataclass(frozen=True, slots=True)
class Balance:
    red: Rate
    blue: Rate
    draws: int
    p_value: float  # of so uneven a split between equal sides
    favours: str | None  # a side, if that is more than chance
    teams: dict[str, Rate] = field(default_factory=dict, hash=False)  # every side that competes

    def __post_init__(self) -> None:
        if not self.teams:
            self.teams.update(zip(TEAMS, (self.red, self.blue), strict=True))

    @classmethod
    def of(cls, rounds: list[dict[str, Any]], teams: Sequence[str] = TEAMS) -> "Balance":
        winners = [played["winner"] for played in rounds]
        wins = {team: winners.count(team) for team in teams}
        p_value = evenness(*wins.values())
        favours = max(wins, key=wins.__getitem__) if p_value < SIGNIFICANCE else None
        red, blue = (rate(winners.count(team), len(rounds)) for team in TEAMS)
        rates = {team: rate(count, len(rounds)) for team, count in wins.items()}
        return cls(red, blue, len(rounds) - sum(wins.values()), p_value, favours, rates)

    @property
    def verdict(self) -> str:
        if self.favours:
            return f"Favours {self.favours}"
        decided = sum(won.count for won in self.teams.values())
        could_tell = evenness(decided, *[0] * (len(self.teams) - 1)) < SIGNIFICANCE
        return "No bias found" if could_tell else "Too few to tell"

    def __str__(self) -> str:
        if not self.red.of:
            return "No round was finished."
        *others, last = (
            f"{team} {'won ' * (number == 0)}{r.count} ({r.share:.0%}; {r.low:.0%} to {r.high:.0%})"
            for number, (team, r) in enumerate(self.teams.items())
        )
        return f"{self.verdict}: {', '.join(others)} and {last} of {self.red.of}."


@dataclass(frozen=True, eq=False)
class Results:
    variant: Variant
    respawns: bool
    matches: dict[int, Observation]  # by seed, in order
    failures: list[Failure]
    explored: PlayerOnly | None = None  # if that was done while the matches were played

    def rounds_of(self, match: Observation) -> list[dict[str, Any]]:
        if match.rounds or not self.respawns:
            return match.rounds
        kills = {team: totals["kills"] for team, totals in match.result["teams"].items()}
        leaders = [team for team, count in kills.items() if count == max(kills.values())]
        winner = leaders[0] if len(leaders) == 1 else None
        return [{"winner": winner, "reason": AHEAD, "site": None, "seconds": match.result["seconds"]}]

    @cached_property
    def rounds(self) -> list[dict[str, Any]]:
        return [played for match in self.matches.values() for played in self.rounds_of(match)]

    @cached_property
    def teams(self) -> list[str]:
        """Those that compete: they have bots and an enemy, or have won. Red and blue make it up to two."""
        settings, winners = self.variant.settings, {played["winner"] for played in self.rounds}
        names = settings.team_names
        fighting = (team for team in names if any(settings.is_hostile(team, other) for other in names))
        competing = winners | {team for team in fighting if team_sizes(settings)[team]}
        found = [team for team in names if team in competing]
        found += [team for team in TEAMS if team not in found][: max(len(TEAMS) - len(found), 0)]
        return sorted(found, key=names.index)

    @cached_property
    def balance(self) -> Balance:
        return Balance.of(self.rounds, self.teams)

    @cached_property
    def balance_by_site(self) -> dict[str, Balance]:
        sites = sorted({played["site"] for played in self.rounds if played["site"]})
        return {site: Balance.of([p for p in self.rounds if p["site"] == site], self.teams) for site in sites}

    @cached_property
    def stuck(self) -> list[dict[str, Any]]:
        return [{"seed": seed, **spell} for seed, match in self.matches.items() for spell in match.stuck]

    @cached_property
    def deaths(self) -> list[Death]:
        return [Death(*fields) for fields in self._records("casualties")]

    @cached_property
    def bursts(self) -> list[Burst]:
        return [Burst(*fields) for fields in self._records("bursts")]

    @cached_property
    def routes(self) -> list[Route]:
        """Red's ways into each site; and in bomb rounds, blue's when it retakes one."""
        return tally_routes(self.matches)

    @cached_property
    def holds(self) -> list[Hold]:
        return tally_holds(self.matches)

    @cached_property
    def death_clusters(self) -> list[DeathCluster]:
        return death_clusters(self.variant.level, self.deaths)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.variant.level, self.variant.settings)

    @cached_property
    def player_only(self) -> PlayerOnly:
        return self.explored or explore(self.variant, len(self.matches) + len(self.failures))

    @cached_property
    def findings(self) -> list[Finding]:
        """Worst first, each with an example if any match was played."""
        return playtest_findings(self.layout, self.player_only.places, self.matches, self.deaths, self.holds)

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

    def places(self, what: HeatMap) -> Floats:
        """Rows of team, x, y, z and weight: seconds for presence, and otherwise 1."""
        if what != "presence":
            return np.pad(self._rows(what, 4), ((0, 0), (0, 1)), constant_values=1)
        team, cell, seconds = self._rows(what, 3).T
        teams = len(self.variant.settings.team_names)
        totals = np.bincount((cell * teams + team).astype(np.int64), seconds)
        visited = np.flatnonzero(totals)
        return np.column_stack(
            (visited % teams, self.variant.level.tactical.positions[visited // teams], totals[visited])
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": PLAYTEST_FORMAT,
            "level": self.variant.level.name,
            "seeds": list(self.matches),
            "matches": [match.result for match in self.matches.values()],
            "failures": [{"seed": failure.seed, "error": failure.error} for failure in self.failures],
            "balance": dataclasses.asdict(self.balance),
            "sites": {site: dataclasses.asdict(each) for site, each in self.balance_by_site.items()},
            "first_contact": self.first_contact,
            "cover": {"used": self.cover_used.count, "spots": self.cover_used.of},
            "stuck": self.stuck,
            "findings": [
                finding.as_json() | {"command": finding_command(self.variant, finding)}
                for finding in self.findings
            ],
            "death_clusters": [
                dataclasses.asdict(cluster) | {"command": death_command(self.variant, cluster.example)}
                for cluster in self.death_clusters
            ],
            "heat": heat_as_json(self.variant.level.tactical, self.places),
            **self.layout.timing_as_json(),
            "routes": [_told(route) for route in self.routes if route.team == ATTACKERS],
            "retake_routes": [_told(route) for route in self.routes if route.team != ATTACKERS],
            "holds": [dataclasses.asdict(hold) for hold in self.holds],
        }

    def _records(self, what: str) -> Iterator[list[Any]]:
        for seed, match in self.matches.items():
            for fields in getattr(match, what):
                yield [seed, *(tuple(each) if isinstance(each, list) else each for each in fields)]

    def _rows(self, what: str, width: int) -> Floats:
        parts = [np.reshape(getattr(match, what), (-1, width)) for match in self.matches.values()]
        return np.concatenate([np.empty((0, width)), *parts])


def _told(route: Route) -> dict[str, Any]:
    return {"site": route.site, "order": route.order, "rounds": route.rounds, "wins": route.wins}
