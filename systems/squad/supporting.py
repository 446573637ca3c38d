"""What a member of a squad does for the others in any fight, whether or not there is a plan."""

from defilade.components import NEVER, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import uses_cover
from defilade.systems.brains.fighting import fight, strafe
from defilade.systems.brains.taking_cover import flee_to_cover, has_cover_to_hide_in, is_in_cover
from defilade.systems.cover.choosing import sees_cover_only
from defilade.systems.cover.using import hold_cover
from defilade.systems.squad.crossfire import Mark, from_cover, in_the_open
from defilade.systems.squad.orders import ROLE
from defilade.systems.squad.state import RESTING, believed_harm, squad_of

_ANGLE = Key[tuple[float, int, Vec3 | None]]("angle", (NEVER, 0, None))  # until when, on whom, and from where
_WAY_IN = Key[tuple[float, Vec3 | None]]("way in", (NEVER, None))  # until when, and where to watch
_RETHINK = 1.5  # seconds
_FRESH = 0.5  # seconds
_SHARP = 1.5  # metres of error within which an enemy is worth finding an angle on
_STALEST = 5.0  # seconds
_PER_SECOND_OLD = 3.0  # metres further off that an enemy counts as
_GONE = 1.5  # seconds without news, after which a bot that has got its angle and sees nobody moves on
_THERE = 0.5  # metres
_PAST = 3.0  # metres beyond a corner at which it is watched
_READY = 0.4  # of a magazine
_NEAREST = 4  # teammates who count
_WOUNDED = 15.0  # metres nearer that an enemy counts as, if it is believed to be all but dead


@condition
def is_in_a_squad(bot: Bot) -> bool:
    """With others: a bot on its own has no role, and fights as it would with no teamwork."""
    return bot.mind.blackboard[ROLE] is not None


@condition
def is_relieved(bot: Bot) -> bool:
    """It is hurt, and another of its squad is fit to take its place."""
    health, (leave, rejoin), board = bot.health, bot.settings.squad.rest, bot.mind.blackboard
    share, resting = health.current / health.maximum, board[RESTING]
    if share >= leave and not resting:
        return False
    state = squad_of(bot)
    covered = state is not None and not state.surrounded and len(state.fit) > (bot.id in state.fit)
    board[RESTING] = resting = share < rejoin and covered and bot.may("covering_the_wounded")
    return resting


@action
def lie_low(bot: Bot) -> Status:
    """The others have the front, so it watches the way by which an enemy would come round its cover."""
    hold_cover(bot, hurt=True, peek=False)
    until, way_in = bot.blackboard[_WAY_IN]
    if bot.now >= until or bot.mind.state != "lie_low":
        way_in = _way_round_cover(bot)
        bot.blackboard[_WAY_IN] = (bot.now + _RETHINK, way_in)
    if way_in:
        bot.watch(raised(way_in, bot.body.eye_height))
    return RUNNING


def _way_round_cover(bot: Bot) -> Vec3 | None:
    way = bot.level.navmesh.path(bot.position, raised(bot.claim.threat, -bot.standing_eye_height)).points
    corner = next((point for point in way[1:-1] if bot.distance_to(point) > _THERE), None)
    return corner and stepped(corner, yaw_towards(bot.position, corner), _PAST)


@condition
def has_more_guns(bot: Bot) -> bool:
    """More of the team are firing on its enemy than it sees enemies, so it need not run for cover."""
    contact = bot.threat
    if contact is None or not contact.visible or not bot.under_fire or bot.claim.arrived:
        return False
    if bot.weapon.reloading or not bot.weapon.loaded or not bot.may("standing_together"):
        return False
    mates = bot.nearest_teammates(_NEAREST)
    guns = 1 + sum(mate.aim.engaged and mate.aim.target == contact.enemy for mate in mates)
    return guns > sum(other.visible for other in bot.memory.contacts.values())


@condition
def is_surrounded(bot: Bot) -> bool:
    """No cover hides a bot from enemies on every side, so its squad stands and fights."""
    state = squad_of(bot)
    return state is not None and state.surrounded and bool(bot.weapon.loaded) and not bot.weapon.reloading


@action
def turn_on_the_shots(bot: Bot) -> Status:
    contact = bot.threat
    if contact is None or not bot.under_fire:
        return FAILURE
    strafe(bot, contact.position)
    bot.watch(contact.eye)
    return RUNNING


@action
def turn_on_the_called(bot: Bot) -> Status:
    """Face an enemy that a teammate has called, and that has a line to the bot."""
    memory = bot.memory
    if bot.now >= memory.warned_until + _FRESH or not bot.may("heeding_calls"):
        return FAILURE
    called, contact = memory.contacts.get(memory.warned_of), bot.threat
    if called is None or (contact and contact.visible):
        return FAILURE
    bot.stop()
    bot.watch(called.eye)
    return RUNNING


@action
def work_an_angle(bot: Bot) -> Status:
    """Run to where an enemy that the team knows of can be shot, past its cover."""
    contact, memory, now = bot.threat, bot.memory, bot.now
    if (contact and contact.visible) or not (memory.contacts or memory.leads) or not _is_free(bot):
        return FAILURE
    until, enemy, place = bot.blackboard[_ANGLE]
    if now >= until:
        if not bot.side.afford("angles", 1):
            return FAILURE
        mark = _best_mark(bot)
        if mark is None:
            bot.blackboard[_ANGLE] = (now + _RETHINK / 3, enemy, None)
            return FAILURE
        query = from_cover if bot.side.options.cover and not sees_cover_only(bot) else in_the_open
        enemy, place = mark.enemy, bot.ask(query, Mark(bot, mark)).position
        bot.blackboard[_ANGLE] = (now + _RETHINK, enemy, place)
    mark = memory.contacts.get(enemy) or memory.leads.get(enemy)
    if place is None or mark is None or (now - mark.time > _GONE and bot.distance_to(place) < _THERE):
        return FAILURE
    bot.walk_to(place)
    bot.watch(mark.eye)
    bot.carry_on(until - now)
    return RUNNING


def _is_free(bot: Bot) -> bool:
    weapon = bot.weapon
    armed = weapon.loaded >= bot.gun.magazine * _READY and not weapon.reloading
    return armed and not bot.under_fire and bot.may("crossfire")


def _best_mark(bot: Bot) -> Contact | None:
    now, memory = bot.now, bot.memory
    known = (*memory.contacts.values(), *memory.leads.values())
    sharp = (c for c in known if c.error < _SHARP and c.known_at <= now < c.time + _STALEST and c.enemy > 0)

    def effort(contact: Contact) -> float:
        metres = bot.distance_to(contact.position) + _PER_SECOND_OLD * (now - contact.time)
        return metres - _WOUNDED * believed_harm(bot, contact.enemy)

    return min(sharp, key=effort, default=None)


all_round_defence = Sequence(
    is_in_a_squad, is_surrounded, Selector(fight, turn_on_the_shots), name="all-round defence"
)
recover_under_cover = Sequence(
    is_in_a_squad,
    is_relieved,
    uses_cover,
    has_cover_to_hide_in,
    Selector(Sequence(is_in_cover, lie_low), flee_to_cover),
    name="recover",
)
stand_together = Sequence(is_in_a_squad, has_more_guns, fight, name="stand together")
lend_a_hand = Sequence(is_in_a_squad, Selector(turn_on_the_called, work_an_angle), name="crossfire")
