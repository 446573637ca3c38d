"""The duties of an assault: a guard keeps to its post, and an attacker on its own makes for the position."""

import math
from dataclasses import dataclass

from defilade.engine.arrays import Flags, Vec3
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
    costly,
)
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import knows_of_enemy, uses_cover
from defilade.systems.brains.fighting import hunt
from defilade.systems.brains.patrolling import Leg, beat_of, patrol, walk_legs
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.brains.taking_cover import fight_from_this_cover, has_cover_to_fight_from
from defilade.systems.cover.choosing import LEASH
from defilade.systems.cover.places import drawn_from, path_lengths
from defilade.systems.modes.assault.position import Position

_ROUND = Key[Leg | None]("@leg round the post", None)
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
    leads = bot.memory.leads
    for enemy in [enemy for enemy, lead in leads.items() if not _is_on_its_ground(bot, lead.position)]:
        del leads[enemy]
    return bool(leads)


@condition
def is_near_its_post(bot: Bot) -> bool:
    return _is_on_its_ground(bot, bot.position)


@action
def note_the_leash(bot: Bot) -> Status:
    """It fails, having only told the cover search how far the guard may go."""
    bot.blackboard[LEASH] = post_of(bot), bot.settings.assault.leash
    return FAILURE


@condition
def has_a_beat(bot: Bot) -> bool:
    return beat_of(bot) is not None


@action
def guard(bot: Bot) -> Status:
    if not bot.may("patrolling"):
        return FAILURE
    walk_legs(bot, _ROUND, _next_lookout)
    if bot.distance_to(post_of(bot)) > 2 * post_radius(bot):
        bot.steering.wished_pace = 1.0
    if contact := bot.threat:
        bot.watch(contact.eye)
    return RUNNING


@action
def storm_the_position(bot: Bot) -> Status:
    """Walk to the position, and then search outwards from it."""
    walk_legs(bot, _ROUND, _next_sweep)
    return RUNNING


def _next_lookout(bot: Bot, last: Leg | None) -> Leg:
    place = _place_near(bot, post_of(bot), post_radius(bot))
    return Leg(place, bot.random.uniform(*_LOOKOUT), bot.settings.patrol.guard_pace)


def _next_sweep(bot: Bot, last: Leg | None) -> Leg:
    return sweep_round(bot, last, bot.side.objective(Position).centre)


def sweep_round(bot: Bot, last: Leg | None, centre: Vec3) -> Leg:
    """The first leg goes to `centre`, and each later one ranges further from it."""
    swept = last.stop + 1 if last else 0
    place = _place_near(bot, centre, min(swept * _SWEEP_WIDENING, _WIDEST_SWEEP))
    return Leg(place, bot.random.uniform(*bot.settings.patrol.wait), 1.0, swept)


def _place_near(bot: Bot, centre: Vec3, radius: float) -> Vec3:
    return (
        bot.ask(place_near_the_post, Surroundings(bot, centre, radius)).position if radius else None
    ) or centre


@dataclass(slots=True)
class Surroundings:
    bot: Bot
    centre: Vec3
    radius: float


def ground_round_it(search: Surroundings) -> Candidates:
    tactical = search.bot.level.tactical
    return drawn_from(tactical, tactical.cells_near(search.centre, search.radius), _TRIES, search.bot.random)


@costly
def not_through_a_wall(search: Surroundings, places: Candidates) -> Flags:
    return path_lengths(search.bot.level, search.centre, places.positions) < 2 * search.radius


place_near_the_post = PositionQuery(
    ground_round_it, [not_through_a_wall], name="a place near the post", batch=2
)
stand_to = Sequence(
    knows_of_enemy,
    uses_cover,
    is_near_its_post,
    has_cover_to_fight_from,
    fight_from_this_cover,
    name="stand to",
)
guard_duty = Selector(
    note_the_leash,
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
