"""The one place where a match is assembled."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from defilade.components import (
    Area,
    AudioStreamPlayer3D,
    Drift,
    Health,
    Prop,
    Steering,
    Team,
    Timer,
    Transform,
)
from defilade.engine.arrays import Vec3
from defilade.engine.camera import Camera3D
from defilade.engine.debug_draw import DebugLayer
from defilade.engine.errors import InputError, Problem, UnplayableLevel
from defilade.engine.files import atomic_writer
from defilade.engine.level import Level, load_level
from defilade.engine.loading import load_object
from defilade.engine.parsing import finite
from defilade.engine.plain_data import from_plain, to_plain
from defilade.engine.settings import named, spelt
from defilade.engine.vectors import checked_point
from defilade.engine.world import World
from defilade.levels import find_level
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain, BrainsCover
from defilade.systems.combat.damage import deal_damage
from defilade.systems.knowledge.company import rank_teammates
from defilade.systems.knowledge.terrain import Terrain
from defilade.systems.match import trace
from defilade.systems.match.admitting import admit, admit_newcomers
from defilade.systems.match.changes import BodyChanges, follow_body_changes
from defilade.systems.match.choosing_brains import choose_brains
from defilade.systems.match.companions import add_companions
from defilade.systems.match.markup_problems import markup_problems
from defilade.systems.match.meters import awareness_meters
from defilade.systems.match.overlays import add_overlays
from defilade.systems.match.populating import kind_for, populate
from defilade.systems.match.refitting import rearmed_kinds, refit
from defilade.systems.match.saving import SNAPSHOT_FORMAT, bake_digest, current_format, forget_the_bake
from defilade.systems.match.schedule import SCHEDULE
from defilade.systems.match.spawning import enlist, hand_over, outfit, spawn
from defilade.systems.modes.catalogue import find_mode
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mode import Mode
from defilade.systems.modes.starts import start_problems
from defilade.systems.perception.audio_players import sound_problems
from defilade.systems.policies.running import Policies
from defilade.systems.settings import Settings
from defilade.systems.settings.plugins import declared_by, typed
from defilade.systems.side import Side
from defilade.systems.squad.overlays import add_squad_overlays
from defilade.systems.world.animating import Clips
from defilade.systems.world.areas import AreaFrames
from defilade.systems.world.crowd_mover import CrowdMover
from defilade.systems.world.ground import GROUND_REACH
from defilade.systems.world.hud import Hud, HudItem, hud_items
from defilade.systems.world.level_nodes import adopt_level, follow_the_tree
from defilade.systems.world.mover import Mover
from defilade.systems.world.props import damage_prop, show_props

S = TypeVar("S")
Plugin: TypeAlias = Callable[["Match"], object]


class Match:
    """Bots on a level. `settings` may be a `Settings`, or the dotted keys to change.

    Each plugin is called with the match before its level's nodes and its bots exist, and again whenever
    the match is restored. It registers components and adds systems and listeners; it keeps no state.
    """

    def __init__(
        self,
        level: Level | str | Path,
        settings: Settings | Mapping[str, Any] | None = None,
        *,
        plugins: Sequence[Plugin] = (),
        brains: Mapping[str, Brain] | None = None,
        mode: type[Mode] | None = None,
        snapshot: Mapping[str, Any] | None = None,
    ) -> None:
        self.settings = settings if isinstance(settings, Settings) else Settings().with_values(settings or {})
        mode = mode or find_mode(self.settings.mode)
        plugins = [*(load_object(name, "plugin") for name in self.settings.plugins), *plugins]
        declared = declared_by([mode, *plugins])
        self.settings = self.settings.declaring(declared)
        if not isinstance(level, Level):
            level = load_level(find_level(str(level)), self.settings.for_level(), needs_floor=False)
        if not level.has_floor and mode.needs_floor:
            raise UnplayableLevel(f"{level.name}: has no floor, which this mode needs. Add one to walk on.")
        level = (level.as_built or level) if snapshot or level.in_play else level
        self.settings = mode.settings_for(level, self.settings)
        self.world = World(self.settings.seed, self.settings.tick_rate)
        self.arena = arena = Arena(self.world, level, self.settings)
        self.tree = arena.tree
        self._refits: list[list[str]] = []
        for group in typed(declared, self.settings.plugin).values():
            self.world.provide(group)
        arena.mover = CrowdMover(self.world)
        self.tree.register(AudioStreamPlayer3D, Camera3D, Drift, Area, Timer)
        self.world.provide(AreaFrames(arena))
        self.world.provide(Clips(arena))
        self.world.provide(BodyChanges(arena))
        follow_the_tree(arena)
        for phase, systems in SCHEDULE.items():
            for system in systems:
                self.add_system(system, phase)
        add_overlays(arena)
        add_squad_overlays(arena)
        self.add_hud(awareness_meters)
        self.mode = mode(arena)
        self.world.provide(self.mode, Mode)
        self.world.provide(Terrain(level, self.settings, self.mode.suspected_cells))
        self.mode.install(self)
        add_companions(arena, self.mode)
        chosen = choose_brains(arena, self.mode, brains or {})
        self.world.provide(chosen)
        self.world.provide(BrainsCover(chosen))
        self.world.provide(Policies(arena))
        for plugin in plugins:
            plugin(self)
        if snapshot is None:
            populate(arena, self.mode)
        else:
            self.load(snapshot)

    @classmethod
    def restore(
        cls,
        snapshot: Mapping[str, Any],
        level: Level | str | Path,
        changes: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Match:
        """Carry on from `save`, with the same plugins, brains and mode, and perhaps other settings."""
        snapshot = current_format(snapshot)
        saved = Settings().with_values(from_plain(snapshot["settings"]))
        settings = saved.with_values(changes or {})
        if settings.starts != saved.starts:
            raise InputError('"starts" cannot change in the middle of a match. Start a new match with it.')
        if changes:
            snapshot = {**snapshot, "refits": [*snapshot.get("refits", ()), rearmed_kinds(saved, settings)]}
        return cls(level, settings, snapshot=snapshot, **options)

    @property
    def level(self) -> Level:
        """As it stands now, with its props destroyed or moved."""
        return self.arena.level

    @property
    def time(self) -> float:
        return self.world.time

    @property
    def bots(self) -> list[Bot]:
        """Those on the teams' rosters, living and dead, in order of id. Not extras, nor those who sit out."""
        self.arena.refresh()
        return [bot for bot in self.arena.rows if bot.soldier.enlisted and not bot.soldier.sits_out]

    @property
    def mover(self) -> Mover:
        """What moves the bodies. A plugin may put another in its place."""
        return self.arena.mover

    @mover.setter
    def mover(self, mover: Mover) -> None:
        self.arena.mover = mover

    @property
    def problems(self) -> list[Problem]:
        """What the level's markup asks for that this match does not know, and starts that miss the ground."""
        return (
            markup_problems(self.arena)
            + start_problems(self.arena.built, self.settings)
            + sound_problems(self.arena)
            + self.mode.problems()
        )

    def add_system(self, system: Callable[[World], object], phase: str = "resolve") -> None:
        self.world.schedule.add(system, phase)

    def connect(self, signal: type[S], listener: Callable[[S], object]) -> None:
        self.world.signals.connect(signal, listener)

    def add_layer(self, layer: DebugLayer) -> None:
        """Offer a drawing in the viewer's menu of overlays."""
        self.arena.add_layer(layer)

    def add_hud(self, hud: Hud) -> None:
        """Show the items that `hud(world)` yields. It is asked for every frame, and must change nothing."""
        self.arena.huds.append(hud)

    def hud(self) -> list[HudItem]:
        """All that is on the HUD now."""
        return hud_items(self.arena.huds, self.world)

    def add_action(self, name: str, *keys: str, title: str = "", repeats: bool = False) -> None:
        """Add an input action with its default keys. A key, or `bot.drive(name=True)`, emits `ActionPressed`.

        One that `repeats` is pressed on every tick for which its key is held.
        """
        self.arena.actions.add(name, keys, title, repeats)

    def step(self) -> None:
        self.world.step()

    def play(self, seconds: float | None = None, rounds: int | None = None) -> Iterator[int]:
        """Step for that many more seconds or rounds, whichever ends first, yielding after each tick.

        With neither, for one round.
        """
        world, results = self.world, self.world.resource(Rounds).results
        last_tick = math.inf if seconds is None else world.tick + round(seconds * world.tick_rate)
        last_round = len(results) + (rounds if rounds is not None else 1 if seconds is None else math.inf)
        while world.tick < last_tick and len(world.resource(Rounds).results) < last_round:
            world.step()
            yield world.tick

    def run(
        self, seconds: float | None = None, rounds: int | None = None, trace_to: str | Path | None = None
    ) -> dict[str, Any]:
        """Play as `play` does, and return `result()`."""
        if trace_to is None:
            for _ in self.play(seconds, rounds):
                pass
        else:
            with atomic_writer(Path(trace_to)) as file:
                file.write(trace.json_lines([trace.header(self.arena)]))
                for _ in self.play(seconds, rounds):
                    file.write(trace.json_lines(self.records()))
        return self.result()

    def records(self) -> list[dict[str, Any]]:
        """The trace's records of the last tick."""
        self.arena.refresh()
        return trace.tick_records(self.arena)

    def result(self) -> dict[str, Any]:
        return {
            "seconds": round(self.time, 4),
            "shots": sum(side.state.shots for side in self.arena.sides),
            "teams": {s.name: {"kills": s.state.kills, "deaths": s.state.deaths} for s in self.arena.sides},
            "rounds": [{"winner": r.winner, "reason": r.reason} for r in self.world.resource(Rounds).results],
        }

    def spawn(
        self, team: str, at: Vec3 | None = None, yaw: float | None = None, kind: str | None = None
    ) -> Bot:
        """Add a bot on the ground nearest to `at`, or where the mode would put it."""
        if not self.level.has_floor:
            raise InputError(f"{self.level.name}: has no floor for a bot to stand on. Add one.")
        yaw = None if yaw is None else finite(yaw, "A bot's yaw")
        side, ground = self._side(team), None if at is None else self._ground(at)
        roster = (bot for bot in self.arena.rows if bot.side is side and bot.soldier.enlisted)
        number = max((bot.soldier.number for bot in roster), default=-1) + 1
        entity = enlist(self.arena, side.index, number, kind or kind_for(self.arena, side.name, number))
        self.arena.refresh()
        bot = self.arena.bots[entity]
        outfit(self.arena, bot)
        if place := (ground, 0.0) if ground else self.mode.spawn_point(bot):
            spawn(self.arena, bot, place[0], place[1] if yaw is None else yaw)
        rank_teammates(self.arena, side)
        return bot

    def add(
        self, name: str, team: str, at: Vec3, *components: object, yaw: float = 0.0, kind: str | None = None
    ) -> Bot:
        """Add an extra: something that can be seen, shot and remembered, and is on no roster.

        `Vision`, `Hearing`, `Steering`, `Weapon` and `Mind` each give it an ability. With `Steering` it is
        put on the ground; without, exactly at `at`. Its `kind` gives its size, its loadout and its brain.
        """
        given = {type(component): component for component in (Health(), *components)}
        place = self._ground(at) if Steering in given else checked_point(at, "A body's place")
        kind = kind and spelt(self.settings.kinds, kind, "kind")
        given |= {Transform: Transform(place, yaw), Team: Team(self._side(team).index)}
        extra = self.arena.handle(self.tree.add(name, *given.values()).entity)
        admit(self.arena, extra, kind)
        return extra

    def bot(self, entity: int) -> Bot:
        """The handle on a bot or an extra."""
        admit_newcomers(self.world)
        return self.arena.handle(entity)

    def take_over(self, bot: Bot, player: bool = True) -> None:
        """Make the bot a player's, to be moved by `bot.drive(...)`; or hand it back to its brain."""
        hand_over(self.arena, bot, player)

    def hurt(self, bot: Bot, damage: float, by: Bot | None = None) -> None:
        """Wound a bot during the next tick."""
        deal_damage(self.world, bot, damage, by)

    def destroy(self, path: str) -> None:
        """Destroy the destructible props at and below a node, such as "Level/Crate"."""
        nodes = self.tree.get_node(path).walk()
        props = [prop for node in nodes if (prop := self.world.try_get(node.entity, Prop))]
        for prop in props:
            damage_prop(self.arena, prop.node, prop.health)
        if not any(prop.health <= 0 for prop in props):
            raise InputError(f'"{path}" cannot be destroyed. Give it the property destructible = true.')

    def save(self, *, convert: Callable[[list[Any]], Any] = to_plain) -> dict[str, Any]:
        """The whole match between two ticks, as data that JSON can hold. `convert` is for `World.save`."""
        return {
            "format": SNAPSHOT_FORMAT,
            "level": {
                "name": self.level.name,
                "digest": self.level.imported.digest,
                "bake": bake_digest(self.arena.built),
            },
            "settings": to_plain(self._changes),
            "world": self.world.save(convert=convert),
        } | ({"refits": self._refits} if self._refits else {})

    def load(self, snapshot: Mapping[str, Any]) -> None:
        """Go back, or forward, to a saved moment of this match."""
        snapshot = current_format(snapshot)
        if snapshot["level"]["digest"] != self.level.imported.digest:
            raise InputError(
                f"The match was saved on {snapshot['level']['name']}, and {self.level.name} differs from it. "
                "Restore it on the level that it was saved on."
            )
        self.world.load(snapshot["world"])
        adopt_level(self.arena)
        show_props(self.arena)
        admit_newcomers(self.world)
        follow_body_changes(self.world)
        self._refits = list(snapshot.get("refits", ()))
        refit(self.arena, self._refits)
        if snapshot["level"].get("bake") != bake_digest(self.arena.built):
            forget_the_bake(self.arena)

    @cached_property
    def _changes(self) -> dict[str, Any]:
        return self.settings.changes()

    def _side(self, team: str) -> Side:
        return named({side.name: side for side in self.arena.sides}, team, "team")

    def _ground(self, at: Vec3) -> Vec3:
        ground = self.level.navmesh.nearest(checked_point(at, "A body's place"), GROUND_REACH)
        if ground is None:
            raise InputError(
                f"{self.level.name}: {at} is not near any walkable ground. Choose a point on it."
            )
        return ground
