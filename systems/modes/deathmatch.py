"""Team deathmatch: the dead respawn, and the team with the most kills when the clock runs out wins."""

from functools import cached_property

import numpy as np

from defilade.components import Move
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import soldier_priorities
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.modes.scattering import quiet_place
from defilade.systems.modes.spawn_points import place_in
from defilade.systems.side import Side
from defilade.systems.squad.front import Bases
from defilade.systems.squad.team import squad_tree
from defilade.systems.world.spawn_areas import SpawnArea, outskirts_of


class Deathmatch(Mode):
    respawns = True

    def start_round(self) -> None:
        if self.arena.settings.spawn == "bases":
            positions = self.arena.built.tactical.positions
            self.world.set_resource(
                Bases(tuple(as_vec3(positions[area.cells[0]]) for area in self.spawn_areas))
            )

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        """At a base, never beside an enemy while there is anywhere else."""
        arena, area = self.arena, self.spawn_areas[bot.side.index]
        if arena.settings.spawn == "bases" and arena.world.tick:
            place = place_in(arena, bot, area, clear=True)
            place = place or place_in(arena, bot, self._outskirts[bot.side.index], clear=True)
            return place or super().spawn_point(bot)
        if arena.settings.spawn == "scattered" and arena.settings.spawn_leeway:
            quiet = quiet_place(arena, bot, area)
            if place := place_in(arena, bot, quiet):
                return place
        return super().spawn_point(bot)

    @cached_property
    def _outskirts(self) -> list[SpawnArea]:
        return [outskirts_of(self.arena.built, area) for area in self.spawn_areas]

    def spawn_cells(self, team: int) -> Ints:
        cells = self.spawn_areas[team].all_cells(self.arena.built)
        return np.union1d(cells, self._outskirts[team].cells) if self.arena.world.tick > 1 else cells

    def objective_order(self, bot: Bot) -> Move | None:
        """The nearest enemy base."""
        pairs = zip(bot.side.objective(Bases).places, bot.side.hostile_to, strict=False)
        base = min((place for place, is_enemy in pairs if is_enemy), key=bot.distance_to, default=None)
        return base and Move(base)

    def brain(self, side: Side) -> Brain:
        return Brain(team=squad_tree(side), priority=soldier_priorities(self.duty(side)), lulls=True)

    def outcome(self) -> Outcome | None:
        return None

    def time_up(self) -> Outcome:
        before = self.world.resource(Rounds).kills_before
        kills = {
            side.name: side.state.kills - had for side, had in zip(self.arena.sides, before, strict=False)
        }
        leaders = [name for name, count in kills.items() if count == max(kills.values())]
        return leaders[0] if len(leaders) == 1 else None, "timeout"
