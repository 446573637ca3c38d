"""The squad's side of a flank: when to plan one, when to send it in, and when to think again."""

import math

from defilade.components import NEVER, Flank, Hold
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, SUCCESS, Action, Status, condition
from defilade.engine.vectors import raised, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.squad.forming import fill_roles
from defilade.systems.squad.front import is_a_stand_off, is_an_even_fight
from defilade.systems.squad.signals import FlankGo, FlankReady
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Plan, Target, squads_of

_LONGEST_QUEUE = 3  # squads of a team that can wait for routes
_MOST_PLANS = 2  # against a target that stays in one spot; after that the squad closes in
_VAGUEST = 4.0  # metres of error in a target's position
_GOING_IN = 4.0  # seconds after the word, by when a flank is over
_SIEGE = 6.0  # seconds for which holders with no flank pin the target before the squad goes in
_LONGEST_SIEGE = 25.0  # seconds, should they never get into place
_COMMITTED = 3.5  # seconds into a plan, after which a small move of the target does not undo it
_CHARGE = 0.6  # of the area; a target that comes this much nearer to the base of fire is charging


@condition
def is_worth_a_plan(squad: Squad) -> bool:
    state, target, tuning = squad.state, squad.target, squad.tuning
    if target is None or len(squad.members) < 2:
        return False
    if state.plan is not None:
        return True
    if squad.now < state.next_plan or target.plans >= _MOST_PLANS or target.overrun:
        return False
    if not target.briefed:
        settled = squad.now - target.since >= tuning.settled and squad.silence < tuning.suppress_for
        if not settled or target.error > _VAGUEST or not _can_spare_flankers(squad):
            return False
    nearest, furthest = tuning.plan_range
    distances = [bot.distance_to(target.position) for bot in squad.members]
    in_range = nearest <= min(distances) and max(distances) <= furthest
    return in_range and len(squads_of(squad.side).planning) < _LONGEST_QUEUE


def _can_spare_flankers(squad: Squad) -> bool:
    if is_a_stand_off(squad):
        return squad.enemies <= len(squad.state.fit)
    return squad.enemies <= len(squad.members) / 2 and not is_an_even_fight(squad)


def run_flank(squad: Squad) -> Status:
    state, target = squad.state, squad.target
    if target is None:
        return FAILURE
    if state.plan is None:
        fill_roles(squad)
        state.plan, target.plans = Plan(squad.now, target.briefed), target.plans + 1
        squads_of(squad.side).planning.append(state.id)
    plan = state.plan
    if not plan.id:
        return RUNNING
    flankers = [(bot, order) for bot, order in squad.under(Flank) if not order.failed]
    for bot, order in flankers:
        order.eye, order.enemy = target.eye, target.enemy
        if order.ready and bot.id not in plan.ready:
            plan.ready.append(bot.id)
            bot.emit(FlankReady(bot.id, plan.id))
    if plan.go_at == NEVER and flankers and _is_time_to_go(squad, plan, flankers):
        plan.go_at = squad.now
        for bot, order in flankers:
            order.go, order.post = True, _post_now(squad, bot, order, target)
            bot.alert()
            bot.emit(FlankGo(bot.id, plan.id))
        flankers[0][0].call_out("go", "Going in")
    if not _is_over(squad, plan, flankers):
        return RUNNING
    target.flanked_at, state.next_plan = squad.now, squad.now + squad.tuning.regroup
    return SUCCESS


def _post_now(squad: Squad, bot: Bot, order: Flank, target: Target) -> Vec3:
    """Its own post, unless the target has left the ring's area and is hidden from there: then the target."""
    ring = squad.state.ring
    has_moved = ring is not None and math.dist(target.position, ring.centre) > squad.tuning.area
    is_blind = has_moved and not bot.sight.has_shot(raised(order.post, bot.standing_eye_height), target.eye)
    return squad.ground(target.position) if is_blind else order.post


def drop_plan(squad: Squad) -> None:
    squad.state.plan = None
    squad.dismiss()


def _is_time_to_go(squad: Squad, plan: Plan, flankers: list[tuple[Bot, Flank]]) -> bool:
    if squad.now < squad.state.blast_at:
        return False
    ready = [order.ready_at for _, order in flankers if order.ready]
    if len(ready) == len(flankers) or squad.now >= plan.deadline:
        return True
    lost_one = len(flankers) < len(plan.flankers)
    patience = squad.tuning.staging_wait if squad.may("waiting_for_flankers") else 0.0
    return bool(ready) and (lost_one or squad.now - min(ready) >= patience)


def _is_over(squad: Squad, plan: Plan, flankers: list[tuple[Bot, Flank]]) -> bool:
    if squad.now < squad.state.blast_at:
        return False
    if plan.flankers:
        late = plan.go_at != NEVER and squad.now - plan.go_at > _GOING_IN
        return late or all(order.arrived for _, order in flankers)
    arrivals = (order.settled_at if order.settled else squad.now for _, order in squad.under(Hold))
    return squad.now - max(arrivals, default=squad.now) > _SIEGE or squad.now - plan.began > _LONGEST_SIEGE


@condition
def is_wrong_footed(squad: Squad) -> bool:
    """The target has left the ring's area, or is charging, before the flank has gone in.

    A flank that is well on its way goes on; one that is round already goes in at once.
    """
    state, target = squad.state, squad.target
    if target is None:
        return False
    plan, ring = state.plan, state.ring
    if plan and ring and plan.base and plan.go_at == NEVER and squad.may("replanning"):
        gained = math.dist(ring.centre, plan.base) - math.dist(target.position, plan.base)
        charging = gained > _CHARGE * squad.tuning.area + target.error and _has_moved(target, plan)
        moved = math.dist(target.position, ring.centre) - target.error
        is_committed = squad.now - plan.began > _COMMITTED and squad.may("seeing_it_through")
        if is_committed and (charging or moved > squad.tuning.area) and _is_round(squad, plan.base, target):
            plan.deadline = squad.now
        elif (charging and not is_committed) or moved > (
            squad.tuning.ring_radius if is_committed else squad.tuning.area
        ):
            state.shelter_until, state.ring = squad.now + squad.tuning.regroup, None
            squad.members[0].call_out("replan", "Target moving, take cover")
    return squad.now < state.shelter_until


def _is_round(squad: Squad, base: Vec3, target: Target) -> bool:
    """A flanker already has its angle on the target where that now is, and is near enough to go in."""
    front, tuning = yaw_towards(target.position, base), squad.tuning
    return any(
        abs(turn(front, yaw_towards(target.position, bot.position))) >= tuning.least_angle
        and bot.distance_to(target.position) < 2 * tuning.ring_radius
        for bot, order in squad.under(Flank)
        if not order.failed
    )


def _has_moved(target: Target, plan: Plan) -> bool:
    return target.since > max(plan.began, target.found_at)


def shelter(squad: Squad) -> Status:
    if target := squad.target:
        held = {bot.id: order for bot, order in squad.under(Hold)}
        for bot in squad.members:
            order = held.get(bot.id) or Hold(bot.position, target.eye)
            order.eye, order.enemy = target.eye, target.enemy
            squad.order(bot, order)
    return RUNNING


flank = Action(run_flank, "flank", on_stop=drop_plan)
take_cover = Action(shelter, "take_cover", on_stop=Squad.dismiss)
