"""The throws that any team wants, from its bots' orders and its reports alone."""

import math

from defilade.components import NO_SPOT, Contact, Flank, Move, Use
from defilade.engine.arrays import Vec3
from defilade.engine.navigation.crowd import Progress
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_requests import request_throw
from defilade.systems.knowledge.reports import recent_reports
from defilade.systems.side import Side

_FRESH = 5.0  # seconds for which a report says where an enemy is holding
_PLACED = 3.0  # metres of error, at most
_HOLDING = 2.0  # m/s, at most
_TOO_NEAR = 7.0  # metres; a nearer enemy is fought, as it could come round the corner mid-throw
_PAST_THE_FLAMES = 10.0  # metres, so that a fire does not bar the team's own next steps
_SETTLED = 1.0  # seconds in one spot that make it a hold
_MOST_LOOKED_AT = 8  # bots of a team, in one plan
_SOON = 0.5  # seconds; after that the bot has stepped out


def ask_for_cover(side: Side) -> None:
    """Smoke, flash or burn an enemy into whose view a bot is walking, and smoke a fire on its errand."""
    holders = [
        r for r in recent_reports(side, _FRESH) if r.error < _PLACED and math.hypot(*r.velocity) < _HOLDING
    ]
    walkers = [bot for bot in side.living if is_advancing(bot)] if holders else []
    first = round(side.now * side.settings.tick_rate) % max(len(walkers), 1)
    for bot in (walkers[first:] + walkers[:first])[:_MOST_LOOKED_AT]:
        _cover_the_step(bot, min(holders, key=lambda report: bot.distance_to(report.position)))
    for bot in side.living:
        order = bot.order
        for fire in bot.memory.dangers:
            if (
                fire.effect == "fire"
                and isinstance(order, Use)
                and math.dist(fire.place, order.place) < fire.reach
            ):
                request_throw(side, "smoke", fire.place, "to put out a fire where there is work to do")


def is_advancing(bot: Bot) -> bool:
    """It is walking on under orders, with no enemy in sight, no cover to reach and no hurry."""
    order, contact = bot.order, bot.threat
    if bot.steering.progress != Progress.MOVING or bot.under_fire or (contact and contact.visible):
        return False
    is_free = bot.claim.spot == NO_SPOT and not bot.orders.pinned
    return is_free and isinstance(order, Move | Flank) and not order.urgency


def is_stepping_into_view(bot: Bot, eye: Vec3) -> bool:
    sight, height = bot.sight, bot.standing_eye_height
    return sight.sees(eye, raised(bot.steering.ahead, height)) and not sight.sees(
        eye, raised(bot.position, height)
    )


def _cover_the_step(bot: Bot, enemy: Contact) -> None:
    side, order, front = bot.side, bot.order, bot.steering.ahead
    metres = math.dist(front, enemy.position)
    if isinstance(order, Flank) and not order.go:
        return
    if not _TOO_NEAR < metres < bot.vision.range or not is_stepping_into_view(bot, enemy.eye):
        return
    if metres > _PAST_THE_FLAMES and side.now - enemy.since > _SETTLED:
        request_throw(
            side, "fire", enemy.position, "on a known hold, before stepping into its view", within=_SOON
        )
    if metres < side.settings.utility.long_sightline:
        request_throw(
            side, "flash", enemy.position, "before stepping into a known enemy's view", front, _SOON
        )
    elif not any(
        (known := mate.memory.contacts.get(enemy.enemy)) and known.visible for mate in bot.teammates
    ):
        request_throw(side, "smoke", enemy.position, "to cross a known enemy's long sightline", front, _SOON)
