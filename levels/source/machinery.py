"""The plant of an ironworks, as cover and as landmarks."""

from . import palette
from .architecture import LOW
from .shape import Place, Point, Shape, Span, around, rectangle
from .stage import Stage

DUCT = (1.0, 1.25)  # metres wide and high, inside


def chimney(stage: Stage, at: Place, height: float) -> None:
    shape = Shape().turned(palette.BRICK, ((2.0, 0), (2.0, 4.2)), 8)
    shape.turned(palette.TRIM, ((2.1, 4.2), (2.1, 4.45), (1.6, 5.2)), 8)
    shape.turned(palette.BRICK, ((1.6, 5.2), (1.05, height - 1)))
    shape.turned(palette.TRIM, ((1.05, height - 1), (1.3, height - 0.6), (1.3, height)))
    stage.put("Plant/Chimney", shape.turned(palette.IRON, ((1.0, height), (1.0, height + 0.02))), at)


def furnace(stage: Stage, at: Place) -> None:
    shape = Shape().turned(palette.BUFF_BRICK, ((2.1, 0), (2.1, 3.2)), 8)
    shape.turned(palette.RUST, ((2.0, 3.2), (2.4, 5.0), (2.4, 6.2), (1.4, 11), (0.6, 12), (0.6, 14.5)))
    for radius, z in ((2.2, 3.1), (2.48, 5.0), (2.48, 6.0), (1.5, 10.8), (0.7, 14.3)):
        shape.turned(palette.IRON, ((radius, z), (radius, z + 0.25)))
    mouth = Shape().block(palette.IRON, 1.3, 0.1, (0.2, 1.7), (0, -1.95))
    mouth.block(palette.MELT, 0.9, 0.1, (0.4, 1.45), (0, -1.97))
    for yaw in (0, 90, 180, 270):
        shape.add(mouth, yaw=yaw)
    stage.put("Plant/Furnace", shape, at)


def ladle(stage: Stage, at: Place) -> None:
    shape = Shape().turned(palette.RUST, ((1.2, 0), (1.35, 2.6)))
    shape.turned(palette.IRON, ((1.42, 2.45), (1.42, 2.75))).turned(palette.IRON, ((1.3, 0.5), (1.3, 0.7)))
    stage.put("Plant/Ladle", shape.turned(palette.MELT, ((1.2, 2.75), (1.2, 2.77))), at)


def tank(stage: Stage, at: Place, radius: float = 1.3) -> None:
    shape = Shape().turned(palette.DUCT, ((radius, 0), (radius, 3.4), (0.2, 3.5 + radius)))
    for z in (0, 1.6, 3.2):
        shape.turned(palette.STEEL, ((radius + 0.03, z), (radius + 0.03, z + 0.2)))
    stage.put("Plant/Tank", shape, at)


def wagon(stage: Stage, at: Place, yaw: float = 0) -> None:
    """A covered railway wagon, along Y before it is turned."""
    y = around(0, 6.5)
    shape = Shape().block(palette.IRON, 2.2, 6.4, (0.04, 0.8)).block(palette.RUST, 2.4, 6.5, (0.8, 2.9))
    shape.loft(palette.SHEETING, [rectangle(around(0, width), y, z) for width, z in ((2.5, 2.9), (1.0, 3.3))])
    shape.block(palette.BOARDS, 2.46, 1.9, (0.85, 2.75))
    for along in (-2.1, 2.1):
        shape.beam(palette.PLINTH, (-1.17, along, 0.44), (1.17, along, 0.44), 0.8, 10)
    stage.put("Plant/Wagon", shape, at, yaw)


def ingots(stage: Stage, at: Place | Point, yaw: float = 0) -> None:
    """A stack of bars, as low cover that lasts."""
    shape, layers = Shape(), 5
    for layer in range(layers):
        paint, inset = (palette.TREAD, 0.0) if layer % 2 == 0 else (palette.IRON, 0.06)
        shape.block(paint, 2.4 - inset, 1.1 - inset, (LOW * layer / layers, LOW * (layer + 1) / layers))
    for x in (-0.7, 0.7):
        shape.block(palette.HAZARD, 0.08, 1.12, (0, LOW + 0.01), (x, 0))
    stage.put("Plant/Ingots", shape, at, yaw)


def bunker(stage: Stage, at: Place, size: Place, yaw: float = 0) -> None:
    """A bin heaped with coal, as high cover."""
    shape = Shape().block(palette.CONCRETE, *size, (0, 2.7))
    shape.block(palette.YELLOW, size[0] + 0.04, size[1] + 0.04, (2.2, 2.4))
    heap = Shape().lump(palette.COAL, (size[0] * 0.95, size[1] * 0.95, 0.7), 3)
    stage.put("Plant/Bunker", shape.add(heap, (0, 0, 2.6)), at, yaw)


def crate_row(stage: Stage, at: Place, count: int, yaw: float = 0) -> None:
    """Cases side by side, low enough to vault."""
    shape, side = Shape(), 1.0
    for number in range(count):
        x = (number - (count - 1) / 2) * side
        shape.block(palette.WOOD, side, side - 0.04, (0, side - 0.01), (x, 0))
        for edge in (-0.44, 0.44):
            shape.block(palette.TIMBER, 0.1, side, (0, side), (x + edge, 0))
    stage.put("Props/Crate row", shape, at, yaw)


def duct(stage: Stage, x: Span, y: Span, height: float) -> None:
    """Masonry that fills a plot, with a vent through it along X."""
    (width, top), middle = DUCT, sum(y) / 2
    inside = around(middle, width)
    shape = Shape().box(palette.CONCRETE, x, y, (top + 0.1, height))
    shape.box(palette.DUCT, x, y, (top, top + 0.1))
    for span in ((y[0], inside[0]), (inside[1], y[1])):
        shape.box(palette.DUCT, x, span, (0, top))
    for mouth in x:
        shape.box(palette.YELLOW, around(mouth, 0.08), around(middle, width + 0.3), (top + 0.005, top + 0.16))
        for side in (inside[0] - 0.08, inside[1] + 0.08):
            shape.block(palette.YELLOW, 0.08, 0.14, (0, top + 0.005), (mouth, side))
    stage.put("Walls/Vent", shape)
