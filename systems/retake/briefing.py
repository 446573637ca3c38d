"""What both teams are told: the level's plan, the bomb's site, and where each team starts."""

from functools import cached_property

import numpy as np

from defilade.components import TEAMS, Bomb
from defilade.engine.arrays import Floats, Ints
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.systems.bot import Bot
from defilade.systems.retake.planning import Site, plan_retake
from defilade.systems.retake.planning.sites import marked_start
from defilade.systems.retake.possible import Steps
from defilade.systems.settings import Settings
from defilade.systems.side import Side
from defilade.systems.spawn_points import SpawnArea, spawn_areas

_AREA_CELLS = 16  # in a spawn area that is not marked, at least
_CELLS_A_BOT = 3


class Briefing:
    """All of it follows from the level as built and the settings, so none of it is saved."""

    def __init__(self, level: Level, settings: Settings) -> None:
        self.level, self._settings = level, settings
        self.tactical = level.tactical
        self.plan = plan_retake(level, settings.retake)
        self._areas: dict[tuple[str, int], SpawnArea] = {}

    @cached_property
    def steps(self) -> Steps:
        """At the speed of the fastest kind that the settings or the spawn markers field."""
        settings = self._settings
        marked = (str(m.options.get("kind", "")).casefold() for m in self.level.markers if m.kind == "spawn")
        fielded = {*marked, *(kind.casefold() for kind in (*settings.red.kinds, *settings.blue.kinds))}
        kinds = (kind for name, kind in settings.kinds.items() if name.casefold() in fielded)
        return Steps(self.tactical, max(named(settings.bodies, kind.body).run_speed for kind in kinds))

    @cached_property
    def hiding_places(self) -> Floats:
        """For each cell, where an enemy would most likely crouch: at a cover spot, or else in the middle."""
        places, cover = self.tactical.positions.copy(), self.level.cover
        cells, first = np.unique(cover.cell[cover.active], return_index=True)
        places[cells] = cover.position[cover.active][first]
        return places

    def site(self, name: str) -> Site:
        return named(self.plan.sites, name, "retake.site")

    def cell_of(self, bot: Bot) -> int:
        """On the level as built, which is the one that the plan knows."""
        return self.tactical.cell_at(bot.position)

    def spawn_area(self, site: Site, team: int) -> SpawnArea:
        """A team's markers; without any, attackers start a walk away and defenders round the bomb."""
        if (site.name, team) not in self._areas:
            self._areas[site.name, team] = self._spawn_area(site, team)
        return self._areas[site.name, team]

    def spawn_cells(self, site: Site, team: int) -> Ints:
        area = self.spawn_area(site, team)
        marked = np.array([self.tactical.cell_at(marker.position) for marker in area.markers], np.int64)
        return np.union1d(area.cells, marked)

    def _spawn_area(self, site: Site, team: int) -> SpawnArea:
        settings, tactical = self._settings, self.tactical
        sizes = [settings.team(name).bots for name in TEAMS]
        scattered = settings.spawn == "scattered"
        if scattered or marked_start(self.level, TEAMS[team]) is not None:
            return spawn_areas(self.level, sizes, scattered)[team]
        metres: Floats = (
            site.metres_to_bomb if team else tactical.distances_from(tactical.cell_at(site.start))
        )
        usable = np.flatnonzero(tactical.usable)
        count = max(min(_AREA_CELLS, len(usable) // 4), _CELLS_A_BOT * sizes[team], 1)
        return SpawnArea(usable[np.argsort(metres[usable], kind="stable")[:count]])


def site_of(side: Side) -> Site:
    """Where the bomb is planted in this round."""
    return side.briefing(Briefing).site(side.objective(Bomb).site)


def cell_of(bot: Bot) -> int:
    return bot.side.briefing(Briefing).cell_of(bot)
