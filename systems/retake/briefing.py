"""What both teams are told: the level's plan, the bomb's site, and where each team starts."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache, partial

import numpy as np

from defilade.components import TEAMS, Bomb
from defilade.engine.arrays import Floats, Ints
from defilade.engine.behaviour import Key
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.systems.bot import Bot
from defilade.systems.retake.planning import Site, plan_retake
from defilade.systems.retake.planning.angles import Angles, angles_round
from defilade.systems.retake.planning.sites import marked_start
from defilade.systems.retake.planning.ways import walk_from
from defilade.systems.settings import Settings
from defilade.systems.side import Public, Side
from defilade.systems.world.spawn_areas import SpawnArea, spawn_areas, team_sizes

CHOSEN_SITE = Key("@chosen site", "")

_AREA_CELLS = 16  # in a spawn area that is not marked, at least
_CELLS_A_BOT = 3
_WALKS_KEPT = 4096


class Briefing(Public):
    """All of it follows from the level as built and the settings, so none of it is saved."""

    def __init__(self, level: Level, settings: Settings, bases: tuple[int, int] | None = None) -> None:
        """`bases` are red's and blue's cells, where those are the same for every site."""
        self._bases = bases
        self.level, self._settings = level, settings
        self.tactical = level.tactical
        self.plan = plan_retake(level, settings.retake, bases)
        self._areas: dict[tuple[Site, int], SpawnArea] = {}
        # Given a site, one of its orders and a cell, the `Walk` from that cell.
        self.walk = lru_cache(_WALKS_KEPT)(partial(walk_from, level))
        self.given_site: Callable[[], Site | None] = lambda: None  # round the bomb of this round's start

    def site(self, name: str, key: str = "retake.site") -> Site:
        if (given := self.given_site()) and given.name == name:
            return given
        return named(self.plan.sites, name, key)

    def angles(self, site: Site | None, side: Side) -> Angles:
        """From which that team can hold a site against the other; with no site, the ground between them."""
        sites = (site,) if site else tuple(self.plan.sites.values())
        origin = self._bases[1 - side.index] if self._bases else self.tactical.cell_at(sites[0].start)
        tuning = self._settings.retake
        detour = math.inf if self._settings.starts else tuning.likely_detour  # the enemy could start anywhere
        return angles_round(self.level, sites, origin, tuning.hold_range, detour)

    @cached_property
    def plant_radii(self) -> dict[str, float]:
        """By site: the metres of walking from its middle within which the bomb may be planted."""
        least = self._settings.bomb.plant_radius
        boxes = [(m.position[:2], m.extent[:2]) for m in self.level.markers if m.kind == "site" and m.extent]
        return {
            name: max(
                [
                    least,
                    *(math.hypot(*half) for at, half in boxes if math.dist(at, site.position[:2]) < least),
                ]
            )
            for name, site in self.plan.sites.items()
        }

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


def team_bases(level: Level, settings: Settings) -> tuple[int, int]:
    """The cells from which red and blue set out in a whole round."""
    red, blue = spawn_areas(level, team_sizes(settings), settings.spawn == "scattered")[: len(TEAMS)]
    return red.cells.item(0), blue.cells.item(0)


def site_of(side: Side) -> Site:
    """Where the bomb is planted; before that, the site that the team goes for or expects to be hit."""
    briefing = side.briefing(Briefing)
    return briefing.site(
        side.objective(Bomb).site or side.blackboard[CHOSEN_SITE] or next(iter(briefing.plan.sites))
    )


def cell_of(bot: Bot) -> int:
    return bot.side.briefing(Briefing).cell_of(bot)
