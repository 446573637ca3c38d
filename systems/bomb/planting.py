"""A red bot's orders before the plant: fetch the bomb, run an errand, go in, plant, or cover the planter."""

import numpy as np

from defilade.components import NOBODY, Bomb, Move, Urgency, Use
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import Action, Candidates, Key, PositionQuery, Selector, Sequence, condition
from defilade.systems.bomb.carrying import site_under
from defilade.systems.bomb.errands import ERRAND, run_errand
from defilade.systems.bomb.saving import save
from defilade.systems.bomb.tactics import RUSHING, UNDER_WAY, choose_site, seconds_to_spare
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_armed
from defilade.systems.cover.places import cells_as_candidates, distances
from defilade.systems.retake import attacking, defending
from defilade.systems.retake.assigning import ALL_AT_START
from defilade.systems.retake.assignments import ASSIGNMENT
from defilade.systems.retake.briefing import CHOSEN_SITE, Briefing, cell_of, site_of
from defilade.systems.retake.clock import has_time_to_spare, is_out_of_time, metres_to_bomb
from defilade.systems.retake.directing import SAY_AGAIN, gives, wait
from defilade.systems.retake.holding import take_hold
from defilade.systems.retake.planning.walks import views
from defilade.systems.retake.spacing import others_are_not_at_their_starts

_SPOT = Key[tuple[str, Vec3] | None]("@where to plant", None)
_OUT_OF_EARSHOT = 45.0  # metres of walking from the site
_WELL_WITHIN = 0.6  # of the radius within which the bomb may be planted
_IN_A_RUSH = 0.8  # of the run speed, at least
_NEARLY_DONE = 0.6  # seconds of planting that are worth finishing under fire


def fetch_the_bomb(bot: Bot) -> Move | None:
    """The nearest goes for it. A team with no radio knows where it lies too, as a player's map shows it."""
    bomb = bot.side.objective(Bomb)
    if bomb.carrier != NOBODY or not bot.may("fetching_the_bomb"):
        return None
    tactical = bot.side.briefing(Briefing).tactical
    walks = tactical.distances_to(tactical.cell_at(bomb.position))
    bots = (mate for mate in bot.side.living if not mate.soldier.player)
    if min(bots, key=lambda mate: walks[cell_of(mate)]) is not bot:
        return None
    bot.call_out("fetching", "Getting the bomb", SAY_AGAIN)
    return Move(bomb.position, reason="nearest to the dropped bomb")


@condition
def has_the_bomb(bot: Bot) -> bool:
    return bot.side.objective(Bomb).carrier == bot.id


@condition
def has_an_errand(bot: Bot) -> bool:
    return bot.blackboard[ERRAND] is not None


@condition
def awaits_the_call(bot: Bot) -> bool:
    return bot.side.blackboard[UNDER_WAY] and bot.blackboard[ASSIGNMENT] is None


@condition
def knows_the_site(bot: Bot) -> bool:
    """With no team tree to choose one, the first bot to ask does."""
    if not bot.side.blackboard[CHOSEN_SITE]:
        choose_site(bot.side)
    return True


@condition
def must_plant_now(bot: Bot) -> bool:
    bomb = bot.side.objective(Bomb)
    return bomb.work_left < _NEARLY_DONE or is_out_of_time(bot, metres_to_bomb(bot))


def plant(bot: Bot) -> Use:
    site, spot = site_of(bot.side), bot.blackboard[_SPOT]
    if spot is None or spot[0] != site.name:
        spot = bot.blackboard[_SPOT] = site.name, bot.ask(place_to_plant, bot).position or site.position
    if bot.side.objective(Bomb).work_left < bot.settings.bomb.plant_time:
        bot.call_out("planting", "Planting, cover me", SAY_AGAIN)
        return Use(bot.position, "on the site, with nobody to fight")
    return Use(spot[1], "it has the bomb", label="go_to_plant")


def go_in_by_its_way(bot: Bot) -> Move | None:
    """A rush does not string itself out, or the bomb would come long after the first of it."""
    order = attacking.follow_order(bot)
    if order and bot.side.blackboard[RUSHING]:
        order.pace = max(order.pace, _IN_A_RUSH)
    return order


def cover_the_plant(bot: Bot) -> Move | None:
    """From the hold that it will keep afterwards."""
    assignment = bot.blackboard[ASSIGNMENT]
    if not (assignment and assignment.site):
        take_hold(bot, site_of(bot.side))
    return defending.hold(bot)


def plant_in_time(bot: Bot) -> Use:
    order = Use(bot.position) if site_under(bot) else plant(bot)
    order.urgency, order.reason, order.label = Urgency.DESPERATE, "the clock allows nothing else", "plant"
    return order


@condition
def cannot_plant_in_time(bot: Bot) -> bool:
    return max(seconds_to_spare(bot.side).values()) < 0


def set_the_pace(bot: Bot) -> None:
    """Speed matters more than silence while the team gathers, far from the site, and once it goes in."""
    order, board = bot.order, bot.side.blackboard
    assert order is not None
    if bot.blackboard[ERRAND] is None:
        assignment = bot.blackboard[ASSIGNMENT]
        is_gathering = bot.threat is None and metres_to_bomb(bot) > _OUT_OF_EARSHOT
        is_going_in = board[RUSHING] or board[ALL_AT_START]
        order.loud = is_gathering or (is_going_in and not (assignment and assignment.is_at_its_hold))
        attacking.mind_the_clock(bot)


def ground_on_the_site(bot: Bot) -> Candidates:
    tactical, site = bot.side.briefing(Briefing).tactical, site_of(bot.side)
    within = site.metres_to_bomb < _WELL_WITHIN * bot.settings.bomb.plant_radius
    return cells_as_candidates(tactical, np.flatnonzero(within & tactical.usable))


def out_of_the_entrances_sight(bot: Bot, places: Candidates) -> Floats:
    entrances = [order.way.entrance for order in site_of(bot.side).orders]
    return np.asarray(-views(bot.side.briefing(Briefing).level, places.positions, entrances).sum(axis=1))


def on_its_side(bot: Bot, places: Candidates) -> Floats:
    return -distances(places, bot.position)


place_to_plant = PositionQuery(
    ground_on_the_site, prefer={out_of_the_entrances_sight: 2, on_its_side: 1}, name="a place to plant"
)
_go_for_the_plant = Sequence(
    Selector(
        gives(fetch_the_bomb),
        Sequence(has_an_errand, Selector(gives(defending.await_enemy), gives(run_errand))),
        Sequence(awaits_the_call, gives(wait)),
        Sequence(
            knows_the_site,
            Selector(
                Sequence(has_the_bomb, must_plant_now, gives(plant_in_time)),
                Sequence(is_armed, gives(attacking.close_in)),
                Sequence(has_time_to_spare, others_are_not_at_their_starts, gives(wait, "wait_at_start")),
                gives(go_in_by_its_way, "follow_order"),
                Sequence(has_the_bomb, gives(plant)),
                gives(cover_the_plant),
            ),
            name="take the site",
        ),
        gives(wait),
        name="plant the bomb",
    ),
    Action(set_the_pace),
)
plant_the_bomb = Selector(Sequence(cannot_plant_in_time, gives(save)), _go_for_the_plant)
