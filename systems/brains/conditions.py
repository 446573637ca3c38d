"""What a priority tree asks about a bot's situation."""

from defilade.components import NO_SPOT
from defilade.engine.behaviour import Key, condition
from defilade.systems.bot import Bot

_RECOVERING = Key("recovering", False)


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
    return not (bot.weapon.loaded or bot.weapon.reserve)


@condition
def uses_cover(bot: Bot) -> bool:
    return bot.side.options.cover
