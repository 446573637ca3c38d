"""An attacker's orders: go for near enemies, follow its way in, keep its spacing, defuse or guard."""

from defilade.components import NOBODY, Bomb, Move, Search, Urgency, Use
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Action, Selector, Sequence, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_armed, is_too_far
from defilade.systems.brains.fighting import cautious_pace, is_out_of_reach
from defilade.systems.brains.obeying import is_ready_to_use
from defilade.systems.knowledge.expecting import expected_enemy, remembers_enemy
from defilade.systems.retake import pressing, spacing
from defilade.systems.retake.assigning import DEFUSER, first_free, walks_to_orders
from defilade.systems.retake.assignments import (
    ASSIGNMENT,
    Assignment,
    assign_approach,
    locate,
    personality_of,
    walk_of,
)
from defilade.systems.retake.briefing import site_of
from defilade.systems.retake.clock import has_time_to_spare, is_out_of_time, metres_to_bomb, seconds_to_spare
from defilade.systems.retake.directing import SAY_AGAIN, directing, gives, wait
from defilade.systems.retake.planning.plan import STRIDE

_WORTH_A_DETOUR = 25.0  # metres from a reported enemy; a bot keeps to its way past one that is further
_NEARLY_DONE = 0.8  # seconds of defusing that are worth finishing under fire
_SET_UP = 45.0  # metres from a planted bomb within which any corner may be held
_UNHEARD_BY_HOLDERS = 52.0  # metres of walking from a planted bomb, beyond which an attacker runs
_NEAREST_POSTS = 6  # of the best, among which a guard takes the nearest


def _assignment(bot: Bot) -> Assignment:
    """With no team tree to give it one, a bot takes the nearest way in by itself."""
    assignment = bot.blackboard[ASSIGNMENT]
    if assignment is None:
        walks = walks_to_orders(bot)
        assignment = assign_approach(bot, walks.index(min(walks)))
    return assignment


def close_in(bot: Bot) -> Search | None:
    """Search towards an enemy that the bot has just lost sight of."""
    contact = bot.threat
    if (
        contact is None
        or not (remembers_enemy(bot) and bot.may("closing_in"))
        or is_out_of_reach(bot, contact)
        or is_too_far(bot, contact.position)
    ):
        return None
    return _advance(bot, contact.position, None)


def move_on_report(bot: Bot) -> Search | None:
    expected = expected_enemy(bot)
    if expected is None or bot.distance_to(expected.position) > _WORTH_A_DETOUR:
        return None
    return _advance(bot, expected.position, expected.appears_at)


def _advance(bot: Bot, enemy: Vec3, watch: Vec3 | None) -> Search:
    """A baiter still lets its leader go first."""
    leader, gap = spacing.leader_of(bot), bot.settings.retake.bait_gap * bot.shape.run_speed
    is_near = leader is not None and bot.distance_to(leader.position) < gap
    crowds = leader is not None and is_near and bot.distance_to(enemy) < leader.distance_to(enemy) + gap
    return Search(enemy, 0.0 if crowds else 1.0, watch, "an enemy close by")


def follow_order(bot: Bot) -> Move | None:
    assignment = _assignment(bot)
    locate(bot, assignment)
    if assignment.entered or not bot.may("following_orders") or is_out_of_time(bot, assignment.remaining):
        assignment.entered = True
        return None
    approach = site_of(bot.side).orders[assignment.order]
    way, patient = walk_of(bot, assignment), has_time_to_spare(bot)
    if bot.blocked:
        assignment.step = min(assignment.step + STRIDE, len(way.cells) - 1)
    goal = way.waypoint(assignment.step, way.stop_after(assignment.step))
    keeps_spacing = (
        patient or seconds_to_spare(bot, assignment.remaining) > bot.settings.retake.hurry_margin / 2
    )
    pace = spacing.following_pace(bot) if keeps_spacing else 1.0
    is_lurker = assignment.leader == NOBODY and personality_of(bot) == "baiter"
    if patient and is_lurker and bot.side.enemies_left:
        pace = cautious_pace(bot.settings, assignment.remaining - way.remaining[way.entry], pace)
    most, slower = spacing.pace_on_the_way(bot, assignment) if keeps_spacing else (1.0, "")
    pace = min(pace, most)
    expected = expected_enemy(bot)
    return Move(goal, pace, expected.appears_at if expected else None, f"on {approach.name}{slower}")


def press_on(bot: Bot) -> Move | None:
    return pressing.pressed(bot, follow_order(bot)) if pressing.is_pressing(bot) else None


def _waits(name: str, reason: str) -> Action[Bot]:
    return gives(lambda bot: wait(bot, reason), name)


@condition
def is_the_defuser(bot: Bot) -> bool:
    """Where the team has named none, whoever finds the bomb unattended."""
    bomb, chosen = bot.side.objective(Bomb), bot.side.blackboard[DEFUSER]
    is_chosen = bot.id == bomb.defuser or (bomb.defuser == NOBODY and chosen in (bot.id, NOBODY))
    return is_chosen and bomb.live and bot.may("defusing")


@condition
def must_defuse_now(bot: Bot) -> bool:
    bomb = bot.side.objective(Bomb)
    if bomb.live and bomb.defuser == bot.id and bomb.work_left < _NEARLY_DONE:
        return True
    if has_time_to_spare(bot) or not (is_out_of_time(bot, metres_to_bomb(bot)) and is_the_defuser(bot)):
        return False
    return bomb.clock >= bomb.work_left


def defuse(bot: Bot) -> Use:
    bomb = bot.side.objective(Bomb)
    if bomb.defuser == bot.id:
        bot.call_out("defusing", "Defusing, cover me", SAY_AGAIN)
    if is_ready_to_use(bot, bomb.position):
        return Use(bomb.position, "at the bomb, with nobody to fight")
    return Use(bomb.position, "nearest to the bomb", label="go_to_bomb")


def beat_the_clock(bot: Bot) -> Use:
    order = defuse(bot)
    order.urgency, order.reason, order.label = (
        Urgency.DESPERATE,
        "the clock allows nothing else",
        order.label or "defuse",
    )
    return order


def guard(bot: Bot) -> Move | None:
    assignment, site = _assignment(bot), site_of(bot.side)
    if not bot.may("guarding"):
        return None
    if assignment.place is None:
        posts = (*sorted(site.posts[:_NEAREST_POSTS], key=bot.distance_to), *site.posts[_NEAREST_POSTS:])
        assignment.place = first_free(bot, posts) or bot.position
    return Move(assignment.place, reason="a teammate has the bomb", probe=True)


def mind_the_clock(bot: Bot) -> None:
    """With no time to spare, or nobody left to hide from, it takes no cover and makes no throw."""
    order = bot.order
    assert order is not None
    if not (has_time_to_spare(bot) and bot.side.enemies_left):
        order.urgency = max(order.urgency, Urgency.PRESSING)
    if bot.side.objective(Bomb).planted:
        metres = metres_to_bomb(bot)
        order.tense = not order.urgency and metres < _SET_UP
        order.loud = metres > _UNHEARD_BY_HOLDERS and bot.threat is None


wait_for_the_team = Sequence(
    has_time_to_spare,
    Selector(
        Sequence(
            spacing.others_are_not_at_their_starts,
            _waits("wait_at_start", "the other first entries are not at their starts"),
        ),
        Sequence(spacing.its_start_is_crowded, _waits("give_room", "others are waiting just ahead")),
        Sequence(spacing.lurks, _waits("lurk", "no enemy has been seen yet")),
        Sequence(spacing.is_too_far_ahead, _waits("wait_for_follower", "too far ahead")),
        Sequence(spacing.is_too_close_behind, _waits("bait", "too close behind its leader")),
        Sequence(spacing.is_on_anothers_heels, _waits("give_room", "one grenade would take them both")),
    ),
    name="keep spacing",
)
retake_the_site = Sequence(
    Selector(
        Sequence(must_defuse_now, gives(beat_the_clock), name="beat the clock"),
        Sequence(pressing.note_progress, gives(press_on), name="gain ground"),
        Sequence(is_armed, Selector(gives(close_in), Sequence(has_time_to_spare, gives(move_on_report)))),
        wait_for_the_team,
        gives(follow_order),
        Sequence(is_the_defuser, gives(defuse), name="reach and defuse"),
        gives(guard),
        gives(wait),
        name="retake the site",
    ),
    Action(mind_the_clock),
)
attacker_orders = directing(retake_the_site)
