"""Choosing which of its weapons a bot should have in hand."""

import math

from defilade.engine.behaviour import SUCCESS, Status, action
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import rounds_for

_BETTER_SUITED = 2.0  # times nearer to its best range that another weapon must be, to be worth drawing


@action
def choose_weapon(bot: Bot) -> Status:
    has_a_choice = len(bot.inventory.weapons) > 1 and bot.may("switching_weapons")
    if has_a_choice and (best := _best_weapon(bot)) != bot.inventory.weapon:
        bot.controls.weapon = best
    return SUCCESS


def _best_weapon(bot: Bot) -> int:
    """In a fight, whichever can hit soonest. In a pause, the one for the range. At peace, the first."""
    held, contact = bot.inventory.weapon, bot.threat
    guns = [bot.settings.weapons[each.name] for each in bot.inventory.weapons]
    usable = [index for index in range(len(guns)) if any(rounds_for(bot, index))] or [held]

    def wait(index: int) -> float:
        if index == held and bot.weapon.reloading:
            return bot.weapon.ready_at - bot.now
        return guns[index].draw_time * (index != held) + guns[index].reload_time * (
            not rounds_for(bot, index)[0]
        )

    if contact is None:
        return held if held in usable and wait(held) else usable[0]  # it reloads before it puts one away
    metres = max(bot.distance_to(contact.position), 1.0)
    usable = [index for index in usable if guns[index].range >= metres] or usable
    if contact.visible:
        return min(usable, key=lambda index: (wait(index), index != held))
    if held in usable and not wait(held) and guns[held].damage * guns[held].pellets >= bot.health.maximum:
        return held  # one round of it kills, so no other suits better

    def misfit(index: int) -> float:
        return abs(math.log(metres / guns[index].best_range)) - math.log(_BETTER_SUITED) * (index == held)

    return min(
        [index for index in usable if index == held or rounds_for(bot, index)[0]] or usable, key=misfit
    )
