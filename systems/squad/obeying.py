"""The branches of the priority tree that carry out orders, from the most pressing to the least."""

from defilade.components import NEVER
from defilade.engine.behaviour import FAILURE, RUNNING, Action, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.brains.searching import resupply
from defilade.systems.grenades.throwing import lob
from defilade.systems.squad.flanker import be_a_flanker
from defilade.systems.squad.holder import be_a_holder
from defilade.systems.squad.orders import LOB, ORDER, Move, Rush, Search

_TURN_IN = 2.0  # metres from its way in at which a rushing bot makes for the target
_ARMS_LENGTH = 2.5  # metres from a target in sight at which a rush stops
_CHARGE_FROM = 10.0  # metres within which a rushing bot no longer stops to shoot
_WATCH_FROM = 12.0  # metres within which a searcher keeps its aim on the place


@condition
def has_a_grenade_to_throw(bot: Bot) -> bool:
    return bot.mind.blackboard[LOB] is not None


@action
def throw_grenade(bot: Bot) -> Status:
    attempt = bot.blackboard[LOB]
    if attempt is None:
        return FAILURE
    bot.claim.used_at, bot.claim.hidden = bot.now, False  # it keeps its cover, but stands up in it
    if lob(bot, attempt) is not RUNNING:
        del bot.blackboard[LOB]
        if attempt.warned_at == NEVER:
            return FAILURE
    return RUNNING


@action
def rush(bot: Bot) -> Status:
    order, contact = bot.blackboard[ORDER], bot.threat
    if not isinstance(order, Rush) or not (bot.weapon.loaded or bot.weapon.reserve):
        return FAILURE
    if order.side and (bot.distance_to(order.side) < _TURN_IN or bot.blocked):
        order.side = None
    if contact and contact.visible and bot.distance_to(contact.position) < _ARMS_LENGTH:
        bot.stop()
    else:
        bot.walk_to(order.side or order.goal)
    bot.watch(raised(order.goal, bot.standing_eye_height))
    bot.mind.intent.on_the_run = bot.distance_to(order.goal) < _CHARGE_FROM
    return RUNNING


def _move(bot: Bot) -> Status:
    order = bot.mind.blackboard[ORDER]
    if not isinstance(order, Move):
        return FAILURE
    bot.walk_to(order.goal, order.pace)
    bot.because(order.reason)
    bot.carry_on()
    if order.watch:
        bot.watch(order.watch)
    return RUNNING


def _search(bot: Bot) -> Status:
    order = bot.mind.blackboard[ORDER]
    if not isinstance(order, Search):
        return FAILURE
    head = raised(order.goal, bot.standing_eye_height)
    if _ARMS_LENGTH < bot.distance_to(order.goal) < _WATCH_FROM and bot.has_line(bot.eye, head):
        bot.watch(head)
    return _move(bot)


@condition
def has_orders(bot: Bot) -> bool:
    return bot.mind.blackboard[ORDER] is not None


flush_out = Sequence(has_a_grenade_to_throw, throw_grenade, name="flush out")
play_a_role = Sequence(has_orders, Selector(rush, be_a_flanker, be_a_holder), name="role")
move_with_the_squad = Sequence(
    has_orders,
    Selector(resupply, Action(_search, "search_in_pairs"), Action(_move, "move_with_squad")),
    name="orders",
)
