"""The brains of bots, and the behaviours that they are made of."""

from defilade.systems.brains.acting import soldier_actions
from defilade.systems.brains.conditions import (
    is_badly_hurt,
    is_out_of_ammunition,
    is_under_fire,
    knows_of_enemy,
    must_reload,
    sees_enemy,
)
from defilade.systems.brains.fighting import fight, hunt
from defilade.systems.brains.guarding import is_off_guard, keep_watch
from defilade.systems.brains.patrolling import patrol
from defilade.systems.brains.priority import deathmatch_duty, soldier_priorities
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.brains.taking_cover import back_away, survive, use_cover

__all__ = [
    "back_away",
    "deathmatch_duty",
    "fight",
    "hunt",
    "investigate",
    "is_badly_hurt",
    "is_off_guard",
    "is_out_of_ammunition",
    "is_under_fire",
    "keep_watch",
    "knows_of_enemy",
    "must_reload",
    "patrol",
    "resupply",
    "sees_enemy",
    "soldier_actions",
    "soldier_priorities",
    "survive",
    "use_cover",
]
