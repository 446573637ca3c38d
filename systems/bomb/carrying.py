"""Carrying, dropping, picking up and planting the bomb, by the same rules for a bot and the player."""

import numpy as np

from defilade.components import NOBODY, Bomb, Controls
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3, between, stepped
from defilade.systems.arena import Arena
from defilade.systems.bomb.signals import BombDropped, BombTaken, PlantStarted
from defilade.systems.bot import Bot
from defilade.systems.perception.hearing import let_bots_hear
from defilade.systems.retake.bomb import is_at_work
from defilade.systems.retake.briefing import Briefing
from defilade.systems.retake.planning.plan import Site
from defilade.systems.world.ground import can_use, ground_at

_TOSS = 2.5  # metres ahead that a bomb is handed on


def site_under(bot: Bot) -> Site | None:
    briefing = bot.side.briefing(Briefing)
    cell = briefing.cell_of(bot)
    sites = briefing.plan.sites.values()
    return next((s for s in sites if s.metres_to_bomb[cell] <= briefing.plant_radii[s.name]), None)


def hand_to(bomb: Bomb, bot: Bot) -> None:
    bomb.carrier, bomb.position = bot.id, bot.position
    bot.emit(BombTaken(bot.id))


def carry_bomb(arena: Arena, bomb: Bomb) -> Site | None:
    """One tick of a bomb that is not planted. Return the site, if its carrier has just finished planting."""
    bomb.clock = max(bomb.clock - arena.world.dt, 0.0)
    carrier = arena.bots.get(bomb.carrier)
    if carrier:
        bomb.position = carrier.position
    if bomb.carrier == NOBODY:
        _pick_up(arena, bomb)
    elif carrier is None or not carrier.alive or carrier.controls.drop:
        _drop(arena, bomb, carrier)
    arena.table[Controls.drop][:] = False
    site = site_under(carrier) if carrier and bomb.carrier != NOBODY and is_at_work(carrier) else None
    if carrier is None or site is None:
        bomb.work_left = arena.settings.bomb.plant_time
        return None
    if bomb.work_left == arena.settings.bomb.plant_time:
        carrier.emit(PlantStarted(carrier.id, site.name))
        let_bots_hear(arena.world, None, arena.settings.bomb.plant_loudness, carrier)
    bomb.work_left -= arena.world.dt
    return site if bomb.work_left <= ROUNDING else None


def _drop(arena: Arena, bomb: Bomb, carrier: Bot | None) -> None:
    place = _within_reach(arena, bomb.position)
    if carrier and carrier.alive:
        ahead = stepped(place, carrier.transform.yaw, _TOSS)
        place = _within_reach(arena, between(place, ahead, arena.level.navmesh.raycast(place, ahead)))
    arena.world.emit(BombDropped(bomb.carrier, place))
    bomb.carrier, bomb.position = NOBODY, place


def _within_reach(arena: Arena, place: Vec3) -> Vec3:
    """A bomb that falls out of play comes back to the nearest ground that is in it."""
    tactical, ground = arena.level.tactical, ground_at(arena.level, place)
    if ground and tactical.usable[tactical.cell_at(ground)]:
        return ground
    places = tactical.positions[tactical.usable]
    return as_vec3(places[np.linalg.norm(places - place, axis=1).argmin()])


def _pick_up(arena: Arena, bomb: Bomb) -> None:
    for bot in arena.sides[arena.settings.team_names.index(bomb.planters)].living:
        if can_use(bot.level, bot.position, bot.eye, bomb.position, bot.settings.combat.reach):
            hand_to(bomb, bot)
            return
