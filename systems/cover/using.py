"""Using claimed cover: running to it, hiding, and peeking to fire."""

import math

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import between, raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import TOP_UP
from defilade.systems.cover.search import is_beset

_IN_SPOT = 0.25  # metres from the spot within which a bot has arrived
_AWAY = 2.5  # metres from it at which a bot has to run back
_DUCK = 1.2  # metres from the spot at which a wounded bot starts to crouch
_LEAN = (0.55, 0.8, 1.0)  # of the way to a side's firing position; a bot goes no further than it must
_LEAN_PACE = 0.6
_SIDESTEPS = (0.0, 0.9, -0.9, 1.8, -1.8)  # metres, to fire from cover that was found by sight
_SPARE = 0.25  # of a magazine, below which a bot ducks to reload once its burst is over
_RESUME = 0.35  # of the pinning suppression, to which a pinned bot's nerves must settle


def is_in_cover(bot: Bot) -> bool:
    held = bot.claim
    distance = bot.distance_to(held.position)
    if held.arrived and distance > _AWAY:
        held.arrived = held.peeking = held.hidden = False
    elif not held.arrived and distance < _IN_SPOT:
        held.arrived, held.changed_at, held.change_at = True, bot.now, bot.now
        held.has_shot = _firing_position(bot) is not None
    return held.arrived


def run_to_cover(bot: Bot, hurt: bool = False) -> bool:
    """Return False if there is no way to it."""
    held = bot.claim
    distance = bot.distance_to(held.position)
    bot.walk_to(held.position, crouch=hurt and distance < _DUCK)
    bot.watch(held.threat)
    # From far off, a healthy bot works its way there between bursts.
    urgent = hurt or distance < bot.settings.cover.dash or bot.weapon.reloading or held.weight < 1
    bot.mind.intent.on_the_run = urgent
    bot.carry_on((distance - _DUCK) / bot.shape.run_speed)
    return not bot.blocked


def hold_cover(bot: Bot, hurt: bool = False, peek: bool = True) -> None:
    """Hide and peek by turns. A wounded bot hides for longer, and ducks as soon as it is shot at."""
    held, now = bot.claim, bot.now
    if held.peeking and (not peek or _should_duck(bot, hurt)):
        _duck(bot, hurt)
    elif not held.peeking and peek and now >= held.change_at and _may_peek(bot, hurt):
        _peek(bot, hurt)
    if held.peeking:
        bot.walk_to(held.fire_from, 1.0 if held.kneeling else _LEAN_PACE, crouch=held.kneeling)
        bot.mind.intent.on_the_run = leaning = bot.distance_to(held.fire_from) > _IN_SPOT
        if not leaning and bot.nerves.suppression < bot.settings.cover.pinned:
            rounds = bot.weapon.loaded - bot.gun.magazine * _SPARE
            bot.carry_on(
                min(math.inf if _is_winning(bot, hurt) else held.change_at - now, rounds / bot.gun.rate)
            )
    else:
        _hide(bot)
        if bot.steering.crouch:
            bot.carry_on(held.change_at - now if peek and not bot.weapon.reloading else math.inf)
    bot.watch(held.threat)


def _hide(bot: Bot) -> None:
    place = bot.claim.position
    bot.walk_to(place, crouch=bot.distance_to(place) < _DUCK)
    bot.mind.intent.on_the_run = True
    top_up(bot)


def top_up(bot: Bot) -> None:
    """Reload a magazine that is getting low, unless an enemy is in sight."""
    contact = bot.threat
    if bot.weapon.loaded < bot.gun.magazine * TOP_UP and not (contact and contact.visible):
        bot.reload()


def _may_peek(bot: Bot, hurt: bool) -> bool:
    if bot.weapon.reloading or not bot.weapon.loaded or not bot.may("peeking"):
        return False
    if hurt and bot.now - bot.claim.changed_at < bot.settings.cover.hide_hurt[0]:
        return False
    first = bot.claim.change_at == bot.claim.changed_at
    return bot.nerves.suppression < bot.settings.cover.pinned * (1.0 if first else 1 - _RESUME)


def _should_duck(bot: Bot, hurt: bool) -> bool:
    held, weapon = bot.claim, bot.weapon
    if weapon.reloading or not weapon.loaded or (hurt and bot.health.hurt_at > held.changed_at):
        return True
    if bot.aim.burst_left and bot.aim.engaged:
        return False
    if weapon.loaded < bot.gun.magazine * _SPARE and weapon.reserve:
        return True
    if bot.nerves.suppression >= bot.settings.cover.pinned:
        return True
    return bot.now >= held.change_at and not _is_winning(bot, hurt)


def _is_winning(bot: Bot, hurt: bool) -> bool:
    """While it has a target and nobody is shooting back, there is no reason to duck."""
    return bot.aim.engaged and not bot.under_fire and not hurt


def _duck(bot: Bot, hurt: bool) -> None:
    held, tuning = bot.claim, bot.settings.cover
    held.peeking, held.changed_at = False, bot.now
    held.change_at = bot.now + bot.random.uniform(*(tuning.hide_hurt if hurt else tuning.hide))


def _peek(bot: Bot, hurt: bool) -> None:
    held = bot.claim
    place = _firing_position(bot)
    held.has_shot = place is not None
    if place is None:
        _duck(bot, hurt)
    else:
        held.peeking, held.fire_from, held.changed_at = True, place, bot.now
        held.change_at = bot.now + bot.random.uniform(*bot.settings.cover.peek)
        low = raised(place, bot.shape.crouched_eye_height)
        held.kneeling = is_beset(bot) and bot.sight.has_shot(low, held.threat)


def _firing_position(bot: Bot) -> Vec3 | None:
    """Over the top if it can, or else just round the side."""
    held, level = bot.claim, bot.level
    if held.spot < len(level.cover):
        sides = [(x, y, z) for x, y, z in level.cover.fire[held.spot, 1:].tolist() if not math.isnan(x)]
        places = [held.position] + [between(held.position, side, share) for share in _LEAN for side in sides]
    else:
        across = yaw_towards(held.position, held.threat) + 90
        steps = (stepped(held.position, across, step) for step in _SIDESTEPS)
        places = [place for place in steps if level.navmesh.raycast(held.position, place) >= 1]
    # An enemy that has ducked is looked for where it would stand up.
    for mark in (held.threat, raised(held.threat, bot.shape.height - bot.shape.crouch_height)):
        for place in places:
            if bot.sight.has_shot(raised(place, bot.standing_eye_height), mark):
                return place
    return None
