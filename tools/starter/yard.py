"""The starter project's level."""

from defilade.engine.importing import Sketch

_WIDTH, _DEPTH = 30.0, 44.0  # metres
_WALL = 3.0  # metres high


def yard() -> Sketch:
    """Two mirrored halves, each with a screened spawn and cover, and a gateway between them."""
    level = Sketch("yard").floor(_WIDTH, _DEPTH)
    for side, name in ((-1, "West"), (1, "East")):
        level.box(f"{name}Wall", (side * _WIDTH / 2, 0), (0.5, _DEPTH, _WALL))
        level.box(f"{name}Gatepost", (side * 6.5, 0), (9, 0.6, _WALL))
    for end, name, team in ((-1, "South", "red"), (1, "North", "blue")):
        level.box(f"{name}Wall", (0, end * _DEPTH / 2), (_WIDTH, 0.5, _WALL))
        level.box(f"{name}Screen", (0, end * 16), (8, 0.5, 2.4))
        for side, wing in ((-1, "West"), (1, "East")):
            level.box(f"{name}{wing}Sandbags", (side * 4, end * 8), (3, 0.6, 1.2))
            level.box(f"{name}{wing}Crate", (side * 11, end * 11), (1.4, 1.4, 1.4))
        for number, x in enumerate((-3, -1.5, 0, 1.5, 3)):
            level.marker(f"spawn_{team}.{number:03}", (x, end * 19), yaw=0 if team == "red" else 180)
    return level.marker("gate", (0, 0)).marker("lookout", (0, 9))
