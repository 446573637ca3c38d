"""Runs the brains: each team's tree, then each bot's priority tree and action tree."""

import numpy as np

from defilade.components import NO_SPOT, CoverClaim, Health, Nerves, Restraints, Steering, Weapon
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.acting import keep_firing
from defilade.systems.cover.claims import release

_DECISIONS_KEPT = 12


def coordinate(arena: Arena) -> None:
    """Team trees run on every tick; a large team's can spread its work over them."""
    for side in arena.sides:
        if side.brain.team and side.bots:
            side.brain.team.tick(side, side.state.tree, arena.world.time)


def decide(arena: Arena) -> None:
    """A bot thinks after every look that brings news, and less often while nothing changes."""
    arena.acting, arena.tracking = [], []
    if not arena.due:
        return
    now = arena.world.time
    soon = now + arena.world.dt / 2
    overdue = soon - arena.settings.senses.calm_think_interval
    for bot, feeling, restrained in zip(arena.due, *_feelings(arena), strict=True):
        if restrained or bot.soldier.player:
            continue
        mind, memory = bot.mind, bot.memory
        contact = memory.contacts.get(memory.target)
        sees = contact is not None and contact.visible
        situation = (feeling, memory.target, sees)
        if situation != mind.situation or mind.thought_at <= min(overdue, soon - mind.intent.lull):
            mind.situation, mind.thought_at = situation, now
            _think(bot, now)
            arena.acting.append(bot)
        elif sees:
            (arena.tracking if bot.aim.target == memory.target else arena.acting).append(bot)


def _feelings(arena: Arena) -> tuple[list[int], list[bool]]:
    """For each due bot: a number that changes when its body has news, and whether its mind is frozen."""
    table, now = arena.table, arena.world.time
    just_hurt = table[Health.hurt_at] > now - (arena.think_period + 0.5) * arena.world.dt
    under_fire = table[Nerves.shot_at] > now - arena.settings.combat.under_fire
    pinned = table[Nerves.suppression] >= arena.settings.cover.pinned
    flags = np.packbits([under_fire, pinned, table[Weapon.reloading], table[CoverClaim.in_view]], axis=0)[0]
    feelings = flags + table[Steering.progress] + just_hurt * (arena.world.tick << 8)
    return feelings[arena.due_rows].tolist(), table[Restraints.mind][arena.due_rows].tolist()


def act(arena: Arena) -> None:
    """The built-in action tree sets marks for the legs and the hand, which follow them between thinks.
    Any other may write `Controls` itself, so it runs on every tick."""
    now = arena.world.time
    for bot in arena.acting:
        brain = bot.side.brain
        if not brain.acts_every_tick:
            brain.action.tick(bot, bot.mind.action, now)
    for bot in arena.tracking:
        if not bot.side.brain.acts_every_tick:
            keep_firing(bot)
    for side in arena.sides:
        for bot in side.living if side.brain.acts_every_tick else ():
            if not (bot.soldier.player or bot.restraints.mind):
                bot.drive(move=(0.0, 0.0), jump=False, crouch=False, fire=False)
                side.brain.action.tick(bot, bot.mind.action, now)


def _think(bot: Bot, now: float) -> None:
    mind, intent = bot.mind, bot.mind.intent
    intent.watch = intent.face = intent.suppress = None
    intent.lull = 0.0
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
