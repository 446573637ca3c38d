"""Sight: a range, a field of view, and rays to several points of a body.

How hard an observer looks depends on the size of its own team, and never on who else is there to be seen.
"""

import numpy as np

from defilade.components import Body, Steering
from defilade.engine.arrays import Flags, Ints
from defilade.engine.kernels import Sighting, glimpsed_pairs, make_out, pairs_in_view
from defilade.engine.vectors import between
from defilade.systems.arena import Arena
from defilade.systems.perception.evidence import Evidence
from defilade.systems.world.anatomy import CHEST, HEAD, HEIGHTS, KNEES, SIDES

_ARM = 1.4  # times as far out as the shoulder; a shoulder alone counts only if the arm beside it shows too
_GLIMPSING_TEAM = 12  # bots; in a smaller team, a second batch of rays costs more than it saves
_CULLING_TEAM = 64  # bots; in a smaller team, finding every body's cell costs more than it saves
_BEST_FIRST = (CHEST, 2, 3, HEAD, KNEES)  # the points to aim at, where their middle cannot be hit


def see(arena: Arena) -> None:
    bodies, senses = arena.body_table, arena.settings.senses
    pairs = pairs_in_view(bodies, arena.due_rows, arena.world.time, senses.touch_range)
    if not len(pairs):
        return
    largest = max([len(side.bots) for side in arena.sides])
    if largest >= _CULLING_TEAM:
        pairs = pairs.compress(~_walled_off(arena, *pairs.T), axis=0)
    if largest >= _GLIMPSING_TEAM:
        pairs = _glimpsed(arena, pairs)
    seen = make_out(bodies, pairs, arena.sight, HEIGHTS, SIDES, _ARM, _BEST_FIRST, senses.most_tracked)
    if seen and any(gun.head_bias for gun in arena.settings.weapons.values()):
        _aim_higher(arena, seen)
    arena.world.resource(Evidence).sightings = seen or None


def _walled_off(arena: Arena, observer: Ints, other: Ints) -> Flags:
    """Whether the tactical map knows of a wall between them."""
    tactical, table = arena.level.tactical, arena.table
    cells = tactical.locator.cells_under(arena.bodies.position)
    sure = (cells >= 0) & ~table[Body.airborne] & ~table[Body.free] & table.has(Steering)
    culls = sure & (arena.bodies.team_size >= _CULLING_TEAM) & (not arena.level.physics.is_in_motion)
    walled = tactical.visibility.rules_out(cells[observer], cells[other])
    return np.asarray(walled & culls[observer] & sure[other])


def _glimpsed(arena: Arena, pairs: Ints) -> Ints:
    """Those worth a full look: near, or being aimed at, or showing the head or one other point.

    The other point changes with each look, so a distant shoulder is noticed a moment later than a head.
    """
    which = [HEAD, 1 + arena.world.tick // arena.settings.think_period % (len(HEIGHTS) - 1)]
    bodies, close, hidden = arena.body_table, arena.settings.senses.close_range, arena.sight.hidden
    return glimpsed_pairs(bodies, pairs, HEIGHTS[which], SIDES[which], close, _GLIMPSING_TEAM, hidden)


def _aim_higher(arena: Arena, seen: list[Sighting]) -> None:
    """A weapon's `head_bias` moves the aim point towards the head, if that is among the parts aimed at."""
    for each in seen:
        bot = arena.rows[each.observer]
        if each.head_is_marked and bot.may("aiming_for_the_head"):
            each.aim_point = between(each.aim_point, each.eye, bot.gun.head_bias)
