"""Making a plan, one costly step in a tick: the ring and its posts, then each flanker's route."""

import math
from itertools import pairwise, permutations

from defilade.components import Flank
from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3, flat_distance, point_along, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import has_ammunition
from defilade.systems.squad.ring import cast_ring, choose_posts, ways_out
from defilade.systems.squad.routing import flank_route
from defilade.systems.squad.signals import FlankAssigned
from defilade.systems.squad.squad import Squad, middle_of
from defilade.systems.squad.state import Plan, Ring, Target

_SLOWEST = 0.5  # of the run speed, at which a flanker is still on time
_GRACE = 3.0  # seconds
_STRIDE = 1.0  # metres


def advance_plan(squad: Squad) -> bool:
    """Do the next step, and return whether the plan needs more."""
    plan, target, ring = squad.state.plan, squad.target, squad.state.ring
    if plan is None or plan.id or target is None or not squad.members:
        return False
    if plan.base is None or ring is None:
        _lay_out(squad, plan, target)
    else:
        _route_next(squad, plan, plan.base, ring, target)
    if not plan.posts:
        _give_out(squad, plan)
    return not plan.id


def _lay_out(squad: Squad, plan: Plan, target: Target) -> None:
    state = squad.state
    if state.ring is None or math.dist(state.ring.centre, target.position) > squad.tuning.area:
        state.ring = cast_ring(squad.level, squad.tuning, squad.ground(target.position))
    ring = state.ring
    plan.base = _base_of_fire(squad, squad.with_role("holder") or squad.members, ring)
    front = yaw_towards(ring.centre, plan.base)
    flankers = [bot for bot in squad.with_role("flanker") if _is_fit(bot)] if squad.may("flanking") else []
    if flankers and len(ring.points):
        rows = choose_posts(ring, flankers, front)
        bots = min(
            permutations(flankers, len(rows)),
            key=lambda bots: sum(
                b.distance_to(as_vec3(ring.points[r])) for b, r in zip(bots, rows, strict=True)
            ),
        )
        plan.posts = {bot.id: row for bot, row in zip(bots, rows, strict=True)}
    if len(ring.points) and squad.may("cutting_off"):
        plan.exits = ways_out(squad, ring, [front, *(ring.bearings[row] for row in plan.posts.values())])


def _is_fit(bot: Bot) -> bool:
    healthy = bot.health.current >= bot.health.maximum * bot.settings.cover.hurt_below
    return healthy and has_ammunition(bot)


def _base_of_fire(squad: Squad, holders: list[Bot], ring: Ring) -> Vec3:
    """Where the holders' walk to the target crosses the ring."""
    middle = middle_of(holders)
    start = min(holders, key=lambda bot: bot.distance_to(middle)).position
    path = squad.level.navmesh.path(ring.centre, start)
    metres = min(path.length, 3 * squad.tuning.ring_radius) if path.points else 0.0
    for step in range(1, int(metres / _STRIDE)):
        point = point_along(path.points, step * _STRIDE)
        if flat_distance(point, ring.centre) >= squad.tuning.ring_radius * 0.75:
            return point
    return start


def _route_next(squad: Squad, plan: Plan, base: Vec3, ring: Ring, target: Target) -> None:
    entity = next(iter(plan.posts))
    post, bot = as_vec3(ring.points[plan.posts.pop(entity)]), squad.side.bot(entity)
    if bot is not None and bot in squad.members:
        others = [(base, ring.centre), *(draft.route for draft in plan.drafts.values())]
        if route := flank_route(squad, bot, ring, post, base, others):
            plan.drafts[entity] = Flank(0, route, post, target.eye, target.enemy)


def _give_out(squad: Squad, plan: Plan) -> None:
    side, ring = squad.side, squad.state.ring
    # Each team numbers its own plans, so that an id tells nothing of the enemy's.
    plan.id, plan.deadline = side.state.plans * len(side.hostile_to) + side.index + 1, squad.now
    side.state.plans += 1
    for bot in squad.members:
        if (order := plan.drafts.get(bot.id)) and ring and plan.base:
            order.plan = plan.id
            squad.order(bot, order)
            plan.flankers.append(bot.id)
            length = sum(math.dist(*leg) for leg in pairwise(order.route))
            plan.deadline = max(plan.deadline, squad.now + _GRACE + length / (bot.shape.run_speed * _SLOWEST))
            bot.emit(FlankAssigned(bot.id, plan.id, order.post, ring.centre))
            bot.call_out("flanking", f"Flanking {_hand(plan.base, ring.centre, order.post)}")
    plan.drafts = {}


def _hand(base: Vec3, centre: Vec3, post: Vec3) -> str:
    """As the holders see it, facing the target."""
    return "left" if turn(yaw_towards(base, centre), yaw_towards(base, post)) > 0 else "right"
