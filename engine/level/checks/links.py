"""Marked links that pass through something solid, and ladders and lifts that join no floors."""

from collections.abc import Iterator

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.errors import Problem
from defilade.engine.level.checks.territory import Territory, place
from defilade.engine.navigation.crowd.climbing import CRESTS, crest_between
from defilade.engine.navigation.links.fixtures import ladder_ways, lift_ways
from defilade.engine.navigation.links.flight import UP
from defilade.engine.navigation.links.marked import marked_links
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3

_LOW_WALL = 2.0  # metres above its higher end that a link may climb to cross something


def link_problems(territory: Territory) -> Iterator[Problem]:
    ground, physics, body = territory.ground, territory.physics, territory.body
    for marker in territory.level.markers:
        links = marked_links(ground, [marker], physics)[0]
        if len(links) and (found := _solid_across(territory, as_vec3(links.start[0]), as_vec3(links.end[0]))):
            solid, (point, at) = found[0], place(found[1])
            message = (
                f'The link "{marker.path}" passes through "{solid}" at {at}, so bots will too. '
                "Move its ends, or make an opening there."
            )
            yield Problem("warning", message, marker.path, point)
    for ladder in territory.level.imported.fixtures.ladders:
        if not any(ladder_ways(ladder, ground, physics, body)):
            point, at = place(ladder.box.at(0, 0, ladder.box.bottom))
            message = (
                f'The ladder "{ladder.path}" at {at} joins no two floors, so nobody can climb it. '
                "Stand its foot on open ground, and its top at the edge of a floor with room to stand on."
            )
            yield Problem("warning", message, ladder.path, point)
    for lift in territory.level.imported.fixtures.lifts:
        if not any(lift_ways(lift, ground, physics, body)):
            point, at = place(lift.box.at(0, 0, lift.deck))
            message = (
                f'The lift "{lift.path}" at {at} joins no two floors, so bots never ride it. '
                "Make it stop twice, each time with its deck level with a floor and next to it."
            )
            yield Problem("warning", message, lift.path, point)


def _solid_across(territory: Territory, start: Vec3, end: Vec3) -> tuple[str, Vec3] | None:
    """What a climb up, across and down cannot clear, and where. What can be broken does not count."""
    physics, body = territory.physics, territory.body
    physics = physics.changed({part.node: None for part in physics.parts if part.surface.destructible})
    low, high = sorted((start, end), key=lambda point: point[2])
    rises = [rise for rise in CRESTS if rise <= _LOW_WALL]
    corners = np.array([low, (*low[:2], high[2]), high]) + UP * body.crouch_height / 2
    hits = physics.cast(corners[:-1], corners[1:], Layer.MOVEMENT)
    if hits.part[0] >= 0:
        leg = 0
    elif hits.part[1] >= 0 and crest_between(low, high, body, physics, rises) is None:
        leg = 1
    else:
        return None
    point = corners[leg] + (corners[leg + 1] - corners[leg]) * hits.fraction[leg]
    return territory.path_of(int(hits.part[leg])), as_vec3(point)
