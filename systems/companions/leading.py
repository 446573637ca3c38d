"""Keeps each companion's order true to its command, the player's stance, and whether there is a fight."""

from defilade.components import Follow, Hold, Move, Urgency
from defilade.components.orders import Order
from defilade.engine.vectors import flat_distance
from defilade.systems.bot import Bot
from defilade.systems.companions.state import FIGHT_UNTIL, STATION, THROW, Station
from defilade.systems.companions.throwing import see_throw_through

_THERE = 1.0  # metres
_NEW_THREAT = 8.0  # metres that an enemy must be from the one it took cover against, for new cover


def note_the_fight(player: Bot, companions: list[Bot], *, is_found: bool) -> bool:
    """Whether there is one. `is_found` says that an enemy has been seen or heard to be after the team."""
    side, now, settings = player.side, player.now, player.settings
    was_on = now < side.blackboard[FIGHT_UNTIL]
    is_loud = player.noise.reach >= settings.stealth.alarming_noise
    has_fired = is_loud and now - player.noise.made_at < settings.senses.sound_interval
    if (
        is_found
        or has_fired
        or any(bot.under_fire or (was_on and bot.aim.engaged) for bot in (player, *companions))
    ):
        side.blackboard[FIGHT_UNTIL] = now + settings.companion.fight_lasts
    return now < side.blackboard[FIGHT_UNTIL]


def lead(player: Bot, bot: Bot, fighting: bool) -> None:
    order, station, throw = bot.order, bot.blackboard[STATION], bot.blackboard[THROW]
    if throw:
        see_throw_through(bot, throw)
    if bot.orders.pinned and order and order.commander is None:  # a script's, until the next command
        return
    if throw and throw.stand:
        wanted: Order = Move(throw.stand, reason="it needs a clear throw", urgency=Urgency.PRESSING)
    elif station:
        wanted = _at_its_station(bot, station, fighting)
    else:
        gap, is_left_behind = bot.settings.companion.gap, _is_left_behind(player, bot)
        urgency = Urgency.DESPERATE if fighting and is_left_behind else Urgency.NORMAL
        wanted = Follow(player.id, gap, "it goes with the player", aside=True, urgency=urgency)
    wanted.commander, wanted.quiet, wanted.crouch = (
        player.id,
        not fighting,
        player.body.crouched and not fighting,
    )
    if wanted != order:
        bot.give_order(wanted)


def dismiss(bot: Bot) -> None:
    """Its team has no player now, so it thinks for itself."""
    if bot.order and bot.order.commander is not None:
        bot.give_order(None)
        del bot.blackboard[STATION], bot.blackboard[THROW]


def _is_left_behind(player: Bot, bot: Bot) -> bool:
    """From when it is beyond the leash until it has made up half of that."""
    is_catching_up = isinstance(bot.order, Follow) and bot.order.urgency is Urgency.DESPERATE
    return bot.distance_to(player.position) > bot.settings.companion.leash / (1 + is_catching_up)


def _at_its_station(bot: Bot, station: Station, fighting: bool) -> Order:
    order, threat = bot.order, bot.threat
    if station.reached and isinstance(order, Move) and order.watch == station.watch:
        station.place = order.goal  # it may have made way for the player
    is_stuck = bot.blocked and bot.mind.destination == station.place
    station.reached |= bot.distance_to(station.place) < _THERE or is_stuck
    if not station.reached:
        urgency = Urgency.DESPERATE if fighting else Urgency.NORMAL
        return Move(station.place, reason="the player pointed there", urgency=urgency)
    if (
        fighting
        and isinstance(order, Hold)
        and not (threat and flat_distance(threat.eye, order.eye) > _NEW_THREAT)
    ):
        return order
    if fighting and threat:
        return Hold(station.place, threat.eye)
    return Move(
        station.place, watch=station.watch, reason="the player told it to stay", label="hold_position"
    )
