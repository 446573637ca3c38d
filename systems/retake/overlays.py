"""Debug layers for a retake: orders, holds, chokes, danger cells and possible enemy positions."""

from functools import partial

import numpy as np

from defilade.components import NOBODY
from defilade.engine.debug_draw import (
    BLUE,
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
from defilade.systems.overlays import shown_bots
from defilade.systems.retake.briefing import Briefing, site_of
from defilade.systems.retake.danger import ATTENTION, danger_cells
from defilade.systems.retake.tracking import POSSIBLE
from defilade.systems.side import Side

_COLOURS = (ORANGE, SKY, GREEN, PURPLE, YELLOW, BLUE, VERMILION)
_LIFT = 0.15  # metres above the ground
_LABEL = 1.0  # metres above the ground
_MOST_DOTS = 1500  # of one set; a larger one is thinned
_DOT = 0.3  # metres
_SLOTS = 3  # each enemy's dots have their own place in a cell, of this many by this many


def add_overlays(arena: Arena) -> None:
    for name, title, draw, legend in (
        ("orders", "Retake: orders", _orders, {"a colour for each order": ORANGE, "start": WHITE}),
        ("holds", "Retake: holds", _holds, {"aggressive": VERMILION, "passive": SKY, "spare": GREY}),
        ("order_chokes", "Retake: chokes to watch", _chokes, {"choke": YELLOW, "from its holds": GREY}),
        ("danger", "Retake: danger cells", _danger, {"danger cell": PURPLE, "being watched": YELLOW}),
        ("possible", "Retake: possible positions", _possible, {"one enemy": ORANGE, "not yet sensed": GREY}),
    ):
        arena.add_layer(DebugLayer(name, title, partial(draw, arena), legend))


def _orders(arena: Arena, draw: DebugDraw) -> None:
    for index, order in enumerate(site_of(arena.sides[0]).orders):
        colour, start = _COLOURS[index % len(_COLOURS)], order.way.point(order.start)
        draw.line(np.add(order.way.points, (0, 0, _LIFT)), colour)
        draw.circle(raised(start, _LIFT), 0.6, WHITE)
        draw.label(raised(start, _LABEL), order.name, colour)


def _holds(arena: Arena, draw: DebugDraw) -> None:
    for order in site_of(arena.sides[0]).orders:
        for place, colour in ((order.aggressive, VERMILION), (order.passive, SKY)):
            draw.circle(raised(place, _LIFT), 0.5, colour)
            draw.label(raised(place, _LABEL), order.name, colour)
        draw.points([raised(place, _LIFT) for place in order.spares], GREY)


def _chokes(arena: Arena, draw: DebugDraw) -> None:
    for order in site_of(arena.sides[0]).orders:
        for choke in order.chokes:
            draw.circle(raised(choke, _LIFT), 0.9, YELLOW)
        for place in (order.aggressive, order.passive):
            draw.line([raised(place, _LIFT), raised(order.chokes[0], _LIFT)], GREY)


def _danger(arena: Arena, draw: DebugDraw) -> None:
    positions = arena.built.tactical.positions
    for bot in shown_bots(arena, draw):
        draw.points(positions[danger_cells(bot)] + (0, 0, _LIFT), PURPLE, _DOT)
        attention = bot.blackboard[ATTENTION]
        if attention.point and attention.point == bot.mind.intent.watch:
            draw.line([bot.eye, attention.point], YELLOW)
            draw.points([attention.point], YELLOW)


def _possible(arena: Arena, draw: DebugDraw) -> None:
    """As the selected bot's team believes, or else the attackers."""
    selected = arena.bots.get(draw.focus or 0)
    side: Side = selected.side if selected else arena.sides[0]
    sets, tactical = side.state.workings[POSSIBLE], side.briefing(Briefing).tactical
    if sets is None:
        return
    for enemy in dict.fromkeys(each if each in sets.owners else NOBODY for each in side.enemies_left):
        slot = 0 if enemy == NOBODY else 1 + arena.bots[enemy].soldier.number % (_SLOTS**2 - 1)
        across, along = (_DOT * ((place + 1) % _SLOTS - 1) for place in divmod(slot, _SLOTS))
        cells = sets.of(enemy, side.now).nonzero()[0]
        shown = tactical.positions[cells[:: len(cells) // _MOST_DOTS + 1]] + (across, along, _LIFT)
        draw.points(shown, _COLOURS[(slot - 1) % len(_COLOURS)] if slot else GREY, _DOT)
