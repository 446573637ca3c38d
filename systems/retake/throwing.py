"""The throws that a site's attackers and defenders ask for. A team tree runs these before `plan_throws`."""

import math

import numpy as np

from defilade.components import Bomb, Move
from defilade.engine.behaviour import action
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_causes import is_advancing
from defilade.systems.combat.throw_requests import carries_utility, request_throw
from defilade.systems.knowledge.possible_positions import possible_cells
from defilade.systems.knowledge.reports import recent_reports
from defilade.systems.retake.assigning import ALL_AT_START, assigned
from defilade.systems.retake.briefing import Briefing, site_of
from defilade.systems.retake.defending import suspects_a_defuse
from defilade.systems.retake.planning.plan import Approach, Site
from defilade.systems.retake.planning.throws import WayThrow, way_throws
from defilade.systems.side import Side

_LEAD = {"smoke": 14.0, "flash": 8.0}  # metres before the watched place at which each is asked for
_NEARING = 45.0  # metres from its entrance within which a way's throws are worked out
_SUSPECT = 0.5  # of the places that a throw is against, in which an enemy must be possible
_FRESH = 1.5  # seconds for which a report says that an enemy is coming
_ON_THE_WAY = 5.0  # metres
_COMING = (5.0, 24.0)  # metres short of an entrance
_HEAD_START = 12.0  # metres that an enemy runs while a throw is made


@action
def cover_the_entry(side: Side) -> None:
    """Smoke a long sightline before crossing it, and flash just before going in."""
    if not (carries_utility(side) and side.enemies_left):
        return
    site, level = site_of(side), side.briefing(Briefing).level
    for bot, assignment in assigned(side):
        order = site.orders[assignment.order]
        if assignment.remaining > order.way.remaining[order.way.entry] + _NEARING or not _is_going_on(bot):
            continue
        for throw in way_throws(level, site, order, side.settings.utility.long_sightline):
            lead = _LEAD[throw.effect]
            is_next = (
                0 < assignment.remaining - throw.remaining < lead and bot.distance_to(throw.front) < lead
            )
            if is_next and _is_due(side, order, throw):
                request_throw(side, throw.effect, throw.target, throw.purpose, throw.front, within=0.5)


def _is_going_on(bot: Bot) -> bool:
    return is_advancing(bot) and isinstance(bot.order, Move) and bot.order.pace > 0


def _is_due(side: Side, order: Approach, throw: WayThrow) -> bool:
    """A flash would be over by the time that the team had gathered."""
    board, is_past_the_start = side.blackboard, throw.remaining < order.way.remaining[order.start]
    gathering = ALL_AT_START in board and not board[ALL_AT_START] and side.may("entering_together")
    if throw.effect == "flash" and is_past_the_start and gathering:
        return False
    return bool(possible_cells(side)[throw.cells].mean() >= _SUSPECT)


@action
def hold_up_the_enemy(side: Side) -> None:
    """Burn a defuse, and bar a way in that enemies are known to be coming up."""
    if not carries_utility(side):
        return
    if any(map(suspects_a_defuse, side.living)):
        request_throw(side, "fire", side.objective(Bomb).position, "an enemy is on the bomb")
    bar_ways(side, site_of(side))


def bar_ways(side: Side, site: Site) -> None:
    """With fire, or else with smoke, a little ahead of the enemy."""
    tactical = side.briefing(Briefing).tactical
    for report in recent_reports(side, _FRESH):
        cell = tactical.cell_at(report.position)
        order = min(site.orders, key=lambda order: order.way.metres_off.item(cell))
        way = order.way
        left, at_entrance = way.remaining.item(way.step_near.item(cell)), way.remaining.item(way.entry)
        if way.metres_off.item(cell) > _ON_THE_WAY or not _COMING[0] < left - at_entrance < _COMING[1]:
            continue
        place = way.point(int(np.abs(way.remaining - max(left - _HEAD_START, at_entrance)).argmin()))
        known = (
            danger
            for bot in side.living
            for danger in bot.memory.dangers
            if danger.effect in ("fire", "smoke")
        )
        if not any(math.dist(danger.place, place) < _HEAD_START for danger in known):
            reason = f"enemies are coming up {order.name}"
            _ = request_throw(side, "fire", place, reason) or request_throw(side, "smoke", place, reason)
