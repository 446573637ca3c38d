"""Debug layers for squads and grenades."""

from collections.abc import Iterator
from functools import partial

from defilade.components import Flank, Grenades, Rush
from defilade.engine.debug_draw import (
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    DebugDraw,
    DebugLayer,
)
from defilade.engine.vectors import raised
from defilade.systems.arena import Arena
from defilade.systems.brains.membership import ROLE
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import SQUADS

_MOST_DRAWN = 8  # squads of a team
_LIFT = 0.15  # metres above the ground
_ROLES = {"flanker": YELLOW, "holder": SKY}
_RING = {"post": GREEN, "no line of fire": GREY, "target's area": ORANGE, "way out": PURPLE}


def add_squad_overlays(arena: Arena) -> None:
    for name, title, draw, legend in (
        ("ring", "Flanking ring", _rings, _RING),
        ("routes", "Flank routes", _routes, {"route": YELLOW, "going in": ORANGE, "rush": VERMILION}),
        ("staging", "Staging spots", _staging, {"on the way": WHITE, "ready": GREEN}),
        ("roles", "Squads and roles", _roles, {**_ROLES, "squad": GREY}),
        ("arcs", "Grenade arcs", _arcs, {"planned": WHITE, "thrown": ORANGE, "blast": VERMILION}),
    ):
        arena.add_layer(DebugLayer(name, title, partial(draw, arena), legend))


def _shown(arena: Arena, draw: DebugDraw) -> Iterator[Squad]:
    """In a large team, the selected bot's squad and a few that have a plan."""
    for side in arena.sides:
        squads = side.blackboard[SQUADS]
        states = squads.by_id.values() if squads else ()
        ranked = sorted(states, key=lambda state: (draw.focus not in state.members, state.plan is None))
        yield from (squad for state in ranked[:_MOST_DRAWN] if (squad := Squad(side, state)).members)


def _rings(arena: Arena, draw: DebugDraw) -> None:
    for squad in _shown(arena, draw):
        ring, plan = squad.state.ring, squad.state.plan
        if ring and plan:
            draw.circle(raised(ring.centre, _LIFT), squad.tuning.area, ORANGE)
            draw.circle(raised(ring.centre, _LIFT), squad.tuning.ring_radius, GREY)
            draw.points(ring.points[ring.posts], GREEN, 0.45)
            draw.points(ring.points[~ring.posts], GREY)
            draw.points([raised(point, 0.5) for point in plan.exits], PURPLE)


def _routes(arena: Arena, draw: DebugDraw) -> None:
    for squad in _shown(arena, draw):
        for _, order in squad.under(Flank):
            draw.line([raised(point, _LIFT) for point in order.route], YELLOW)
            draw.line([raised(order.staging, _LIFT), raised(order.post, _LIFT)], ORANGE)
            draw.circle(raised(order.post, _LIFT), 0.6, ORANGE)
        for bot, rush in squad.under(Rush):
            way = (bot.position, rush.side or rush.goal, rush.goal)
            draw.line([raised(point, _LIFT) for point in way], VERMILION)


def _staging(arena: Arena, draw: DebugDraw) -> None:
    for squad in _shown(arena, draw):
        for _, order in squad.under(Flank):
            colour = GREEN if order.ready else WHITE
            draw.circle(raised(order.staging, _LIFT), 0.8, colour)
            draw.label(raised(order.staging, 1.0), "ready" if order.ready else "staging", colour)


def _roles(arena: Arena, draw: DebugDraw) -> None:
    for squad in _shown(arena, draw):
        for bot in squad.members if len(squad.members) > 1 else ():
            draw.line([raised(squad.members[0].position, _LIFT), raised(bot.position, _LIFT)], GREY)
            if role := bot.blackboard[ROLE]:
                draw.label(raised(bot.eye, 0.9), role, _ROLES[role])


def _arcs(arena: Arena, draw: DebugDraw) -> None:
    for grenade in arena.world.resource(Grenades).flying:
        draw.line(grenade.arc, ORANGE)
        draw.circle(raised(grenade.arc[-1], _LIFT), arena.settings.throwable(grenade.kind).radius, VERMILION)
    for bot in arena.rows:
        if bot.alive and (order := bot.orders.throw) and order.arc:
            draw.line(order.arc.points, WHITE)
