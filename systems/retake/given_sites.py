"""The sites of rounds whose starts say where the bomb lies."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.engine.parsing import folded
from defilade.systems.retake.planning import RetakePlan, Site
from defilade.systems.retake.planning.orders import plan_site
from defilade.systems.retake.planning.overrides import SiteOverride, nearest_usable_ground
from defilade.systems.settings.retake import PlanSettings
from defilade.systems.settings.starts import Start

_SHARED = 3.0  # metres of straight walk within which two bombs share their ways in and their holds
_UNNAMED = "Bomb"


class GivenSites:
    """Planning is slow, so bombs that lie close together share it.

    Which places are planned for follows from the order of the starts, and not from which have been played.
    """

    def __init__(
        self, level: Level, plan: RetakePlan, settings: PlanSettings, starts: Sequence[Start]
    ) -> None:
        self._level, self._plan, self._settings = level, plan, settings
        self._centres: dict[Vec3, Vec3] = {}  # for each bomb, the place whose plan it uses
        self._sites: dict[tuple[str | None, Vec3], Site] = {}
        centres = [site.position for site in plan.sites.values()]
        for bomb in dict.fromkeys(start.bomb for start in starts if start.bomb):
            ground = nearest_usable_ground(level, bomb)
            near = (centre for centre in centres if self._is_beside(ground, centre))
            self._centres[bomb] = centre = min(near, key=partial(math.dist, ground), default=ground)
            centres += [centre] * (centre not in centres)

    def round(self, bomb: Vec3, name: str | None) -> Site:
        """Without a name, it takes that of the level's site that it lies in."""
        if (name, bomb) not in self._sites:
            ground, tactical = nearest_usable_ground(self._level, bomb), self._level.tactical
            names = {folded(each): each for each in self._plan.sites}
            self._sites[name, bomb] = replace(
                self._planned(self._centres[bomb]),
                name=names.get(folded(name), name) if name else self._home(ground) or _UNNAMED,
                position=ground,
                metres_to_bomb=tactical.distances_to(tactical.cell_at(ground)),
            )
        return self._sites[name, bomb]

    def _planned(self, centre: Vec3) -> Site:
        """Within one of the level's sites, the designer's ways and holds still stand."""
        planned = self._plan.elsewhere
        if site := next((each for each in self._plan.sites.values() if each.position == centre), None):
            return site
        if centre not in planned:
            marks = deepcopy(self._plan.marks.get(self._home(centre))) or SiteOverride(
                _UNNAMED, centre, False
            )
            marks.position, marks.orders = centre, [order for order in marks.orders if order.stops]
            planned[centre] = plan_site(self._level, marks, self._settings)
        return planned[centre]

    def _home(self, place: Vec3) -> str:
        cell = self._level.tactical.cell_at(place)
        site = min(self._plan.sites.values(), key=lambda each: each.metres_to_bomb[cell])
        return site.name if site.metres_to_bomb[cell] <= self._settings.site_radius[1] else ""

    def _is_beside(self, place: Vec3, other: Vec3) -> bool:
        return (
            math.dist(place, other) <= _SHARED
            and abs(place[2] - other[2]) < self._level.settings.body.height / 2
            and self._level.navmesh.raycast(place, other) >= 1
        )
