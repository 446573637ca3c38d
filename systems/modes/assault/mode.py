"""Assault: red attacks a position that blue holds. Red is told where it is, but not where the guards are."""

from functools import cached_property
from typing import Any

import numpy as np

from defilade.components import Move
from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.behaviour import Node
from defilade.engine.vectors import yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import soldier_priorities
from defilade.systems.modes.assault.duties import attack_duty, guard_duty, post_of, post_radius
from defilade.systems.modes.assault.position import Position, found_positions, marked_positions
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.modes.spawn_points import is_free, place_in
from defilade.systems.side import Side
from defilade.systems.squad.team import squad_tree
from defilade.systems.world.spawn_areas import SpawnArea

_ROOM = 4  # cells for each defender to start on
_SLOW_WALK = 2.5  # m/s that the clock allows the attackers


class Assault(Mode):
    needs_floor = True

    def start_round(self) -> None:
        chosen = self.world.random("assault").choice(self._positions)
        self.world.set_resource(Position(chosen.centre, chosen.posts))

    def round_seconds(self) -> float:
        tactical = self.arena.built.tactical
        walk = tactical.distance(self._start, tactical.cell_at(self.world.resource(Position).centre))
        return self.arena.settings.assault.time + (walk / _SLOW_WALK if np.isfinite(walk) else 0.0)

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        if bot.team != DEFENDERS or self.arena.settings.spawn == "scattered":
            return super().spawn_point(bot)
        tactical, post = self.arena.built.tactical, post_of(bot)
        if self.world.resource(Position).posts and is_free(self.arena, bot, post):
            return post, yaw_towards(post, tuple(tactical.positions[self._start].tolist()))
        walks = tactical.distances_from(tactical.cell_at(post))
        count = max(np.count_nonzero(walks <= post_radius(bot)), _ROOM * len(bot.side.bots))
        cells = np.argsort(walks, kind="stable")[:count]
        return place_in(self.arena, bot, SpawnArea(cells)) or super().spawn_point(bot)

    def spawn_cells(self, team: int) -> Ints:
        """The guards' posts are their own secret."""
        if self.arena.sides[team].name == DEFENDERS:
            return super().spawn_cells(team)
        return self.spawn_areas[team].all_cells(self.arena.built)

    def time_up(self) -> Outcome:
        return DEFENDERS, "timeout"

    def duty(self, side: Side) -> Node[Bot]:
        return {ATTACKERS: attack_duty, DEFENDERS: guard_duty}.get(side.name) or super().duty(side)

    def objective_order(self, bot: Bot) -> Move:
        return Move(bot.side.objective(Position).centre)

    def brain(self, side: Side) -> Brain:
        """Guards share what they see, but no plan takes them from the position."""
        objective = (lambda side: side.objective(Position).centre) if side.name == ATTACKERS else None
        team = None if side.name == DEFENDERS else squad_tree(side, objective)
        return Brain(team=team, priority=soldier_priorities(self.duty(side)))

    def status(self) -> dict[str, Any]:
        return {"position": self.world.resource(Position).centre}

    @cached_property
    def _start(self) -> int:
        """The cell at the heart of red's base."""
        return int(self.spawn_areas[0].cells[0])

    @cached_property
    def _positions(self) -> list[Position]:
        level = self.arena.built
        return marked_positions(level, self._start) or found_positions(
            level, self._start, self.arena.settings
        )
