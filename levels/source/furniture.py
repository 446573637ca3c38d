"""What stands in an office or a warehouse, and what drives up to one."""

import random

from . import palette
from .architecture import LOW, panel
from .palette import Paint
from .shape import Place, Point, Shape, Span, around, rectangle
from .stage import Stage

PLASTIC = Paint("Plastic", "d8d9d4")
FABRIC = Paint("Fabric", "5d7486")
LAMP = Paint("Lamp", "fff6dc", glow=1.0)
SCREEN = Paint("Screen", "38c6b4", glow=0.8)
SIGNAL = Paint("Signal", "ff5a2a", glow=1.0)


def desk(stage: Stage, at: Place, yaw: float = 0) -> None:
    """Its user sits on the -Y side. The screen behind it is low cover."""
    shape = Shape().block(palette.WOOD, 2.2, 0.9, (0.7, 0.76)).block(FABRIC, 2.3, 0.1, (0, LOW), (0, 0.5))
    for x in (-0.85, 0.85):
        shape.block(PLASTIC, 0.45, 0.8, (0, 0.7), (x, 0))
    shape.block(palette.IRON, 0.6, 0.05, (0.84, 1.2), (0.1, 0.2)).block(
        palette.IRON, 0.1, 0.1, (0.76, 0.9), (0.1, 0.26)
    )
    panel(shape, SCREEN, around(0.1, 0.54), (0.87, 1.17), -0.17)
    stage.put("Furniture/Desk", shape.block(palette.IRON, 0.45, 0.16, (0.76, 0.78), (0.1, -0.15)), at, yaw)


def cabinets(stage: Stage, at: Place, count: int, yaw: float = 0, *, servers: bool = False) -> None:
    """A row of lockers, or of servers, whose fronts face -Y."""
    one = Shape().block(palette.IRON if servers else palette.CLADDING, 0.78, 0.7, (0, 2.1))
    for shelf in range(7) if servers else ():
        panel(one, palette.SHEETING, around(0, 0.66), around(0.3 + 0.26 * shelf, 0.2), 0.355)
        panel(
            one, SCREEN if shelf % 3 else SIGNAL, around(0.24, 0.06), around(0.3 + 0.26 * shelf, 0.04), 0.36
        )
    shape = Shape()
    for number in range(count):
        shape.add(one, (0.8 * (number - (count - 1) / 2), 0, 0))
    stage.put("Furniture/Cabinets", shape, at, yaw)


def console(stage: Stage, at: Place, yaw: float = 0) -> None:
    """A terminal that is worked from the -Y side."""
    shape = (
        Shape()
        .block(palette.STEEL, 1.3, 0.7, (0, 1.0))
        .block(palette.IRON, 1.3, 0.15, (1.0, 1.75), (0, 0.27))
    )
    panel(shape, palette.GLASS, around(0, 1.1), (1.12, 1.66), -0.19)
    for line, length in enumerate((0.9, 0.5, 0.7, 0.3, 0.6)):
        panel(shape, SCREEN, (-0.48, length - 0.48), around(1.57 - 0.09 * line, 0.04), -0.185)
    stage.put("Furniture/Console", shape.block(palette.YELLOW, 1.34, 0.74, (0.88, 0.94)), at, yaw)


def lamp(stage: Stage, at: Point, paint: Paint = LAMP, size: Point = (1.3, 0.3, 0.06)) -> None:
    stage.put("Furniture/Lamp", Shape().block(paint, *size[:2], (-size[2], 0)), at, solid=False)


def racking(stage: Stage, at: Place, bays: int, yaw: float = 0) -> None:
    """Loaded shelves along X. The bottom one is full, and so is high cover."""
    dice, shape, bay = random.Random(bays), Shape(), 2.4
    length = bays * bay
    for post in range(bays + 1):
        for y in (-0.6, 0.6):
            shape.block(palette.STEEL, 0.12, 0.12, (0, 4.3), (post * bay - length / 2, y))
    for z in (2.1, 4.1):
        shape.block(palette.HAZARD, length, 1.3, (z, z + 0.14))
    for number in range(bays):
        x = (number + 0.5) * bay - length / 2
        shape.block(dice.choice((palette.WOOD, palette.DUCT)), bay - 0.1, 1.1, (0, 2.0), (x, 0))
        shape.block(palette.WOOD, dice.uniform(1.2, 2), 1.0, (2.24, dice.uniform(3, 3.8)), (x, 0))
    stage.put("Furniture/Racking", shape, at, yaw)


def van(stage: Stage, at: Place, paint: Paint, yaw: float = 0) -> None:
    """It faces +Y."""
    x = around(0, 2.1)
    shape = Shape().box(paint, x, (-2.6, 2.6), (0.35, 1.3)).box(paint, x, (-2.6, 0.9), (1.3, 2.5))
    shape.loft(
        palette.GLASS, [rectangle(around(0, 2.0), (0.9, end), z) for end, z in ((2.0, 1.3), (1.4, 2.2))]
    )
    shape.box(paint, x, (0.9, 1.45), (2.2, 2.3)).box(palette.IRON, around(0, 1.7), (-2.7, 2.7), (0.05, 0.55))
    for y in (-1.6, 1.7):
        shape.beam(palette.IRON, (-1.1, y, 0.42), (1.1, y, 0.42), 0.8, 10)
    for side in (-0.75, 0.75):
        shape.block(LAMP, 0.35, 0.04, (0.85, 1.05), (side, 2.6)).block(
            SIGNAL, 0.2, 0.04, (0.9, 1.2), (side, -2.6)
        )
    for side in (-0.47, 0.47):
        panel(shape, palette.GLASS, around(side, 0.74), (1.55, 2.25), 2.61)
    panel(shape, palette.IRON, around(0, 0.04), (0.6, 2.4), 2.61)
    stage.put("Furniture/Van", shape, at, yaw)


def shutter(stage: Stage, name: str, at: Place, yaw: float, size: Span) -> None:
    """A locked door of that width and height, which slides up."""
    shape = Shape().block(palette.SHEETING, size[0], 0.12, (0.3, size[1]))
    shape.block(palette.YELLOW, size[0], 0.14, (0, 0.3))
    stage.put(f"Doors/{name}", shape, at, yaw, surface="door", slide="up", locked=True)
