"""How a tactic asks for smoke, a flash or fire. The throw planner picks the thrower."""

import math
from dataclasses import dataclass

from defilade.components import NEVER, NOBODY
from defilade.components.grenades import Effect
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import named
from defilade.engine.vectors import checked_point
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.settings.behaviours import Behaviour
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.side import Side

BEHAVIOURS: dict[str, Behaviour] = {
    "blast": "flushing",
    "smoke": "throwing_smoke",
    "flash": "throwing_flashes",
    "fire": "throwing_fire",
}
_SAME_PLACE = 6.0  # metres between two targets
_BLOOM = 0.3  # seconds that smoke needs to cut a line


@saved_as("ThrowRequest")
@dataclass(slots=True)
class ThrowRequest:
    effect: Effect
    target: Vec3
    front: Vec3 | None
    reason: str
    until: float  # when it lapses; or, once it is thrown, when another would be worth throwing
    thrower: int = NOBODY
    ready_at: float = NEVER  # when it will have burst
    thrown: bool = False


_REQUESTS = Key[list[ThrowRequest] | None]("@throws asked for", None)


def request_throw(
    side: Side, effect: Effect, target: Vec3, reason: str, front: Vec3 | None = None, within: float = 2.0
) -> bool:
    """Ask for a throw of that effect at a place on the ground, to be begun `within` so many seconds.

    `front` is the ground that an enemy at `target` would be watching. Smoke then goes between the two,
    a flash goes off in that enemy's view, and the team keeps out of that view until it has.
    Asking again changes nothing. It returns False if the team has none to throw.
    """
    target, front = (
        checked_point(target, "A throw's target"),
        front and checked_point(front, "A throw's front"),
    )
    if not side.may(named(BEHAVIOURS, effect, "effect")):
        return False
    requests = requests_of(side)
    if any(each.effect == effect and math.dist(each.target, target) < _SAME_PLACE for each in requests):
        return True
    if not any(kind_held(bot, effect) for bot in side.living if not bot.soldier.player):
        return False
    side.state.internals[_REQUESTS] = [
        *requests,
        ThrowRequest(effect, target, front, reason, side.now + within),
    ]
    return True


def note_thrown(bot: Bot, target: Vec3, kind: GrenadeSettings, flight: float) -> None:
    """The thrower says so, and the same throw is not asked for again while it lasts."""
    for request in requests_of(bot.side):
        if request.thrower == bot.id and request.target == target:
            request.thrown, request.ready_at = True, bot.now + flight + _BLOOM * (kind.effect == "smoke")
            request.until = request.ready_at + kind.lasts


def requests_of(side: Side) -> list[ThrowRequest]:
    """Those that still stand, oldest first."""
    return [each for each in side.state.internals[_REQUESTS] or () if each.until > side.now]


def kind_held(bot: Bot, effect: str) -> str | None:
    """The name of the first throwable of that effect that it has left."""
    held = throwables_held(bot).items()
    return next(
        (name for name, count in held if count and bot.settings.throwable(name).effect == effect), None
    )


def carries_utility(side: Side) -> bool:
    """A quick test, which a team with only frags fails."""
    return any(len(bot.inventory.throwables) > 1 for bot in side.bots)
