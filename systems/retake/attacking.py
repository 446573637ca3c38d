"""An attacker's duty: follow its order, keep its spacing, then defuse or guard."""

from defilade.components import NOBODY, Bomb
from defilade.engine.behaviour import FAILURE, RUNNING, Action, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import flat_distance, raised
from defilade.systems.bot import Bot
from defilade.systems.retake import spacing
from defilade.systems.retake.assigning import DEFUSER, first_free, walks_to_orders
from defilade.systems.retake.bomb import can_reach
from defilade.systems.retake.briefing import site_of
from defilade.systems.retake.clock import has_time_to_spare, is_out_of_time, metres_to_bomb
from defilade.systems.retake.danger import watch_for_danger
from defilade.systems.retake.tasks import TASK, Task, give_order, locate, personality_of

_STRIDE = 3  # steps of a way between the points that a bot heads for, one or two strides ahead
_KNEEL = 0.7  # of the reach, at which a defuser stops
_NEARLY_DONE = 0.8  # seconds of defusing that are worth finishing under fire
_QUIET_RANGE = 12.0  # metres before the entrance from which a lurker walks quietly
_NEAREST_POSTS = 6  # of the best, among which a guard takes the nearest
_SAY_AGAIN = 8.0  # seconds


def _task(bot: Bot) -> Task:
    """With no team tree to give it one, a bot takes the nearest order by itself."""
    task = bot.blackboard[TASK]
    if task is None:
        walks = walks_to_orders(bot)
        task = give_order(bot, walks.index(min(walks)))
    return task


@action
def follow_order(bot: Bot) -> Status:
    task = _task(bot)
    locate(bot, task)
    if task.entered or not bot.may("following_orders") or is_out_of_time(bot, task.remaining):
        task.entered = True
        return FAILURE
    order = site_of(bot.side).orders[task.order]
    way, patient = order.way, has_time_to_spare(bot)
    if bot.blocked:
        task.step = min(task.step + _STRIDE, len(way.cells) - 1)
    step = min((task.step // _STRIDE + 2) * _STRIDE, way.stop_after(task.step))
    pace = spacing.following_pace(bot) if patient else 1.0
    near = task.remaining - way.remaining[way.entry] < _QUIET_RANGE
    if (
        patient
        and near
        and task.leader == NOBODY
        and personality_of(bot) == "baiter"
        and bot.side.enemies_left
    ):
        pace = min(pace, bot.settings.patrol.search_pace)
    bot.walk_to(way.point(step), pace)
    bot.because(f"on {order.name}")
    watch_for_danger(bot)
    return RUNNING


def _wait(name: str, reason: str) -> Action[Bot]:
    def stand(bot: Bot) -> Status:
        bot.stop()
        bot.because(reason)
        watch_for_danger(bot)
        return RUNNING

    return Action(stand, name)


@condition
def is_the_defuser(bot: Bot) -> bool:
    """Where the team has named none, whoever finds the bomb unattended."""
    working, chosen = bot.side.objective(Bomb).defuser, bot.side.blackboard[DEFUSER]
    return bot.may("defusing") and (bot.id == working or (working == NOBODY and chosen in (bot.id, NOBODY)))


@condition
def must_defuse_now(bot: Bot) -> bool:
    bomb = bot.side.objective(Bomb)
    if bomb.defuser == bot.id and bomb.work_left < _NEARLY_DONE:
        return True
    if has_time_to_spare(bot) or not (is_out_of_time(bot, metres_to_bomb(bot)) and is_the_defuser(bot)):
        return False
    bot.because("the clock allows nothing else")
    return bomb.clock >= bomb.work_left


@action
def go_to_bomb(bot: Bot) -> Status | bool:
    bomb = bot.side.objective(Bomb)
    near = flat_distance(bot.position, bomb.position) < _KNEEL * bot.settings.combat.reach
    if (near or bot.arrived) and can_reach(bot, bomb):
        return True
    bot.walk_to(bomb.position)
    bot.because(bot.mind.reason or "nearest to the bomb")
    bot.mind.intent.on_the_run = is_out_of_time(bot, metres_to_bomb(bot))
    watch_for_danger(bot)
    return RUNNING


@action
def defuse(bot: Bot) -> Status:
    bomb = bot.side.objective(Bomb)
    if not (bomb.live and can_reach(bot, bomb)):
        return FAILURE
    bot.stop(crouch=True)
    bot.because(bot.mind.reason or "at the bomb, with nobody to fight")
    bot.controls.use = bot.mind.intent.hold_fire = True
    bot.call_out("defusing", "Defusing, cover me", _SAY_AGAIN)
    watch_for_danger(bot)
    if bot.mind.intent.watch is None:
        bot.watch(raised(bomb.position, bot.shape.radius))
    return RUNNING


@action
def guard(bot: Bot) -> Status:
    task, site = _task(bot), site_of(bot.side)
    if not bot.may("guarding"):
        return FAILURE
    if task.place is None:
        posts = (*sorted(site.posts[:_NEAREST_POSTS], key=bot.distance_to), *site.posts[_NEAREST_POSTS:])
        task.place = first_free(bot.side, posts) or bot.position
    bot.walk_to(task.place)
    bot.because("a teammate has the bomb")
    watch_for_danger(bot)
    return RUNNING


wait_for_the_team = Sequence(
    has_time_to_spare,
    Selector(
        Sequence(
            spacing.others_are_not_at_their_starts,
            _wait("wait_at_start", "the other first entries are not at their starts"),
        ),
        Sequence(spacing.lurks, _wait("lurk", "no enemy has been seen yet")),
        Sequence(spacing.is_too_far_ahead, _wait("wait_for_follower", "too far ahead")),
        Sequence(spacing.is_too_close_behind, _wait("bait", "too close behind its leader")),
    ),
    name="keep spacing",
)
reach_and_defuse = Sequence(go_to_bomb, defuse, name="reach and defuse")
attacker_duty = Selector(
    wait_for_the_team, follow_order, Sequence(is_the_defuser, reach_and_defuse), guard, name="retake the site"
)
