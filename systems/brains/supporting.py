"""What a member of a squad does for the others in any fight, whether or not there is a plan."""

from defilade.components import NEVER, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import called_behind
from defilade.systems.brains.fighting import fight, strafe
from defilade.systems.brains.membership import ROLE, SURROUNDED
from defilade.systems.brains.recovering import recover_under_cover
from defilade.systems.cover.choosing import sees_cover_only
from defilade.systems.cover.crossfire import AngleSearch, from_cover, in_the_open

_ANGLE = Key[tuple[float, int, Vec3 | None]]("@angle", (NEVER, 0, None))  # until when, on whom, from where
_RETHINK = 1.5  # seconds
_FRESH = 0.5  # seconds
_SHARP = 1.5  # metres of error within which an enemy is worth finding an angle on
_STALEST = 5.0  # seconds
_GONE = 1.5  # seconds without news, after which a bot that has got its angle and sees nobody moves on
_AT_ANGLE = 0.5  # metres
_READY = 0.4  # of a magazine
_NEAREST = 4  # teammates who count


@condition
def is_in_a_squad(bot: Bot) -> bool:
    """Its squad has another member. A bot on its own has no role, and fights as with no teamwork."""
    return bot.mind.blackboard[ROLE] is not None


@condition
def has_more_guns(bot: Bot) -> bool:
    """More of the team are firing on its enemy than it sees enemies, so it need not run for cover."""
    contact = bot.threat
    if contact is None or not contact.hittable or not bot.under_fire or bot.claim.arrived:
        return False
    if bot.weapon.reloading or not bot.weapon.loaded or not bot.may("standing_together"):
        return False
    guns, enemy = 1, contact.enemy
    for mate in bot.nearest_teammates(_NEAREST):
        guns += mate.aim.target == enemy and mate.aim.engaged
    return guns > sum(other.visible for other in bot.memory.contacts.values())


@condition
def is_surrounded(bot: Bot) -> bool:
    """No cover hides a bot from enemies on every side, so its squad stands and fights."""
    return bot.mind.blackboard[SURROUNDED] and bool(bot.weapon.loaded) and not bot.weapon.reloading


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
    called, contact = called_behind(bot, _FRESH), bot.threat
    if called is None or (contact and contact.visible) or not bot.may("heeding_calls"):
        return FAILURE
    bot.stop()
    bot.watch(called.eye)
    return RUNNING


@action
def work_an_angle(bot: Bot) -> Status:
    """Run to where an enemy that the team knows of can be shot, past its cover."""
    contact, memory, now = bot.threat, bot.memory, bot.now
    if (contact and contact.hittable) or not (memory.contacts or memory.leads) or not _is_free(bot):
        return FAILURE
    until, enemy, place = bot.blackboard[_ANGLE]
    if now >= until:
        if not bot.side.afford("angles", 1):
            return FAILURE
        known = _worth_an_angle(bot)
        if known is None:
            bot.blackboard[_ANGLE] = (now + _RETHINK / 3, enemy, None)
            return FAILURE
        query = from_cover if bot.side.options.cover and not sees_cover_only(bot) else in_the_open
        enemy, place = known.enemy, bot.ask(query, AngleSearch(bot, known)).position
        bot.blackboard[_ANGLE] = (now + _RETHINK, enemy, place)
    known = memory.recall(enemy)
    if place is None or known is None or (now - known.time > _GONE and bot.distance_to(place) < _AT_ANGLE):
        return FAILURE
    bot.walk_to(place)
    bot.watch(known.eye)
    bot.mind.intent.peeking_at = known.eye
    bot.carry_on(until - now)
    return RUNNING


def _is_free(bot: Bot) -> bool:
    weapon = bot.weapon
    armed = weapon.loaded >= bot.gun.magazine * _READY and not weapon.reloading
    return armed and not bot.under_fire and bot.may("crossfire")


def _worth_an_angle(bot: Bot) -> Contact | None:
    now, memory = bot.now, bot.memory
    known = (*memory.contacts.values(), *memory.leads.values())
    sharp = (c for c in known if c.error < _SHARP and c.known_at <= now < c.time + _STALEST and c.enemy > 0)
    return min(sharp, key=lambda contact: contact.cost, default=None)


all_round_defence = Sequence(is_surrounded, Selector(fight, turn_on_the_shots), name="all-round defence")
mind_the_squads_state = Sequence(
    is_in_a_squad, Selector(all_round_defence, recover_under_cover), name="in a squad"
)
lend_a_hand = Sequence(
    is_in_a_squad,
    Selector(Sequence(has_more_guns, fight, name="stand together"), turn_on_the_called, work_an_angle),
    name="lend a hand",
)
