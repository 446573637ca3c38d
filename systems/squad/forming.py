"""Bots band together by nearness, again after each death and respawn, and share out the roles."""

import math
from typing import get_args

from defilade.engine.settings import spelt
from defilade.systems.bot import Bot
from defilade.systems.brains.membership import BASE, RELIEF, RESTING, ROLE, SQUAD, SURROUNDED, Role
from defilade.systems.brains.recovering import needs_rest
from defilade.systems.side import Side
from defilade.systems.squad.front import Bases
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import FORCED_ROLE, Squads, SquadState

_PARTING = 2.0  # times the range at which bots join
_NEIGHBOURS = 4  # teammates whose squads a bot considers


def full_strength(side: Side) -> int:
    """So that a team of eight makes two fours, and not a five and a three."""
    count = len(side.bots)
    return math.ceil(count / math.ceil(count / side.settings.squad.size))


def takes_orders(bot: Bot) -> bool:
    is_free = not (bot.soldier.player or bot.restraints.mind or bot.orders.pinned or bot.is_off_guard)
    return is_free and bot.health.alive and bot.has_mind and bot.has_legs and bot.soldier.enlisted


def enrol(side: Side, squads: Squads, bot: Bot) -> None:
    """Put a bot in the nearest squad that has room, or else in a new one with those about it."""
    if state := _squad_with_room(side, squads, bot, 1):
        _join(bot, state)
        return
    squads.formed += 1
    state = squads.by_id[squads.formed] = SquadState(squads.formed)
    _join(bot, state)
    for mate in bot.teammates:
        free = takes_orders(mate) and mate.blackboard[SQUAD] not in squads.by_id
        near = bot.distance_to(mate.position) < side.settings.squad.join_range
        if free and near and len(state.members) < full_strength(side):
            _join(mate, state)


def call_the_roll(squad: Squad) -> None:
    """Strike off the dead, who may have respawned since, and anyone who is now too far off."""
    state, present = squad.state, []
    for bot in squad.members:
        if bot.mind.blackboard[SQUAD] == state.id:
            if takes_orders(bot):
                present.append(bot)
            else:
                _leave(bot)
    squad.members = present
    if len(present) > 1 and state.plan is None:
        centre = squad.centre
        out = [math.dist(bot.transform.position, centre) for bot in present]
        if max(out) * len(present) / (len(present) - 1) > _PARTING * squad.tuning.join_range:
            _leave(present.pop(out.index(max(out))))
    state.members = [bot.id for bot in present]
    state.fit = [bot.id for bot in present if not needs_rest(bot)]
    bases = squad.side.objective(Bases).places
    base = bases[squad.side.index] if bases else None
    for bot in present:
        bot.mind.blackboard[BASE] = base
        bot.mind.blackboard[RELIEF] = len(state.fit) > (bot.id in state.fit)


def merge(squad: Squad, squads: Squads) -> None:
    """A small squad that is not in the middle of a plan joins another that it meets."""
    count = len(squad.members)
    small = 0 < 2 * count <= full_strength(squad.side) and squad.state.plan is None
    if small and (other := _squad_with_room(squad.side, squads, squad.members[0], count)):
        for bot in squad.members:
            _leave(bot)
            _join(bot, other)
        squad.members, squad.state.members = [], []


def fill_roles(squad: Squad) -> None:
    """Half flank and half hold; an odd one holds. Bots keep their roles as far as the numbers allow."""
    members, squad.state.roles_for = squad.members, list(squad.state.members)
    forced = {bot.id: role for bot in members if (role := bot.blackboard[FORCED_ROLE])}
    free = [bot for bot in members if bot.id not in forced]
    # The quick and the healthy flank.
    free.sort(key=lambda bot: (bot.blackboard[ROLE] != "flanker", -bot.shape.run_speed, -bot.health.current))
    vacancies = len(members) // 2 - list(forced.values()).count("flanker")
    for rank, bot in enumerate(free):
        bot.blackboard[ROLE] = "flanker" if rank < vacancies else "holder" if len(members) > 1 else None
    for bot in members:
        if bot.id in forced:
            bot.blackboard[ROLE] = forced[bot.id]


def force_role(bot: Bot, role: Role) -> None:
    """For tests and scripts. It lasts for the bot's present life."""
    bot.blackboard[FORCED_ROLE] = bot.blackboard[ROLE] = spelt(get_args(Role), role, "role")


def _squad_with_room(side: Side, squads: Squads, bot: Bot, places: int) -> SquadState | None:
    for mate in bot.nearest_teammates(_NEIGHBOURS):
        if bot.distance_to(mate.position) > side.settings.squad.join_range:
            break
        state = squads.by_id.get(mate.blackboard[SQUAD])
        if state and state.id != bot.blackboard[SQUAD] and len(state.members) + places <= full_strength(side):
            return state
    return None


def _join(bot: Bot, state: SquadState) -> None:
    bot.blackboard[SQUAD] = state.id
    if bot.id not in state.members:
        state.members.append(bot.id)


def _leave(bot: Bot) -> None:
    for key in (SQUAD, ROLE, BASE, RELIEF, RESTING, SURROUNDED):
        del bot.blackboard[key]
    bot.give_order(None, pinned=False)
    bot.orders.may_throw = False
