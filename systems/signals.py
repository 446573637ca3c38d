"""What happens in a match. Each of these is a signal, and an event in the trace."""

from dataclasses import dataclass
from typing import Any, ClassVar

from defilade.engine.arrays import Vec3
from defilade.engine.plain_data import fields_of


@dataclass(frozen=True, slots=True)
class Event:
    """Subclass it, with a `name`, to put a signal of your own in traces and recordings."""

    name: ClassVar[str] = "event"
    bot: int | None

    def fields(self) -> dict[str, Any]:
        return fields_of(self)


@dataclass(frozen=True, slots=True)
class Spawned(Event):
    name = "spawned"


@dataclass(frozen=True, slots=True)
class Spotted(Event):
    name = "spotted"
    target: int


@dataclass(frozen=True, slots=True)
class Heard(Event):
    name = "heard"
    target: int
    pos: Vec3  # where the bot takes the sound to be


@dataclass(frozen=True, slots=True)
class Shot(Event):
    name = "shot"
    start: Vec3
    end: Vec3
    victim: int | None

    def fields(self) -> dict[str, Any]:
        return {"bot": self.bot, "from": self.start, "to": self.end, "victim": self.victim}


@dataclass(frozen=True, slots=True)
class Hurt(Event):
    name = "hurt"
    attacker: int | None
    damage: float
    origin: Vec3  # of the shot or the blast


@dataclass(frozen=True, slots=True)
class Died(Event):
    name = "died"
    killer: int | None


@dataclass(frozen=True, slots=True)
class ReloadStarted(Event):
    name = "reload_started"


@dataclass(frozen=True, slots=True)
class AmmunitionTaken(Event):
    name = "ammunition_taken"
    rounds: int


@dataclass(frozen=True, slots=True)
class CoverClaimed(Event):
    name = "cover_claimed"
    spot: int
    pos: Vec3
    reason: str


@dataclass(frozen=True, slots=True)
class CalledOut(Event):
    name = "called_out"
    kind: str  # "reloading", "contact", ...
    text: str


@dataclass(frozen=True, slots=True)
class Exploded(Event):
    name = "exploded"
    pos: Vec3
    radius: float


@dataclass(frozen=True, slots=True)
class PropDestroyed(Event):
    name = "prop_destroyed"
    node: str


@dataclass(frozen=True, slots=True)
class RoundStarted(Event):
    name = "round_started"
    number: int


@dataclass(frozen=True, slots=True)
class RoundEnded(Event):
    name = "round_ended"
    winner: str | None  # None for a draw
    reason: str
