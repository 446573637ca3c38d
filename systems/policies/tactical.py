"""Carries a tactical action out, with the built-in ways of walking, using cover, obeying and throwing."""

from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, NO_SPOT, Throw
from defilade.components.grenades import Effect
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    Candidates,
    Key,
    Node,
    Selector,
    Sequence,
    Status,
    action,
    condition,
)
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import as_vec3
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_wounded
from defilade.systems.brains.dodging import dodge_grenade, leave_fire
from defilade.systems.brains.fighting import approach
from defilade.systems.brains.membership import RESTING
from defilade.systems.brains.obeying import follow_routine_orders, is_ready_to_use, kneel_and_use, play_a_role
from defilade.systems.brains.priority import unarmed
from defilade.systems.brains.recovering import needs_rest
from defilade.systems.brains.searching import watch_if_in_view
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.brains.throwing import throw_grenade
from defilade.systems.combat.throw_requests import kind_held
from defilade.systems.cover import using
from defilade.systems.cover.claims import are_free, claim
from defilade.systems.policies.layout import (
    COVER,
    COVERED_ANGLE,
    ENEMY,
    HERE,
    OBJECTIVE,
    OPEN_ANGLE,
    ORDER,
    TEAMMATE,
    THROWS,
    Stance,
    named_fields,
)
from defilade.systems.policies.masks import NEXT_THROW
from defilade.systems.policies.observing import Observations

_BETWEEN_THROWS = 2.0  # seconds; finding an arc is costly, and the bot stands still for it
_THERE = 0.6  # metres


@saved_as("TacticalChoice")
@dataclass(frozen=True, slots=True)
class Choice:
    slot: int = HERE  # which of the candidate places
    stance: Stance = Stance.RUN
    throw: Effect | None = None
    place: Vec3 = (0.0, 0.0, 0.0)
    spot: int = NO_SPOT
    threat: Vec3 = (0.0, 0.0, 0.0)  # the eyes that its cover is against
    uses: bool = False  # there is something to use there


CHOICE = Key("@choice", Choice())


def choose(bot: Bot, number: int, seen: Observations, row: int) -> None:
    """Make the action of that number the bot's choice. It must be one that the mask allows."""
    move, throw = divmod(number, len(THROWS))
    slot, stance = divmod(move, len(Stance))
    board, effect, place = bot.mind.blackboard, THROWS[throw], as_vec3(seen.places[row, slot])
    uses = slot == OBJECTIVE and bool(named_fields(seen.values[row])["objective"]["use"])
    spot, threat = seen.spots.item(row, slot), as_vec3(seen.threats[row])
    board[CHOICE] = Choice(slot, Stance(stance), effect, place, spot, threat, uses)
    board[RESTING] = stance == Stance.CROUCH and needs_rest(bot)  # so that its squad covers for it
    asked = bot.orders.throw
    if asked and not effect and asked.warned_at == NEVER:
        bot.orders.throw = None
    elif effect and not asked and (kind := kind_held(bot, effect)):
        target = as_vec3(seen.places[row, ENEMY])
        order = Throw(target, kind, reason="its policy chose to", timed=bot.may("timing_grenades"))
        bot.give_order(order, pinned=False)
        board[NEXT_THROW] = bot.now + _BETWEEN_THROWS
    bot.alert()


@condition
def chose_to_throw(bot: Bot) -> bool:
    """Once it has warned its team, it goes through with it."""
    order = bot.orders.throw
    return order is not None and (bot.blackboard[CHOICE].throw is not None or order.warned_at != NEVER)


@condition
def chose_its_order(bot: Bot) -> bool:
    return bot.blackboard[CHOICE].slot == ORDER and bot.orders.current is not None


@condition
def chose_cover(bot: Bot) -> bool:
    """It claims the spot, unless a teammate has chosen it in the same step."""
    choice, held, cover = bot.blackboard[CHOICE], bot.claim, bot.level.cover
    if not (COVER.start <= choice.slot < COVER.stop and choice.spot < len(cover)):
        return False
    if held.spot != choice.spot:
        if not are_free(bot.side, Candidates(np.array([choice.spot]), np.array([choice.place])), bot)[0]:
            return False
        claim(bot, choice.spot, choice.place, choice.threat, cover.weight.item(choice.spot), "its policy's")
    contact = bot.threat
    held.position, held.threat, held.used_at = (
        choice.place,
        contact.eye if contact else choice.threat,
        bot.now,
    )
    return True


@action
def hold_the_cover(bot: Bot) -> Status:
    keeps_down = bot.blackboard[CHOICE].stance == Stance.CROUCH
    hurt, intent = keeps_down or is_wounded(bot), bot.mind.intent
    if using.is_in_cover(bot):
        using.hold_cover(bot, hurt, peek=not keeps_down)
        intent.label = "hide" if keeps_down else "fight_from_cover"
        return RUNNING
    intent.label = "take_cover"
    return RUNNING if using.run_to_cover(bot, hurt) else FAILURE


@condition
def chose_to_use_something(bot: Bot) -> bool:
    """The objective is a bomb to plant or defuse, or a switch, and the bot has got there."""
    choice = bot.blackboard[CHOICE]
    return choice.uses and is_ready_to_use(bot, choice.place)


@action
def use_it(bot: Bot) -> Status:
    kneel_and_use(bot, bot.blackboard[CHOICE].place)
    return RUNNING


@action
def go_there(bot: Bot) -> Status:
    choice, intent, contact = bot.blackboard[CHOICE], bot.mind.intent, bot.threat
    stance = choice.stance
    pace = silent_pace(bot) if stance == Stance.WALK else 1.0
    if choice.slot in (COVERED_ANGLE, OPEN_ANGLE):  # a step short of it, there may be no shot
        bot.walk_to(choice.place, pace)
        intent.peeking_at, intent.label = choice.threat, "work_an_angle"
    elif choice.slot in (HERE, ORDER) or bot.distance_to(choice.place) < _THERE:
        bot.stop(crouch=stance == Stance.CROUCH)
        intent.label = "stay"
    elif choice.slot in (ENEMY, TEAMMATE):
        approach(bot, choice.place, pace)
    else:
        bot.walk_to(choice.place, pace)
    intent.on_the_run = stance >= Stance.DASH
    if contact or intent.peeking_at:
        bot.watch(contact.eye if contact else choice.threat)
    elif choice.slot == ENEMY:
        watch_if_in_view(bot, choice.place)
    if stance == Stance.CROUCH:
        using.top_up(bot)
    if not choice.uses and (stance != Stance.CROUCH or intent.label):  # or else it must notice arriving
        bot.carry_on()
    return RUNNING


carry_out: Node[Bot] = Selector(
    Sequence(chose_to_throw, throw_grenade, name="throw"),
    Sequence(chose_its_order, Selector(play_a_role, follow_routine_orders), name="obey"),
    Sequence(chose_cover, hold_the_cover, name="cover"),
    Sequence(chose_to_use_something, use_it, name="use"),
    go_there,
    name="carry it out",
)


def framed(decision: Node[Bot], orders: Node[Bot] | None) -> Node[Bot]:
    """A whole priority tree: the mode's orders and the reflexes stay as they were made by hand."""
    return Selector(*filter(None, [orders]), dodge_grenade, leave_fire, unarmed, decision, name="learned")
