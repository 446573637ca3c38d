"""The rounds that have been played, and the clock of the present one."""

from dataclasses import dataclass, field

from defilade.engine.plain_data import saved_as
from defilade.systems.signals import RoundEnded


@saved_as("Rounds")
@dataclass(slots=True)
class Rounds:
    results: list[RoundEnded] = field(default_factory=list)
    started_at: float = 0.0
    ends_at: float = 0.0  # by the clock
    next_at: float | None = None  # during the break after a round, when the next begins
    kills_before: tuple[int, ...] = ()  # each team's, at the start of this round
    start: int | None = None  # the index of the start that this round opened with
