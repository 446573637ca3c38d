"""Checking the place where an enemy was last known to be, and fetching ammunition."""

import math

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Sequence, Status, action, condition
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.brains.fighting import close_on

_SEARCHED = Key("@arrived to search", (0.0, NEVER))  # the lead's time, and when the bot reached it
_FETCHING = Key[Vec3 | None]("@ammunition to fetch", None)
_LOOKED = Key("@looked for ammunition", NEVER)
_CLOSE_ENOUGH = 2.5  # metres
_WATCH_FROM = 20.0  # metres within which a bot keeps its aim on the place
_LOW = 0.35  # of a full reserve
_LOOK_INTERVAL = 1.0  # seconds


@condition
def has_a_lead(bot: Bot) -> bool:
    return bool(bot.memory.leads) and bot.may("searching") and bot.has_legs


@action
def search(bot: Bot) -> Status:
    """Go to the freshest lead, look round, and cross it off."""
    lead = max(bot.memory.leads.values(), key=lambda contact: contact.time)
    distance, tuning = bot.distance_to(lead.position), bot.settings.patrol
    bot.because(f"the last {lead.source} of an enemy")
    which, since = bot.blackboard[_SEARCHED]
    if which != lead.time or since == NEVER:
        if distance > _CLOSE_ENOUGH and close_on(bot, lead.position, tuning.pace):
            watch_if_in_view(bot, lead.position)
            bot.mind.intent.wary = True
            return RUNNING
        bot.blackboard[_SEARCHED] = (lead.time, since := bot.now)
    bot.stop()
    if bot.now - since >= tuning.search_wait:
        del bot.memory.leads[lead.enemy]
        forget_leads_near(bot, bot.position, 2 * _CLOSE_ENOUGH)
    return RUNNING


def watch_if_in_view(bot: Bot, place: Vec3) -> None:
    """Keep the aim on a place that is being searched, as it comes near."""
    head = raised(place, bot.standing_eye_height)
    if _CLOSE_ENOUGH < bot.distance_to(place) < _WATCH_FROM and bot.has_line(bot.eye, head):
        bot.watch(head)


def forget_leads_near(bot: Bot, place: Vec3, radius: float) -> None:
    leads = bot.memory.leads
    for enemy in [enemy for enemy, lead in leads.items() if math.dist(lead.position, place) <= radius]:
        del leads[enemy]


@condition
def knows_of_ammunition(bot: Bot) -> bool:
    """It is running low, and has seen some."""
    if (
        bot.weapon.reserve >= max(bot.gun.reserve * _LOW, 1)
        or not bot.may("fetching_ammunition")
        or not (bot.inventory.weapons and bot.has_legs)
    ):
        del bot.blackboard[_FETCHING]
        return False
    if bot.blackboard[_FETCHING] is None and bot.now - bot.blackboard[_LOOKED] >= _LOOK_INTERVAL:
        bot.blackboard[_LOOKED] = bot.now
        bot.blackboard[_FETCHING] = next(iter(bot.known_ammunition()), None)
    return bot.blackboard[_FETCHING] is not None


@action
def fetch_ammunition(bot: Bot) -> Status:
    place = bot.blackboard[_FETCHING]
    if place is None:
        return FAILURE
    bot.walk_to(place)
    bot.controls.use = bot.distance_to(place) < bot.settings.combat.reach
    if bot.controls.use or bot.blocked:
        bot.blackboard[_FETCHING] = None
        bot.blackboard[_LOOKED] = bot.now + bot.settings.senses.search_time * bot.blocked
    return RUNNING


investigate = Sequence(has_a_lead, search, name="investigate")
resupply = Sequence(knows_of_ammunition, fetch_ammunition, name="resupply")
