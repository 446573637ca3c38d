"""Markers that are off the ground, buried, or where bots cannot get to them."""

import math
from collections.abc import Iterator

import numpy as np

from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing import Marker
from defilade.engine.level.checks.territory import NOWHERE, UP, Stop, Territory
from defilade.engine.physics import Layer

_SEARCHES = (4.0, 30.0, 300.0)  # metres, widening
_ASIDE = 1.0  # metres across from the ground at which a spawn no longer means that place
_SKY = 100.0  # metres
_OPEN_A_WAY = "Open a way with a door, stairs or a link marker, or move it."


def marker_problems(territory: Territory) -> Iterator[Problem]:
    reported: set[Marker] = set()
    for stop in territory.stops:
        if stop.marker not in reported and (fault := _fault(territory, stop)):
            reported.add(stop.marker)
            subject = "has a stop that " if len(stop.marker.points) > 1 else ""
            yield Problem("warning", f'"{stop.marker.path}" {subject}{fault}', stop.marker.path, stop.point)
    yield from _mismatches(territory.level.markers)


def _fault(territory: Territory, stop: Stop) -> str:
    is_spawn = stop.marker.kind == "spawn"
    if stop.zone != territory.main and (solid := _solid_round(territory, stop)):
        return f'is inside "{solid}", cut off from the rest of the level. Move it out onto the floor.'
    if off_ground := _off_ground(territory, stop):
        return off_ground
    comes, goes = territory.onward(territory.main)[stop.zone], territory.onward(stop.zone)[territory.main]
    if comes and goes:
        return ""
    spawns = (s.marker for s in territory.stops if s.marker.kind == "spawn" and s.zone == territory.main)
    rivals = sorted(spawns, key=lambda spawn: spawn.team == stop.marker.team)
    origin = f'"{rivals[0].path}"' if rivals else "the play area"
    if comes:
        return f"can be reached from {origin}, but has no way back. {_OPEN_A_WAY}"
    if not is_spawn:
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
    hits = territory.level.physics.cast(start, start + spans, Layer.MOVEMENT)
    if hits.part[0] < 0 or (hits.part != hits.part[0]).any():
        return ""
    top = start + spans[0] * hits.fraction[0]
    roof = territory.ground.nearest((top[0], top[1], top[2]), 1.0, territory.level.settings.bake.cell_height)
    is_solid = roof is not None or stop.zone == NOWHERE
    return territory.path_of(int(hits.part[0])) if is_solid else ""


def _mismatches(markers: tuple[Marker, ...]) -> Iterator[Problem]:
    teams = {marker.team for marker in markers if marker.kind == "spawn"}
    if teams in ({"red"}, {"blue"}):
        missing = "blue" if "red" in teams else "red"
        yield Problem(
            "warning",
            f"Only one team has spawns, so {missing} starts at the far end. "
            f'Add an Empty called "spawn_{missing}".',
        )
    sites = [marker.label.casefold() for marker in markers if marker.kind == "site"]
    for marker in markers:
        if sites and (site := marker.options.get("site")) and site.casefold() not in sites:
            hint = suggestion(site, (m.label for m in markers if m.kind == "site"))
            complaint = f'is for site "{site}", which the level does not have. Correct its "site".{hint}'
            yield Problem("warning", f'"{marker.path}" {complaint}', marker.path, marker.position)
