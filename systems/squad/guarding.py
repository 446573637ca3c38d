"""The duties of an assault: a guard keeps to its post, and an attacker on its own makes for the position."""

import math

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import as_vec3
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import knows_of_enemy, uses_cover
from defilade.systems.brains.fighting import hunt
from defilade.systems.brains.patrolling import beat_of, patrol
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.brains.taking_cover import (
    fight_from_cover,
    has_cover_to_fight_from,
    is_in_cover,
    take_cover,
)
from defilade.systems.squad.position import Position

_ROUND = Key[tuple[Vec3, float] | None]("round of the post", None)  # where to, and when to move on
_SWEPT = Key("places swept", 0)
_THERE = 1.0  # metres
_LOOKOUT = (2.0, 4.5)  # seconds at each place
_SWEEP_WIDENING = 3.0  # metres for each place that an attacker has found empty
_WIDEST_SWEEP = 40.0  # metres
_TRIES = 6


def post_of(bot: Bot) -> Vec3:
    position = bot.side.objective(Position)
    return position.posts[bot.soldier.number % len(position.posts)] if position.posts else position.centre


def post_radius(bot: Bot) -> float:
    sharing = len(bot.side.bots) / max(len(bot.side.objective(Position).posts), 1)
    return bot.settings.assault.post_radius * math.sqrt(max(sharing, 1))


def _is_on_its_ground(bot: Bot, place: Vec3) -> bool:
    return math.dist(place, post_of(bot)) <= bot.settings.assault.leash


@condition
def is_unsure_of_something_near(bot: Bot) -> bool:
    """A sound, a glimpse or a call. An enemy that it has had a good look at, it lets come."""
    contact = bot.threat
    return contact is not None and not bot.under_fire and _is_on_its_ground(bot, contact.position)


@condition
def has_a_lead_nearby(bot: Bot) -> bool:
    memory = bot.memory
    if memory.leads:
        memory.leads = {
            key: lead for key, lead in memory.leads.items() if _is_on_its_ground(bot, lead.position)
        }
    return bool(memory.leads)


@condition
def is_near_its_post(bot: Bot) -> bool:
    return _is_on_its_ground(bot, bot.position)


@condition
def has_a_beat(bot: Bot) -> bool:
    return beat_of(bot) is not None


@action
def guard(bot: Bot) -> Status:
    post, radius = post_of(bot), post_radius(bot)
    if not bot.may("patrolling"):
        return FAILURE
    away = bot.distance_to(post) > 2 * radius
    _make_rounds(bot, post, radius, 1.0 if away else bot.settings.patrol.guard_pace, _LOOKOUT)
    if contact := bot.threat:
        bot.watch(contact.eye)
    return RUNNING


@action
def storm_the_position(bot: Bot) -> Status:
    """And then look further and further round it."""
    swept = bot.blackboard[_SWEPT]
    radius = min(swept * _SWEEP_WIDENING, _WIDEST_SWEEP)
    centre = bot.side.objective(Position).centre
    bot.blackboard[_SWEPT] = swept + _make_rounds(bot, centre, radius, 1.0, bot.settings.patrol.wait)
    return RUNNING


def _make_rounds(bot: Bot, centre: Vec3, radius: float, pace: float, wait: tuple[float, float]) -> bool:
    """Walk from place to place round `centre`. Returns True on reaching one."""
    leg = bot.blackboard[_ROUND]
    if leg is None or NEVER < leg[1] <= bot.now:
        leg = bot.blackboard[_ROUND] = (_place_near(bot, centre, radius), NEVER)
    bot.walk_to(leg[0], pace)
    reached = leg[1] == NEVER and (bot.blocked or bot.arrived or bot.distance_to(leg[0]) < _THERE)
    if reached:
        bot.blackboard[_ROUND] = (leg[0], bot.now + bot.random.uniform(*wait))
    return reached


def _place_near(bot: Bot, centre: Vec3, radius: float) -> Vec3:
    """By the walk, and not through a wall."""
    tactical = bot.level.tactical
    cells = tactical.cells_near(centre, radius) if radius else ()
    for _ in range(_TRIES if len(cells) else 0):
        place = as_vec3(tactical.positions[cells[bot.random.below(len(cells))]])
        if bot.level.navmesh.path(centre, place).length < 2 * radius:
            return place
    return centre


stand_to = Sequence(
    knows_of_enemy,
    uses_cover,
    is_near_its_post,
    has_cover_to_fight_from,
    Selector(Sequence(is_in_cover, fight_from_cover), take_cover),
    name="stand to",
)
guard_duty = Selector(
    Sequence(is_unsure_of_something_near, hunt),
    stand_to,
    resupply,
    Sequence(has_a_lead_nearby, investigate),
    Sequence(has_a_beat, patrol),
    guard,
    name="guard duty",
)
attack_duty = Selector(
    Sequence(knows_of_enemy, hunt), resupply, investigate, storm_the_position, name="attack duty"
)
