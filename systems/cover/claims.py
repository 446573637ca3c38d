"""Taking and releasing cover. A team's claims are its own; the enemy's tell it nothing."""

import numpy as np

from defilade.components import NO_SPOT
from defilade.engine.arrays import Flags, Vec3
from defilade.engine.behaviour import Candidates
from defilade.systems.bot import Bot
from defilade.systems.cover.places import crowding
from defilade.systems.side import Side
from defilade.systems.signals import CoverClaimed


def are_free(side: Side, spots: Candidates, besides: Bot | None = None) -> Flags:
    """For each spot, that none of the team holds it, or one within elbow room."""
    ids, places = side.claims(besides)
    if not len(ids):
        return np.ones(len(spots), np.bool_)
    held = np.logical_or.reduce(ids == spots.ids[:, None], 1)
    return np.asarray((crowding(spots, places, side.settings.cover.elbow_room) == 0) & ~held)


def claim(bot: Bot, spot: int, position: Vec3, threat: Vec3, weight: float, reason: str) -> None:
    release(bot)
    held, now = bot.claim, bot.now
    held.spot, held.position, held.fire_from, held.threat, held.weight = (
        spot,
        position,
        position,
        threat,
        weight,
    )
    held.claimed_at = held.used_at = held.threatened_at = now
    held.next_review = now + bot.settings.cover.review * bot.random.uniform(0.8, 1.2)
    bot.because(reason)
    bot.emit(CoverClaimed(bot.id, spot, position, reason))


def release(bot: Bot) -> None:
    held = bot.claim
    held.spot = NO_SPOT
    held.arrived = held.peeking = held.hidden = held.in_view = held.has_shot = False
