"""The cover behaviours of the priority tree."""

from defilade.components import NEVER, NO_SPOT
from defilade.engine.behaviour import FAILURE, RUNNING, Action, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import between, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_badly_hurt, must_reload, uses_cover
from defilade.systems.cover import using
from defilade.systems.cover.choosing import keep_or_find_cover, move_up, sees_cover_only
from defilade.systems.cover.claims import release

_BACK_OFF = 8.0  # metres that a bot looks along each way of backing off
_BACK_OFF_PACE = 0.8
_WAYS = (180.0, 90.0, -90.0)  # degrees from the enemy: back, left and right
_NO_WAY = 0.6  # metres
_HOLD_COURSE = 1.5  # metres of a way left, at which the bot chooses again


@condition
def wants_cover(bot: Bot) -> bool:
    held = bot.claim
    if held.spot != NO_SPOT:
        calm = bot.now - max(held.threatened_at, bot.weapon.ready_at) > bot.settings.cover.linger
        return not calm or (not held.arrived and bot.threat is not None)
    if bot.threat is None or not bot.side.options.cover:
        return False
    return bot.under_fire or (must_reload(bot) and bot.may("reloading_in_cover"))


@condition
def has_cover_to_fight_from(bot: Bot) -> bool:
    if not keep_or_find_cover(bot, bot.side.brain.cover.fight):
        return False
    move_up(bot, wants_a_shot=bot.threat is not None)
    return True


@condition
def has_cover_to_hide_in(bot: Bot) -> bool:
    if not keep_or_find_cover(bot, bot.side.brain.cover.hide):
        return False
    move_up(bot, wants_a_shot=False)
    return True


@condition
def is_in_cover(bot: Bot) -> bool:
    return using.is_in_cover(bot)


@condition
def looks_for_cover_by_sight(bot: Bot) -> bool:
    return sees_cover_only(bot)


def _run(bot: Bot, hurt: bool) -> Status:
    if using.run_to_cover(bot, hurt):
        return RUNNING
    release(bot)
    bot.claim.next_search = bot.now + bot.settings.cover.retry
    return FAILURE


take_cover = Action[Bot](lambda bot: _run(bot, hurt=False), "take_cover")
flee_to_cover = Action[Bot](lambda bot: _run(bot, hurt=True), "take_cover")


@action
def fight_from_cover(bot: Bot) -> Status:
    using.hold_cover(bot)
    return RUNNING


@action
def hide(bot: Bot) -> Status:
    using.hold_cover(bot, hurt=True)
    return RUNNING


@action
def back_away(bot: Bot) -> Status:
    """Keep facing the enemy, along the longest free way of back, left and right."""
    contact = bot.threat
    if contact is None or not bot.may("backing_away") or not (contact.seen_at > NEVER or bot.under_fire):
        return FAILURE
    position, goal = bot.position, bot.mind.destination
    if bot.mind.state != "back_away" or goal is None or bot.blocked or bot.distance_to(goal) < _HOLD_COURSE:
        facing = yaw_towards(position, contact.position)
        ends = [stepped(position, facing + way, _BACK_OFF) for way in _WAYS]
        free = [bot.level.navmesh.raycast(position, end) for end in ends]
        if max(free) * _BACK_OFF < _NO_WAY:
            return FAILURE
        goal = between(position, ends[free.index(max(free))], max(free))
    bot.walk_to(goal, _BACK_OFF_PACE)
    bot.watch(contact.eye)
    bot.mind.intent.on_the_run = True
    return RUNNING


survive = Sequence(
    is_badly_hurt,
    uses_cover,
    Selector(Sequence(has_cover_to_hide_in, Selector(Sequence(is_in_cover, hide), flee_to_cover)), back_away),
    name="survive",
)
use_cover = Sequence(
    wants_cover,
    Selector(
        Sequence(has_cover_to_fight_from, Selector(Sequence(is_in_cover, fight_from_cover), take_cover)),
        Sequence(looks_for_cover_by_sight, back_away),
    ),
    name="use cover",
)
