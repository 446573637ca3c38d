"""What a mission's bots do when they are not fighting: keep a post, attack a place, or play the mission."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    Candidates,
    Key,
    PositionQuery,
    Selector,
    Sequence,
    Status,
    action,
    condition,
)
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import stepped
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import knows_of_enemy
from defilade.systems.brains.fighting import approach, hunt
from defilade.systems.brains.patrolling import Leg, patrol, roaming_goal, walk_legs
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.cover.places import distances, points_as_candidates, reachable
from defilade.systems.modes.assault.duties import has_a_beat, sweep_round
from defilade.systems.modes.mission.script import PLAYERS_TEAM
from defilade.systems.modes.mission.state import Post

_LEG = Key[Leg | None]("@leg of its search", None)
_AT_POST = 0.6  # metres
_GAZE = 10.0  # metres ahead at which a sentry looks
_RETHINK = 3.0  # seconds between choices of a trigger, since a door may have opened


@saved_as("MissionStep")
class MissionStep(NamedTuple):
    place: Vec3
    needs_use: bool
    trigger: str


@saved_as("MissionSteps")
@dataclass(slots=True)
class MissionSteps:
    """The triggers that the player could set off next, and the place that the objective points to."""

    steps: tuple[MissionStep, ...] = ()
    goal: Vec3 | None = None

    def told_to(self, team: str) -> Self:
        return self if team == PLAYERS_TEAM else type(self)()


@action
def attack_where_sent(bot: Bot) -> Status:
    """Walk to the place that its wave was sent to, and then search outwards from it."""
    post = bot.get(Post)
    if post is None or (place := post.sent_to) is None or not bot.may("attacking_in_waves"):
        return FAILURE
    bot.because("its wave was sent there")
    walk_legs(bot, _LEG, lambda bot, last: sweep_round(bot, last, place))
    return RUNNING


@action
def keep_post(bot: Bot) -> Status:
    post = bot.get(Post)
    if post is None:
        return FAILURE
    if bot.distance_to(post.place) > _AT_POST and not (bot.blocked and bot.mind.destination == post.place):
        bot.because("going back to its post")
        bot.walk_to(post.place, bot.settings.patrol.guard_pace)
        return RUNNING
    bot.because("its marker is here")
    bot.stop()
    bot.watch(stepped(bot.eye, post.yaw, _GAZE))
    return RUNNING


@condition
def stands_in_for_the_player(bot: Bot) -> bool:
    post = bot.get(Post)
    return post is not None and post.is_player


@action
def go_with_the_player(bot: Bot) -> Status:
    """A person's companions take commands instead."""
    leader = next(filter(stands_in_for_the_player.test, bot.side.living), None)
    if leader is None or not bot.may("playing_missions"):
        return FAILURE
    if bot.distance_to(leader.position) > bot.settings.companion.gap:
        approach(bot, leader.position)
    else:
        bot.stop()
    return RUNNING


@dataclass(slots=True)
class StepSearch:
    bot: Bot
    steps: MissionSteps


def ready_triggers(search: StepSearch) -> Candidates:
    return points_as_candidates([step.place for step in search.steps.steps])


def near_the_objective(search: StepSearch, places: Candidates) -> Floats:
    """With no objective to go by, near the bot."""
    return -distances(places, search.steps.goal or search.bot.position)


next_trigger = PositionQuery(ready_triggers, [reachable], {near_the_objective: 1}, name="the next trigger")
_STEP = Key[tuple[MissionSteps, int | None, float] | None](
    "@next trigger", None
)  # its choices, its choice, and when


@action
def play_the_mission(bot: Bot) -> Status:
    steps, known = bot.side.objective(MissionSteps), bot.blackboard[_STEP]
    if not (steps.steps and bot.may("playing_missions")):
        return FAILURE
    if known is None or known[0] != steps or bot.now - known[2] > _RETHINK:
        known = bot.blackboard[_STEP] = steps, bot.ask(next_trigger, StepSearch(bot, steps)).id, bot.now
    if known[1] is None:
        return FAILURE
    step = steps.steps[known[1]]
    bot.because(f'making for "{step.trigger}"')
    bot.walk_to(step.place)
    bot.controls.use = step.needs_use and bot.arrived
    return RUNNING


@action
def seek_the_enemy(bot: Bot) -> Status:
    walk_legs(bot, _LEG, lambda bot, _: Leg(roaming_goal(bot), 0.0, bot.settings.patrol.pace))
    return RUNNING


_follow_up = Selector(Sequence(knows_of_enemy, hunt), resupply, investigate, name="follow up")
guard_duty = Selector(
    _follow_up, attack_where_sent, Sequence(has_a_beat, patrol), keep_post, name="mission duty"
)
players_duty = Selector(
    Sequence(stands_in_for_the_player, Selector(resupply, play_the_mission, _follow_up, seek_the_enemy)),
    go_with_the_player,
    guard_duty,
    name="the player's duty",
)
