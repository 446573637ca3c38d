"""Sight: a range, a field of view, and rays to several points of a body.

How hard an observer looks depends on the size of its own team, and never on who else is there to be seen.
"""

import numpy as np

from defilade.components import Aim, Body, Health, Steering, Vision
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.systems.arena import Arena
from defilade.systems.perception.broad_phase import in_field_of_view, pairs_within
from defilade.systems.perception.evidence import Evidence, Sightings
from defilade.systems.world.anatomy import CHEST, HEAD, HEIGHTS, KNEES, SHOULDERS, SIDES, body_points

_ARM = 1.4  # times as far out as the shoulder
_GLIMPSING_TEAM = 12  # bots; in a smaller team, a second batch of rays costs more than it saves
_CULLING_TEAM = 64  # bots; in a smaller team, finding every body's cell costs more than it saves
_BEST_FIRST = np.array([CHEST, 2, 3, HEAD, KNEES])  # the points to aim at, where their middle cannot be hit
_AFTER_ENEMIES = 1e4  # metres further off that anyone else counts as, in choosing whom to keep track of


def see(arena: Arena) -> None:
    bodies = arena.bodies
    observer, other = _in_view(arena)
    if not len(observer):
        return
    largest = bodies.team_size[observer].max()
    if largest >= _CULLING_TEAM:
        kept = ~_walled_off(arena, observer, other)
        observer, other = observer[kept], other[kept]
    if largest >= _GLIMPSING_TEAM:
        kept = _glimpsed(arena, observer, other)
        observer, other = observer[kept], other[kept]
    eyes, heads = bodies.eyes(observer), bodies.eyes(other)
    points = _points(arena, other, heads - eyes, slice(None))
    clearness = arena.sight.clearness(eyes.repeat(len(HEIGHTS), axis=0), points.reshape(-1, 3))
    if not np.count_nonzero(clearness):
        return
    # Through a fence or thin foliage, a body must be nearer to be made out.
    distance = np.sqrt(((heads - eyes) ** 2).sum(axis=1))
    visible = (
        clearness.reshape(-1, len(HEIGHTS)) * arena.table[Vision.range][observer, None] > distance[:, None]
    )
    _discount_pinholes(arena, eyes, points, visible)
    hostile = arena.hostility[bodies.team[observer], bodies.team[other]]
    seen = visible.any(axis=1).nonzero()[0]
    seen = seen[_tracked(arena, observer[seen], other[seen], (distance + _AFTER_ENEMIES * ~hostile)[seen])]
    if len(seen):
        rows, shown = other[seen], visible.take(seen, axis=0)
        arena.world.resource(Evidence).sightings = Sightings(
            observer[seen],
            arena.table.ids[rows],
            hostile[seen],
            bodies.position.take(rows, axis=0),
            heads.take(seen, axis=0),
            bodies.velocity.take(rows, axis=0),
            arena.table[Health.maximum][rows],
            *_aim_points(arena, observer[seen], eyes.take(seen, axis=0), points.take(seen, axis=0), shown),
            shown,
        )


def _in_view(arena: Arena) -> tuple[Ints, Ints]:
    bodies, ranges = arena.bodies, arena.table[Vision.range]
    observer, other = pairs_within(
        arena, arena.due_rows, bodies.alive.nonzero()[0], bodies.position, ranges.max()
    )
    offsets = bodies.position.take(other, axis=0) - bodies.position.take(observer, axis=0)
    distance = np.sqrt(offsets[:, 0] ** 2 + offsets[:, 1] ** 2)
    noticed = in_field_of_view(arena, observer, offsets, distance) | (
        distance < arena.settings.senses.touch_range
    )
    noticed &= arena.table[Vision.blind_until][observer] <= arena.world.time
    kept = (noticed & (distance < ranges[observer])).nonzero()[0]
    return observer[kept], other[kept]


def _points(arena: Arena, rows: Ints, towards: Floats, which: slice | list[int]) -> Floats:
    heights = arena.bodies.eye_height[rows, None] * HEIGHTS[which]
    return body_points(arena.bodies.position.take(rows, axis=0), towards, heights, SIDES[which])


def _walled_off(arena: Arena, observer: Ints, other: Ints) -> Flags:
    """Whether the tactical map knows of a wall between them."""
    tactical, table = arena.level.tactical, arena.table
    cells = tactical.locator.cells_under(arena.bodies.position)
    sure = (cells >= 0) & ~table[Body.airborne] & ~table[Body.free] & table.has(Steering)
    culls = sure & (arena.bodies.team_size >= _CULLING_TEAM) & (not arena.level.physics.is_in_motion)
    return np.asarray(
        tactical.visibility.rules_out(cells[observer], cells[other]) & culls[observer] & sure[other]
    )


def _glimpsed(arena: Arena, observer: Ints, other: Ints) -> Flags:
    """Whether each is worth a full look: near, or being aimed at, or showing the head or one other point.

    The other point changes with each look, so a distant shoulder is noticed a moment later than a head.
    """
    bodies = arena.bodies
    offsets = bodies.position.take(other, axis=0) - bodies.position.take(observer, axis=0)
    worth = offsets[:, 0] ** 2 + offsets[:, 1] ** 2 < arena.settings.senses.close_range**2
    worth |= arena.table[Aim.target][observer] == arena.table.ids[other]
    worth |= bodies.team_size[observer] < _GLIMPSING_TEAM
    far = (~worth).nonzero()[0]
    which = [HEAD, 1 + arena.world.tick // arena.settings.think_period % (len(HEIGHTS) - 1)]
    points = _points(arena, other[far], offsets.take(far, axis=0), which)
    hidden = arena.sight.hidden(bodies.eyes(observer[far]).repeat(2, axis=0), points.reshape(-1, 3))
    worth[far] = ~(hidden[0::2] & hidden[1::2])
    return np.asarray(worth)


def _discount_pinholes(arena: Arena, eyes: Floats, points: Floats, visible: Flags) -> None:
    """A shoulder alone counts only if the arm beside it shows too, as it does round a corner."""
    doubtful = (
        (visible[:, 2] | visible[:, 3]) > (visible[:, HEAD] | visible[:, CHEST] | visible[:, KNEES])
    ).nonzero()[0]
    if len(doubtful):
        shoulders, chests = points[doubtful, SHOULDERS], points[doubtful, CHEST, None]
        arms = chests + (shoulders - chests) * (_ARM, _ARM, 0.0)
        hidden = arena.sight.hidden(eyes[doubtful].repeat(2, axis=0), arms.reshape(-1, 3))
        visible[doubtful, SHOULDERS] &= ~hidden.reshape(-1, 2)


def _tracked(arena: Arena, observer: Ints, other: Ints, distance: Floats) -> Ints | slice:
    """Of a crowd in sight, a bot keeps track of the one that it is aiming at, and the nearest others."""
    most = arena.settings.senses.most_tracked
    if len(observer) <= most or np.bincount(observer).max() <= most:
        return slice(None)
    order = np.lexsort((distance * (arena.table[Aim.target][observer] != arena.table.ids[other]), observer))
    ranked = observer[order]
    return np.sort(order[np.arange(len(order)) - ranked.searchsorted(ranked) < most])


def _aim_points(
    arena: Arena, observer: Ints, eyes: Floats, points: Floats, visible: Flags
) -> tuple[Floats, Flags]:
    """For each body, the middle of the part that can be hit, or else of the part in view; and which it is.

    The weapon's `head_bias` moves it towards the head, if that is among those parts.
    """
    sight, marks, hittable = arena.sight, visible, np.ones(len(eyes), np.bool_)
    if sight.has_shields:
        clear = sight.hittable(eyes.repeat(len(HEIGHTS), axis=0), points.reshape(-1, 3))
        clear = clear.reshape(visible.shape) & visible
        hittable = np.asarray(clear.any(axis=1))
        marks = np.where(hittable[:, None], clear, visible)
    counts = marks.sum(axis=1)
    middles = (points * marks[:, :, None]).sum(axis=1) / counts[:, None]
    # The middle of two parts may lie behind whatever is between them, such as a rail or a post.
    split = (hittable & (counts > 1) & ~marks[:, CHEST]).nonzero()[0]
    if len(split):
        split = split[sight.shielded(eyes[split], middles[split])]
        middles[split] = points[split, _BEST_FIRST[marks[split][:, _BEST_FIRST].argmax(axis=1)]]
    if any(gun.head_bias for gun in arena.settings.weapons.values()):
        bots = [arena.rows[row] for row in observer.tolist()]
        bias = np.array([bot.gun.head_bias * bot.may("aiming_for_the_head") for bot in bots])
        middles += (points[:, HEAD] - middles) * (bias * marks[:, HEAD])[:, None]
    return middles, hittable
