"""Which tactical actions a bot can take. Of several that would do the same, only one is allowed."""

import numpy as np

from defilade.components import NEVER
from defilade.engine.arrays import Flags
from defilade.engine.behaviour import Key
from defilade.systems.combat.throw_planner import longest_throw
from defilade.systems.policies.layout import (
    ANGLES,
    COVER,
    EFFECTS,
    HERE,
    ORDER,
    PLACES,
    THROWS,
    Records,
    Stance,
)
from defilade.systems.policies.viewpoints import Viewpoints, squashed

NEXT_THROW = Key("@next throw of its own", NEVER)

_STANCES = np.ones((len(PLACES), len(Stance)), np.bool_)
_STANCES[HERE, [Stance.WALK, Stance.DASH]] = _STANCES[COVER, [Stance.WALK, Stance.DASH]] = False
_STANCES[ANGLES, Stance.CROUCH] = False
_STANCES[ORDER, Stance.RUN + 1 :] = False  # an order has its own pace


def action_masks(view: Viewpoints, seen: Records) -> Flags:
    moves = (seen["places"]["present"] > 0)[..., None] & _STANCES
    return (moves[..., None] & _throws(view, seen)[:, None, None]).reshape(len(seen), -1)


def _throws(view: Viewpoints, seen: Records) -> Flags:
    """The throw that its team has asked for; or else any that it holds, at a first enemy that is in reach."""
    allowed = np.zeros((len(seen), len(THROWS)), np.bool_)
    allowed[:, 0] = True
    settings, enemy = view.arena.settings, seen["enemies"][:, 0]
    for kind in settings.all_throwables.values():
        nearest = kind.reach if kind.damage else 0.0
        in_reach = (enemy["distance"] > squashed(nearest)) & (
            enemy["distance"] < squashed(longest_throw(kind))
        )
        allowed[:, 1 + EFFECTS.index(kind.effect)] |= in_reach & (seen["self"][f"has_{kind.effect}"] > 0)
    for who, bot in enumerate(view.bots):
        if asked := bot.orders.throw:
            allowed[who, 1:] = [effect == settings.throwable(asked.kind).effect for effect in EFFECTS]
        elif view.now < bot.mind.blackboard[NEXT_THROW]:
            allowed[who, 1:] = False
    return allowed
