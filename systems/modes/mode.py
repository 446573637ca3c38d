"""The base of every game mode."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, TypeAlias

from defilade.components.orders import Order
from defilade.components.teams import DEFENDERS, TEAMS
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.behaviour import Node, Selector
from defilade.engine.errors import Problem
from defilade.engine.level import Level
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import deathmatch_duty, soldier_priorities
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.spawn_points import place_in
from defilade.systems.modes.starts import on_the_ground
from defilade.systems.settings import Settings
from defilade.systems.settings.starts import Start
from defilade.systems.side import Side
from defilade.systems.world.spawn_areas import SpawnArea, spawn_areas, team_sizes

Outcome: TypeAlias = tuple[str | None, str]  # the winner, or None for a draw, and the reason


class Mode:
    """Subclass it, and name your class in `--mode module:name`.

    A mode is made afresh when a match is restored, so it keeps its state in the world's resources.
    """

    respawns: ClassVar[bool] = False  # if so, one round runs into the next with no reset
    needs_floor: ClassVar[bool] = False  # if not, a scene with no floor opens with no bots

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.world = arena.world

    @classmethod
    def settings_for(cls, level: Level, settings: Settings) -> Settings:
        """The settings that a match on that level is built with."""
        return settings

    @property
    def given_start(self) -> Start | None:
        """The situation that this round opens with, with its places on the ground, if starts were given."""
        index = self.world.resource(Rounds).start
        return None if index is None else self.given_starts[index]

    @cached_property
    def given_starts(self) -> list[Start]:
        return [on_the_ground(self.arena.built, start) for start in self.arena.settings.given_starts.starts]

    def install(self, match: Any) -> None:
        """Add the mode's systems and debug layers to the `Match`."""

    def team_sizes(self) -> dict[str, int]:
        """How many bots each team has as the match is built."""
        return team_sizes(self.arena.settings)

    def problems(self) -> list[Problem]:
        """What the level or the settings lack for this mode."""
        return []

    def start_round(self) -> None:
        """Set up the objective. The bots spawn next, unless they play on from the last round."""

    def round_seconds(self) -> float:
        """The length of the round that is starting; the bots have spawned."""
        return self.arena.settings.deathmatch_time

    def break_seconds(self) -> float:
        """The time until the next round; one has just ended."""
        return self.arena.settings.round_break

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        """A position and a yaw, or None if there is no room now."""
        return place_in(self.arena, bot, self.spawn_areas[bot.side.index])

    def equip(self, bot: Bot) -> None:
        """Change what a bot carries, just after it has spawned at a round's start."""

    @cached_property
    def spawn_areas(self) -> list[SpawnArea]:
        settings = self.arena.settings
        return spawn_areas(self.arena.built, team_sizes(settings), settings.spawn == "scattered")

    def spawn_cells(self, team: int) -> Ints:
        """Where its enemies take it that a team comes to life. By default, anywhere."""
        return self.arena.built.tactical.open.nonzero()[0]

    def suspected_cells(self, team: int) -> Ints:
        """Its `spawn_cells`; or anywhere, since each team knows only its own places in a start."""
        return Mode.spawn_cells(self, team) if self.given_start else self.spawn_cells(team)

    def outcome(self) -> Outcome | None:
        """Asked after every tick. By default, the last team standing wins; of allies, the deadlier."""
        fighting = [side for side in self.arena.sides if any(side.hostile_to)]
        left = [side for side in fighting if not side.bots or side.living]
        living = [side for side in left if side.bots]
        if left == fighting or any(side.hostile_to[other.index] for side in living for other in living):
            return None
        winner = max(living or left, key=lambda side: side.state.kills, default=None)
        return winner.name if winner else None, "eliminated"

    def time_up(self) -> Outcome:
        """By default blue wins, unless more than two teams are fighting."""
        fighting = sum(any(side.hostile_to) and bool(side.bots) for side in self.arena.sides)
        return None if fighting > len(TEAMS) else DEFENDERS, "timeout"

    def is_unaware(self, side: Side) -> bool:
        """Whether that team's bots notice gradually until they are alerted, unless the settings say."""
        return False

    def has_companions(self, side: Side) -> bool:
        """Whether that team's bots follow its player and take commands, unless the settings say."""
        return False

    def duty(self, side: Side) -> Node[Bot]:
        """What a bot of that team does when it is not fighting."""
        return deathmatch_duty

    def order_tree(self, side: Side) -> Node[Bot] | None:
        """A tree that gives a bot of that team its order before each think, and then fails."""
        return None

    def objective_order(self, bot: Bot) -> Order | None:
        """The objective as a policy observes it: a `Move` or a `Use`, of a place that its team knows."""
        return None

    def brain(self, side: Side) -> Brain:
        """That team's trees, unless the settings replace them."""
        orders, priorities = self.order_tree(side), soldier_priorities(self.duty(side))
        return Brain(priority=Selector(orders, priorities) if orders else priorities)

    def status(self) -> dict[str, Any]:
        """Plain data about the objective, for viewers and recordings."""
        return {}
