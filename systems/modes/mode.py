"""The base of every game mode."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Node
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import deathmatch_duty, soldier_priorities
from defilade.systems.side import Side
from defilade.systems.spawn_points import SpawnArea, place_in, spawn_areas

if TYPE_CHECKING:
    from defilade.systems.match import Match

Outcome: TypeAlias = tuple[str | None, str]  # the winner, or None for a draw, and the reason


class Mode:
    """Subclass it, and name your class in `--mode module:name`.

    A mode is made afresh when a match is restored, so it keeps its state in the world's resources.
    """

    respawns: ClassVar[bool] = False  # if so, one round runs into the next with no reset

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.world = arena.world

    def install(self, match: Match) -> None:
        """Add the mode's systems and debug layers."""

    def start_round(self) -> None:
        """Set up the objective. The bots spawn next, unless they play on from the last round."""

    def round_seconds(self) -> float:
        """The length of the round that is starting; the bots have spawned."""
        return self.arena.settings.deathmatch_time

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        """A position and a yaw, or None if there is no room now."""
        return place_in(self.arena, bot, self.spawn_areas[bot.side.index])

    @cached_property
    def spawn_areas(self) -> list[SpawnArea]:
        settings = self.arena.settings
        sizes = (settings.red.bots, settings.blue.bots)
        return spawn_areas(self.arena.built, sizes, settings.spawn == "scattered")

    def outcome(self) -> Outcome | None:
        """Asked after every tick. By default, the last team standing wins."""
        red, blue = (bool(side.bots) and not side.living for side in self.arena.sides)
        if red or blue:
            return (None if red and blue else "blue" if red else "red"), "eliminated"
        return None

    def time_up(self) -> Outcome:
        return "blue", "timeout"

    def duty(self, side: Side) -> Node[Bot]:
        """What a bot of that team does when it is not fighting."""
        return deathmatch_duty

    def brain(self, side: Side) -> Brain:
        """That team's trees, unless the settings replace them."""
        return Brain(priority=soldier_priorities(self.duty(side)))

    def status(self) -> dict[str, Any]:
        """Plain data about the objective, for viewers and recordings."""
        return {}
