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
    Soldier,
    Steering,
    Transform,
    Vision,
    Weapon,
)
from defilade.engine.arrays import Floats
from defilade.engine.camera import Camera3D, current_camera
from defilade.engine.kernels import SideBySide, rows_flagged
from defilade.engine.transform import transform_of
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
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
    # These are then worked on.
    "eye_z": Body.eye_height,
    "blind_for": Vision.blind_until,
    "has_goal": Steering.active,
}
_GESTURES = {"grenade_thrown": "threw_at", "flank_go": "waved_at", "swarm_started": "waved_at"}
_CLAIM = slice(QUANTITIES["cover_position"].span.start, QUANTITIES["cover_threat"].span.stop)
_MOST_PICKUPS = 64


def capture(arena: Arena, before: Frame | None = None, *, with_events: bool = True) -> Frame:
    """One frame by itself."""
    return Capturer(arena, before).capture(with_events=with_events)


class Capturer:
    """Takes frame after frame. `before` is an earlier one, which remembers the last throws and waves."""

    def __init__(self, arena: Arena, before: Frame | None = None) -> None:
        self._arena = arena
        self.last = before
        self._rows: list[Bot] | None = None  # the bots, and their stamp, when the roster was last checked
        self._stamp: object = None
        self._version = -1

    def capture(self, *, with_events: bool = True) -> Frame:
        arena, world, before = self._arena, self._arena.world, self.last
        arena.refresh()
        if before is not None and arena.rows is self._rows and Soldier.stamp[0] is self._stamp:
            roster = before.roster
        else:
            roster, self._rows, self._stamp = _roster(arena, before), arena.rows, Soldier.stamp[0]
        if before is None or roster is not before.roster or arena.table.version != self._version:
            self._bind(before if before is not None and roster is before.roster else None)
        events = []
        for signal in world.signals.delivered if with_events else ():
            if isinstance(signal, Event):
                events.append(event := RecordedEvent(world.tick, signal.name, rounded(signal.fields())))
                if event.name in _GESTURES and event.fields.get("bot") in roster.row_of:
                    self._gestures[_GESTURES[event.name]][roster.row_of[event.fields["bot"]]] = world.time
        states, facts = [bot.mind.state for bot in arena.rows], _facts(arena, before)
        self.last = Frame(world.tick, world.time, roster, self._values(), states, events, facts)
        return self.last

    def _bind(self, before: Frame | None) -> None:
        table = self._arena.table
        self._version = table.version
        self._gestures = {
            name: np.full(len(table), NEVER) if before is None else before.values[:, KEYS[name]].copy()
            for name in _GESTURES.values()
        }
        sources = {name: table[column] for name, column in _COPIED.items()} | self._gestures
        self._columns = SideBySide([each for name in QUANTITIES for each in np.atleast_2d(sources[name].T)])

    def _values(self) -> Floats:
        table, now = self._arena.table, self._arena.world.time
        values = np.empty((len(table), WIDTH))
        self._columns.copy_to(values)
        by_key = values.T
        by_key[KEYS["eye_z"]] += table[Transform.position][:, 2]
        by_key[KEYS["blind_for"]] = np.maximum(table[Vision.blind_until] - now, 0.0)
        by_key[KEYS["has_goal"]] = is_walking(table)
        np.copyto(by_key[_CLAIM], 0.0, where=table[CoverClaim.spot] == NO_SPOT)
        return values


def _roster(arena: Arena, before: Frame | None) -> Roster:
    ids, bots = tuple(arena.table.ids.tolist()), arena.rows
    absent = tuple(bot.id for bot in bots if bot.soldier.sits_out) if arena.settings.starts else ()
    kinds = tuple([bot.soldier.outfitted_as or bot.soldier.kind for bot in bots])
    if (
        before is not None
        and (before.roster.ids, before.roster.absent, before.roster.kinds) == (ids, absent, kinds)
        and before.roster.sides == TeamView.all_of(arena.settings)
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


def _facts(arena: Arena, before: Frame | None) -> dict[str, Any]:
    world, rounds = arena.world, arena.world.resource(Rounds)
    resting, grenades, props = rounds.next_at is not None, world.resource(Grenades), world.resource(Props)
    winners, status = [result.winner for result in rounds.results], world.service(Mode).status()
    kits, flying = [bot.inventory for bot in arena.rows], grenades.flying
    facts = {
        "score": [side.state.kills for side in arena.sides],
        "rounds_won": [winners.count(side.name) for side in arena.sides],
        "round": len(winners) + (not resting),
        "round_ends_at": None if resting else rounds.ends_at,
        "objective": readable(status, 3) if status else {},
        "grenades": [readable(grenade.position) for grenade in flying] if flying else [],
        "grenade_effects": [arena.settings.throwable(each.kind).effect for each in flying] if flying else [],
        "smokes": [readable(astuple(smoke)) for smoke in grenades.smokes] if grenades.smokes else [],
        "fires": [readable(astuple(fire)) for fire in grenades.fires] if grenades.fires else [],
        "ammunition": [p.position for p in world.resource(Pickups).present(world.time)[-_MOST_PICKUPS:]],
        "weapons": [kit.weapons[kit.weapon].name if kit.weapons else "" for kit in kits],
        "throwables": [kit.throwables[kit.throwable].name if kit.throwables else "" for kit in kits],
        "props": list(props.placed.items()),
        "poses": list(arena.level.physics.poses.items()),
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
    if players := rows_flagged(arena.table[Body.free]):
        facts["players"] = [tuple(PlayerView.of(arena.rows[row])) for row in players]
    if world.query(Camera3D) and (camera := current_camera(world)) is not None:
        place = transform_of(arena.tree.node(camera).global_matrix)
        view = camera, place.position, (place.yaw, place.pitch, place.roll), world.get(camera, Camera3D).fov
        facts["camera"] = readable(view, 4)
    return before.facts if before is not None and before.facts == facts else facts  # type: ignore[return-value]
