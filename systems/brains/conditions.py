"""What a priority tree asks about a bot's situation."""

from defilade.components import NO_SPOT, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key, condition
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import has_ammunition
from defilade.systems.cover.choosing import can_take_cover

_RECOVERING = Key("@recovering", False)
_DUCKED = 0.8  # seconds out of sight for which an enemy is still in a duel


@condition
def is_badly_hurt(bot: Bot) -> bool:
    """From when it falls below half health until it has recovered somewhat, so that it does not flicker."""
    health, tuning = bot.health, bot.settings.cover
    share = health.current / health.maximum
    if share >= tuning.recovered_at and share >= tuning.hurt_below:
        return False
    hurt = share < tuning.hurt_below or (bot.blackboard[_RECOVERING] and bot.claim.spot != NO_SPOT)
    bot.blackboard[_RECOVERING] = hurt
    return hurt and bot.may("hiding_when_hurt")


def is_wounded(bot: Bot) -> bool:
    return bot.health.current < bot.health.maximum * bot.settings.habits.wounded


@condition
def knows_of_enemy(bot: Bot) -> bool:
    return bot.threat is not None


@condition
def sees_enemy(bot: Bot) -> bool:
    contact = bot.threat
    return contact is not None and contact.visible


@condition
def is_under_fire(bot: Bot) -> bool:
    return bot.under_fire


@condition
def must_reload(bot: Bot) -> bool:
    weapon = bot.weapon
    return weapon.reloading or (not weapon.loaded and weapon.reserve > 0)


@condition
def is_out_of_ammunition(bot: Bot) -> bool:
    return not has_ammunition(bot)


@condition
def is_armed(bot: Bot) -> bool:
    return has_ammunition(bot)


@condition
def looks_after_itself(bot: Bot) -> bool:
    """No order is too urgent for it to take cover or fetch ammunition."""
    order = bot.orders.current
    return order is None or not order.urgency


@condition
def uses_cover(bot: Bot) -> bool:
    return can_take_cover(bot)


def can_hit(bot: Bot, contact: Contact | None) -> bool:
    """The enemy is in sight, and the bot does not take it to be behind bulletproof glass."""
    return contact is not None and (
        contact.hittable or (contact.visible and not bot.may("going_round_glass"))
    )


def declines(bot: Bot, contact: Contact | None) -> bool:
    """The enemy is too far off for a shot to be worth the bot's time, or giving its place away."""
    order = bot.orders.current
    return (
        contact is not None and order is not None and order.picks_fights and is_too_far(bot, contact.position)
    )


def _duel_range(bot: Bot) -> float:
    return bot.gun.best_range * bot.settings.habits.duel_range


def is_too_far(bot: Bot, enemy: Vec3) -> bool:
    is_challenged = bot.now - bot.nerves.shot_at < bot.settings.habits.given_away
    return bot.distance_to(enemy) > _duel_range(bot) and not is_challenged and bot.may("picking_fights")


def is_in_a_sudden_death_duel(bot: Bot) -> bool:
    """Where one head shot kills, a duel is over before any cover is reached."""
    contact, gun = bot.threat, bot.gun
    if contact is None or gun.damage * gun.head_multiplier < bot.health.maximum:
        return False
    is_on = can_hit(bot, contact) if contact.visible else bot.now - contact.seen_at < _DUCKED
    return is_on and bot.distance_to(contact.position) < _duel_range(bot) and bot.may("standing_ground")


def called_behind(bot: Bot, grace: float = 0.0) -> Contact | None:
    """The enemy that its team has warned it of, until `grace` seconds after the warning has run out."""
    memory = bot.memory
    return memory.contacts.get(memory.warned_of) if bot.now < memory.warned_until + grace else None
