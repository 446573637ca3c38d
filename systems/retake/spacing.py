"""When an attacker waits, and how fast it goes. Every gap is measured along what remains of its walk."""

from defilade.components import NOBODY
from defilade.engine.behaviour import condition
from defilade.systems.bot import Bot
from defilade.systems.retake.assigning import ALL_AT_START, DEFUSER, ENEMY_SEEN
from defilade.systems.retake.assignments import ASSIGNMENT, Assignment, metres_to_start, personality_of

_BRAKING = 0.75  # metres before the start at which a bot stops
_EASING = 2.5  # metres inside its gap over which a baiter slows to a stop
_SLOWEST = 0.3  # of the run speed; a baiter that would go slower stands
_CATCH_UP = 0.85  # of the gap, to which it must close before a waiting leader goes on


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
    if assignment is None or behind is None or not bot.may("waiting_for_followers"):
        return False
    gap = bot.settings.retake.lead_gap * bot.shape.run_speed
    assignment.waiting = behind.remaining - assignment.remaining > gap * (
        _CATCH_UP if assignment.waiting else 1
    )
    return assignment.waiting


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
    gap = bot.settings.retake.bait_gap * bot.shape.run_speed
    return min(max(1 + (assignment.remaining - ahead.remaining - gap) / _EASING, 0.0), 1.0)
