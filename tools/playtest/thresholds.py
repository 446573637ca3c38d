"""Limits on a playtest's results, for a CI job to fail on."""

from dataclasses import dataclass

from defilade.engine.wording import counted
from defilade.tools.playtest.results import Results


@dataclass(frozen=True, slots=True)
class Thresholds:
    """None sets no limit."""

    max_win_rate: float | None = None  # a share of the rounds, for any side
    max_stuck: int | None = None  # spells, in all the matches
    min_cover_used: float | None = None  # a share of the level's cover spots
    min_first_contact: float | None = None  # seconds, the median

    def breaches(self, results: Results) -> list[str]:
        found = self._win_rate(results)
        stuck, cover, contact = results.stuck, results.cover_used, results.first_contact
        if self.max_stuck is not None and len(stuck) > self.max_stuck:
            first = f"{stuck[0]['bot']} at {stuck[0]['position']}, with seed {stuck[0]['seed']}"
            found.append(
                f"Stuck bots: {len(stuck)}, over the limit of {self.max_stuck}. The first is {first}."
            )
        if self.min_cover_used is not None and cover.share < self.min_cover_used:
            found.append(f"{cover.share:.1%} of the cover was used, under {self.min_cover_used:.1%}.")
        if self.min_first_contact is not None and contact is not None and contact < self.min_first_contact:
            found.append(f"First contact comes after {contact:g} s, under {self.min_first_contact:g} s.")
        return found

    def _win_rate(self, results: Results) -> list[str]:
        if self.max_win_rate is None:
            return []
        if not results.rounds:
            return ["No round was finished, so the win rate is unknown. Leave out --seconds, or raise it."]
        return [
            f"{team.title()} won {won.share:.1%} of {counted(won.of, 'round')}, "
            f"over the limit of {self.max_win_rate:.1%}."
            for team, won in results.balance.teams.items()
            if won.share > self.max_win_rate
        ]
