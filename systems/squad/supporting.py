"""What a member of a squad does for the others in any fight, whether or not there is a plan."""

from defilade.components import NEVER, NO_SPOT, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Sequence, Status, action, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_badly_hurt, uses_cover
from defilade.systems.brains.fighting import fight
from defilade.systems.brains.taking_cover import has_cover_to_hide_in, is_in_cover
from defilade.systems.cover.claims import claim
from defilade.systems.cover.search import CoverSearch
from defilade.systems.cover.using import hold_cover
from defilade.systems.squad.crossfire import Mark, crossfire_position
from defilade.systems.squad.falling_back import rear_cover
from defilade.systems.squad.state import SQUAD, believed_harm

_ANGLE = Key[tuple[float, int, Vec3 | None]]("angle", (NEVER, 0, None))  # until when, on whom, and from where
_NEXT_RETREAT = Key("next look for a way back", NEVER)
_RETREAT_INTERVAL = 2.0  # seconds
_SAFE = 25.0  # metres from the enemy at which a wounded bot stays where it is
_RETHINK = 1.5  # seconds
_SHARP = 1.5  # metres of error within which an enemy is worth finding an angle on
_STALEST = 5.0  # seconds
_PER_SECOND_OLD = 3.0  # metres further off that an enemy counts as
_GONE = 1.5  # seconds without news, after which a bot that has got its angle and sees nobody moves on
_THERE = 0.5  # metres
_READY = 0.4  # of a magazine
_COVERING = 20.0  # metres within which a teammate can cover a wounded bot
_NEAREST = 4  # teammates whose guns count
_ON_THE_WAY = 0.5  # of a gun, for a teammate who is running to join in
_LEAST_LEFT = 0.2  # of its health that an enemy is taken to have
_ODDS = 1.3  # of guns times health, above which a bot stands its ground
_WOUNDED = 15.0  # metres nearer that an enemy counts as, if it is believed to be all but dead
_BOTS_PER_SEARCH = 250  # a team can look for one angle a tick, and one more for each so many bots


@condition
def is_in_a_squad(bot: Bot) -> bool:
    return bot.mind.blackboard[SQUAD] != 0


@condition
def is_covered_by_a_teammate(bot: Bot) -> bool:
    if not bot.may("covering_the_wounded"):
        return False
    share = bot.settings.cover.hurt_below
    return any(
        mate.health.current > share * mate.health.maximum and bot.distance_to(mate.position) < _COVERING
        for mate in bot.nearest_teammates(3)
    )


@action
def lie_low(bot: Bot) -> Status:
    """And slip away, if it can, from where the enemy saw it go to ground."""
    hold_cover(bot, hurt=True, peek=False)
    due = bot.now >= bot.blackboard[_NEXT_RETREAT] and not bot.under_fire and bot.may("falling_back")
    if due and bot.distance_to(bot.claim.threat) < _SAFE and bot.side.afford("retreats", 1):
        bot.blackboard[_NEXT_RETREAT] = bot.now + _RETREAT_INTERVAL
        threat = bot.claim.threat
        result = bot.ask(rear_cover, CoverSearch.against(bot, threat))
        if result.id is not None and result.position is not None:
            claim(bot, result.id, result.position, threat, result.notes["weight"], rear_cover.name)
            bot.call_out("falling_back", "Falling back", every=_STALEST)
    return RUNNING


@condition
def has_the_better_of_it(bot: Bot) -> bool:
    """With the teammates who are on the same enemy, and the harm done to it, it need not run for cover."""
    contact = bot.threat
    if contact is None or not contact.visible or not bot.weapon.loaded or bot.weapon.reloading:
        return False
    if not bot.may("standing_together") or (bot.claim.arrived and bot.claim.spot != NO_SPOT):
        return False
    guns = 1.0
    for mate in bot.nearest_teammates(_NEAREST):
        if mate.memory.target == contact.enemy:
            guns += mate.aim.engaged
    enemies = sum(other.visible for other in bot.memory.contacts.values())
    return guns > enemies and bot.health.current > 70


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
    is_badly_hurt,
    is_in_a_squad,
    uses_cover,
    is_covered_by_a_teammate,
    has_cover_to_hide_in,
    is_in_cover,
    lie_low,
    name="recover",
)
stand_together = Sequence(is_in_a_squad, has_the_better_of_it, fight, name="stand together")
lend_a_hand = Sequence(is_in_a_squad, work_an_angle, name="crossfire")
