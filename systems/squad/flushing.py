"""The squad's side of a throw: whom it can spare to make one, and keeping clear until the blast."""

from defilade.components import NEVER, Hold
from defilade.systems.combat.throw_planner import is_free_to_throw
from defilade.systems.squad.squad import Squad


def spare_throwers(squad: Squad) -> None:
    """With a plan, holders in cover, once all are in place. Else anyone at leisure, once one is in cover."""
    plan = squad.state.plan
    if plan:
        in_place = plan.go_at == NEVER and all(order.settled for _, order in squad.under(Hold))
        for bot in squad.members:
            bot.orders.may_throw = in_place and isinstance(bot.order, Hold) and bot.claim.arrived
    else:
        in_cover = any(bot.claim.arrived for bot in squad.members)
        for bot in squad.members:
            bot.orders.may_throw = in_cover and is_free_to_throw(bot)


def mind_the_fuse(squad: Squad) -> None:
    """Note when a grenade that a member is throwing will burst, so that nobody is sent into it."""
    for bot in squad.members:
        if (order := bot.orders.throw) and order.arc:
            kind = bot.settings.throwable(order.kind)
            if kind.effect in ("blast", "fire"):
                squad.state.blast_at = max(order.warned_at + kind.warning, squad.now) + kind.fuse
