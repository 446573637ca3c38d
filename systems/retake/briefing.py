"""What both teams are told: the level's plan, the bomb's site, and where each team starts."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from defilade.components import TEAMS, Bomb
from defilade.engine.arrays import Floats, Ints
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.systems.bot import Bot
from defilade.systems.retake.planning import Site, plan_retake
from defilade.systems.retake.planning.sites import marked_start
from defilade.systems.retake.planning.ways import walk_from
from defilade.systems.settings import Settings
from defilade.systems.side import Public, Side
from defilade.systems.world.spawn_areas import SpawnArea, spawn_areas, team_sizes

_AREA_CELLS = 16  # in a spawn area that is not marked, at least
_CELLS_A_BOT = 3
_WALKS_KEPT = 4096


class Briefing(Public):
    """All of it follows from the level as built and the settings, so none of it is saved."""

    def __init__(self, level: Level, settings: Settings) -> None:
        self.level, self._settings = level, settings
        self.tactical = level.tactical
        self.plan = plan_retake(level, settings.retake)
        self._areas: dict[tuple[Site, int], SpawnArea] = {}
        # Given a site, one of its orders and a cell, the `Walk` from that cell.
        self.walk = lru_cache(_WALKS_KEPT)(partial(walk_from, level))
        self.given_site: Callable[[], Site | None] = lambda: None  # round the bomb of this round's start

    def site(self, name: str) -> Site:
        if (given := self.given_site()) and given.name == name:
            return given
        return named(self.plan.sites, name, "retake.site")

    def cell_of(self, bot: Bot) -> int:
        """On the level as built, which is the one that the plan knows."""
        return self.tactical.cell_at(bot.position)

    def spawn_area(self, site: Site, team: int) -> SpawnArea:
        """A team's markers; without any, attackers start a walk away and defenders round the bomb."""
        if (site, team) not in self._areas:
            self._areas[site, team] = self._spawn_area(site, team)
        return self._areas[site, team]

    def spawn_cells(self, site: Site, team: int) -> Ints:
        return self.spawn_area(site, team).all_cells(self.level)

    def _spawn_area(self, site: Site, team: int) -> SpawnArea:
        settings, tactical = self._settings, self.tactical
        sizes = team_sizes(settings)
        scattered = settings.spawn == "scattered"
        if scattered or team >= len(TEAMS) or marked_start(self.level, TEAMS[team]) is not None:
            return spawn_areas(self.level, sizes, scattered)[team]
        metres: Floats = (
            site.metres_to_bomb if team else tactical.distances_from(tactical.cell_at(site.start))
        )
        usable = np.flatnonzero(tactical.usable)
        count = max(min(_AREA_CELLS, len(usable) // 4), _CELLS_A_BOT * sizes[TEAMS[team]], 1)
        return SpawnArea(usable[np.argsort(metres[usable], kind="stable")[:count]])


def site_of(side: Side) -> Site:
    """Where the bomb is planted in this round."""
    return side.briefing(Briefing).site(side.objective(Bomb).site)


def cell_of(bot: Bot) -> int:
    return bot.side.briefing(Briefing).cell_of(bot)
