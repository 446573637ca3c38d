"""Markers that are off the ground, buried, or where bots cannot get to them."""

import math
from collections.abc import Iterator

import numpy as np

from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing import Marker
from defilade.engine.importing.markup.names import TEAMS
from defilade.engine.level.checks.gates import Gates
from defilade.engine.level.checks.territory import NOWHERE, Stop, Territory
from defilade.engine.navigation.links.flight import UP
from defilade.engine.physics import Layer

_SEARCHES = (4.0, 30.0, 300.0)  # metres, widening
_ASIDE = 1.0  # metres across from the ground at which a spawn no longer means that place
_SKY = 100.0  # metres
_OPEN_A_WAY = "Open a way with a door, stairs or a link marker, or move it."


def marker_problems(territory: Territory) -> Iterator[Problem]:
    """A team's spawns that are cut off together give one problem."""
    reported: set[Marker] = set()
    gates = Gates(territory)
    for stop in territory.stops:
        marker = stop.marker
        if marker in reported or not (fault := _misplaced(territory, stop) or _cut_off(territory, stop)):
            continue
        fellows = _fellows(territory, stop)
        reported.update([marker, *fellows])
        is_fatal = _stops_the_match(territory, stop)
        if (is_fatal or not _misplaced(territory, stop)) and (shut := _gates_before(territory, gates, stop)):
            is_fatal, names = False, " and ".join(f'"{gate}"' for gate in shut)
            fault = f"is shut off by {names}. Bots cannot pass until the game unlocks or moves it."
        subject = f'"{marker.path}"' + (" has a stop that" if len(marker.points) > 1 else "")
        if fellows:
            subject += f", with {len(fellows)} more of its team's spawns,"
        yield Problem("error" if is_fatal else "warning", f"{subject} {fault}", marker.path, stop.point)
    yield from _mismatches(territory.level.markers)


def _spawns(territory: Territory) -> list[Stop]:
    return [stop for stop in territory.stops if stop.marker.kind == "spawn" and stop.zone != NOWHERE]


def _fellows(territory: Territory, stop: Stop) -> list[Marker]:
    """The other spawns of its team that are cut off in the same zone."""
    if stop.marker.kind != "spawn" or stop.zone == territory.main:
        return []
    own = (stop.marker.team, stop.zone)
    return [s.marker for s in _spawns(territory) if s is not stop and (s.marker.team, s.zone) == own]


def _stops_the_match(territory: Territory, stop: Stop) -> bool:
    """Whether it is a site that cannot be reached, or a spawn of a team that can meet no other."""
    if stop.zone == NOWHERE:
        return False
    if stop.marker.kind == "site":
        return not territory.onward(territory.main)[stop.zone]
    if stop.marker.kind != "spawn" or stop.marker.team is None:
        return False
    own, others = (
        [
            territory.onward(s.zone)
            for s in _spawns(territory)
            if (s.marker.team == stop.marker.team) == is_own
        ]
        for is_own in (True, False)
    )
    return bool(others) and not (np.any(own, axis=0) & np.any(others, axis=0)).any()


def _gates_before(territory: Territory, gates: Gates, stop: Stop) -> list[str]:
    polygons = territory.ground.polygons
    x, y, z = polygons.centre[
        np.argmax(polygons.size * (territory.zone_of_polygon == territory.main))
    ].tolist()
    start = next((s.point for s in _spawns(territory) if s.zone == territory.main), (x, y, z))
    return gates.between(start, stop.point)


def _misplaced(territory: Territory, stop: Stop) -> str:
    if stop.zone != territory.main and (solid := _solid_round(territory, stop)):
        return f'is inside "{solid}", cut off from the rest of the level. Move it out onto the floor.'
    return _off_ground(territory, stop)


def _cut_off(territory: Territory, stop: Stop) -> str:
    comes, goes = territory.onward(territory.main)[stop.zone], territory.onward(stop.zone)[territory.main]
    if comes and goes:
        return ""
    spawns = (s.marker for s in _spawns(territory) if s.zone == territory.main)
    rivals = sorted(spawns, key=lambda spawn: spawn.team == stop.marker.team)
    origin = f'"{rivals[0].path}"' if rivals else "the play area"
    if comes:
        return f"can be reached from {origin}, but has no way back. {_OPEN_A_WAY}"
    if stop.marker.kind != "spawn":
        return f"is unreachable: no path leads to it from {origin}. {_OPEN_A_WAY}"
    if goes:
        return f"is cut off one way: bots can leave it, but no path leads to it from {origin}. {_OPEN_A_WAY}"
    return f"is cut off from the others: no path joins it to {origin}. {_OPEN_A_WAY}"


def _off_ground(territory: Territory, stop: Stop) -> str:
    if stop.zone != NOWHERE and stop.marker.kind != "spawn":
        return ""
    nearest = (territory.ground.nearest(stop.point, reach, reach) for reach in _SEARCHES)
    ground = next(filter(None, nearest), None)
    if ground is None:
        return "is far from any walkable ground. Move it onto the floor."
    if stop.zone != NOWHERE and math.dist(ground[:2], stop.point[:2]) <= _ASIDE:
        return ""
    return f"is {math.dist(ground, stop.point):.1f} m from any walkable ground. Move it onto the floor."


def _solid_round(territory: Territory, stop: Stop) -> str:
    """The object that encloses a stop: walls all round, and a top whose underside is its back."""
    start = stop.point + UP * territory.body.step
    spans = np.array([UP, (1, 0.1, 0), (-0.1, 1, 0), (-1, -0.1, 0), (0.1, -1, 0)]) * _SKY
    hits = territory.physics.cast(start, start + spans, Layer.MOVEMENT)
    if hits.part[0] < 0 or (hits.part != hits.part[0]).any():
        return ""
    top = start + spans[0] * hits.fraction[0]
    roof = territory.ground.nearest((top[0], top[1], top[2]), 1.0, territory.level.settings.bake.cell_height)
    is_solid = roof is not None or stop.zone == NOWHERE
    return territory.path_of(int(hits.part[0])) if is_solid else ""


def _mismatches(markers: tuple[Marker, ...]) -> Iterator[Problem]:
    teams = {marker.team for marker in markers if marker.kind == "spawn"}
    missing = [team for team in TEAMS if team not in teams]
    if len(missing) == 1 and None not in teams:
        cause = "Only one team has spawns" if len(teams) == 1 else f"There is no spawn for {missing[0]}"
        yield Problem(
            "warning",
            f'{cause}, so {missing[0]} starts at the far end. Add an Empty called "spawn_{missing[0]}".',
        )
    sites = [marker.label.casefold() for marker in markers if marker.kind == "site"]
    for marker in markers:
        if sites and (site := marker.options.get("site")) and site.casefold() not in sites:
            hint = suggestion(site, (m.label for m in markers if m.kind == "site"))
            complaint = f'is for site "{site}", which the level does not have. Correct its "site".{hint}'
            yield Problem("warning", f'"{marker.path}" {complaint}', marker.path, marker.position)
