"""Findings about lines of sight: from spawn to spawn, and down a lane with no cover."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from defilade.engine.arrays import Flags, Floats
from defilade.engine.importing import Marker
from defilade.engine.level import Level
from defilade.systems.retake.planning.walks import reversed_graph, search
from defilade.systems.world.line_of_sight import LineOfSight, every_pair
from defilade.tools.playtest.findings.finding import Finding
from defilade.tools.playtest.findings.places import graded, object_at, region_at, rounded
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.sightlines import Sightline

_AT_SPAWN = 3.0  # metres of walking from a marker: a few steps
_MOST_PLACES = 250  # in a spawn
_LONG = 45.0  # metres
_BARE = 25.0  # metres of a line, on end, that are out of reach of cover
_COVER_REACH = 5.0  # metres of walking: a second's run
_MOST_LONG = 3


def spawn_sightlines(layout: Layout) -> Iterator[Finding]:
    """One for each two hostile teams that can shoot each other from their markers, or a few steps away."""
    level, markers, judged = layout.level, layout.spawn_markers, []
    for one, other in combinations(markers, 2):
        pair = markers[one], markers[other]
        if not (all(pair) and layout.settings.is_hostile(one, other)) or pair in judged:
            continue
        judged.append(pair)
        if pair[0] == pair[1]:
            yield from _between_shared(level, pair[0])
            continue
        (here, steps), (there, other_steps) = (_spawn_ground(level, own) for own in pair)
        rows, columns = _shots(level, here, there).nonzero()
        if not len(rows):
            continue
        walks = np.maximum(steps[rows], other_steps[columns])
        middles = (here[rows] + there[columns]) / 2
        best = int(np.lexsort((np.linalg.norm(middles - middles.mean(axis=0), axis=1), walks))[0])
        start, end = here[rows[best]], there[columns[best]]
        how = f"within {math.ceil(walks[best])} m of where they start" if walks[best] else "as they start"
        message = (
            f"{one.title()} and {other} can shoot each other {how}, "
            f"down a line of {math.dist(start, end):.0f} m through {region_at(level, (start + end) / 2)}."
        )
        yield _spawn_sightline(level, message, start, end, graded(-walks[best], -_AT_SPAWN, 0, (0.9, 1.0)))


def _between_shared(level: Level, markers: Sequence[Marker]) -> Iterator[Finding]:
    """Enemies may start at any two of the markers that are for no team."""
    points = level.navmesh.nearest_many([marker.position for marker in markers[:_MOST_PLACES]])[0]
    a, b = np.triu(_shots(level, points, points), 1).nonzero()
    if len(a):
        best, pairs = np.linalg.norm(points[a] - points[b], axis=1).argmin(), math.comb(len(points), 2)
        start, end = points[a[best]], points[b[best]]
        message = (
            f'Enemies can start in sight of each other at "{markers[a[best]].path}" and '
            f'"{markers[b[best]].path}", {math.dist(start, end):.0f} m apart.'
        )
        message += f" That is so of {len(a)} of the {pairs} pairs of shared spawns." * (len(a) > 1)
        yield _spawn_sightline(level, message, start, end, graded(len(a) / pairs, 0, 1, (0.4, 1.0)))


def _spawn_sightline(level: Level, message: str, start: Floats, end: Floats, severity: float) -> Finding:
    cure = "Put something taller than a body across the line, offset the openings on it, or move a spawn."
    middle = _ground_under(level, np.array([(start + end) / 2]))[0]
    line = rounded(start), rounded(end)
    return Finding(
        "spawn_sightline", message, cure, rounded(middle), severity, object_at(level, middle), line
    )


def _spawn_ground(level: Level, markers: Sequence[Marker]) -> tuple[Floats, Floats]:
    """Places in a spawn, and the metres of walking to each."""
    tactical, points = level.tactical, level.navmesh.nearest_many([m.position for m in markers])[0]
    metres = search(tactical.graph, tactical.cells_at(points), _AT_SPAWN)[0]
    cells = np.flatnonzero(np.isfinite(metres) & ~tactical.perches)
    places = np.concatenate([points, tactical.positions[cells]])
    steps = np.append(np.zeros(len(points)), np.maximum(metres[cells], tactical.cell_size / 2))
    nearest = np.argsort(steps, kind="stable")[:_MOST_PLACES]
    return places[nearest], steps[nearest]


def _shots(level: Level, here: Floats, there: Floats) -> Flags:
    rise = (0.0, 0.0, level.settings.body.eye_height)
    return LineOfSight(level).has_shots(*every_pair(here + rise, there + rise)).reshape(len(here), len(there))


def long_sightlines(layout: Layout) -> Iterator[Finding]:
    """At most one to a lane, and to a stretch of open ground."""
    level, stretches = layout.level, dict[Sightline, tuple[Floats, float]]()

    def is_bare(line: Sightline) -> bool:
        stretch = _bare_stretch(level, line)
        if not len(stretch) or (metres := math.dist(stretch[0], stretch[-1])) < _BARE:
            return False
        middle = stretch[len(stretch) // 2]
        if any(_is_same_ground(level, middle, *other) for other in stretches.values()):
            return False
        stretches[line] = middle, metres
        return True

    for line in layout.all_sightlines.by_lane(_MOST_LONG, _LONG, is_bare):
        middle, metres = stretches[line]
        ends = " to ".join(dict.fromkeys(line.between))
        yield Finding(
            "long_sightline",
            f"A line of {line.length:.0f} m runs {'from' if ends not in line.between else 'through'} {ends}, "
            f"and for {metres:.0f} m of it no cover is within {_COVER_REACH:g} m.",
            f"Add cover in {region_at(level, middle)}, or break the line with a bend or a change of height.",
            rounded(middle),
            graded(metres, _BARE, 4 * _BARE, (0.45, 0.75)),
            object_at(level, middle),
            (rounded(line.start), rounded(line.end)),
        )


def _is_same_ground(level: Level, place: Floats, middle: Floats, metres: float) -> bool:
    return level.tactical.distance(*level.tactical.cells_at([place, middle]).tolist()) < metres / 2


def _bare_stretch(level: Level, line: Sightline) -> Floats:
    """The longest run of the ground under a line from which nobody can quickly hide from one of its ends."""
    tactical, body, sight = level.tactical, level.settings.body, LineOfSight(level)
    points = np.linspace(line.start, line.end, math.ceil(line.length / tactical.cell_size))
    cells = tactical.cells_at(points)
    on_ground = np.linalg.norm((tactical.positions[cells] - points)[:, :2], axis=1) < 2 * tactical.cell_size
    near = np.isfinite(search(tactical.graph, cells, _COVER_REACH)[0])
    spots = np.flatnonzero(level.cover.active & near[level.cover.cell])
    places = np.append(np.flatnonzero(near), level.cover.cell[spots])
    heads = np.concatenate([tactical.positions[near], level.cover.position[spots]])
    heads[:, 2] += body.crouched_eye_height
    longest, backwards = np.zeros(0, np.int64), reversed_graph(tactical)
    for x, y, z in (line.start, line.end):
        safe = places[~sight.has_shots((x, y, z + body.eye_height), heads)]
        bare = on_ground & (np.isinf(search(backwards, safe, _COVER_REACH)[0][cells]) if len(safe) else True)
        rows = np.flatnonzero(bare)
        longest = max(longest, *np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=len)
    return _ground_under(level, points[longest])


def _ground_under(level: Level, points: Floats) -> Floats:
    """Each point at the height of the nearest ground."""
    heights = level.tactical.positions[level.tactical.cells_at(points), 2]
    return np.column_stack([points[:, :2], heights])
