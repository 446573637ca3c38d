"""What every team knows of the map as it was built, for working out where enemies could be."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.systems.knowledge.position_sets import Steps
from defilade.systems.settings import Settings
from defilade.systems.side import Public

_VIEWS_KEPT = 64  # a looker stays in one cell for several updates


class Terrain(Public):
    """`spawn_cells` gives, for a team's index, the cells where the mode may bring it to life."""

    def __init__(self, level: Level, settings: Settings, spawn_cells: Callable[[int], Ints]) -> None:
        self.level, self._settings, self.spawn_cells = level, settings, spawn_cells
        self.tactical = level.tactical
        # Given a cell, those in which even a crouching enemy would be seen from all of it.
        self.in_full_view = lru_cache(_VIEWS_KEPT)(
            partial(level.tactical.visibility.seen_from, crouched=True, every=True)
        )

    @cached_property
    def steps(self) -> Steps:
        """At the speed of the fastest kind that the settings or the spawn markers field."""
        settings = self._settings
        marked = (str(m.options.get("kind", "")) for m in self.level.markers if m.kind == "spawn")
        fielded = {kind.casefold() for kind in (*marked, *settings.fielded_kinds())}
        kinds = (kind for name, kind in settings.kinds.items() if name.casefold() in fielded)
        return Steps(self.tactical, max(named(settings.bodies, kind.body).run_speed for kind in kinds))

    @cached_property
    def hiding_places(self) -> Floats:
        """For each cell, where an enemy would most likely crouch: at a cover spot, or else in the middle."""
        places, cover = self.tactical.positions.copy(), self.level.cover
        cells, first = np.unique(cover.cell[cover.active], return_index=True)
        places[cells] = cover.position[cover.active][first]
        return places
