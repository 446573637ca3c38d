"""How much of the player's ground bots reach, on each shipped level."""

import time
from collections.abc import Iterator

from defilade.engine.level.checks import check_level
from defilade.levels import shipped_levels
from defilade.tools.bench.figure import Figure
from defilade.tools.bench.town import Sizes


def reach(sizes: Sizes) -> Iterator[Figure]:
    for name, path in shipped_levels().items():
        began = time.perf_counter()
        if coverage := check_level(path).coverage:
            note = f"of {coverage.player:,.0f} m², checked in {time.perf_counter() - began:.0f} s"
            yield Figure(
                f"The player's ground that bots reach on {name}",
                100 * coverage.share,
                "%",
                at_least=98,
                note=note,
            )
