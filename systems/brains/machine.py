"""The basic bot as a state machine. It uses the same behaviours as the tree, but takes no part in squads."""

from defilade.components import Flank, Hold, Rush
from defilade.engine.behaviour import (
    Key,
    MachineState,
    Node,
    Selector,
    State,
    StateMachine,
    Status,
    Transition,
    Tree,
    TreeState,
)
from defilade.systems.bot import Bot
from defilade.systems.brains import conditions as asks
from defilade.systems.brains import taking_cover as cover
from defilade.systems.brains.dodging import is_near_a_grenade, stands_in_fire
from defilade.systems.brains.fighting import fight
from defilade.systems.brains.guarding import keep_watch
from defilade.systems.brains.obeying import (
    has_a_desperate_order,
    is_to_keep_quiet,
    mind_the_player,
    play_a_role,
)
from defilade.systems.brains.priority import (
    carries_a_weapon,
    fight_in_the_open,
    follow_orders,
    reflexes,
    unarmed,
)
from defilade.systems.brains.throwing import has_a_grenade_to_throw

_WOUNDED = Key("@went to cover wounded", False)


def _must_react(bot: Bot) -> Transition | None:
    """What every state asks first."""
    if (
        has_a_desperate_order(bot)
        or is_near_a_grenade(bot)
        or stands_in_fire(bot)
        or has_a_grenade_to_throw(bot)
    ):
        return Transition(React, "a grenade, or an order that cannot wait")
    return None


def _has_cover(bot: Bot) -> bool:
    wounded = bot.blackboard[_WOUNDED] = asks.is_badly_hurt(bot) and asks.looks_after_itself(bot)
    if wounded:
        return asks.uses_cover(bot) and cover.has_cover_to_hide_in(bot)
    if _has_a_role(bot) or not (asks.looks_after_itself(bot) and asks.is_armed(bot)):
        return False
    return cover.wants_cover(bot) and cover.has_cover_to_fight_from(bot)


def _has_a_role(bot: Bot) -> bool:
    return isinstance(bot.order, Hold | Flank | Rush)


def _to_cover(bot: Bot) -> Transition:
    return Transition(TakeCover, "badly hurt" if bot.blackboard[_WOUNDED] else "under fire, or reloading")


class Soldiering(State[Bot]):
    """Every state but `React` gives way to it."""

    def update(self, bot: Bot) -> Transition | None:
        return _must_react(bot) or self.act(bot)

    def act(self, bot: Bot) -> Transition | None:
        raise NotImplementedError


class RunsATree(State[Bot]):
    tree: Tree[Bot]

    def tick(self, bot: Bot) -> Status:
        return self.tree.tick(bot, bot.mind.priority, bot.now)

    def exit(self, bot: Bot) -> None:
        self.tree.interrupt(bot, bot.mind.priority)


class React(RunsATree):
    tree = Tree(reflexes)

    def update(self, bot: Bot) -> Transition | None:
        return None if self.tick(bot) else Transition(Patrol, "nothing pressing")


class Patrol(RunsATree, Soldiering):
    """Follows its order, or else does the mode's duty: in a deathmatch it patrols, hunts and searches."""

    def __init__(self, duty: Node[Bot]) -> None:
        self.tree = Tree(
            Selector(keep_watch, mind_the_player, play_a_role, fight_in_the_open, follow_orders, duty)
        )

    def act(self, bot: Bot) -> Transition | None:
        if is_to_keep_quiet(bot):
            self.tick(bot)
            return None
        if _has_cover(bot):
            return _to_cover(bot)
        if asks.is_out_of_ammunition(bot) and carries_a_weapon(bot):
            return Transition(Resupply, "out of ammunition")
        if asks.can_hit(bot, bot.threat) and asks.is_armed(bot) and not _has_a_role(bot):
            return Transition(Fight, "an enemy in sight")
        self.tick(bot)
        return None


class Fight(Soldiering):
    def act(self, bot: Bot) -> Transition | None:
        if _has_cover(bot):
            return _to_cover(bot)
        if not asks.can_hit(bot, bot.threat) or asks.is_out_of_ammunition(bot) or _has_a_role(bot):
            return Transition(Patrol, "nothing to shoot")
        wanted = bot.blackboard[_WOUNDED] or (cover.wants_cover(bot) and cover.looks_for_cover_by_sight(bot))
        if wanted and asks.uses_cover(bot) and cover.back_away(bot):
            return Transition(BackAway, "no cover to be found")
        fight(bot)
        return None


class BackAway(Soldiering):
    def act(self, bot: Bot) -> Transition | None:
        if _has_cover(bot):
            return _to_cover(bot)
        wanted = bot.blackboard[_WOUNDED] or cover.wants_cover(bot)
        return None if wanted and cover.back_away(bot) else Transition(Patrol, "out of danger")


class TakeCover(Soldiering):
    def act(self, bot: Bot) -> Transition | None:
        if not _has_cover(bot):
            return Transition(Patrol, "no need of cover, or none to be had")
        if cover.is_in_cover(bot):
            return Transition(HoldCover, "arrived")
        run = cover.flee_to_cover if bot.blackboard[_WOUNDED] else cover.take_cover
        return None if run(bot) else Transition(Patrol, "no way to the cover")


class HoldCover(Soldiering):
    def act(self, bot: Bot) -> Transition | None:
        if not (_has_cover(bot) and cover.is_in_cover(bot)):
            return Transition(TakeCover, "this cover no longer serves")
        (cover.hide if bot.blackboard[_WOUNDED] else cover.fight_from_cover)(bot)
        return None


class Resupply(RunsATree, Soldiering):
    tree = Tree(unarmed)

    def act(self, bot: Bot) -> Transition | None:
        if asks.is_armed(bot):
            return Transition(Patrol, "armed again")
        self.tick(bot)
        return None


class SoldierMachine(StateMachine[Bot]):
    def __init__(self, duty: Node[Bot], orders: Node[Bot] | None) -> None:
        super().__init__(Patrol(duty), Fight(), BackAway(), TakeCover(), HoldCover(), Resupply(), React())
        self._orders = orders and Tree(orders)

    def tick(self, agent: Bot, machine: MachineState, now: float = 0.0) -> None:
        """The mode gives its order first, as it does for a tree."""
        if self._orders:
            self._orders.tick(agent, TreeState(), now)
        super().tick(agent, machine, now)


def soldier_machine(duty: Node[Bot], orders: Node[Bot] | None = None) -> StateMachine[Bot]:
    return SoldierMachine(duty, orders)
