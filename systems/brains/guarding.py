"""A guard who has not been alerted: it keeps its post or its beat, and goes to see what it suspects."""

import math

from defilade.components import NEVER, Awareness
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import flat_distance, raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.fighting import approach
from defilade.systems.brains.patrolling import PATROL, beat_of, patrol
from defilade.systems.knowledge.noticing import stand_down

_GOT_THERE = Key("@got to the suspect place", NEVER)
_REMARKS = {"sight": "Is someone there?", "sound": "What was that?", "body": "Man down!"}
_AT_POST = 0.5  # metres
_NEAR_ENOUGH = 1.8  # metres from the suspect place
_FAR = 10.0  # metres at which a direction is looked along
_SWEEP, _SWEEP_TIME = 20.0, 9.0  # degrees to either side that a guard's look wanders, and in how many seconds


@condition
def is_off_guard(bot: Bot) -> bool:
    """It notices gradually, and has not been alerted."""
    return bot.is_off_guard


@action
def check_suspicion(bot: Bot) -> Status:
    """Stop and stare, walk over, look round, and give up."""
    awareness, tuning, now = bot.get(Awareness), bot.settings.stealth, bot.now
    if awareness is None or not awareness.suspicious or awareness.place is None:
        return FAILURE
    if bot.mind.said_at.get("suspicious", NEVER) < awareness.suspected_at:
        bot.call_out("suspicious", _REMARKS.get(awareness.cause, "Something's not right"))
    _take_post(bot, awareness)
    place = awareness.place
    bot.because(f"it is suspicious of a {awareness.cause}")
    if now < awareness.suspected_at + tuning.stare:
        bot.stop()
        bot.watch(raised(place, bot.body.eye_height))
    elif bot.blackboard[_GOT_THERE] < awareness.evidence_at:
        if not _walk_over(bot, place):
            bot.blackboard[_GOT_THERE] = now
    elif now < bot.blackboard[_GOT_THERE] + tuning.look_round:
        bot.stop()
    else:
        bot.call_out("stand_down", "Nobody here" if awareness.cause == "body" else "Must have been nothing")
        stand_down(bot, awareness)
    return RUNNING


def _walk_over(bot: Bot, place: Vec3) -> bool:
    """Returns False once it is there, or as near as it can get."""
    head = raised(place, bot.body.eye_height)
    if bot.has_legs and not bot.has_line(bot.eye, head):
        _look_ahead(bot)
    else:
        bot.watch(head)
    is_far = bot.has_legs and bot.may("searching") and bot.distance_to(place) > _NEAR_ENOUGH
    return is_far and approach(bot, place, bot.settings.patrol.guard_pace)


@condition
def has_no_errand(bot: Bot) -> bool:
    """No script has given it an order."""
    return not bot.orders.pinned


@action
def walk_its_beat(bot: Bot) -> Status:
    _take_post(bot, bot.get(Awareness))
    if beat_of(bot) is None or not patrol(bot):
        return FAILURE
    if (leg := bot.blackboard[PATROL]) and leg.reached_at == NEVER:
        _look_ahead(bot)
        bot.carry_on(0.0)
    bot.because("it is unaware of any enemy")
    return RUNNING


@action
def stand_its_post(bot: Bot) -> Status:
    place, yaw = _take_post(bot, bot.get(Awareness))
    is_cut_off = bot.blocked and bot.mind.destination == place
    if bot.has_legs and bot.distance_to(place) > _AT_POST and not is_cut_off:
        bot.walk_to(place, bot.settings.patrol.guard_pace)
        _look_ahead(bot)
        bot.because("it is going back to its post")
        return RUNNING
    if not is_cut_off:
        bot.stop()
    wander = _SWEEP * math.sin(math.tau * bot.now / _SWEEP_TIME + bot.soldier.number)
    bot.watch(stepped(bot.eye, yaw + wander, _FAR))
    bot.because("it is unaware of any enemy")
    return RUNNING


def _take_post(bot: Bot, awareness: Awareness | None) -> tuple[Vec3, float]:
    assert awareness is not None
    awareness.post = awareness.post or (bot.position, bot.transform.yaw)
    return awareness.post


def _look_ahead(bot: Bot) -> None:
    """A guard that does not glance about is one that a player can slip behind."""
    ahead = bot.steering.ahead
    is_going = bot.steering.remaining > _AT_POST and flat_distance(bot.position, ahead) > bot.shape.radius
    bot.watch(stepped(bot.eye, yaw_towards(bot.position, ahead) if is_going else bot.transform.yaw, _FAR))


keep_watch = Sequence(
    is_off_guard,
    Selector(
        check_suspicion, Sequence(has_no_errand, Selector(walk_its_beat, stand_its_post), name="on duty")
    ),
    name="keep watch",
)
