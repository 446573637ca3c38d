"""The basic bot as a state machine. It uses the same behaviours as the tree, but takes no part in squads."""

from defilade.engine.behaviour import Key, Node, State, StateMachine, Transition, Tree
from defilade.systems.bot import Bot
from defilade.systems.brains import conditions as asks
from defilade.systems.brains import taking_cover as cover
from defilade.systems.brains.fighting import fight
from defilade.systems.brains.priority import unarmed

_WOUNDED = Key("went to cover wounded", False)


def _has_cover(bot: Bot) -> bool:
    wounded = bot.blackboard[_WOUNDED] = asks.is_badly_hurt(bot)
    if wounded:
        return asks.uses_cover(bot) and cover.has_cover_to_hide_in(bot)
    return (
        not asks.is_out_of_ammunition(bot) and cover.wants_cover(bot) and cover.has_cover_to_fight_from(bot)
    )


def _to_cover(bot: Bot) -> Transition:
    return Transition(TakeCover, "badly hurt" if bot.blackboard[_WOUNDED] else "under fire, or reloading")


class Patrol(State[Bot]):
    """Does the mode's duty: in a deathmatch it patrols, hunts and searches."""

    def __init__(self, duty: Node[Bot]) -> None:
        self.duty = Tree(duty)

    def update(self, bot: Bot) -> Transition | None:
        if _has_cover(bot):
            return _to_cover(bot)
        if asks.is_out_of_ammunition(bot):
            return Transition(Resupply, "out of ammunition")
        if asks.sees_enemy(bot):
            return Transition(Fight, "an enemy in sight")
        self.duty.tick(bot, bot.mind.priority, bot.now)
        return None

    def exit(self, bot: Bot) -> None:
        self.duty.interrupt(bot, bot.mind.priority)


class Fight(State[Bot]):
    def update(self, bot: Bot) -> Transition | None:
        if _has_cover(bot):
            return _to_cover(bot)
        if not asks.sees_enemy(bot) or asks.is_out_of_ammunition(bot):
            return Transition(Patrol, "nothing to shoot")
        wanted = bot.blackboard[_WOUNDED] or (cover.wants_cover(bot) and cover.looks_for_cover_by_sight(bot))
        if wanted and asks.uses_cover(bot) and cover.back_away(bot):
            return Transition(BackAway, "no cover to be found")
        fight(bot)
        return None


class BackAway(State[Bot]):
    def update(self, bot: Bot) -> Transition | None:
        if _has_cover(bot):
            return _to_cover(bot)
        wanted = bot.blackboard[_WOUNDED] or cover.wants_cover(bot)
        return None if wanted and cover.back_away(bot) else Transition(Patrol, "out of danger")


class TakeCover(State[Bot]):
    def update(self, bot: Bot) -> Transition | None:
        if not _has_cover(bot):
            return Transition(Patrol, "no need of cover, or none to be had")
        if cover.is_in_cover(bot):
            return Transition(HoldCover, "arrived")
        run = cover.flee_to_cover if bot.blackboard[_WOUNDED] else cover.take_cover
        return None if run(bot) else Transition(Patrol, "no way to the cover")


class HoldCover(State[Bot]):
    def update(self, bot: Bot) -> Transition | None:
        if not (_has_cover(bot) and cover.is_in_cover(bot)):
            return Transition(TakeCover, "this cover no longer serves")
        (cover.hide if bot.blackboard[_WOUNDED] else cover.fight_from_cover)(bot)
        return None


class Resupply(State[Bot]):
    tree = Tree(unarmed)

    def update(self, bot: Bot) -> Transition | None:
        return None if self.tree.tick(bot, bot.mind.priority, bot.now) else Transition(Patrol, "armed again")

    def exit(self, bot: Bot) -> None:
        self.tree.interrupt(bot, bot.mind.priority)


def soldier_machine(duty: Node[Bot]) -> StateMachine[Bot]:
    return StateMachine(Patrol(duty), Fight(), BackAway(), TakeCover(), HoldCover(), Resupply())
