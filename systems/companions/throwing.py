"""A throw on command: who makes it, and from where."""

from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, Throw
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.body_shape import GRAVITY
from defilade.engine.vectors import as_vec3, between, raised
from defilade.systems.bot import Bot
from defilade.systems.combat.arcs import find_arc
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.companions.state import THROW, ThrowCommand
from defilade.systems.cover.places import distances, near, reachable, ring_round

_RETRY = 0.5  # seconds between two searches for an arc
_RINGS = (1.3, 2.6)  # metres from the player
_EASY = 0.7  # of the longest throw
_CHEST = 1.0  # metres above the target, which is to be in view


def choose_thrower(player: Bot, companions: list[Bot], target: Vec3) -> bool:
    """One that has the kind which the player has readied comes first, and then one with an arc already."""
    carried = player.inventory.throwables
    wanted = carried[player.inventory.throwable].name if carried else ""
    offers = [(bot, name) for bot in companions for name, count in throwables_held(bot).items() if count]
    if not offers:
        companions[0].call_out("refuse", "I've nothing to throw")
        return False
    kind = wanted if any(name == wanted for _, name in offers) else offers[0][1]
    holders, spec = [bot for bot, name in offers if name == kind], player.settings.throwable(kind)
    if spec.damage and any(bot.distance_to(target) < spec.reach for bot in (player, *companions)):
        holders[0].call_out("refuse", "Too close to us")
        return False
    thrower, stand = next((bot for bot in holders if find_arc(bot, target, spec)), None), None
    if thrower is None:
        thrower = holders[0]
        stand = thrower.ask(
            _place_to_throw_from, ThrowSearch(thrower, player.position, target, kind)
        ).position
        if stand is None:
            thrower.call_out("refuse", "I have no throw")
            return False
    for bot in companions:
        del bot.blackboard[THROW]
    until = player.now + player.settings.companion.throw_time
    thrower.blackboard[THROW] = ThrowCommand(target, kind, until, stand)
    thrower.call_out("acknowledge", "On it")
    return True


def see_throw_through(bot: Bot, command: ThrowCommand) -> None:
    """Give it the `Throw` as soon as it has an arc, and again if it loses that while it stops."""
    if throw := bot.orders.throw:
        if throw.warned_at != NEVER and throw.target == command.target:
            del bot.blackboard[THROW]
    elif bot.now > command.until:
        del bot.blackboard[THROW]
        bot.call_out("refuse", "I have no throw")
    elif bot.now >= command.next_try:
        command.next_try = bot.now + _RETRY
        if find_arc(bot, command.target, bot.settings.throwable(command.kind)):
            bot.give_order(Throw(command.target, command.kind, reason="the player pointed there"))


@dataclass(slots=True)
class ThrowSearch:
    bot: Bot
    player: Vec3
    target: Vec3
    kind: str


def beside_the_player(search: ThrowSearch) -> Candidates:
    """Or, if the target is out of reach from there, as far along the way to it as is needed."""
    reach = _EASY * search.bot.settings.throwable(search.kind).speed ** 2 / GRAVITY
    distance = float(np.linalg.norm(np.subtract(search.target, search.player)))
    middle = between(search.player, search.target, max(1 - reach / max(distance, 1e-6), 0.0))
    return ring_round(search.bot.level, as_vec3(middle), _RINGS)


def clear_of_the_blast(search: ThrowSearch, places: Candidates) -> Flags:
    kind = search.bot.settings.throwable(search.kind)
    return distances(places, search.target) > kind.reach * bool(kind.damage)


@costly
def sees_the_target(search: ThrowSearch, places: Candidates) -> Flags:
    eyes = places.positions + np.array([0, 0, search.bot.standing_eye_height])
    return ~search.bot.sight.shielded(eyes, raised(search.target, _CHEST))


def close_by_the_player(search: ThrowSearch, places: Candidates) -> Floats:
    return -distances(places, search.player)


_place_to_throw_from = PositionQuery(
    beside_the_player,
    [clear_of_the_blast, sees_the_target, reachable],
    {close_by_the_player: 1, near: 0.3},
    name="a place to throw from",
)
