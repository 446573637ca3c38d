"""What bots know, as arrays. It reads their own columns, their teammates', their contacts and the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.components import (
    NOBODY,
    Aim,
    Body,
    Bomb,
    Company,
    Contact,
    Controls,
    CoverClaim,
    Flank,
    Health,
    Hold,
    Move,
    Nerves,
    Rush,
    Transform,
    Urgency,
    Use,
    Vision,
    Weapon,
)
from defilade.components.memory import CONTACTS, LEADS
from defilade.components.orders import Order
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.membership import RELIEF
from defilade.systems.combat.inventory import throwables_held
from defilade.systems.knowledge.harm import believed_harm
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mode import Mode
from defilade.systems.modes.retake import Retake
from defilade.systems.policies.layout import (
    DANGERS,
    EFFECTS,
    ENEMIES,
    LAYOUTS,
    PLACES,
    SIGHTLINES,
    SIZES,
    TACTICAL_ACTIONS,
    TEAMMATES,
    WAYS,
    Actions,
    Records,
    Singles,
)
from defilade.systems.policies.masks import action_masks
from defilade.systems.policies.places import Landmarks, offer_places, place_of
from defilade.systems.policies.viewpoints import Viewpoints, flat, squashed
from defilade.systems.side import Side

_ROOM = 8.0  # metres that each way over the ground is measured
_VIEW = 60.0  # and each sightline
_PER_SECOND_OLD = 4.0  # metres by which a contact counts as further off, in choosing which to observe
_LAST = 1e6  # metres, likewise: the target comes before all others, and leads come after them
_A_MINUTE = 60.0  # seconds on the round's clock that are observed as one half
_WAYS, _SIGHTLINES = (np.exp(2j * np.pi * np.arange(count) / count) for count in (WAYS, SIGHTLINES))
_CARRIED = ("loaded", "reserve", "best_range", *(f"has_{effect}" for effect in EFFECTS))


@dataclass(slots=True)
class Observations:
    """A row for each bot. That of a dead bot is all zeros, and its mask allows only the first action."""

    values: Singles
    masks: Flags  # this and the rest are only for tactical actions
    places: Floats  # (bots, places, 3)
    spots: Ints  # (bots, places): the cover spot's id, for the places that are cover
    threats: Floats  # (bots, 3): the eyes that the cover is against


def observe(arena: Arena, bots: Sequence[Bot], actions: Actions = "tactical") -> Observations:
    count, tactical = len(bots), actions == "tactical"
    seen = Observations(
        np.zeros((count, SIZES[actions]), np.float32),
        np.zeros((count, TACTICAL_ACTIONS * tactical), np.bool_),
        np.zeros((count, len(PLACES) * tactical, 3)),
        np.zeros((count, len(PLACES) * tactical), np.int64),
        np.zeros((count, 3)),
    )
    seen.masks[:, :1] = True
    living = [index for index, bot in enumerate(bots) if bot.health.alive]
    if not living:
        return seen
    view = Viewpoints(arena, [bots[index] for index in living])
    into, marks = np.zeros(len(living), LAYOUTS[actions]), Landmarks.blank(view)
    _itself(view, into["self"])
    _teammates(view, into["teammates"], marks)
    _enemies(view, into["enemies"], marks)
    _dangers(view, into["dangers"])
    objectives = list(map(arena.world.service(Mode).objective_order, view.bots))
    _orders(view, into["objective"], marks.objective, objectives)
    _round(view, into["round"])
    _ground(view, into, marks)
    if tactical:
        _tactics(view, into["tactics"])
        _orders(view, into["order"], marks.order, [bot.orders.current for bot in view.bots])
        offered = offer_places(view, into["places"], marks)
        seen.places[living], seen.spots[living], seen.threats[living] = offered
        seen.masks[living] = action_masks(view, into)
    seen.values[living] = into.view(np.float32).reshape(len(living), -1).clip(-1, 1)
    return seen


def _itself(view: Viewpoints, into: Records) -> None:
    own = view.own
    into["alive"], into["health"] = 1, own(Health.current) / own(Health.maximum)
    into["reloading"] = own(Weapon.reloading)
    into["crouched"], into["airborne"] = own(Body.crouched), own(Body.airborne)
    into["pitch"], into["suppression"] = own(Transform.pitch) / 90, own(Nerves.suppression)
    into["shot_at"], into["hurt"] = view.lately(own(Nerves.shot_at)), view.lately(own(Health.hurt_at))
    into["blind"] = own(Vision.blind_until) > view.now
    view.speeds(into, own(Body.velocity), view.each)
    for name, values in zip(_CARRIED, zip(*map(_carried, view.bots), strict=True), strict=True):
        into[name] = values


def _carried(bot: Bot) -> tuple[float, ...]:
    """What is in no column, in the order of `_CARRIED`."""
    gun, weapon, held = bot.gun, bot.weapon, dict.fromkeys(EFFECTS, False)
    for name, count in throwables_held(bot).items():
        if count:
            held[bot.settings.throwable(name).effect] = True
    rounds = weapon.loaded / (gun.magazine or 1), weapon.reserve / (gun.reserve or 1)
    return *rounds, squashed(gun.best_range), *held.values()


def _tactics(view: Viewpoints, into: Records) -> None:
    into["firing"] = view.own(Aim.engaged)
    into["in_cover"], into["hidden"] = view.own(CoverClaim.arrived), view.own(CoverClaim.hidden)
    into["relieved"] = [bot.mind.blackboard[RELIEF] for bot in view.bots]
    into["asked_to_throw"] = [bot.orders.throw is not None for bot in view.bots]


def _teammates(view: Viewpoints, into: Records, marks: Landmarks) -> None:
    table, bodies, ids = view.arena.table, view.arena.bodies, view.own(Company.nearest)
    rows = np.minimum(table.ids.searchsorted(ids), len(table) - 1)
    living = (table.ids[rows] == ids) & bodies.alive[rows]
    rank = living.cumsum(axis=1) - 1
    shown = living & (rank < TEAMMATES)
    who, rank, rows = shown.nonzero()[0], rank[shown], rows[shown]
    found, positions = np.zeros(len(rows), into.dtype), bodies.position.take(rows, axis=0)
    view.locate(found, positions, who)
    found["health"] = table[Health.current][rows] / table[Health.maximum][rows]
    found["shot_at"] = view.lately(table[Nerves.shot_at][rows])
    found["firing"] = table[Aim.engaged][rows] | table[Controls.fire][rows]
    into[who, rank], marks.teammates[who, rank] = found, positions


def _enemies(view: Viewpoints, into: Records, marks: Landmarks) -> None:
    arena, pool = view.arena, view.arena.contacts
    index = np.full(len(arena.table), NOBODY)
    index[view.rows] = view.each
    is_own = (pool.shelf == CONTACTS) | (pool.shelf == LEADS)
    rows = (is_own & (pool[Contact.known_at] <= view.now)).nonzero()[0]
    who = index[pool.owner[rows]]
    rows, who = rows[who != NOBODY], who[who != NOBODY]
    if not len(rows):
        return
    enemy, is_lead = pool[Contact.enemy][rows], pool.shelf[rows] == LEADS
    found, positions = np.zeros(len(rows), into.dtype), pool[Contact.position].take(rows, axis=0)
    metres, time = view.locate(found, positions, who), pool[Contact.time][rows]
    eyes, visible = pool[Contact.eye].take(rows, axis=0), pool[Contact.visible][rows]
    rise = (
        np.where(visible, pool[Contact.aim_point][rows, 2], eyes[:, 2]) - arena.bodies.eyes(view.rows)[who, 2]
    )
    found["elevation"] = (np.degrees(np.arctan2(rise, metres)) - view.own(Transform.pitch)[who]) / 90
    view.speeds(found, pool[Contact.velocity].take(rows, axis=0), who)
    found["visible"], found["hittable"], found["lead"] = visible, pool[Contact.hittable][rows], is_lead
    found["fresh"], found["seen"] = view.lately(time), view.lately(pool[Contact.seen_at][rows])
    found["error"] = squashed(pool[Contact.error][rows])
    for each in pool[Contact.harm][rows].nonzero()[0].tolist():
        memory = view.bots[who[each]].memory
        contact = (memory.leads if is_lead[each] else memory.contacts)[enemy.item(each)]
        found["harm"][each] = believed_harm(contact, view.now, arena.settings)

    is_target = (enemy == np.array([bot.memory.target for bot in view.bots])[who]) & ~is_lead
    cost = metres + _PER_SECOND_OLD * (view.now - time) + _LAST * is_lead - _LAST * is_target
    order = np.lexsort((enemy, cost, who))  # never by the pool's rows, which others' contacts have a say in
    who = who[order]
    rank = np.arange(len(who)) - who.searchsorted(who)
    shown = rank < ENEMIES
    order, at = order[shown], (who[shown], rank[shown])
    into[at], marks.enemies[at], marks.enemy_eyes[at] = found[order], positions[order], eyes[order]
    marks.has_a_shot = into["hittable"][:, 0] > 0


def _dangers(view: Viewpoints, into: Records) -> None:
    known = []
    for who, bot in enumerate(view.bots):
        if dangers := [d for d in bot.memory.dangers if d.known_at <= view.now < d.until]:
            dangers.sort(key=lambda danger: bot.distance_to(danger.place))
            known += [(who, rank, danger) for rank, danger in enumerate(dangers[:DANGERS])]
    if not known:
        return
    whose, ranks, shown = zip(*known, strict=True)
    found = np.zeros(len(shown), into.dtype)
    metres = view.locate(found, np.array([danger.place for danger in shown], np.float64), np.array(whose))
    found["inside"] = metres < [danger.reach for danger in shown]
    found["time_left"] = [squashed(danger.until - view.now) for danger in shown]
    for effect in EFFECTS:
        found[effect] = [danger.effect == effect for danger in shown]
    into[whose, ranks] = found


def _orders(view: Viewpoints, into: Records, places: Floats, orders: list[Order | None]) -> None:
    pairs = enumerate(zip(view.bots, orders, strict=True))
    given = [(who, order, place) for who, (bot, order) in pairs if (place := place_of(order, bot))]
    if not given:
        return
    whose, known, goals = zip(*given, strict=True)
    found, who, points = np.zeros(len(given), into.dtype), np.array(whose), np.array(goals, np.float64)
    view.locate(found, points, who)
    found["pace"] = [order.pace if isinstance(order, Move) else 1.0 for order in known]
    found["use"] = [isinstance(order, Use) for order in known]
    found["role"] = [isinstance(order, Hold | Flank | Rush) for order in known]
    found["urgency"] = [order.urgency / Urgency.DESPERATE for order in known]
    into[who], places[who] = found, points


def _round(view: Viewpoints, into: Records) -> None:
    """What a scoreboard shows, and what each team is told of the bomb."""
    arena, world = view.arena, view.arena.world
    mode, left = world.service(Mode), max(world.resource(Rounds).ends_at - view.now, 0.0)
    counts = [(len(side.living), len(side.bots)) for side in arena.sides]

    def state(side: Side) -> tuple[float, ...]:
        hostile = [count for count, is_enemy in zip(counts, side.hostile_to, strict=True) if is_enemy]
        ours, size = counts[side.index]
        theirs = sum(count[0] for count in hostile) / (sum(count[1] for count in hostile) or 1)
        common = squashed(left, _A_MINUTE), ours / (size or 1), theirs, mode.respawns
        if not isinstance(mode, Retake):
            return *common, 0, 0, 0, 0
        bomb = side.objective(Bomb)
        return *common, bomb.planted, side.name == bomb.defusers, 0, squashed(bomb.work_left)

    into[:] = np.array([state(side) for side in arena.sides], into.dtype)[arena.bodies.team[view.rows]]
    if isinstance(mode, Retake):
        into["carrier"] = arena.table.ids[view.rows] == world.resource(Bomb).carrier


def _ground(view: Viewpoints, into: Records, marks: Landmarks) -> None:
    arena, marks.ways = view.arena, view.facing[:, None] * _WAYS
    eyes, ends = _fans(arena.bodies.eyes(view.rows), view.facing[:, None] * (_SIGHTLINES * _VIEW))
    views = arena.clear_sight.first_sight_blockers(eyes, ends).fraction.reshape(-1, SIGHTLINES)
    shares = arena.level.navmesh.raycast_many(*_fans(view.feet, _ROOM * marks.ways)).reshape(-1, WAYS)
    into["sightlines"], into["room"], marks.room = squashed(views * _VIEW), shares, shares * _ROOM


def _fans(origins: Floats, spans: NDArray[Any]) -> tuple[Floats, Floats]:
    """The ends of level lines from each origin, whose spans are complex numbers."""
    starts = origins.repeat(spans.shape[1], axis=0)
    ends = starts.copy()
    flat(ends)[:] += spans.ravel()
    return starts, ends
