"""A mission: cross a guarded yard, steal a drive, survive an ambush, and leave through someone else's fight.

North is +Y. `story` holds all that happens, as markers with custom properties; the rest is scenery.
"""

from functools import partial
from typing import Any

from . import furniture, machinery, palette, props, steelwork, textures
from .architecture import DOOR_HEIGHT, LOW, Opening, ground, patch, wall
from .fixtures import leaf
from .palette import Paint
from .shape import Place, Shape, Span, around, grown, rectangle
from .sheds import Plot, fill, shed
from .stage import Stage

WHOLE = Plot((-32, 40), (-54, 72))
ALLEY = Plot((-26, -20), (-48, -34))
YARD = Plot((-26, 8), (-34, -8))
OFFICE = Plot((-26, -6), (-8, 10))
HALL = Plot((-6, 26), (0, 24))
NORTH_BAY, EAST_BAY = Plot((-6, 1), (24, 30)), Plot((26, 33), (2, 10))
DOCK = Plot((4, 34), (24, 54))
LANE = Plot((-10, 4), (43, 49))
ROAD = Plot((8, 16), (54, 67))

CEILING, ROOF, GALLERY = 3.3, 7.2, 3.0  # metres up
SHUTTER = (2.8, 2.7)  # metres wide and high
OFFICE_WALL = Paint("Office wall", "dfe3df", partial(textures.mottled, 0.008), repeat=5, glow=0.07)
CARPET = Paint("Carpet", "74828a", partial(textures.blocks, 6, 6, bond=0, joint=0.92, vary=0.04), repeat=4)
TILES = Paint(
    "Ceiling", "eeeee8", partial(textures.blocks, 4, 4, bond=0, joint=0.8, vary=0.01), repeat=3, glow=0.07
)


def build() -> None:
    stage = Stage()
    ground(stage, palette.ASPHALT, *WHOLE)
    fill(stage, WHOLE, [ALLEY, YARD, OFFICE, HALL, NORTH_BAY, EAST_BAY, DOCK, LANE, ROAD], [HALL])
    for part in (yard, office, hall, dock, story):
        part(stage)


def story(stage: Stage) -> None:
    def trigger(name: str, x: Span, y: Span, **properties: Any) -> None:
        stage.volume(f"trigger_{name}", x, y, **properties)

    def event(name: str, at: Place, **properties: Any) -> None:
        """A trigger that needs nobody in its box."""
        trigger(name, around(at[0], 1), around(at[1], 1), by="none", **properties)

    def spawn(name: str, at: Place, yaw: float, kind: str = "") -> None:
        stage.marker(f"spawn_{name}", at, yaw, kind=kind)

    def patrol(name: str, *stops: Place) -> None:
        for number, stop in enumerate(stops, 1):
            stage.marker(f"patrol_blue_{name}_{number}", stop, wait=2.5)

    at: Place
    # The yard: guards to slip past. The west side is screened for those who crouch, but for two gaps.
    spawn("player", (-23, -44), 0)
    spawn("red", (-21.5, -46), 0)
    spawn("blue_Sentry", (-9, -10), 200)
    spawn("blue_Driver", (2, -22), 80, "scout")
    spawn("blue_Rounds", (-14, -14), 180)
    patrol("Yard", (-14, -14), (-14, -27), (-4, -27), (-4, -14))
    stage.marker("Way in", (-23.3, -6.5, 1))
    event(
        "Briefing",
        (-23, -47),
        objective="Get into the relay station",
        goal="Way in",
        text="Control: Three guards in the yard. Stay low, keep left, and let the patrol pass.",
    )
    trigger(
        "Advice",
        ALLEY.x,
        (-37, -35),
        text="Control: Your pistol is silenced. One shot to the head, if you must.",
    )

    # The office: a clerk, a guard on his rounds, and the drive.
    spawn("blue_Clerk", (-12, -3.4), 180, "scout")
    spawn("blue_Watchman", (-16.3, 8), 180, "scout")
    patrol("Office", (-16.3, 8), (-16.3, 0))
    trigger(
        "Inside",
        (-25.5, -6.5),
        (-7, -2.5),
        objective="Take the drive from the server room",
        goal="Drive",
        checkpoint=True,
    )
    trigger(
        "Theft",
        (-11.2, -8.8),
        (-0.8, 0.8),
        prompt="Take the drive",
        remove="Drive",
        open="Hall shutter",
        objective="Get out through the warehouse",
        goal="Dock shutter",
        checkpoint=True,
        text="Control: That's the one. It has tripped an alarm, so go out the back. Move!",
    )

    # The warehouse: an ambush from two sides, and then a second squad.
    for at in ((30, 4), (31, 7.5)):
        spawn("blue_East", at, 90)
    for at in ((-4, 28), (-1, 28.5)):
        spawn("blue_North", at, 180, "scout")
    for at in ((19.5, 26), (22.5, 26), (25, 26.5)):
        spawn("blue_Backup", at, 180)
    stage.marker("East aisle", (16.5, 6.5))
    stage.marker("North aisle", (9, 19))
    trigger(
        "Ambush",
        (2, 5),
        HALL.y,
        after="Theft",
        lock="Hall shutter",
        objective="Survive the ambush",
        text="Control: Contacts, east and north. It's a trap! Find cover.",
    )
    for side in ("East", "North"):
        event(
            side,
            (10, 12),
            after="Ambush",
            delay=1.5,
            spawn=side,
            open=f"{side} shutter",
            send=f"{side} aisle",
        )
    event(
        "Breather",
        (10, 12),
        cleared="East, North",
        checkpoint=True,
        unlock="Hall shutter",
        text="Control: More of them at the dock door. Reload and get set.",
    )
    event(
        "Backup", (10, 12), after="Breather", delay=6, spawn="Backup", open="Dock shutter", send="North aisle"
    )
    stage.marker("ammo", (-3.8, 2))
    stage.marker("ammo", (24, 21))

    # The dock: raiders, who are nobody's friends, fight the garrison.
    for at in ((-8, 45), (-8, 47.5), (-6, 46), (-4, 47.5)):
        spawn("green_Raiders", at, -90, "scout" if at[0] < -7 else "")
    for at in ((31.5, 39), (32.5, 41), (31.5, 43)):
        spawn("blue_Garrison", at, 90)
    for at in ((30, 4), (31, 7.5)):
        spawn("blue_Pursuit", at, 90, "scout")
    stage.marker("Crossroads", (17, 43))
    stage.marker("Booth", (31.5, 52.6, 1.3))
    event(
        "Raid",
        (21, 22),
        cleared="Backup",
        spawn="Raiders, Garrison",
        send="Crossroads",
        objective="Open the gate from the booth",
        goal="Booth",
        checkpoint=True,
        text="Control: Raiders on the dock, after the same drive. Let them wear each other down.",
    )
    trigger(
        "Gate",
        (30.2, 32.8),
        (50.8, 52.4),
        after="Raid",
        prompt="Open the gate",
        open="Gate",
        spawn="Pursuit",
        send="Crossroads",
        objective="Get to the van",
        goal="Pickup",
        checkpoint=True,
        text="Control: Engine's running. They're right behind you.",
    )
    stage.marker("Pickup", (12, 60, 1))
    trigger("Exit", ROAD.x, (58.5, 61), after="Gate", win=True, text="You got away with the drive.")

    for name, plot in (("Yard", YARD), ("Office", OFFICE), ("Warehouse", HALL), ("Dock", DOCK)):
        stage.volume(f"region_{name}", *plot)


def yard(stage: Stage) -> None:
    patch(stage, palette.CONCRETE, (-19, -1), (-12, -8.3))
    _stack(stage, (-20.2, -31), 90)
    _stack(stage, (-23, -21), 0)
    props.container(stage, (-9, -20.5), 90)
    props.container(stage, (4.5, -31), 0, paint=palette.RUST)
    for at in ((-20.4, -25.2), (-20.4, -16.8), (-20.4, -11.6)):
        props.barrier(stage, at, 90)
    props.barrier(stage, (-6, -12.6))
    furniture.van(stage, (4.6, -21), furniture.PLASTIC, 8)
    for at in ((2.6, -18.6), (3.3, -17.6), (-6.8, -9.2)):
        props.barrel(stage, at)
    props.cargo(stage, (-11.5, -32), 12)
    props.cargo(stage, (5.5, -11), -8)
    for at, yaw in (((-25, -40), 10), ((-17.2, -21), 5), ((-1, -31), 0)):
        props.crate(stage, at, yaw)
    machinery.ingots(stage, (0, -15), 80)
    steelwork.pipes(stage, (-26, -39), (-20, -39), 4.8)
    steelwork.pipes(stage, (-26, -42), (-20, -42), 4.6)
    _mast(stage, (-16, 1), 7.4)


def office(stage: Stage) -> None:
    at: Place
    (west, east), (south, north) = OFFICE
    stage.put("Ground/Carpet", Shape().face(CARPET, rectangle(*OFFICE, 0.01)))
    stage.put("Walls/Ceiling", Shape().box(TILES, *OFFICE, (CEILING - 0.2, CEILING)))
    shed(stage, Plot((west, east - 0.3), (south - 0.3, north)), 7.4, palette.CREAM, [HALL], base=CEILING)
    inner = partial(wall, stage, height=CEILING, paint=OFFICE_WALL)
    inner((west, south), (east, south), openings=[_doorway(2.7), _doorway(14.7), _window(11), _window(18)])
    inner((west, north), (west, south))
    inner((west, north), (east, north))
    inner((east - 0.3, south), (east - 0.3, north), openings=[_bay(14)])
    inner((-19, south), (-19, -2))
    inner((west, -2), (east - 0.3, -2), openings=[_doorway(2.2, 1.8), _doorway(9, 1.8)])
    inner((-14, -2), (-14, north), openings=[_window(3), _window(5.8), _doorway(10.4)])
    leaf(stage, "Side door", (-24, south), 0, 1.4)
    leaf(stage, "Front door", (-12, south), 0, 1.4)
    leaf(stage, "Server door", (-14, 9.1), -90, 1.4)
    for at, yaw in (((-15, south), 0), ((-8, south), 0), ((-14, 1), 90), ((-14, 3.8), 90)):
        stage.put(
            "Glass/Window", Shape().block(palette.CLEAR_GLASS, 2, 0.04, (LOW, 2.4)), at, yaw, surface="glass"
        )
    furniture.desk(stage, (-12, -4.6), 180)
    for at, yaw in (
        ((-18.6, 1.2), -90),
        ((-18.6, 3.6), -90),
        ((-22.4, 4.6), 90),
        ((-22.4, 2.2), 90),
        ((-21, 8.9), 0),
    ):
        furniture.desk(stage, at, yaw)
    furniture.cabinets(stage, (-19.65, -5), 5, -90)
    furniture.cabinets(stage, (-7, -5), 4, -90)
    furniture.cabinets(stage, (-10.6, 3.2), 4, 0, servers=True)
    furniture.cabinets(stage, (-10.6, 3.9), 4, 180, servers=True)
    furniture.cabinets(stage, (-9.5, 9.35), 6, 0, servers=True)
    furniture.cabinets(stage, (-6.95, 1), 5, -90, servers=True)
    furniture.console(stage, (-10, -1.3), 180)
    drive = (
        Shape().block(palette.IRON, 0.32, 0.22, (0, 0.09)).block(furniture.SIGNAL, 0.33, 0.23, (0.03, 0.06))
    )
    stage.put("Furniture/Drive", drive, (-10, -1.15, 1), solid=False)
    for x in (-22.5, -16.5, -10):
        for y in (-5, 1, 6.5):
            furniture.lamp(stage, (x, y, CEILING - 0.2))


def hall(stage: Stage) -> None:
    at: Place
    x: float
    (west, east), (south, north) = HALL
    stage.put("Ground/Floor", Shape().face(palette.CONCRETE, rectangle(*HALL, 0.01)))
    outer = partial(wall, stage, height=ROOF, paint=palette.CLADDING)
    outer((west + 0.2, south), (west + 0.2, north), openings=[_bay(6)])
    outer((west, south), (east, south))
    outer((east, south), (east, north), openings=[_bay(6)])
    outer((west, north), (east, north), openings=[_bay(3.5), _bay(27)])
    for name, at, yaw in (
        ("Hall", (west, 6), 90),
        ("East", (east, 6), 90),
        ("North", (-2.5, north), 0),
        ("Dock", (21, north), 0),
    ):
        furniture.shutter(stage, f"{name} shutter", at, yaw, SHUTTER)
        furniture.lamp(
            stage, (at[0], at[1], 3.3), furniture.SIGNAL, (1.2, 0.4, 0.2) if yaw else (0.4, 0.8, 0.2)
        )
    for x in range(-6, 26, 8):  # the gaps between the sheets let the sun in
        stage.put(
            "Walls/Roof",
            Shape().box(palette.SHEETING, (0, 5), grown(HALL.y, 0.3), (ROOF, ROOF + 0.15)),
            (x, 0),
        )
        stage.put(
            "Steelwork/Beam",
            Shape().box(palette.STEEL, around(0, 0.3), HALL.y, (ROOF - 0.6, ROOF)),
            (x + 5, 0),
        )
        steelwork.column(stage, (x + 5, 12), ROOF)
    steelwork.deck(stage, (7, 16), (20.4, 23.7), GALLERY)
    steelwork.flight(stage, (2, 22.6, 0), -90, 1.8, GALLERY, 5)
    steelwork.railing(stage, (7, 20.45), (16, 20.45), GALLERY, plated=True)
    steelwork.railing(stage, (15.95, 20.45), (15.95, 23.7), GALLERY)
    for x in (7.2, 15.8):
        steelwork.column(stage, (x, 20.6), GALLERY)
    furniture.racking(stage, (0.5, 15.5), 3, 0)
    furniture.racking(stage, (11.5, 7), 2, 90)
    furniture.racking(stage, (12.5, 13.9), 2, 0)
    furniture.racking(stage, (19.5, 10), 3, 90)
    for at, yaw in (((6.8, 5.5), 90), ((5.5, 11), 30), ((1, 9), 0), ((16, 3), 80), ((21.5, 18), 0)):
        machinery.ingots(stage, at, yaw)
    for at, yaw in (((1, 3), 15), ((8.6, 12.8), 0), ((15.5, 11), 20), ((22.6, 3), -10), ((4, 19), 5)):
        props.crate(stage, at, yaw)
    props.cargo(stage, (-4, 11.5), 0)
    for at in ((23.8, 8.6), (18, 21.8), (0.4, 21.6)):
        props.barrel(stage, at)


def dock(stage: Stage) -> None:
    at: Place
    _stack(stage, (20.5, 30.5), 0, 8)
    _stack(stage, (28.6, 41), 90, 8)
    _stack(stage, (11, 35), 20)
    _stack(stage, (21, 49.5), 0)
    steelwork.track(stage, (6.5, 24.3), 18)
    machinery.wagon(stage, (6.5, 29))
    machinery.tank(stage, (31.8, 26.5))
    for at, yaw in (((9, 44.5), 90), ((23.5, 42), 90), ((17, 37), 0), ((30.5, 33), 0), ((12, 50), 0)):
        props.barrier(stage, at, yaw)
    for at, yaw in (((15, 46), 15), ((24.5, 36), -10)):
        props.cargo(stage, at, yaw)
    for at, yaw in (((20, 44.5), 0), ((12.5, 41), 35), ((26.5, 46.5), 10)):
        props.crate(stage, at, yaw)
    for at in ((21.3, 39.5), (6, 50), (13.8, 37.8)):
        props.barrel(stage, at)
    booth = partial(wall, stage, height=2.9, paint=palette.BUFF_BRICK)
    booth((29, 49), (34, 49), openings=[_doorway(3, 1.8)])
    booth((29, 49), (29, 54), openings=[_window(2.5)])
    stage.put("Walls/Booth roof", Shape().box(palette.SHEETING, (28.5, 34), (48.5, 54), (2.9, 3.1)))
    furniture.console(stage, (31.5, 53))
    furniture.lamp(stage, (31.5, 51.5, 2.9))
    wall(stage, (8, 54), (16, 54), 7, [Opening(4, 4.4, (0, 3.2), palette.YELLOW)], paint=palette.CONCRETE)
    furniture.shutter(stage, "Gate", (12, 54), 0, (4.4, 3.2))
    furniture.van(stage, (12, 63.8), palette.STEEL)


def _stack(stage: Stage, at: Place, yaw: float, length: float = 6.0) -> None:
    """Two containers, since a player could jump onto one from the cover beside it."""
    props.container(stage, at, yaw, length, palette.RUST)
    props.container(stage, (*at, 2.9), yaw, length)


def _mast(stage: Stage, at: Place, base: float) -> None:
    """The relay's aerial, as a landmark."""
    shape = (
        Shape()
        .turned(palette.DUCT, ((0.5, 0), (0.12, 14)), 4)
        .turned(furniture.SIGNAL, ((0.2, 14), (0.2, 14.4)), 6)
    )
    for z, yaw in ((7, 200), (10, 140)):
        dish = Shape().turned(furniture.PLASTIC, ((0.15, 0.3), (1.0, 0.6), (1.4, 1.0)))
        shape.add(dish, (0, 0, z), yaw + 180, 80)
    stage.put("Plant/Mast", shape, (*at, base))


def _doorway(along: float, width: float = 1.4) -> Opening:
    return Opening(along, width, (0, DOOR_HEIGHT), palette.STEEL)


def _window(along: float) -> Opening:
    return Opening(along, 2, (LOW, 2.4), palette.STEEL)


def _bay(along: float) -> Opening:
    return Opening(along, SHUTTER[0], (0, SHUTTER[1]), palette.YELLOW)
