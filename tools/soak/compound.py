"""A scrapyard that cannot be crossed without doors, ladders and lifts, and a mission to play in it."""

from typing import Any

from defilade.engine.importing import Sketch
from defilade.engine.streams import Stream
from defilade.tools.soak.scrapyard import scrapyard

_TERRACE = 10.0  # metres deep, along the north side
_YARD = 8.0  # metres deep, along the south side, behind a wall
_APRON = 4.0  # metres of clear ground between each of those and the scrap
_WALL, _DOOR = 3.2, 2.1  # metres high


def compound(seed: int, *, mission: bool = False) -> Sketch:
    random = Stream.named(seed, "compound")
    side, height = random.uniform(24, 40), random.uniform(3.5, 6)
    level, edge = scrapyard(seed, side), side / 2 + _APRON
    for way, depth in ((-1, _APRON + _YARD), (1, _APRON + _TERRACE)):
        level.floor(side, depth, (0, way * (side + depth) / 2, 0))
    _wall_with_doors(level, side, -edge, random)
    _terrace(level, side, edge, height, random)
    south, north = (0, -edge - _YARD / 2, 0), (0, edge + _TERRACE / 2, height)
    if mission:
        _mission(level, side, south, north)
    elif random.random() < 0.5:  # otherwise the match finds its own
        level.marker("spawn_red", south).marker("spawn_blue", north, 180)
    return level


def _wall_with_doors(level: Sketch, length: float, y: float, random: Stream) -> None:
    """Each of four bays has an opening: a locked door, a pane, a swinging door or a sliding one."""
    fillings: tuple[tuple[str, dict[str, Any]], ...] = (
        ("Gate", {"surface": "door", "locked": True}),
        ("Pane", {"surface": "glass"}),
        ("Door", {"surface": "door"}),
        ("Shutter", {"surface": "door", "slide": random.choice((True, "up"))}),
    )
    bay = length / len(fillings)
    for number, (name, markup) in enumerate(fillings):
        x, width = (number + 0.5) * bay - length / 2, random.uniform(1.1, 1.8)
        level.box(name, (x, y, 0), (width, 0.06, _DOOR), 0, **markup)
        level.box("Lintel", (x, y, _DOOR), (width, 0.3, _WALL - _DOOR))
        for way in (-1, 1):
            level.box("Wall", (x + way * (bay + width) / 4, y, 0), ((bay - width) / 2, 0.3, _WALL))


def _terrace(level: Sketch, length: float, y: float, height: float, random: Stream) -> None:
    level.box("Terrace", (0, y + _TERRACE / 2, 0), (length, _TERRACE, height))
    for way in (-1, 1):
        level.box("Ladder", (way * 0.42 * length, y - 0.05, 0), (0.6, 0.1, height), surface="ladder")
        level.box("Crate", (way * 0.2 * length, y + 3, height), (1.4, 1.4, 1.25), surface="crate")
    x = random.uniform(-2, 2)
    level.box("Lift", (x, y - 1.1, 0), (2, 2, 0.15), surface="lift", to=(x, y - 1.1, height - 0.15))


def _mission(level: Sketch, side: float, south: tuple[float, ...], north: tuple[float, ...]) -> None:
    """Leave the yard, meet a wave and a third faction among the scrap, and climb to the exit."""
    level.marker("spawn_player", south).marker("spawn_red", (2, *south[1:]))
    level.marker("spawn_blue_Guard", (0, side / 2 + 1, 0), 180)
    level.marker("spawn_green", (side / 2 - 1, side / 2 + 1, 0), 180)
    for x in (-3, 3):
        level.marker("spawn_blue_Wave", (x, *north[1:]), 180)
    apron, across = side / 2 + _APRON / 2, (side, _APRON / 2, 3)
    level.marker("trigger_Out", (0, -apron, 1), size=across, checkpoint=True, open="Gate", spawn="Wave")
    level.marker("trigger_Over", (0, apron, 1), size=across, after="Out", checkpoint=True, lock="Door")
    level.marker("trigger_Exit", (*north[:2], north[2] + 1), size=3, after="Over", win=True)
