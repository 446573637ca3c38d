"""Team deathmatch: the dead respawn, and the team with the most kills when the clock runs out wins."""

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


class Deathmatch(Mode):
    respawns = True

    def start_round(self) -> None:
        if self.arena.settings.spawn == "bases":
            positions = self.arena.built.tactical.positions
            self.world.set_resource(
                Bases(tuple(as_vec3(positions[area.cells[0]]) for area in self.spawn_areas))
            )

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        if self.arena.settings.spawn == "scattered" and self.arena.settings.spawn_leeway:
            area = quiet_place(self.arena, bot, self.spawn_areas[bot.side.index])
            if place := place_in(self.arena, bot, area):
                return place
        return super().spawn_point(bot)

    def spawn_cells(self, team: int) -> Ints:
        return self.spawn_areas[team].all_cells(self.arena.built)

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
