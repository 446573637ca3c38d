"""What it costs a 10v10 to have 300 barrels go off in a chain."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from defilade.engine.collector import short_pauses
from defilade.engine.importing import GlbNode, write_glb
from defilade.systems import Match
from defilade.systems.signals import PropDestroyed
from defilade.tools.bench.figure import Figure, in_turns
from defilade.tools.bench.town import CORNERS, FACES, Sizes

_ROWS, _SPACING = 15, 2.5  # metres apart, which is near enough for each barrel to set off the next
_SIZE = (0.6, 0.6, 1.0)  # metres
_MARGIN = 8.0  # metres of floor round them


def chain(sizes: Sizes) -> Iterator[Figure]:
    """The chain starts at a corner, a second into the match."""
    columns, seconds = round(sizes.seconds), round(sizes.seconds / 2) + 1
    matches = [_yard(sizes.town.folder, surface, columns) for surface in ("barrel", "crate")]
    destroyed: list[PropDestroyed] = []
    matches[0].connect(PropDestroyed, destroyed.append)
    with short_pauses():
        for match in matches:
            match.run(1)
        matches[0].destroy("Level/Prop 0 0")
        taken = in_turns([partial(match.run, 1) for match in matches], seconds)
    work = f"{seconds} s of a 10v10 in which {len(destroyed)} barrels go off"
    yield Figure(work, taken[0], "s", "crates", taken[1], at_most=3)


def _yard(folder: Path, surface: str, columns: int) -> Match:
    width, depth = columns * _SPACING + 2 * _MARGIN, _ROWS * _SPACING + 2 * _MARGIN
    nodes = [GlbNode("Floor", CORNERS * (width, depth, 1), FACES, (width / 2, depth / 2, -1))]
    for column in range(columns):
        for row in range(_ROWS):
            place = (_MARGIN + column * _SPACING, _MARGIN + row * _SPACING, 0.0)
            name, properties = f"Prop {column} {row}", {"surface": surface}
            nodes.append(GlbNode(name, CORNERS * _SIZE, FACES, place, properties=properties))
    write_glb(path := folder / f"{surface}s.glb", nodes)
    return Match(path, {"red.bots": 10, "blue.bots": 10})
