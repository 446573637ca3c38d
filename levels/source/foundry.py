"""An ironworks for whole bomb rounds, with every way of getting about.

Red starts in the south and blue in the north. A is the furnace yard in the west, and B the casting hall in
the east. Each site can be reached on foot; doors, glass, ladders and lifts only add ways.
"""

import math
from collections.abc import Sequence

from . import fixtures, machinery, palette, props, sheds, steelwork
from .architecture import DOOR_HEIGHT, LOW, THICKNESS, Opening, ground, patch, stairs, wall
from .palette import Paint
from .shape import Place, Shape, Span, around, heading, rectangle
from .sheds import Plot
from .stage import Stage

UPSTAIRS = 3.6  # metres, the height of every upper floor
CANAL = -2.4  # metres, the height of its bed
TALL = 7.4  # metres, of a wall that cannot be reached from an upper floor
WHOLE = Plot((-51, 51), (-52, 52))

# The ground, by region. Sheds stand on all the rest.
YARDS: dict[str, tuple[Paint, Span, Span]] = {
    "Red Base": (palette.ASPHALT, (-9, 9), (-47, -36)),
    "West Road": (palette.ASPHALT, (-24, -9), (-41, -36)),
    "East Road": (palette.ASPHALT, (9, 26), (-47, -42)),
    "Rail Yard": (palette.GRAVEL, (-46, -24), (-45, -30)),
    "Long": (palette.GRAVEL, (-46, -39), (-30, 10)),
    "Cut": (palette.COBBLES, (-29, -25), (-30, -24)),
    "Scrap Yard": (palette.COBBLES, (-33, -21), (-24, -12)),
    "Alley": (palette.COBBLES, (-21, -9), (-24, -20)),
    "Workshop": (palette.FLOOR_TILES, (-33, -15), (-12, 0)),
    "Vent": (palette.TREAD, (-39, -33), (-10, -7)),
    "Passage": (palette.PAVING, (-15, -4), (-7, -3)),
    "Short": (palette.PAVING, (-22, -17), (0, 15)),
    "A Site": (palette.PAVING, (-46, -22), (10, 32)),
    "Gatehouse": (palette.ASPHALT, (4, 9), (-36, -26)),
    "Bottom Mid": (palette.COBBLES, (-9, 9), (-26, -18)),
    "Mid": (palette.COBBLES, (-4, 3), (-18, 14)),
    "Top Mid": (palette.COBBLES, (-9, 9), (14, 25)),
    "Coal Yard": (palette.GRAVEL, (26, 46), (-47, -32)),
    "Coal Lane": (palette.GRAVEL, (28, 34), (-32, -22)),
    "Wharf": (palette.PAVING, (28, 46), (-22, -14)),
    "Apron": (palette.PAVING, (28, 46), (-9, 0)),
    "B Main": (palette.CONCRETE, (40, 46), (0, 10)),
    "Dispatch": (palette.FLOOR_TILES, (22, 36), (0, 10)),
    "Pump Row": (palette.PAVING, (3, 14), (0, 4)),
    "Boilers": (palette.PAVING, (14, 22), (0, 15)),
    "B Site": (palette.CONCRETE, (22, 46), (10, 32)),
    "West Link": (palette.PAVING, (-16, -9), (18, 22)),
    "East Link": (palette.PAVING, (9, 16), (18, 22)),
    "A Back": (palette.ASPHALT, (-22, -16), (18, 43)),
    "B Back": (palette.ASPHALT, (16, 22), (18, 47)),
    "Spiral": (palette.PAVING, (-30, -22), (36, 43)),
    "Stairwell": (palette.CONCRETE, (25, 30), (32, 40)),
    "Back Lane": (palette.ASPHALT, (22, 43), (40, 44)),
    "Back Door": (palette.ASPHALT, (39, 43), (32, 40)),
    "West Lane": (palette.ASPHALT, (-16, -9), (36, 41)),
    "East Lane": (palette.ASPHALT, (9, 16), (42, 47)),
    "Office Lane": (palette.ASPHALT, (4, 9), (25, 36)),
    "Blue Base": (palette.ASPHALT, (-9, 9), (36, 47)),
}
CANAL_BED = Plot((3, 46), (-14, -9))
CANAL_STEPS = Plot((28, 31), (-9, -4))
UPPER_FLOORS = {
    "Heaven": Plot((-38, -22), (32, 36)),
    "North Gallery": Plot((22, 36), (29, 32)),
    "South Gallery": Plot((22, 33), (10, 13)),
}


def build() -> None:
    stage = Stage()
    _plan(stage)
    for part in (_bases, _long, _workshop, _site_a, _mid, _canal, _dispatch, _site_b, _galleries, _stairwell):
        part(stage)


def _plan(stage: Stage) -> None:
    for name, (paint, x, y) in YARDS.items():
        if name == "Apron":
            ground(stage, paint, (CANAL_STEPS.x[1], x[1]), y)
            ground(stage, paint, CANAL_STEPS.x, (CANAL_STEPS.y[1], y[1]))
        else:
            ground(stage, paint, x, y)
        stage.volume(f"region_{name}", x, y, (-0.5, 5.0 if name in ("Spiral", "Stairwell") else 3.0))
    for name, plot in UPPER_FLOORS.items():
        stage.volume(f"region_{name}", *plot, (UPSTAIRS - 0.4, UPSTAIRS + 2))
    stage.volume("region_Culvert", (3, 28), CANAL_BED.y, (CANAL - 0.5, 0.3))
    stage.volume("region_Canal", (28, 46), (CANAL_BED.y[0], CANAL_STEPS.y[1]), (CANAL - 0.5, -0.5))
    stage.volume("region_Bridge", (28, 46), CANAL_BED.y, (-0.5, 3.0))
    yards = {name: Plot(x, y) for name, (_, x, y) in YARDS.items()}
    high = [*UPPER_FLOORS.values(), yards["Spiral"], yards["Stairwell"]]
    sheds.fill(stage, WHOLE, [*yards.values(), CANAL_BED, UPPER_FLOORS["Heaven"]], high)


def _wall(stage: Stage, start: Place, end: Place, *openings: Opening, height: float = 5.2) -> None:
    """A tall one is an outer wall, with windows wherever an opening leaves room."""
    wall(stage, start, end, height, openings, paint=palette.BUFF_BRICK if height == TALL else palette.BRICK)
    if height == TALL:
        length, windows = math.dist(start, end), Shape()
        bays, window = int(length / sheds.BAY), Shape().add(sheds.high_window(), (0, -THICKNESS / 2, 4.6))
        for along in ((bay + 0.5) * length / bays for bay in range(bays)):
            if all(o.z[1] < UPSTAIRS or abs(o.along - along) > o.width / 2 + 1.2 for o in openings):
                windows.add(window, (along, 0, 0)).add(window, (along, 0, 0), 180)
        stage.put("Walls/Windows", windows, start, heading(start, end))


def _gate(along: float, width: float) -> Opening:
    return Opening(along, width, (0, 3.0), palette.STEEL)


def _doorway(along: float, width: float) -> Opening:
    return Opening(along, width, (0, DOOR_HEIGHT), palette.STEEL)


def _upper_doorway(along: float, width: float) -> Opening:
    return Opening(along, width, (UPSTAIRS, UPSTAIRS + DOOR_HEIGHT), palette.YELLOW)


def _site(stage: Stage, letter: str, at: Place, size: Sequence[float]) -> None:
    x, y = around(at[0], size[0]), around(at[1], size[1])
    lines = Shape()
    for edge in x:
        lines.face(palette.YELLOW, rectangle(around(edge, 0.2), (y[0] - 0.1, y[1] + 0.1), 0.02))
    for edge in y:
        lines.face(palette.YELLOW, rectangle((x[0] + 0.1, x[1] - 0.1), around(edge, 0.2), 0.02))
    stage.put(f"Ground/Outline {letter}", lines)
    stage.put(
        "Ground/Plate", Shape().face(palette.STEEL, rectangle(around(0, 3.2), around(0, 3.2), 0.02)), at
    )
    props.site_letter(stage, letter, at)
    stage.volume(f"site_{letter}", x, y, (-1.5, 1.5))


def _bases(stage: Stage) -> None:
    for team, colour, side, yaw in (("red", palette.RED, -1, 0), ("blue", palette.BLUE, 1, 180)):
        patch(stage, palette.COBBLES, (-6, 6), around(44.2 * side, 4.6))
        for x, y in ((-4, 43.5), (-2, 45), (0, 43.5), (2, 45), (4, 43.5)):
            stage.marker(f"spawn_{team}", (x, y * side, 0.02), yaw)
        for x in (-5, 0, 5):
            props.banner(stage, colour, (x, 46.95 * side, 2.7), yaw + 180)
        props.cypress(stage, (-7.8, 45.8 * side))
        props.container(stage, (-2, 39 * side), 90, 5.8, palette.RUST if side < 0 else palette.CONTAINER)
    _wall(stage, (4, -31), (9, -31), _gate(2.5, 3.4))
    _wall(stage, (-20, -41), (-20, -36), _gate(3.0, 3.2))
    _wall(stage, (20, -47), (20, -42), _gate(2.0, 3.2))
    props.cargo(stage, (-13.5, -39.9))
    props.crate(stage, (14, -42.8), 8)
    props.cargo(stage, (5.05, 27))
    props.cargo(stage, (-20.8, 32.5), 4)
    machinery.ingots(stage, (-16.7, 26), 90)
    machinery.tank(stage, (17.4, 32))
    props.crate(stage, (21, 37), 10)
    props.cargo(stage, (34, 42.9))


def _long(stage: Stage) -> None:
    steelwork.track(stage, (-44, -31), 52)
    steelwork.track(stage, (-41, -42.6), 17, -90)
    machinery.wagon(stage, (-32, -42.6), 90)
    props.container(stage, (-42.9, -34.8))
    machinery.ingots(stage, (-33, -35), 80)
    props.barrel(stage, (-24.8, -44.2))
    machinery.wagon(stage, (-44.7, -20))
    props.barrier(stage, (-40.7, -13))
    props.cargo(stage, (-44.9, -3.5))
    props.crate(stage, (-39.8, 3), 5)
    steelwork.pipes(stage, (-46, -10), (-39, -10), 4.7)
    _wall(stage, (-46, 10), (-39, 10), _gate(3.9, 4.6))


def _workshop(stage: Stage) -> None:
    props.container(stage, (-27.5, -18.5), 0, 5, palette.RUST)
    machinery.ingots(stage, (-22, -15.5), 90)
    props.barrel(stage, (-32.2, -23.2))
    machinery.crate_row(stage, (-15, -22), 4, 90)
    _wall(stage, (-33, -12), (-21, -12), Opening(3, 1.8, (0.9, 2.6)), _doorway(8.5, 1.5))
    fixtures.leaf(stage, "Workshop", (-25.25, -12), 0, 1.5)
    machinery.duct(stage, *YARDS["Vent"][1:], 5.6)
    _wall(stage, (-33, -5), (-26.75, -5), _doorway(3, 1.5))
    _wall(stage, (-27, -4.75), (-27, 0), _doorway(2.3, 1.8))
    fixtures.leaf(stage, "Store", (-30.75, -5), 0, 1.5, palette.RUST, locked=True)
    fixtures.pane(stage, "Store pane", (-27, -2.45), 90, 1.8)
    stage.marker("ammo", (-31, -2, 0))
    machinery.ingots(stage, (-22.5, -6.5), 90)
    props.cargo(stage, (-16.1, -10.9))
    for x in (-24, -19.5):
        steelwork.truss(stage, (x, -12, 5.3), 12, 90)
    _wall(stage, (-15, -7), (-15, -3), _gate(2, 3.0))
    _wall(stage, (-22, 0), (-17, 0), _gate(2.5, 3.2))
    props.crate(stage, (-17.8, 6.5), -5)


def _site_a(stage: Stage) -> None:
    """A yard round the furnace, with a loading dock, under a terrace that blue reaches by the spiral."""
    _site(stage, "A", (-36, 20), (12, 11))
    _wall(stage, (-22, 10), (-22, 36), _gate(2.6, 3.6), _gate(17.5, 3.6), height=TALL)
    machinery.furnace(stage, (-29.5, 20.5))
    dock = Shape().box(palette.BUFF_BRICK, (-46, -41), (25, 32), (0, 0.9))
    stage.put("Walls/Dock", dock.box(palette.CONCRETE, (-46, -40.95), (24.95, 32), (0.9, 1.0)))
    stairs(stage, (-39.2, 30.5), 90, 3.0, 1.0, 1.8)
    machinery.ingots(stage, (-42.6, 25.8, 1.0))
    machinery.wagon(stage, (-44.7, 18.5))
    machinery.ingots(stage, (-37.5, 15))
    props.cargo(stage, (-34.5, 25.4), 6)
    props.cargo(stage, (-42.4, 20.6))
    props.barrier(stage, (-30, 13.2), 75)
    props.crate(stage, (-26.5, 25.5), 12)
    props.barrel(stage, (-23, 19))
    x, y = UPPER_FLOORS["Heaven"]
    stage.put("Walls/Terrace", Shape().box(palette.BUFF_BRICK, x, y, (0, UPSTAIRS - steelwork.PLATE)))
    steelwork.deck(stage, x, y, UPSTAIRS)
    steelwork.railing(stage, (-34, 32.1), (-30, 32.1), UPSTAIRS, plated=True)
    steelwork.railing(stage, (-27.5, 32.1), (-22.3, 32.1), UPSTAIRS, plated=True)
    fixtures.ladder(stage, "To Heaven", (-35.8, 32, 0), 0, UPSTAIRS)
    steelwork.spiral(stage, (-26.5, 39.5), 2.4, UPSTAIRS, 270)
    steelwork.deck(stage, (-26.5, -24.1), (36, 39.5), UPSTAIRS)
    steelwork.railing(stage, (-24.15, 36), (-24.15, 39.45), UPSTAIRS)
    steelwork.railing(stage, (-26.2, 39.45), (-24.15, 39.45), UPSTAIRS)


def _mid(stage: Stage) -> None:
    props.barrier(stage, (-3.5, -21))
    props.cargo(stage, (3.6, -22), 5)
    machinery.tank(stage, (-2.6, -12.5))
    machinery.ingots(stage, (1.6, -3.5))
    props.cargo(stage, (-2.9, 4.5), 3)
    props.barrier(stage, (1.3, 8.5))
    steelwork.pipes(stage, (-4, -0.5), (3, -0.5), 4.7)
    _wall(stage, (-4, 14), (3, 14), _gate(4.2, 3.4))
    machinery.chimney(stage, (-1.2, 20.4), 21)
    props.crate(stage, (6.5, 15), 8)
    props.crate(stage, (9.5, 0.8), -4)
    for y in (6.5, 9.4):
        machinery.tank(stage, (15.4, y))
    steelwork.pipes(stage, (14, 8), (22, 8), 4.4)


def _canal(stage: Stage) -> None:
    """A dry canal runs from Mid, under a shed, and across red's way to B."""
    (west, east), (south, north) = CANAL_BED
    steps_x, steps_y = CANAL_STEPS
    outline = [
        (west, south), (east, south), (east, north), (steps_x[1], north), (steps_x[1], steps_y[1]),
        (steps_x[0], steps_y[1]), (steps_x[0], north), (west, north),
    ]  # fmt: skip
    shape = Shape().face(palette.COBBLES, rectangle(*CANAL_BED, CANAL))
    for a, b in zip(outline, (*outline[1:], outline[0]), strict=True):
        shape.face(palette.SANDSTONE, ((*b, CANAL), (*a, CANAL), (*a, 0), (*b, 0)))
    shape.face(palette.WATER, rectangle((9, east), around(-11.5, 0.9), CANAL + 0.01))
    stage.put("Ground/Canal", shape)
    stairs(stage, (west + 4.8, -11.5, CANAL), 90, north - south, -CANAL, 4.8)
    stairs(stage, (sum(steps_x) / 2, north, CANAL), 0, 3.0, -CANAL, steps_y[1] - north)
    sheds.shed(stage, Plot((13, 23), CANAL_BED.y), 5.4, palette.CLADDING, (), base=0.4)
    props.cargo(stage, (16, -12.9, CANAL))
    props.cargo(stage, (22, -10.1, CANAL))
    steelwork.slatted_bridge(stage, (34, 37.4), CANAL_BED.y)
    steelwork.plank(stage, 42, (south - 0.5, north + 0.5))
    fixtures.ladder(stage, "To Apron", (44.6, north, CANAL), 0, -CANAL)
    machinery.bunker(stage, (32, -38), (5, 4))
    props.barrier(stage, (27.75, -38))
    machinery.bunker(stage, (43.9, -34.1), (4, 4))
    machinery.ingots(stage, (40, -42), 20)
    props.barrier(stage, (32.3, -27))
    props.container(stage, (39.5, -19), 0, 5)
    props.crate(stage, (31, -16.2), 10)
    wall(stage, (37.6, -8.7), (40.8, -8.7), LOW, paint=palette.BRICK)
    props.cargo(stage, (37.6, -3.6), -6)
    props.barrel(stage, (45.2, -21.2))


def _dispatch(stage: Stage) -> None:
    """The room between red's two ways to B. Its glass and its hoist are two more."""
    _wall(stage, (28, 0), (36, 0), _doorway(4.5, 2.8))
    fixtures.leaf(stage, "Dispatch west", (31.1, 0), 0, 1.4)
    fixtures.leaf(stage, "Dispatch east", (33.9, 0), 180, 1.4)
    fixtures.leaf(stage, "Boilers", (22, 2.4), 90, 2.0, palette.DUCT, slide=True)
    _wall(stage, (22.25, 10), (36, 10), _upper_doorway(3.25, 2.4), _doorway(10.75, 2.0), height=TALL)
    fixtures.pane(stage, "Dispatch pane", (33, 10), 0, 2.0)
    fixtures.hoist(stage, "Hoist", (25.5, 8.4), 2.5, UPSTAIRS)
    props.cargo(stage, (32.7, 5.2))
    machinery.ingots(stage, (26.5, 0.6))
    props.crate(stage, (45.2, 4), 4)
    _wall(stage, (40, 10), (46, 10), _gate(2.6, 4.0), height=TALL)


def _site_b(stage: Stage) -> None:
    """The casting hall, which has lost its roof."""
    _site(stage, "B", (36.5, 21), (12, 11))
    _wall(stage, (22, 0), (22, 32), _doorway(3.4, 2.0), _gate(12.9, 3.2), _gate(25.5, 3.6), height=TALL)
    _wall(stage, (39, 32), (43, 32), _doorway(2, 1.5), height=TALL)
    fixtures.leaf(stage, "Back", (40.25, 32), 0, 1.5)
    for y in (14, 21, 28):
        steelwork.truss(stage, (22, y, TALL + 0.1), 24)
    machinery.ladle(stage, (32, 23.5))
    machinery.ladle(stage, (41, 18))
    machinery.ingots(stage, (35.5, 16.2))
    machinery.ingots(stage, (40.5, 25), 90)
    machinery.crate_row(stage, (27.5, 18.5), 3, 90)
    props.cargo(stage, (44.9, 27), 0)
    props.crate(stage, (37.5, 11), 6)
    props.barrel(stage, (45.2, 14))


def _galleries(stage: Stage) -> None:
    """Red's gallery and blue's face each other over the hall, and the crane runs between them."""
    for name, edge in (("South Gallery", 12.95), ("North Gallery", 29.05)):
        x, y = UPPER_FLOORS[name]
        steelwork.deck(stage, (22.25, x[1]), (max(y[0], 10.25), min(y[1], 31.75)), UPSTAIRS)
        steelwork.railing(stage, (22.3, edge), (25.9, edge), UPSTAIRS)
        steelwork.railing(stage, (29.1, edge), (x[1] - 0.05, edge), UPSTAIRS, plated=True)
        steelwork.column(stage, (29.5, edge), UPSTAIRS)
    fixtures.crane(stage, "Crane", (27.5, 14.45, UPSTAIRS), 13.1, 2.8, TALL - UPSTAIRS - 0.3)


def _stairwell(stage: Stage) -> None:
    """Three flights, the last over the first, from Back Lane up to the north gallery."""
    rise, (south, north), run = UPSTAIRS / 3, (34.6, 37.4), 2.8
    _wall(stage, (25, 40), (30, 40), Opening(1.35, 1.9, (0, 2.1), palette.STEEL), height=TALL)
    _wall(stage, (22.25, 32), (36, 32), _upper_doorway(5.25, 2.4), height=TALL)
    stage.put("Walls/Spine", Shape().box(palette.CONCRETE, around(27.5, 0.3), (south, north), (0, TALL)))
    steelwork.flight(stage, (26.175, north, 0), 180, 2.35, rise, run)
    steelwork.deck(stage, (25, 30), (32.25, south), rise)
    steelwork.flight(stage, (28.825, south, rise), 0, 2.35, rise, run)
    steelwork.deck(stage, (25, 30), (north, 39.75), 2 * rise)
    steelwork.flight(stage, (26.175, north, 2 * rise), 180, 2.35, rise, run)
    steelwork.deck(stage, (25, 30), (32.25, south), UPSTAIRS)
    steelwork.railing(stage, (27.65, south - 0.05), (30, south - 0.05), UPSTAIRS)
    stage.put(
        "Walls/Cupboard", Shape().box(palette.CONCRETE, (27.35, 30), (north, 39.75), (0, 2 * rise - 0.2))
    )
