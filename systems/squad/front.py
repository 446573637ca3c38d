"""The front between bases: where a squad looks for the enemy, and how far it chases a strong one."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.navigation import NavMesh
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import point_along
from defilade.systems.brains.patrolling import roaming_goal
from defilade.systems.cover.places import distances, drawn_from
from defilade.systems.knowledge.reports import recent_reports
from defilade.systems.side import Public
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import squads_of

_STRONG = 3  # enemies alive, at least
_NO_MANS_LAND = 14.0  # metres short of halfway, at most, at which a line is held
_DRAWS = 24
_STALEST = 25.0  # seconds for which a report says where to look
_LEG = 15.0  # metres; a shorter leg finds nobody new
_WAYS_KEPT = 64
_ways_home: WeakKeyDictionary[NavMesh, dict[tuple[Vec3, Vec3], tuple[Vec3, ...]]] = WeakKeyDictionary()


@saved_as("Bases")
@dataclass(slots=True)
class Bases(Public):
    """Each team's, which anyone who knows the map knows. Empty unless the dead respawn there."""

    places: tuple[Vec3, ...] = ()


def is_a_stand_off(squad: Squad) -> bool:
    """Where the dead respawn, nobody has been killed for a while since the squad met its target."""
    target, side = squad.target, squad.side
    if target is None or not (side.objective(Bases).places and squad.may("breaking_stand_offs")):
        return False
    return squad.now - max(squads_of(side).scored_at, squad.state.met_at) > squad.tuning.stand_off


def is_an_even_fight(squad: Squad) -> bool:
    """The dead soon come back from a base, so a lead of less than two to one does not last."""
    side = squad.side
    return bool(side.objective(Bases).places) and 2 * len(side.enemies_left) > len(side.living)


def _walks_from_bases(squad: Squad) -> tuple[Floats, Floats] | None:
    """To every cell: from its own base, and from the nearest of the enemy's."""
    side, tactical = squad.side, squad.level.tactical
    walks = [tactical.distances_from(tactical.cell_at(base)) for base in side.objective(Bases).places]
    theirs = [walk for walk, is_enemy in zip(walks, side.hostile_to, strict=False) if is_enemy]
    return (walks[side.index], theirs[0] if len(theirs) == 1 else np.min(theirs, axis=0)) if theirs else None


def line_to_hold(squad: Squad, place: Vec3) -> Vec3 | None:
    """Where to wait instead, on the walk from its base to `place`, if that is deep in the enemy's ground."""
    side = squad.side
    if not (side.objective(Bases).places and squad.may("holding_the_line")):
        return None
    is_strong = len(side.enemies_left) >= max(_STRONG, len(squad.state.fit) - 1)
    if not is_strong or is_a_stand_off(squad) or (walks := _walks_from_bases(squad)) is None:
        return None
    cell = squad.level.tactical.cell_at(place)
    ours, whole = walks[0].item(cell), walks[0].item(cell) + walks[1].item(cell)
    line = max(squad.tuning.line * whole, whole / 2 - _NO_MANS_LAND)
    if ours <= line or math.isinf(whole):
        return None
    path = _way_home(squad.level.navmesh, squad.ground(place), side.objective(Bases).places[side.index])
    return point_along(path, ours - line) if path else None


def _way_home(navmesh: NavMesh, start: Vec3, base: Vec3) -> tuple[Vec3, ...]:
    """A squad asks for the same long path on every think, until there is news of its target."""
    known = _ways_home.setdefault(navmesh, {})
    if (start, base) not in known:
        if len(known) >= _WAYS_KEPT:
            known.clear()
        known[start, base] = navmesh.path(start, base).points
    return known[start, base]


def patrol_goal(squad: Squad) -> Vec3:
    """Where the enemy is likely to be met. With no bases, that is anywhere."""
    leader = squad.members[0]
    walks = _walks_from_bases(squad) if squad.may("seeking_the_enemy") else None
    found = walks and leader.ask(place_to_seek_the_enemy, FrontSearch(squad, *walks)).position
    return found or roaming_goal(leader)


@dataclass(slots=True)
class FrontSearch:
    squad: Squad
    ours: Floats
    theirs: Floats


def cells_in_play(search: FrontSearch) -> Candidates:
    tactical = search.squad.level.tactical
    cells = np.flatnonzero(tactical.usable & np.isfinite(search.ours + search.theirs))
    return drawn_from(
        tactical, cells if len(cells) else np.flatnonzero(tactical.usable), _DRAWS, search.squad.side.random
    )


def where_the_teams_meet(search: FrontSearch, places: Candidates) -> Floats:
    """Those who set out from both bases at once arrive together."""
    ours, theirs = (np.nan_to_num(walk[places.ids], posinf=0) for walk in (search.ours, search.theirs))
    return np.asarray(-np.abs(ours - theirs) / 2)


def near_the_last_report(search: FrontSearch, places: Candidates) -> Floats:
    report = max(recent_reports(search.squad.side, _STALEST), key=lambda each: each.time, default=None)
    return -distances(places, report.position) if report else np.zeros(len(places))


def a_fair_leg(search: FrontSearch, places: Candidates) -> Floats:
    return np.minimum(distances(places, search.squad.centre), _LEG)


# The weights are in metres.
place_to_seek_the_enemy = PositionQuery(
    cells_in_play,
    prefer={where_the_teams_meet: 1, near_the_last_report: 1, a_fair_leg: 3},
    name="a place to seek the enemy",
)
