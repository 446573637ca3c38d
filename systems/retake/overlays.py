"""Debug layers for a retake: orders, holds and chokes."""

from functools import partial

import numpy as np

from defilade.engine.debug_draw import (
    GREY,
    ORANGE,
    PALETTE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    DebugDraw,
    DebugLayer,
)
from defilade.engine.vectors import raised
from defilade.systems.arena import Arena
from defilade.systems.retake.briefing import site_of

_LIFT = 0.15  # metres above the ground
_LABEL = 1.0  # metres above the ground


def add_overlays(arena: Arena) -> None:
    for name, title, draw, legend in (
        ("orders", "Retake: orders", _orders, {"a colour for each order": ORANGE, "start": WHITE}),
        ("holds", "Retake: holds", _holds, {"aggressive": VERMILION, "passive": SKY, "spare": GREY}),
        ("order_chokes", "Retake: chokes to watch", _chokes, {"choke": YELLOW, "from its holds": GREY}),
    ):
        arena.add_layer(DebugLayer(name, title, partial(draw, arena), legend))


def _orders(arena: Arena, draw: DebugDraw) -> None:
    for index, order in enumerate(site_of(arena.sides[0]).orders):
        colour, start = PALETTE[index % len(PALETTE)], order.way.point(order.start)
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
