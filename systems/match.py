"""The one place where a match is assembled."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from defilade.components import TEAMS, Drift, Prop
from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import DebugLayer
from defilade.engine.errors import InputError, Problem
from defilade.engine.files import atomic_writer
from defilade.engine.level import Level, load_level
from defilade.engine.loading import load_object
from defilade.engine.plain_data import from_plain, to_plain
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.levels import find_level
from defilade.systems import trace
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.choosing import choose_brain
from defilade.systems.damage import wound
from defilade.systems.markup_problems import markup_problems
from defilade.systems.modes.catalogue import find_mode
from defilade.systems.modes.mode import Mode
from defilade.systems.overlays import add_overlays
from defilade.systems.props import add_props, damage_prop, show_props
from defilade.systems.radio import find_company
from defilade.systems.rounds import Rounds, start_round
from defilade.systems.schedule import SCHEDULE
from defilade.systems.settings import Settings
from defilade.systems.spawning import enlist, hand_over, outfit, spawn
from defilade.systems.squad.overlays import add_squad_overlays

S = TypeVar("S")
Plugin: TypeAlias = Callable[["Match"], object]

SNAPSHOT_FORMAT = 1
_PLACING_REACH = 3.0  # metres from the given point within which a bot is put on the ground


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
        if not isinstance(level, Level):
            level = load_level(find_level(str(level)), self.settings.for_level())
        self.world = World(self.settings.seed, self.settings.tick_rate)
        self.arena = arena = Arena(self.world, level, self.settings)
        self.tree = arena.tree
        self.world.provide(arena)
        self.tree.register(Drift)
        for phase, systems in SCHEDULE.items():
            for system in systems:
                self.world.schedule.add(_on_arena(system, arena), phase, system.__name__)
        add_overlays(arena)
        add_squad_overlays(arena)
        self.mode = arena.mode = mode(arena)
        self.mode.install(self)
        for side in arena.sides:
            side.brain = choose_brain(side, self.mode, (brains or {}).get(side.name))
        for plugin in (*(load_object(name, "plugin") for name in self.settings.plugins), *plugins):
            plugin(self)
        if snapshot is None:
            self._populate()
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
        _check_format(snapshot)
        settings = Settings().with_values(from_plain(snapshot["settings"])).with_values(changes or {})
        match = cls(level, settings, snapshot=snapshot, **options)
        for bot in match.bots if changes else ():
            outfit(match.arena, bot)
        return match

    @property
    def level(self) -> Level:
        """As it stands now, with its props destroyed or moved."""
        return self.arena.level

    @property
    def time(self) -> float:
        return self.world.time

    @property
    def bots(self) -> list[Bot]:
        """Living and dead, in order of id."""
        self.arena.refresh()
        return list(self.arena.rows)

    @property
    def problems(self) -> list[Problem]:
        """What the level's markup asks for that this match does not know."""
        return markup_problems(self.arena)

    def add_system(self, system: Callable[[World], object], phase: str = "resolve") -> None:
        self.world.schedule.add(system, phase)

    def connect(self, signal: type[S], listener: Callable[[S], object]) -> None:
        self.world.signals.connect(signal, listener)

    def add_layer(self, layer: DebugLayer) -> None:
        """Offer a drawing in the viewer's menu of overlays."""
        self.arena.add_layer(layer)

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
        side = named({side.name: side for side in self.arena.sides}, team, "team")
        ground = self.level.navmesh.nearest(as_vec3(at), _PLACING_REACH) if at is not None else None
        if at is not None and ground is None:
            raise InputError(
                f"{self.level.name}: {at} is not near any walkable ground. Choose a point on it."
            )
        number = max((bot.soldier.number for bot in side.bots), default=-1) + 1
        entity = enlist(self.arena, side.index, number, kind or self._kind_for(side.name, number))
        self.arena.refresh()
        bot = self.arena.bots[entity]
        outfit(self.arena, bot)
        if place := (ground, 0.0) if ground else self.mode.spawn_point(bot):
            spawn(self.arena, bot, place[0], place[1] if yaw is None else yaw)
        find_company(self.arena, side)
        return bot

    def take_over(self, bot: Bot, player: bool = True) -> None:
        """Make the bot a player's, to be moved by `bot.drive(...)`; or hand it back to its brain."""
        hand_over(bot, player)

    def hurt(self, bot: Bot, damage: float, by: Bot | None = None) -> None:
        """Wound a bot during the next tick."""
        wound(self.arena, bot, damage, by.id if by else None, (by or bot).eye)

    def destroy(self, path: str) -> None:
        """Destroy the destructible props at and below a node, such as "Level/Crate"."""
        nodes = self.tree.get_node(path).walk()
        props = [prop for node in nodes if (prop := self.world.try_get(node.entity, Prop))]
        for prop in props:
            damage_prop(self.arena, prop.node, prop.health)
        if not any(prop.health <= 0 for prop in props):
            raise InputError(f'"{path}" cannot be destroyed. Give it the property destructible = true.')

    def save(self) -> dict[str, Any]:
        """The whole match between two ticks, as data that JSON can hold."""
        return {
            "format": SNAPSHOT_FORMAT,
            "level": {"name": self.level.name, "digest": self.level.imported.digest},
            "settings": to_plain(self.settings.changes()),
            "world": self.world.save(),
        }

    def load(self, snapshot: Mapping[str, Any]) -> None:
        """Go back, or forward, to a saved moment of this match."""
        _check_format(snapshot)
        if snapshot["level"]["digest"] != self.level.imported.digest:
            raise InputError(
                f"The match was saved on {snapshot['level']['name']}, and {self.level.name} differs from it. "
                "Restore it on the level that it was saved on."
            )
        self.world.load(snapshot["world"])
        show_props(self.arena)
        self.arena.refresh()

    def _populate(self) -> None:
        arena = self.arena
        # Bots come first, so that adding a prop to a level changes no bot's id.
        for team in TEAMS:
            self.tree.add(team.title())
        sizes = [self.settings.team(team).bots for team in TEAMS]
        for number in range(max(sizes)):
            for index, team in enumerate(TEAMS):
                if number < sizes[index]:
                    enlist(arena, index, number, self._kind_for(team, number))
        add_props(arena, self.tree.instantiate(arena.built.imported.scene, self.tree.add("Level")))
        arena.refresh()
        for bot in arena.rows:
            outfit(arena, bot)
        start_round(arena)

    def _kind_for(self, team: str, number: int) -> str:
        """Spawn markers that name a kind are filled first; the team's kinds take turns for the rest."""
        spawns = [
            m for m in self.level.markers if m.kind == "spawn" and m.team == team and "kind" in m.options
        ]
        known = {name.casefold(): name for name in self.settings.kinds}
        spawns = [m for m in spawns if str(m.options["kind"]).casefold() in known]
        if number < len(spawns):
            return known[str(spawns[number].options["kind"]).casefold()]
        kinds = self.settings.team(team).kinds
        return kinds[(number - len(spawns)) % len(kinds)]


def _on_arena(system: Callable[[Arena], None], arena: Arena) -> Callable[[World], None]:
    return lambda _: system(arena)


def _check_format(snapshot: Mapping[str, Any]) -> None:
    if snapshot.get("format") != SNAPSHOT_FORMAT or not {"level", "settings", "world"} <= snapshot.keys():
        raise InputError(
            f"This is not a saved match of format {SNAPSHOT_FORMAT}. Pass what Match.save() returned, "
            "or upgrade Defilade if a newer one saved it."
        )
