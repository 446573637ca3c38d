"""Fighting an enemy that is out of sight: one that was just seen, or one that could soon appear."""

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Decorator, Status, TreeState, action, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.fighting import approach
from defilade.systems.retake.danger import watch_for_danger
from defilade.systems.retake.reports import expected_enemy
from defilade.systems.retake.spacing import leader_of

_CAUTION = 14.0  # metres from where an enemy was, within which an attacker walks quietly


@condition
def has_enemies(bot: Bot) -> bool:
    return bool(bot.side.enemies_left)


@condition
def remembers_enemy(bot: Bot) -> bool:
    """One that it saw itself a moment ago, or that has just shot at it."""
    contact = bot.threat
    return contact is not None and (bot.now - contact.seen_at < bot.settings.senses.memory or bot.under_fire)


@condition
def expects_enemy(bot: Bot) -> bool:
    return expected_enemy(bot) is not None


@action
def close_in(bot: Bot) -> Status:
    contact = bot.threat
    if contact is None or not bot.may("closing_in"):
        return FAILURE
    _advance(bot, contact.position)
    return RUNNING


@action
def move_on_report(bot: Bot) -> Status:
    expected = expected_enemy(bot)
    if expected is None:
        return FAILURE
    _advance(bot, expected.position)
    bot.watch(expected.appears_at)
    return RUNNING


@action
def await_enemy(bot: Bot) -> Status:
    """Stand, and aim at where it would appear."""
    expected = expected_enemy(bot)
    bot.stop()
    if expected and not bot.under_fire:
        bot.watch(expected.appears_at)
    return RUNNING


class Watchful(Decorator[Bot]):
    """A bot that stays in cover after its enemy has gone looks to where the next one may come from."""

    def decide(self, agent: Bot, state: TreeState) -> Status:
        status = self.children[0].tick(agent, state)
        if status is RUNNING and agent.claim.hidden and not remembers_enemy(agent):
            if expected := expected_enemy(agent):
                agent.watch(expected.appears_at)
            else:
                watch_for_danger(agent)
        return status


def _advance(bot: Bot, enemy: Vec3) -> None:
    """A baiter still lets its leader go first."""
    distance, leader = bot.distance_to(enemy), leader_of(bot)
    gap = bot.settings.retake.bait_gap * bot.shape.run_speed
    crowds = leader and bot.distance_to(leader.position) < gap and distance < leader.distance_to(enemy) + gap
    if bot.weapon.reloading or crowds:
        bot.stop()
    else:
        approach(bot, enemy, bot.settings.patrol.search_pace if distance < _CAUTION else 1.0)
