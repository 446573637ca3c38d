"""In a team of several squads, whoever is nearest flushes out an enemy that any of them has seen dug in."""

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import NOBODY, Aim, CoverClaim, Nerves, Weapon
from defilade.engine.behaviour import Key
from defilade.engine.body_shape import GRAVITY
from defilade.engine.vectors import as_vec3
from defilade.systems.arena import Arena
from defilade.systems.grenades.throwing import Lob
from defilade.systems.side import Side
from defilade.systems.sightings import sighted_by
from defilade.systems.squad.orders import LOB
from defilade.systems.squad.state import squad_of

_TRIED = Key[dict[int, float] | None]("grenades tried", None)  # enemy -> when
_SETTLED = 0.7  # seconds for which an enemy must have been seen in one spot
_STALEST = 5.0  # seconds without a sighting, after which no grenade is spent on an enemy
_AGAIN = 2.5  # seconds before another try at one enemy
_SURE = 0.9  # of the longest throw, beyond which few arcs clear anything
_WOUNDED = 20.0  # metres nearer that an enemy counts as, if it is believed to be all but dead
_EVERY = 3  # ticks between a team's pairings; finding an arc is costly


def pair_throws(arena: Arena) -> None:
    for side in arena.sides:
        is_turn = arena.world.tick % _EVERY == side.index and len(side.bots) > side.settings.squad.size
        if is_turn and side.options.teamwork and side.may("radio") and side.may("flushing"):
            _pair(arena, side)


def _pair(arena: Arena, side: Side) -> None:
    table, now, settings = arena.table, arena.world.time, arena.settings
    tried = {enemy: at for enemy, at in (side.state.workings[_TRIED] or {}).items() if now - at < _AGAIN}
    ids, seen = sighted_by(arena, side.index, _STALEST)
    dug_in = (seen["time"] - seen["since"] >= _SETTLED) & ~np.isin(ids, list(tried))
    ready = table[CoverClaim.arrived] & (table[Weapon.grenades] > 0) & ~table[Weapon.reloading]
    ready &= (table[Aim.target] == NOBODY) & (table[Nerves.shot_at] < now - settings.combat.under_fire)
    rows = (ready & (arena.bodies.team == side.index)).nonzero()[0]
    ids, places, grenades = ids[dug_in], seen["feet"][dug_in], settings.grenades
    distance = cdist(arena.bodies.position[rows], places).ravel()
    in_reach = (distance > grenades.radius + grenades.margin) & (
        distance < _SURE * grenades.speed**2 / GRAVITY
    )
    pairs = in_reach.nonzero()[0]
    effort = distance[pairs] - _WOUNDED * seen["harm"][dug_in][pairs % max(len(ids), 1)]
    for pair in pairs[np.argsort(effort, kind="stable")].tolist():
        thrower, enemy = divmod(pair, len(ids))
        bot = arena.rows[rows[thrower]]
        squad = squad_of(bot)
        # A squad with a plan throws when that calls for it.
        if squad and squad.plan is None and bot.blackboard[LOB] is None:
            bot.blackboard[LOB] = Lob(as_vec3(places[enemy]))
            bot.alert()
            side.state.workings[_TRIED] = tried | {int(ids[enemy]): now}
            return
