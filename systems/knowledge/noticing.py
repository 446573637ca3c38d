"""Guards notice gradually. Until one is alerted, its evidence fills a meter and never reaches its memory."""

import math

import numpy as np

from defilade.components import NEVER, NOBODY, Awareness
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import Sighting
from defilade.engine.vectors import raised, turn, yaw_towards
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.knowledge.radio import raise_the_alarm
from defilade.systems.perception.disturbances import body_in_view, friendly_gunfire
from defilade.systems.perception.evidence import Clue, Evidence
from defilade.systems.signals import Alerted, StoodDown, Suspected

_LINGER = 0.7  # seconds after the last evidence before the meter falls
_CAUSES = {"hit": "shot", "radio": "call"}  # by the source of a clue; the others go by their own names


def notice_gradually(world: World) -> None:
    if not (held := world.query(Awareness)):
        return
    arena, evidence = world.service(Arena), world.resource(Evidence)
    calm: dict[int, Awareness] = {}
    for entity, awareness in held:
        if (bot := arena.bots.get(entity)) and bot.alive and not bot.soldier.player:
            (_stay_alert if awareness.alerted else _look_out)(arena, bot, awareness)
            if not awareness.alerted:
                calm[entity] = awareness
    for entity, danger in evidence.grenades:
        if entity in calm:
            _raise_meter(arena.bots[entity], calm[entity], 1.0, "grenade", danger.place)
    for entity, clue in evidence.clues:
        if entity in calm:
            _weigh_clue(arena.bots[entity], calm[entity], clue)
    if evidence.sightings:
        evidence.sightings = _weigh_sightings(arena, evidence.sightings, calm)
    evidence.clues[:] = [pair for pair in evidence.clues if pair[0] not in calm or calm[pair[0]].alerted]


def stand_down(bot: Bot, awareness: Awareness) -> None:
    """It is unaware again, and its meter drains."""
    awareness.alerted, awareness.suspected_at, awareness.alerted_at = False, NEVER, NEVER
    awareness.level = min(awareness.level, bot.settings.stealth.suspicious)
    bot.memory.leads.clear()
    bot.emit(StoodDown(bot.id))
    bot.alert()


def _look_out(arena: Arena, bot: Bot, awareness: Awareness) -> None:
    tuning, now, dt = arena.settings.stealth, bot.now, arena.world.dt
    if bot.health.hurt_at > now - 1.5 * dt:
        _raise_meter(bot, awareness, 1.0, "wound", bot.position)
    elif bot.memory.contacts:  # only a teammate can have put one there
        told = next(iter(bot.memory.contacts.values()))
        _raise_meter(bot, awareness, 1.0, "call", told.position, told.enemy)
    elif arena.is_due[bot.row]:
        if place := friendly_gunfire(arena, bot):
            _raise_meter(bot, awareness, 1.0, "call", place)
            _search(arena, bot, place)
        elif body := body_in_view(arena, bot, awareness):
            awareness.bodies_found += (body.id,)
            _raise_meter(bot, awareness, 1.0, "body", body.position, most=tuning.most_from_noise)
    if now - awareness.evidence_at > _LINGER:
        least = min(tuning.suspicious, awareness.level) if awareness.suspicious else 0.0
        awareness.level = max(awareness.level - tuning.fade * dt, least)
        if awareness.suspicious and now - awareness.evidence_at > tuning.give_up:
            stand_down(bot, awareness)


def _search(arena: Arena, bot: Bot, place: Vec3) -> None:
    clue = Clue(NOBODY, "sound", bot.now, place, raised(place, bot.standing_eye_height))
    arena.world.resource(Evidence).clues.append((bot.id, clue))


def _stay_alert(arena: Arena, bot: Bot, awareness: Awareness) -> None:
    tuning, now = arena.settings.stealth, bot.now
    if awareness.alerted_at == NEVER:  # a script has alerted it
        awareness.level, awareness.alerted_at, awareness.evidence_at = 1.0, now, now
    if not arena.is_due[bot.row]:
        return
    if bot.memory.contacts or bot.under_fire:
        awareness.evidence_at = now
    if awareness.must_call and now >= awareness.alerted_at + tuning.call_delay:
        awareness.must_call = False
        if known := bot.memory.recall(awareness.of) or bot.threat:
            raise_the_alarm(arena, bot, known)
    if now - awareness.evidence_at > tuning.calm_after:
        bot.call_out("stand_down", "Lost them. Back to your posts")
        stand_down(bot, awareness)


def _weigh_clue(bot: Bot, awareness: Awareness, clue: Clue) -> None:
    is_faint = clue.source == "sound" and clue.strength < 1
    most = bot.settings.stealth.most_from_noise if is_faint else 1.0
    cause = clue.sense or _CAUSES.get(clue.source, clue.source)
    _raise_meter(bot, awareness, clue.strength, cause, clue.position, clue.enemy, most)


def _weigh_sightings(arena: Arena, seen: list[Sighting], calm: dict[int, Awareness]) -> list[Sighting] | None:
    """Each guard's meter goes by the plainest enemy in its view. Returns the sightings that are believed."""
    plainest: dict[int, tuple[float, Sighting]] = {}
    for each in seen:
        if each.hostile and (guard := arena.rows[each.observer]).id in calm:
            rate = _notice_rate(guard, arena.bots[each.entity], each.shown)
            if rate > (plainest[guard.id][0] if guard.id in plainest else 0.0):
                plainest[guard.id] = rate, each
    interval = arena.settings.think_period * arena.world.dt
    for entity, (rate, each) in plainest.items():
        _raise_meter(arena.bots[entity], calm[entity], rate * interval, "sight", each.position, each.entity)
    doubting = {arena.bots[entity].row for entity, awareness in calm.items() if not awareness.alerted}
    return [each for each in seen if not (each.hostile and each.observer in doubting)] or None


def _notice_rate(guard: Bot, enemy: Bot, shown: float) -> float:
    """How much of the meter that sight fills in a second. `shown` is the share of the body in view."""
    tuning, vision = guard.settings.stealth, guard.vision
    seconds = np.interp(guard.distance_to(enemy.position), (0, vision.range), tuning.notice_time)
    pace = math.hypot(*enemy.body.velocity[:2]) / enemy.shape.run_speed
    walk = guard.settings.senses.quiet_pace
    movement = np.interp(pace, (0, walk / 2, walk, 1), (tuning.still, 1, 1, tuning.running))
    aside = abs(turn(guard.transform.yaw, yaw_towards(guard.position, enemy.position)))
    view = np.interp(aside / vision.field_of_view, (0.25, 0.5), (1, tuning.edge_of_view))
    stance = tuning.crouching if enemy.body.crouched else 1.0
    cover = tuning.barely_shown + (1 - tuning.barely_shown) * shown
    return float(movement * view * stance * cover / seconds - tuning.fade)


def _raise_meter(
    bot: Bot, awareness: Awareness, by: float, cause: str, place: Vec3, of: int = NOBODY, most: float = 1.0
) -> None:
    if awareness.alerted or not by:
        return
    awareness.level = max(awareness.level, min(awareness.level + by, most))
    awareness.place, awareness.of, awareness.cause, awareness.evidence_at = place, of, cause, bot.now
    target = of if of > 0 else None
    if awareness.level >= 1:
        awareness.alerted, awareness.alerted_at, awareness.suspected_at = True, bot.now, NEVER
        awareness.must_call = cause != "call"
        bot.emit(Alerted(bot.id, target, cause))
        bot.alert()
    elif awareness.level >= bot.settings.stealth.suspicious and not awareness.suspicious:
        awareness.suspected_at = bot.now
        bot.emit(Suspected(bot.id, target, cause, place))
        bot.alert()
