"""What a member of a squad does for the others in any fight, whether or not there is a plan."""

from defilade.components import NEVER, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import uses_cover
from defilade.systems.brains.fighting import fight
from defilade.systems.brains.taking_cover import flee_to_cover, has_cover_to_hide_in, is_in_cover
from defilade.systems.cover.using import hold_cover
from defilade.systems.squad.crossfire import Mark, crossfire_position
from defilade.systems.squad.state import RESTING, believed_harm, squad_of

_ANGLE = Key[tuple[float, int, Vec3 | None]]("angle", (NEVER, 0, None))  # until when, on whom, and from where
_RETHINK = 1.5  # seconds
_SHARP = 1.5  # metres of error within which an enemy is worth finding an angle on
_STALEST = 5.0  # seconds
_PER_SECOND_OLD = 3.0  # metres further off that an enemy counts as
_GONE = 1.5  # seconds without news, after which a bot that has got its angle and sees nobody moves on
_THERE = 0.5  # metres
_READY = 0.4  # of a magazine
_NEAREST = 4  # teammates who count
_WOUNDED = 15.0  # metres nearer that an enemy counts as, if it is believed to be all but dead
_BOTS_PER_SEARCH = 250  # a team can look for one angle a tick, and one more for each so many bots


@condition
def is_in_a_squad(bot: Bot) -> bool:
    """With others: a bot on its own fights as it would with no teamwork."""
    state = squad_of(bot)
    return state is not None and len(state.members) > 1


@condition
def is_relieved(bot: Bot) -> bool:
    """It is hurt, and a teammate who is in better shape is near enough to take its place."""
    health, tuning, board = bot.health, bot.settings.squad, bot.mind.blackboard
    share = health.current / health.maximum
    if share >= tuning.rest[1] or (share >= tuning.rest[0] and not board[RESTING]):
        del board[RESTING]
        return False
    board[RESTING] = relieved = bot.may("covering_the_wounded") and any(
        mate.health.current > max(health.current, tuning.rest[0] * mate.health.maximum)
        and bot.distance_to(mate.position) < tuning.join_range
        for mate in bot.nearest_teammates(_NEAREST)
    )
    return relieved


@action
def lie_low(bot: Bot) -> Status:
    hold_cover(bot, hurt=True, peek=False)
    return RUNNING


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


@action
def work_an_angle(bot: Bot) -> Status:
    """Run to where an enemy that the team knows of can be shot, past its cover."""
    contact, memory, now = bot.threat, bot.memory, bot.now
    if (contact and contact.visible) or not (memory.contacts or memory.leads) or not _is_free(bot):
        return FAILURE
    until, enemy, place = bot.blackboard[_ANGLE]
    if now >= until:
        mark = _best_mark(bot)
        if mark is None or not bot.side.afford("angles", 1 + len(bot.side.bots) // _BOTS_PER_SEARCH):
            return FAILURE
        enemy, place = mark.enemy, bot.ask(crossfire_position, Mark(bot, mark)).position
        bot.blackboard[_ANGLE] = (now + _RETHINK, enemy, place)
    mark = memory.contacts.get(enemy) or memory.leads.get(enemy)
    if place is None or mark is None or (now - mark.time > _GONE and bot.distance_to(place) < _THERE):
        return FAILURE
    bot.walk_to(place)
    bot.watch(mark.eye)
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


recover_under_cover = Sequence(
    is_relieved,
    is_in_a_squad,
    uses_cover,
    has_cover_to_hide_in,
    Selector(Sequence(is_in_cover, lie_low), flee_to_cover),
    name="recover",
)
stand_together = Sequence(has_more_guns, is_in_a_squad, fight, name="stand together")
lend_a_hand = Sequence(is_in_a_squad, work_an_angle, name="crossfire")
