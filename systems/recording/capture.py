"""Takes a `Frame` from a match, changing nothing in it."""

from dataclasses import astuple
from typing import Any

import numpy as np

from defilade.components import (
    NEVER,
    NO_SPOT,
    Body,
    Controls,
    CoverClaim,
    Grenades,
    Health,
    Pickups,
    Steering,
    Transform,
    Vision,
    Weapon,
)
from defilade.components.weapon import Stowed
from defilade.engine.arrays import Floats
from defilade.engine.camera import Camera3D, current_camera
from defilade.engine.transform import transform_of
from defilade.systems.arena import Arena
from defilade.systems.match.trace import rounded
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mode import Mode
from defilade.systems.perception.audio_players import playing_sounds
from defilade.systems.recording.frame import KEYS, QUANTITIES, WIDTH, Frame, RecordedEvent, Roster, TeamView
from defilade.systems.recording.player_view import PlayerView
from defilade.systems.recording.readable import readable
from defilade.systems.signals import Event
from defilade.systems.world.hud import hud_items, to_fact
from defilade.systems.world.movement import is_walking
from defilade.systems.world.prop_state import Props

_COPIED: dict[str, Any] = {
    "position": Transform.position,
    "velocity": Body.velocity,
    "yaw": Transform.yaw,
    "pitch": Transform.pitch,
    "crouched": Body.crouched,
    "airborne": Body.airborne,
    "alive": Health.alive,
    "is_player": Body.free,
    "health": Health.current,
    "full_health": Health.maximum,
    "loaded": Weapon.loaded,
    "reserve": Weapon.reserve,
    "grenades_held": Weapon.grenades,
    "reloading": Weapon.reloading,
    "sight_range": Vision.range,
    "field_of_view": Vision.field_of_view,
    "goal": Steering.goal,
    "cover_spot": CoverClaim.spot,
    "cover_position": CoverClaim.position,
    "cover_threat": CoverClaim.threat,
    "hidden": CoverClaim.hidden,
    "peeking": CoverClaim.peeking,
    "died_at": Health.died_at,
    "using": Body.using,
    "sights": Controls.sights,
}
_GESTURES = {"grenade_thrown": "threw_at", "flank_go": "waved_at", "swarm_started": "waved_at"}
_CLAIM = slice(QUANTITIES["cover_position"].span.start, QUANTITIES["cover_threat"].span.stop)
_MOST_PICKUPS = 64


def capture(arena: Arena, before: Frame | None = None, *, with_events: bool = True) -> Frame:
    """`before` is an earlier frame, which remembers the last throws and waves."""
    world = arena.world
    arena.refresh()
    signals = world.signals.delivered if with_events else ()
    events = [RecordedEvent(world.tick, s.name, rounded(s.fields())) for s in signals if isinstance(s, Event)]
    roster = _roster(arena, before, with_events)
    values = _values(arena)
    _carry_gestures(values, roster, before)
    for event in events:
        if event.name in _GESTURES and event.fields.get("bot") in roster.row_of:
            values[roster.row_of[event.fields["bot"]], KEYS[_GESTURES[event.name]]] = world.time
    states = [bot.mind.state for bot in arena.rows]
    return Frame(world.tick, world.time, roster, values, states, events, _facts(arena, before))


def _roster(arena: Arena, before: Frame | None, with_events: bool) -> Roster:
    ids, bots = tuple(arena.table.ids.tolist()), arena.rows
    absent = tuple(bot.id for bot in bots if bot.soldier.sits_out) if arena.settings.starts else ()
    kinds = tuple([bot.soldier.outfitted_as or bot.soldier.kind for bot in bots])
    if (
        before is not None
        and (before.roster.ids, before.roster.absent, before.roster.kinds) == (ids, absent, kinds)
        and (with_events or before.roster.sides == TeamView.all_of(arena.settings))
    ):
        return before.roster
    return Roster(
        ids,
        tuple(bot.name for bot in bots),
        kinds,
        tuple(bot.side.index for bot in bots),
        tuple(
            bot.shape.height if bot.has_legs else bot.body.eye_height + bot.shape.eye_depth for bot in bots
        ),
        TeamView.all_of(arena.settings),
        tuple(bot.id for bot in bots if not bot.soldier.enlisted),
        absent,
    )


def _values(arena: Arena) -> Floats:
    table = arena.table
    values = np.empty((len(table), WIDTH))
    for name, column in _COPIED.items():
        values[:, KEYS[name]] = table[column]
    values[:, KEYS["eye_z"]] = table[Transform.position][:, 2] + table[Body.eye_height]
    values[:, KEYS["blind_for"]] = np.maximum(table[Vision.blind_until] - arena.world.time, 0)
    values[:, KEYS["has_goal"]] = is_walking(table)
    values[table[CoverClaim.spot] == NO_SPOT, _CLAIM] = 0
    return values


def _carry_gestures(values: Floats, roster: Roster, before: Frame | None) -> None:
    for key in (KEYS["threw_at"], KEYS["waved_at"]):
        same = before is not None and before.roster is roster
        values[:, key] = before.values[:, key] if before is not None and same else NEVER


def _in_use(carried: list[Stowed], index: int) -> str:
    return carried[index].name if carried else ""


def _facts(arena: Arena, before: Frame | None) -> dict[str, Any]:
    world, rounds = arena.world, arena.world.resource(Rounds)
    winners = [result.winner for result in rounds.results]
    resting, grenades = rounds.next_at is not None, world.resource(Grenades)
    props = world.resource(Props)
    facts = {
        "score": [side.state.kills for side in arena.sides],
        "rounds_won": [winners.count(side.name) for side in arena.sides],
        "round": len(winners) + (not resting),
        "round_ends_at": None if resting else rounds.ends_at,
        "objective": readable(world.service(Mode).status(), 3),
        "grenades": [readable(grenade.position) for grenade in grenades.flying],
        "grenade_effects": [arena.settings.throwable(grenade.kind).effect for grenade in grenades.flying],
        "smokes": [readable(astuple(smoke)) for smoke in grenades.smokes],
        "fires": [readable(astuple(fire)) for fire in grenades.fires],
        "ammunition": [p.position for p in world.resource(Pickups).present(world.time)[-_MOST_PICKUPS:]],
        "weapons": [_in_use(bot.inventory.weapons, bot.inventory.weapon) for bot in arena.rows],
        "throwables": [_in_use(bot.inventory.throwables, bot.inventory.throwable) for bot in arena.rows],
        "props": list(props.placed.items()),
        "poses": [(node, pose and tuple(pose)) for node, pose in arena.level.physics.poses.items()],
    }
    if props.moving or props.carried:
        facts["moving"] = [*props.moving, *props.carried]
    if props.copies:
        facts["copies"] = [
            (node, source.node, source.file, source.digest) for node, source in props.copies.items()
        ]
    if hud := hud_items(arena.huds, world):
        facts["hud"] = list(map(to_fact, hud))
    if actions := arena.actions.by_name:
        facts["keys"] = {name: action.keys[0] for name, action in actions.items() if action.keys}
    if sounds := playing_sounds(arena):
        facts["sounds"] = sounds
    if players := arena.table[Body.free].nonzero()[0].tolist():
        facts["players"] = [tuple(PlayerView.of(arena.rows[row])) for row in players]
    if (camera := current_camera(world)) is not None:
        place = transform_of(arena.tree.node(camera).global_matrix)
        view = camera, place.position, (place.yaw, place.pitch, place.roll), world.get(camera, Camera3D).fov
        facts["camera"] = readable(view, 4)
    return before.facts if before is not None and before.facts == facts else facts  # type: ignore[return-value]
