"""How a party can tell that an enemy is after it. No enemy's meter, aim or memory has a part in that."""

import math

from defilade.components import Awareness, Contact
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.hearing import hears, quiet_speed
from defilade.systems.signals import CalledOut


def is_found(arena: Arena, player: Bot, companions: list[Bot]) -> bool:
    """One of them hears an enemy call a contact; or, unless the player sneaks, sees one on the attack."""
    for call in arena.world.signals.this_tick(CalledOut):
        caller = arena.bots.get(call.bot or 0) if call.kind == "contact" else None
        if caller and player.side.hostile_to[caller.side.index]:
            reach = arena.settings.stealth.call_range
            if any(hears(arena, bot, caller, caller.position, reach) for bot in (player, *companions)):
                return True
    seen = (contact for bot in companions for contact in bot.threats if contact.visible)
    return not player.body.crouched and any(_is_attacking(arena, contact) for contact in seen)


def _is_attacking(arena: Arena, seen: Contact) -> bool:
    """Whether a body is a guard shows, as its kind does. A guard who has noticed nothing never runs."""
    enemy = arena.bots.get(seen.enemy)
    if enemy is None:
        return False
    is_running = math.hypot(*seen.velocity[:2]) > quiet_speed(arena.settings, enemy.shape)
    return is_running or enemy.get(Awareness) is None
