"""Runs the brains: each team's tree, then each bot's priority tree and action tree."""

from defilade.components import NO_SPOT
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.cover.claims import release

_DECISIONS_KEPT = 12


def coordinate(arena: Arena) -> None:
    """Team trees run on every tick; a large team's can spread its work over them."""
    for side in arena.sides:
        if side.brain.team and side.bots:
            side.brain.team.tick(side, side.state.tree, arena.world.time)


def decide(arena: Arena) -> None:
    now = arena.world.time
    for bot in arena.due:
        if not (bot.soldier.player or bot.restraints.mind):
            _think(bot, now)


def act(arena: Arena) -> None:
    """The built-in action tree sets marks for the legs and the hand, which follow them between thinks.
    Any other may write `Controls` itself, so it runs on every tick."""
    now = arena.world.time
    for bot in arena.due:
        brain = bot.side.brain
        if not (brain.acts_every_tick or bot.soldier.player or bot.restraints.mind):
            brain.action.tick(bot, bot.mind.action, now)
    for side in arena.sides:
        for bot in side.living if side.brain.acts_every_tick else ():
            if not (bot.soldier.player or bot.restraints.mind):
                bot.drive(move=(0.0, 0.0), jump=False, crouch=False, fire=False)
                side.brain.action.tick(bot, bot.mind.action, now)


def _think(bot: Bot, now: float) -> None:
    mind, intent = bot.mind, bot.mind.intent
    intent.watch = intent.face = intent.suppress = None
    intent.hold_fire = intent.on_the_run = intent.walked = bot.controls.use = False
    said, mind.reason = mind.reason, ""
    state = bot.side.brain.think(bot, now) or "idle"
    if bot.claim.spot != NO_SPOT and bot.claim.used_at < now:
        release(bot)
    if state != mind.state:
        if not intent.walked and mind.state != "idle" and state != "idle":
            bot.stop()
        mind.reason = mind.reason or bot.side.brain.grounds(bot)
    elif mind.reason in ("", said):
        mind.reason = said
        return
    mind.state = state
    mind.decisions.append((now, state, mind.reason))
    del mind.decisions[:-_DECISIONS_KEPT]
