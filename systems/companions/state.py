"""Who is a companion, and what it has been told."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.plain_data import saved_as
from defilade.systems.bot import Bot
from defilade.systems.side import Side

CommandName: TypeAlias = Literal["follow", "hold", "move", "throw"]


@saved_as("Station")
@dataclass(slots=True)
class Station:
    """Where a companion has been told to be. One that has none follows."""

    place: Vec3
    watch: Vec3
    reached: bool = False


@saved_as("ThrowCommand")
@dataclass(slots=True)
class ThrowCommand:
    target: Vec3
    kind: str
    until: float
    stand: Vec3 | None = None  # where to throw from, if not from where it is
    next_try: float = NEVER


@saved_as("LastCommand")
@dataclass(frozen=True, slots=True)
class LastCommand:
    name: CommandName = "follow"
    time: float = NEVER
    place: Vec3 | None = None  # that the player pointed at


# A companion's.
STATION = Key[Station | None]("@told to stay", None)
THROW = Key[ThrowCommand | None]("@told to throw", None)
# Its team's.
LAST_COMMAND = Key("@last command", LastCommand())
FIGHT_UNTIL = Key("@fighting until", NEVER)


def player_of(side: Side) -> Bot | None:
    return next((bot for bot in side.bots if bot.soldier.player and bot.alive), None)


def companions_of(side: Side, by_default: bool) -> list[Bot]:
    """The living ones. `by_default` is for the bots on the roster whose kind does not say."""
    return [
        bot
        for bot in (*side.bots, *side.extras)
        if (by_default and bot.soldier.enlisted if bot.kind.companion is None else bot.kind.companion)
        and bot.alive
        and bot.has_mind
        and bot.has_legs
        and not bot.soldier.player
    ]
