"""Runs the brains: each team's tree, then each bot's priority tree and action tree."""

from defilade.components import NO_SPOT, CoverClaim, Health, Nerves, Steering, Weapon
from defilade.engine.kernels import news_codes, rows_within
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.acting import keep_firing
from defilade.systems.brains.brain import Brains, CompiledBrain
from defilade.systems.brains.hazards import mind_hazards
from defilade.systems.brains.wariness import move_warily
from defilade.systems.cover.claims import release
from defilade.systems.knowledge.radio import send_last_words

_DECISIONS_KEPT = 12


def coordinate(world: World) -> None:
    """Team trees run on every tick; a large team's can spread its work over them."""
    for side, brain in zip(world.service(Arena).sides, world.service(Brains).teams, strict=True):
        if brain.team and side.bots:
            brain.team.tick(side, side.state.tree, world.time)


def decide(world: World) -> None:
    """A bot thinks after every look that brings news, and less often while nothing changes."""
    arena = world.service(Arena)
    arena.acting, arena.tracking = [], []
    if not arena.due:
        return
    brains, now = world.service(Brains), world.time
    soon = now + world.dt / 2
    overdue = soon - arena.settings.senses.calm_think_interval
    for bot, flags in zip(arena.due, _news(arena), strict=True):
        if bot.restraints.mind or bot.soldier.player or not bot.has_mind:
            continue
        mind, memory = bot.mind, bot.memory
        contact = memory.contacts.get(memory.target)
        sees = contact is not None and contact.visible
        situation = (flags, memory.target, sees)
        if situation != mind.situation or mind.thought_at <= min(overdue, soon - mind.intent.lull):
            mind.situation, mind.thought_at = situation, now
            _think(bot, brains.of(bot), now)
            arena.acting.append(bot)
        elif sees:
            (arena.tracking if bot.aim.target == memory.target else arena.acting).append(bot)


def _news(arena: Arena) -> list[int]:
    """For each due bot, a number that changes when its body has news."""
    table, world, settings = arena.table, arena.world, arena.settings
    return news_codes(
        arena.due_rows, world.tick,
        table[Health.hurt_at], world.time - (settings.think_period + 0.5) * world.dt,
        table[Nerves.shot_at], world.time - settings.combat.under_fire,
        table[Nerves.suppression], settings.cover.pinned,
        table[Weapon.reloading], table[CoverClaim.in_view], table[Steering.progress],
    )  # fmt: skip


def act(world: World) -> None:
    """The built-in action tree sets marks for steering and aim, which follow them between thinks.

    Any other may write `Controls` itself, so it runs on every tick.
    """
    arena, brains, now = world.service(Arena), world.service(Brains), world.time
    for bot in arena.acting:
        brain = brains.of(bot)
        if not brain.acts_every_tick:
            brain.action.tick(bot, bot.mind.action, now)
    restless = brains.acting_every_tick(arena.rows)
    for bot in arena.tracking:
        if not (restless and brains.of(bot).acts_every_tick):
            keep_firing(bot)
    for bot in restless:
        if bot.alive and not (bot.soldier.player or bot.restraints.mind):
            bot.drive(move=(0.0, 0.0), jump=False, crouch=False, fire=False)
            brains.of(bot).action.tick(bot, bot.mind.action, now)


def stop_the_dead(world: World) -> None:
    """Whatever their trees were running is told that it has ended."""
    arena = world.service(Arena)
    for row in rows_within(arena.table[Health.died_at], world.time, world.time, arena.bodies.alive, False):
        stop_thinking(world, arena.rows[row])


def stop_thinking(world: World, bot: Bot) -> None:
    world.service(Brains).of(bot).interrupt(bot)
    bot.mind.state = "dead"
    send_last_words(world.service(Arena), bot)


def _think(bot: Bot, brain: CompiledBrain, now: float) -> None:
    mind, intent = bot.mind, bot.mind.intent
    intent.watch = intent.face = intent.suppress = intent.peeking_at = None
    intent.lull, intent.label, mind.manner, bot.steering.veer = 0.0, "", "", 0.0
    intent.hold_fire = intent.on_the_run = intent.walked = intent.wary = bot.controls.use = False
    if bot.orders.for_one_think:
        bot.orders.current, bot.orders.for_one_think = None, False
    said, mind.reason = mind.reason, ""
    was_idle = brain.is_idle(bot)
    state = brain.think(bot, now) or "idle"
    state = mind_hazards(bot) or state
    if intent.wary:
        move_warily(bot)
    intent.lull *= brain.lulls
    if bot.claim.spot != NO_SPOT and bot.claim.used_at < now:
        release(bot)
    if state != mind.state:
        if not (intent.walked or was_idle or brain.is_idle(bot)):
            bot.stop()
        mind.reason = mind.reason or brain.grounds(bot)
    elif mind.reason in ("", said):
        mind.reason = said
        return
    mind.state = state
    mind.decisions.append((now, state, mind.reason))
    del mind.decisions[:-_DECISIONS_KEPT]
