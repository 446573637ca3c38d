"""The branches of the priority tree that carry out orders, whoever gave them. There is one way for each."""

from defilade.components import Contact, Follow, Move, Rush, Search, Urgency, Use
from defilade.components.orders import Order
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import flat_distance, raised
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import can_hit, declines, is_armed
from defilade.systems.brains.escorting import keep_station, make_way
from defilade.systems.brains.fighting import approach, close_on
from defilade.systems.brains.flanker import be_a_flanker
from defilade.systems.brains.holder import be_a_holder
from defilade.systems.brains.peeking import peek_as_ordered
from defilade.systems.brains.scanning import look_as_ordered
from defilade.systems.brains.searching import watch_if_in_view
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.world.ground import can_use

_TURN_IN = 2.0  # metres from its way in at which a rushing bot makes for the target
_ARMS_LENGTH = 2.5  # metres from a target in sight at which a rush stops
_CHARGE_FROM = 10.0  # metres within which a rushing bot no longer stops to shoot
_KNEEL = 0.7  # of the reach, at which a bot stops to use a thing
_CATCH_UP = 2.0  # metres beyond its gap over which a follower speeds up to a run
_STRAGGLING = 9.0  # metres behind its leader, at which a crouching follower stands up to catch up
_SLOWEST = 0.3  # of the run speed


@condition
def has_orders(bot: Bot) -> bool:
    return bot.orders.current is not None


@condition
def has_a_desperate_order(bot: Bot) -> bool:
    order = bot.orders.current
    return order is not None and order.urgency is Urgency.DESPERATE


@condition
def has_a_companions_order(bot: Bot) -> bool:
    order = bot.orders.current
    return order is not None and (order.quiet or order.commander is not None)


@condition
def is_to_keep_quiet(bot: Bot) -> bool:
    order = bot.orders.current
    return order is not None and order.quiet


@action
def rush(bot: Bot) -> Status:
    order, contact = bot.order, bot.threat
    if not isinstance(order, Rush) or not is_armed(bot):
        return FAILURE
    if order.side and (bot.distance_to(order.side) < _TURN_IN or bot.blocked):
        order.side = None
    if contact and can_hit(bot, contact) and bot.distance_to(contact.position) < _ARMS_LENGTH:
        bot.stop()
    else:
        bot.walk_to(order.side or order.goal)
    bot.watch(raised(order.goal, bot.standing_eye_height))
    bot.mind.intent.on_the_run = bot.distance_to(order.goal) < _CHARGE_FROM
    return _carry_on(bot, order)


@action
def search_as_ordered(bot: Bot) -> Status:
    order = bot.orders.current
    if not isinstance(order, Search):
        return FAILURE
    if order.pace:
        close_on(bot, order.goal, order.pace)
    else:
        bot.stop()
    watch_if_in_view(bot, order.goal)
    bot.mind.intent.wary = not bot.orders.pinned
    return _carry_on(bot, order, order.reason)


@action
def move_as_ordered(bot: Bot) -> Status:
    order = bot.orders.current
    if not isinstance(order, Move):
        return FAILURE
    _carry_on(bot, order, order.reason)
    if not order.pace:
        bot.stop()
    elif not ((order.probe or order.tense) and peek_as_ordered(bot, order)):
        bot.walk_to(order.goal, order.pace)
        bot.mind.intent.wary = not bot.orders.pinned
    if order.quiet:
        _hush(bot, order)
    if not (order.scan or order.probe or order.commander is not None):
        bot.carry_on()
    return RUNNING


def known_leader(bot: Bot, order: Follow) -> Bot | Contact | None:
    """A teammate, or else what the bot remembers of one of another team."""
    memory = bot.memory
    return (
        bot.side.bot(order.leader) or memory.neutrals.get(order.leader) or memory.contacts.get(order.leader)
    )


@action
def follow(bot: Bot) -> Status:
    """It fails once the leader is dead. One of another team is followed for as long as it is remembered."""
    order = bot.order
    if not isinstance(order, Follow):
        return FAILURE
    mate, leader = bot.side.bot(order.leader), known_leader(bot, order)
    if leader is None or (mate and not mate.alive):
        return FAILURE
    if not mate:
        bot.watch(leader.eye)
    behind = bot.distance_to(leader.position) - order.gap
    if mate and order.aside:
        keep_station(bot, mate, order.gap)
    elif behind > 0:
        approach(bot, leader.position, min(max(behind / _CATCH_UP, _SLOWEST), 1.0))
    else:
        bot.stop()
    if order.quiet:
        _hush(bot, order)
    return _carry_on(bot, order, order.reason)


@action
def use(bot: Bot) -> Status:
    order = bot.order
    if not isinstance(order, Use):
        return FAILURE
    if is_ready_to_use(bot, order.place):
        kneel_and_use(bot, order.place)
    else:
        bot.walk_to(order.place)
        bot.mind.intent.wary = not bot.orders.pinned
    return _carry_on(bot, order, order.reason)


def kneel_and_use(bot: Bot, place: Vec3) -> None:
    bot.stop(crouch=True)
    bot.controls.use = bot.mind.intent.hold_fire = True
    bot.watch(raised(place, bot.shape.radius))


def is_ready_to_use(bot: Bot, place: Vec3) -> bool:
    """It is well within reach, or has got as near as it can, or has begun already."""
    reach = bot.settings.combat.reach
    near = flat_distance(bot.position, place) < _KNEEL * reach or bot.arrived or bot.steering.crouch
    return near and can_use(bot.level, bot.position, bot.eye, place, reach)


def _carry_on(bot: Bot, order: Order, reason: str = "") -> Status:
    intent = bot.mind.intent
    intent.label = order.label
    intent.on_the_run |= order.urgency is Urgency.DESPERATE
    bot.because(reason)
    if (contact := bot.threat) and contact.visible and declines(bot, contact):
        intent.hold_fire, bot.mind.manner = True, "holding its fire, as the enemy is out of its gun's range"
    look_as_ordered(bot, order)
    return RUNNING


def _hush(bot: Bot, order: Order) -> None:
    leader = bot.side.bot(order.leader) if isinstance(order, Follow) else None
    bot.mind.intent.hold_fire, bot.mind.manner = True, "holding its fire, as there is no fight"
    bot.steering.crouch |= order.crouch and not (leader and bot.distance_to(leader.position) > _STRAGGLING)
    is_heard = leader is not None and bot.now - leader.noise.made_at < bot.settings.senses.memory
    if not (is_heard or bot.steering.crouch):
        bot.steering.wished_pace = min(bot.steering.wished_pace, silent_pace(bot))


# A role comes before the bot's own use of cover; a routine order comes after fighting.
play_a_role = Sequence(has_orders, Selector(rush, be_a_flanker, be_a_holder), name="role")
follow_routine_orders = Selector(search_as_ordered, move_as_ordered, follow, use, name="routine orders")
mind_the_player = Sequence(
    has_a_companions_order,
    Selector(make_way, Sequence(is_to_keep_quiet, Selector(move_as_ordered, follow), name="keep quiet")),
    name="companion",
)
obey_at_any_cost = Sequence(
    has_a_desperate_order, Selector(play_a_role, follow_routine_orders), name="desperate order"
)
