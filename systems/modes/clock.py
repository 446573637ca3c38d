"""The rounds that have been played, and the clock of the present one."""

from dataclasses import dataclass, field

from defilade.engine.plain_data import saved_as
from defilade.systems.arena import Arena
from defilade.systems.signals import RoundEnded, RoundStarted


@saved_as("Rounds")
@dataclass(slots=True)
class Rounds:
    results: list[RoundEnded] = field(default_factory=list)
    started_at: float = 0.0
    ends_at: float = 0.0  # by the clock
    next_at: float | None = None  # during the break after a round, when the next begins
    kills_before: tuple[int, ...] = ()  # each team's, at the start of this round
    start: int | None = None  # the index of the start that this round opened with


def begin_round(arena: Arena, seconds: float) -> None:
    """Start the clock of a round that has been set up."""
    world = arena.world
    rounds = world.resource(Rounds)
    rounds.started_at, rounds.next_at, rounds.ends_at = world.time, None, world.time + seconds
    rounds.kills_before = tuple(side.state.kills for side in arena.sides)
    world.emit(RoundStarted(None, len(rounds.results) + 1))
