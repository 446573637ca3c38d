"""A match with no rules of its own: what would move, shoot, hurt, heal or respawn is left to the host."""

from collections import defaultdict
from functools import partial
from typing import Any

from defilade.components import Pickups
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.damage import Wounds, calm_down
from defilade.systems.combat.grenades import let_go, throw_grenades_with
from defilade.systems.combat.weapons import cycle, work_weapons_with
from defilade.systems.hosting.commands import Commands, GrenadeThrow
from defilade.systems.hosting.mover import HostMover
from defilade.systems.modes.deathmatch import Deathmatch
from defilade.systems.modes.mode import Mode
from defilade.systems.signals import CalledOut

_ROUND = 3600.0  # seconds, for a viewer's clock; the round never ends


class Hosted(Deathmatch):
    respawns = False

    def __init__(self, arena: Arena) -> None:
        super().__init__(arena)
        self.asked: defaultdict[int, Commands] = defaultdict(
            Commands
        )  # by bot, since the host last read them

    def install(self, match: Any) -> None:
        schedule = self.world.schedule
        match.mover = HostMover(self.world)
        match.add_system(self.note_presses, "move")
        match.connect(CalledOut, lambda call: self.asked[call.bot].callouts.append(call))
        schedule.replace("work_weapons", partial(work_weapons_with, cycle))
        schedule.replace("throw_grenades", partial(throw_grenades_with, self._ask_to_throw))
        schedule.replace("apply_wounds", _drop_wounds_and_pickups)
        schedule.replace("recover", calm_down)
        schedule.remove("judge_round")

    def note_presses(self, _: World) -> None:
        for bot in self.arena.rows:
            self.asked[bot.id].take_presses(bot.controls)

    def round_seconds(self) -> float:
        return _ROUND

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        return None

    def spawn_cells(self, team: int) -> Ints:
        return Mode.spawn_cells(self, team)

    def _ask_to_throw(self, _: Arena, bot: Bot) -> None:
        self.asked[bot.id].throw = GrenadeThrow(*let_go(bot))


def _drop_wounds_and_pickups(world: World) -> None:
    """Defilade's own blasts and fires hurt nobody, and no ammunition lies about for bots to go after."""
    world.resource(Wounds).pending.clear()
    world.set_resource(Pickups())
