"""Doors, panes, ladders and lifts, each with the custom properties that make it work."""

from typing import Any

import bpy

from . import palette
from .architecture import DOOR_HEIGHT
from .palette import Paint
from .shape import Place, Point, Shape, around
from .stage import Stage

DECK = 0.12  # metres, the thickness of a lift's floor


def leaf(
    stage: Stage,
    name: str,
    hinge: Place,
    yaw: float,
    width: float,
    paint: Paint = palette.SHUTTER,
    **markup: Any,
) -> None:
    """A door that reaches from its hinge along X, before it is turned by `yaw`."""
    shape = Shape().box(paint, (0, width), around(0, 0.06), (0, DOOR_HEIGHT))
    for z in (0.25, 1.95):
        shape.box(palette.IRON, (0.03, width - 0.03), around(0, 0.08), (z, z + 0.12))
    shape.block(palette.YELLOW, 0.08, 0.1, (0.95, 1.25), (width - 0.18, 0))
    stage.put(f"Doors/{name}", shape, hinge, yaw, surface="door", **markup)


def pane(stage: Stage, name: str, at: Place, yaw: float, width: float) -> None:
    """Glass that fills a doorway."""
    shape = Shape().block(palette.CLEAR_GLASS, width, 0.04, (0, DOOR_HEIGHT))
    shape.block(palette.TRIM, width, 0.05, (1.0, 1.05))
    stage.put(f"Glass/{name}", shape, at, yaw, surface="glass")


def ladder(stage: Stage, name: str, foot: Point, yaw: float, height: float) -> None:
    """It is fixed to a wall that faces -Y, before it is turned by `yaw`."""
    shape = Shape()
    for x in (-0.35, 0.35):
        shape.block(palette.YELLOW, 0.06, 0.1, (0, height), (x, -0.07))
    for rung in range(1, round(height / 0.3) + 1):
        shape.block(palette.YELLOW, 0.64, 0.04, (rung * 0.3 - 0.06, rung * 0.3 - 0.02), (0, -0.08))
    stage.put(f"Ladders/{name}", shape, foot, yaw, surface="ladder")


def _platform(side: float) -> Shape:
    """Its floor is at its origin. It has sides on its east and west, and is open along Y."""
    shape = Shape().block(palette.TREAD, side, side - 0.4, (-DECK, 0))
    for y in around(0, side - 0.2):
        shape.block(palette.YELLOW, side, 0.2, (-DECK, 0), (0, y))
    edge = side / 2 - 0.04
    for x in (-edge, edge):
        shape.block(palette.CLADDING, 0.04, 2 * edge, (0, 0.97), (x, 0))
        shape.beam(palette.YELLOW, (x, -edge, 1.0), (x, edge, 1.0), 0.06)
        for y in (-edge, edge):
            shape.block(palette.YELLOW, 0.08, 0.08, (0, 1.05), (x, y))
    return shape


def hoist(stage: Stage, name: str, at: Place, side: float, top: float) -> None:
    """A lift from the ground to the height `top`, with the posts that guide it."""
    stage.marker(f"{name} top", (*at, top))
    stage.put(
        f"Lifts/{name}", _platform(side), (*at, DECK), surface="lift", to=f"{name} top", speed=2.0, wait=2.0
    )
    frame, edge, head = Shape(), side / 2 + 0.15, top + 3.4
    for x in (-edge, edge):
        frame.block(palette.STEEL, 0.2, 0.3, (0, head), (x, 0))
    stage.put("Steelwork/Hoist frame", frame.block(palette.STEEL, side + 0.7, 0.4, (head, head + 0.3)), at)


def crane(stage: Stage, name: str, start: Point, length: float, side: float, hang: float) -> None:
    """A platform that hangs `hang` below two rails, and is animated to run north along them and back."""
    shape, rails, edge = _platform(side), Shape(), side / 2 - 0.04
    for x in (-edge, edge):
        shape.block(palette.YELLOW, 0.08, 0.12, (0, hang - 0.2), (x, 0))
        shape.block(palette.IRON, 0.3, 1.0, (hang - 0.25, hang - 0.02), (x, 0))
        rails.box(palette.YELLOW, around(x, 0.2), (-side / 2 - 3, length + side / 2 + 3), (hang, hang + 0.3))
    stage.put("Steelwork/Crane rails", rails, start)
    made = stage.put(f"Lifts/{name}", shape, start, surface="lift")
    wait, ride = 2.0, round(length / 3)  # seconds
    for time, along in (
        (0, 0),
        (wait, 0),
        (wait + ride, length),
        (2 * wait + ride, length),
        (2 * (wait + ride), 0),
    ):
        made.location.y = start[1] + along
        made.keyframe_insert("location", frame=1 + time * bpy.context.scene.render.fps)
    for curve in made.animation_data.action.fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
