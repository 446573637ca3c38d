"""The cover that a holder wants: hidden from the target, close to it, and out of its friends' way."""

import numpy as np

from defilade.components import Hold
from defilade.engine.arrays import Flags, Floats
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.systems.cover.places import to_nearest
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.terms import (
    can_return_fire,
    direct_path,
    faces_threat,
    hides_from_threat,
    not_a_last_resort,
    protection,
    reachable,
    spots_as_candidates,
    unclaimed,
)
from defilade.systems.world.line_of_sight import every_pair

_REACH = 6.0  # metres from the place that it was sent to
_RESERVED = 2.5  # metres round a flanker's post or staging spot
_LANE = 1.2  # metres to either side of a line of fire
_LONGEST_DETOUR = 12.0  # metres


def _order(search: CoverSearch) -> Hold:
    order = search.bot.order
    assert isinstance(order, Hold)
    return order


def spots_near_the_place(search: CoverSearch) -> Candidates:
    cover, place = search.bot.level.cover, _order(search).place
    spots = cover.near(place, _REACH)
    candidates = spots_as_candidates(search, spots)
    candidates.notes["astray"] = np.linalg.norm(candidates.positions - place, axis=1)
    return candidates


@costly
def left_by_the_flankers(search: CoverSearch, spots: Candidates) -> Flags:
    return to_nearest(spots, _order(search).reserved) > _RESERVED


@costly
def out_of_the_line_of_fire(search: CoverSearch, spots: Candidates) -> Flags:
    """Neither in front of another holder, nor behind one."""
    bot, target = search.bot, search.threats[0, :2]
    clear, own = np.ones(len(spots), np.bool_), spots.positions[:, :2] - target
    for mate in bot.teammates if bot.may("minding_teammates") else ():
        if isinstance(mate.order, Hold):
            theirs = np.array(mate.mind.destination or mate.position)[:2] - target
            across = np.abs(own[:, 0] * theirs[1] - own[:, 1] * theirs[0])
            longer = np.maximum(spots.notes["range"], np.hypot(*theirs))
            clear &= (across > _LANE * longer) | (own @ theirs < 0)
    return clear


@costly
def on_this_side_of_the_wall(search: CoverSearch, spots: Candidates) -> Flags:
    return np.asarray(spots.notes["detour"] < _LONGEST_DETOUR)


def near_the_place(search: CoverSearch, spots: Candidates) -> Floats:
    return np.asarray(1 - spots.notes["astray"] / _REACH)


def close_to_the_target(search: CoverSearch, spots: Candidates) -> Floats:
    wanted = search.bot.settings.squad.hold_range
    return np.asarray(-np.abs(spots.notes["range"] - wanted) / wanted)


@costly
def cuts_off_escape(search: CoverSearch, spots: Candidates) -> Floats:
    """The share of the target's ways out that can be fired on from there."""
    bot, exits = search.bot, _order(search).exits
    if not exits:
        return np.zeros(len(spots))
    head = np.array([0, 0, bot.standing_eye_height])
    shots = bot.sight.has_shots(*every_pair(spots.positions + head, exits + head))
    return np.asarray(shots.reshape(len(spots), -1).mean(axis=1))


holding_cover = PositionQuery(
    spots_near_the_place,
    require=[
        not_a_last_resort,
        faces_threat,
        left_by_the_flankers,
        out_of_the_line_of_fire,
        unclaimed,
        hides_from_threat,
        reachable,
        on_this_side_of_the_wall,
    ],
    prefer={
        protection: 3,
        near_the_place: 1,
        close_to_the_target: 1.5,
        direct_path: 2,
        can_return_fire: 2,
        cuts_off_escape: 1.5,
    },
    name="cover to hold from",
    batch=16,
    most_tested=32,
)
