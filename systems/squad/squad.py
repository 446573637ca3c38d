"""One squad, as its tactics see it: its members, what they believe, and the map."""

import math
from typing import TypeVar

from defilade.components import Throw
from defilade.components.orders import Order
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Blackboard
from defilade.systems.bot import Bot
from defilade.systems.brains.membership import ROLE, Role
from defilade.systems.side import Side
from defilade.systems.squad.state import SquadState, Target
from defilade.systems.world.ground import nearest_ground

K = TypeVar("K")


class Squad:
    """A handle that is made afresh for each think. Keep what must last on its `blackboard`."""

    def __init__(self, side: Side, state: SquadState, objective: Vec3 | None = None) -> None:
        self.side, self.state = side, state
        self.objective = objective  # the position that the mode has sent it to take
        self.level, self.now, self.may = side.level, side.now, side.may
        self.tuning = side.settings.squad
        self.members = [bot for bot in map(side.bot, state.members) if bot and bot.health.alive]

    @property
    def target(self) -> Target | None:
        return self.state.target

    @property
    def enemies(self) -> int:
        """How many the members know of."""
        return self.state.enemies

    @property
    def blackboard(self) -> Blackboard:
        return self.state.blackboard

    @property
    def centre(self) -> Vec3:
        return middle_of(self.members)

    @property
    def silence(self) -> float:
        """Seconds since there was evidence of the target."""
        target = self.state.target
        return math.inf if target is None or target.briefed else self.now - target.time

    def with_role(self, role: Role) -> list[Bot]:
        return [bot for bot in self.members if bot.blackboard[ROLE] == role]

    def under(self, kind: type[K]) -> list[tuple[Bot, K]]:
        """The members that have that kind of order, each with its order."""
        return [(bot, order) for bot in self.members if isinstance(order := bot.order, kind)]

    def order(self, bot: Bot, order: Order | None) -> None:
        """It stands until it is replaced, or the squad turns to another tactic."""
        bot.give_order(order, pinned=False)

    def dismiss(self) -> None:
        for bot in self.members:
            if bot.order:
                self.order(bot, None)

    def throw(self, bot: Bot, at: Vec3) -> None:
        """Have a bot warn the others and throw a grenade, if it has one and finds a safe arc."""
        self.order(bot, Throw(at))

    def ground(self, place: Vec3) -> Vec3:
        """The nearest place to stand."""
        return nearest_ground(self.level, place)


def squad_period(side: Side) -> int:
    """Ticks between a squad's thinks. It grows for a very large team; its bots react as fast as ever."""
    tuning = side.settings.squad
    return max(round(side.settings.tick_rate / tuning.rate), math.ceil(len(side.bots) / tuning.bots_per_tick))


def middle_of(bots: list[Bot]) -> Vec3:
    xs, ys, zs = zip(*[bot.transform.position for bot in bots], strict=True)
    return sum(xs) / len(xs), sum(ys) / len(ys), sum(zs) / len(zs)
