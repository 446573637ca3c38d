"""When an attacker waits, and how fast it goes. Every gap is measured along what remains of its walk."""

import math

from defilade.components import NOBODY, Bomb
from defilade.engine.behaviour import condition
from defilade.systems.bot import Bot
from defilade.systems.retake.assigning import ALL_AT_START, DEFUSER, ENEMY_SEEN, HANGS_BACK, LAST_FROM_START
from defilade.systems.retake.assignments import (
    ASSIGNMENT,
    Assignment,
    metres_to_start,
    personality_of,
    walk_of,
)
from defilade.systems.retake.clock import has_time_to_spare

_BRAKING = 0.75  # metres before the start at which a bot stops
_EARLY = 6.0  # metres nearer to its start than the last, at which a first entry walks
_APART = (13.0, 7.0)  # metres kept behind a teammate who shares its road: up to its start, and going in
_HEELS = 4.0  # metres behind one on its own order at which it stands
_CLEAR = 15.0  # metres
_STANDS_WITHIN = 8.0  # metres from a teammate, at which a bot that makes room stands and does not dawdle
_LEVEL = 1.5  # metres within which neither of two is ahead
_LOOK_AHEAD = 12  # steps
_CROWDED_START = 14.0  # metres short of its start within which a bot may stop behind others
_NEIGHBOURS = 3
_EASING = 2.5  # metres inside its gap over which a baiter slows to a stop
_SLOWEST = 0.3  # of the run speed; a baiter that would go slower stands
_DAWDLING = 3.0  # metres short of its start, beyond which a bot slows for a teammate and does not stand
_OUT_OF_TOUCH = 1.8  # of the gap, beyond which a follower is not worth waiting for
_DROPPING_BACK = (0.7, 0.55)  # of the pace of the one ahead: on the way to plant, and to retake
_CATCH_UP = 0.85  # of the gap, to which it must close before a waiting leader goes on


def pace_on_the_way(bot: Bot, assignment: Assignment) -> tuple[float, str]:
    """The fastest that it may go, and why, as the end of a sentence."""
    if not (bot.side.options.teamwork and bot.side.enemies_left):
        return 1.0, ""
    own, board, walk = metres_to_start(bot, assignment), bot.side.blackboard, bot.settings.patrol.search_pace
    is_early = (
        not board[ALL_AT_START] and 0 < own < board[LAST_FROM_START] - _EARLY and has_time_to_spare(bot)
    )
    if is_early and bot.may("keeping_apart") and bot.threat is None and (mate := _mate_in_passing(bot, own)):
        pace = 0.0 if bot.distance_to(mate.position) < _STANDS_WITHIN else _SLOWEST
        return pace, ", letting one who has further to go get clear"
    if bot.may("keeping_apart") and (mate := _mate_just_ahead(bot, assignment, _APART[own <= 0])):
        pace = max(mate.steering.pace * _DROPPING_BACK[bot.side.objective(Bomb).planted], _SLOWEST)
        return pace, ", dropping back so that one burst cannot take two"
    if assignment.waiting and has_time_to_spare(bot):
        return _SLOWEST, ", slowly, so that its follower catches up"
    if is_early and assignment.rank == 0 and not board[ENEMY_SEEN] and bot.may("entering_together"):
        return walk, ", walking because the others have further to go"
    return 1.0, ""


def _mate_in_passing(bot: Bot, own: float) -> Bot | None:
    """A first entry close by, who has further to go."""
    for mate in bot.nearest_teammates(_NEIGHBOURS):
        theirs = _assignment_of(bot, mate.id) if bot.distance_to(mate.position) < _CLEAR else None
        if theirs and not theirs.rank and metres_to_start(mate, theirs) > own + _LEVEL:
            return mate
    return None


def _mate_just_ahead(bot: Bot, assignment: Assignment, apart: float) -> Bot | None:
    walk = walk_of(bot, assignment)
    ahead = walk.point(min(assignment.step + _LOOK_AHEAD, len(walk.cells) - 1))
    for mate in bot.nearest_teammates(_NEIGHBOURS):
        if (
            _assignment_of(bot, mate.id)
            and bot.distance_to(mate.position) < apart
            and not (_is_a_pair(bot, mate) or _is_fighting(mate))
        ):
            lead = bot.distance_to(ahead) - mate.distance_to(ahead)
            if lead > _LEVEL or (lead > -_LEVEL and mate.id < bot.id):
                return mate
    return None


def _is_fighting(mate: Bot) -> bool:
    """Nobody hangs back from one who needs another gun."""
    return mate.under_fire or mate.aim.engaged


def _is_a_pair(bot: Bot, mate: Bot) -> bool:
    """A baiter and its leader have their own spacing."""
    own, theirs = bot.blackboard[ASSIGNMENT], mate.blackboard[ASSIGNMENT]
    if own is None or theirs is None or own.order != theirs.order:
        return False
    return mate.id == own.leader or bot.id == theirs.leader


@condition
def its_start_is_crowded(bot: Bot) -> bool:
    """Orders that part late wait at one place. Those who come later stop short, and count as there."""
    own, board = bot.blackboard[ASSIGNMENT], bot.side.blackboard
    is_gathering = ALL_AT_START in board and not board[ALL_AT_START] and bot.may("keeping_apart")
    is_near = is_gathering and own is not None and 0 < metres_to_start(bot, own) < _CROWDED_START
    bot.blackboard[HANGS_BACK] = hangs_back = is_near and any(
        bot.distance_to(mate.position) < _HEELS and (mate.blackboard[HANGS_BACK] or _at_the_start(mate))
        for mate in bot.nearest_teammates(_NEIGHBOURS)
    )
    return hangs_back


@condition
def is_on_anothers_heels(bot: Bot) -> bool:
    """Close behind one who enters before it, and with the site still ahead."""
    own = bot.blackboard[ASSIGNMENT]
    if own is None or own.entered or own.rank < 2 or not (bot.may("keeping_apart") and bot.side.enemies_left):
        return False
    near = (mate for mate in bot.nearest_teammates(_NEIGHBOURS) if bot.distance_to(mate.position) < _HEELS)
    return any(
        theirs and theirs.order == own.order and theirs.rank < own.rank and not theirs.entered
        for theirs in (mate.blackboard[ASSIGNMENT] for mate in near if not _is_fighting(mate))
    )


def _assignment_of(bot: Bot, teammate: int) -> Assignment | None:
    mate = bot.side.bot(teammate)
    return mate.blackboard[ASSIGNMENT] if mate and mate.alive else None


def _at_the_start(bot: Bot) -> bool:
    assignment = bot.blackboard[ASSIGNMENT]
    if assignment is None or assignment.entered or not bot.side.options.teamwork:
        return False
    return metres_to_start(bot, assignment) <= _BRAKING


@condition
def others_are_not_at_their_starts(bot: Bot) -> bool:
    # A team tree that says nothing of it holds nobody back.
    board = bot.side.blackboard
    return (
        ALL_AT_START in board
        and not board[ALL_AT_START]
        and bot.may("entering_together")
        and _at_the_start(bot)
    )


@condition
def lurks(bot: Bot) -> bool:
    """A baiter that is first on its order, until an enemy is seen or a teammate is in the site."""
    assignment, board = bot.blackboard[ASSIGNMENT], bot.side.blackboard
    return (
        assignment is not None
        and assignment.leader == NOBODY
        and not board[ENEMY_SEEN]
        and personality_of(bot) == "baiter"
        and bot.may("lurking")
        and board[DEFUSER] == NOBODY
        and _at_the_start(bot)
        and bool(bot.side.enemies_left)
    )


@condition
def is_too_far_ahead(bot: Bot) -> bool:
    assignment = bot.blackboard[ASSIGNMENT]
    behind = _assignment_of(bot, assignment.follower) if assignment and not assignment.entered else None
    if assignment is None:
        return False
    if behind is None or behind.entered or not bot.may("waiting_for_followers"):
        assignment.waiting = False
        return False
    gap = bot.settings.retake.lead_gap * bot.shape.run_speed
    lead = behind.remaining - assignment.remaining
    assignment.waiting = gap * (_CATCH_UP if assignment.waiting else 1) < lead < gap * _OUT_OF_TOUCH
    return assignment.waiting and not _can_dawdle(bot, assignment, assignment.follower)


def _can_dawdle(bot: Bot, assignment: Assignment, teammate: int) -> bool:
    """With the site still far off and that teammate on the move, slowing down mends the gap as well."""
    mate = bot.side.bot(teammate)
    if mate is None or bot.distance_to(mate.position) < _STANDS_WITHIN:
        return False
    is_moving = math.hypot(*mate.body.velocity) > _SLOWEST * mate.shape.run_speed / 2
    return is_moving and metres_to_start(bot, assignment) > _DAWDLING


@condition
def is_too_close_behind(bot: Bot) -> bool:
    return following_pace(bot) < _SLOWEST


def leader_of(bot: Bot) -> Bot | None:
    assignment = bot.blackboard[ASSIGNMENT]
    leader = bot.side.bot(assignment.leader) if assignment and bot.may("baiting") else None
    return leader if leader and leader.alive else None


def following_pace(bot: Bot) -> float:
    assignment, leader = bot.blackboard[ASSIGNMENT], leader_of(bot)
    ahead = leader.blackboard[ASSIGNMENT] if leader else None
    if assignment is None or ahead is None or ahead.entered:
        return 1.0
    if ahead.remaining - assignment.remaining > bot.settings.retake.lead_gap * bot.shape.run_speed:
        return 1.0  # its leader is too far behind to be let past
    gap = bot.settings.retake.bait_gap * bot.shape.run_speed
    slowest = _SLOWEST * _can_dawdle(bot, assignment, assignment.leader)
    return min(max(1 + (assignment.remaining - ahead.remaining - gap) / _EASING, slowest), 1.0)
