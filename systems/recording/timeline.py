"""A cursor over a live match or a recording. Looking through it never changes the match."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from defilade.components import TEAMS
from defilade.engine.affine import IN_PLACE
from defilade.engine.behaviour import FAILURE
from defilade.engine.debug_draw import DebugDraw, DebugLayer
from defilade.engine.errors import InputError
from defilade.engine.level import Level, build_level
from defilade.engine.settings import flattened
from defilade.systems.match.match import Match
from defilade.systems.recording import editing
from defilade.systems.recording.code import harmless_settings, named_code
from defilade.systems.recording.explanation import Explanation, explain
from defilade.systems.recording.file import read_recording, write_recording
from defilade.systems.recording.frame import Frame, RecordedEvent
from defilade.systems.recording.marks import Mark
from defilade.systems.recording.recorder import MEMORY, Recorder
from defilade.systems.recording.recording import Recording
from defilade.systems.recording.replayer import NotRecomputable, Replayer
from defilade.systems.recording.thoughts import topics_of, tree_shapes
from defilade.systems.settings import Settings
from defilade.systems.world.prop_state import Props
from defilade.systems.world.rebaking import LevelMaker
from defilade.systems.world.spawn_areas import team_sizes

_FIXED_SETTINGS = ("mode", "seed", "tick_rate")


class Timeline:
    """Make one with `live` or `open`.

    Frames, events, marks and explanations are stored, so they are there at once for any tick. Whatever goes
    through `match_now` is recomputed in the past, at the cost of up to 150 ticks of simulation.
    """

    def __init__(self, recording: Recording, replayer: Replayer, recorder: Recorder | None = None) -> None:
        self.recording = recording
        self.replayer = replayer
        self.level = replayer.level  # as built
        self.tick_rate = recording.tick_rate
        self.tick = recording.last_tick if recorder else recording.first_tick
        self.notice = ""  # why `match_now` last gave nothing
        self._recorder = recorder
        self._changed_level: tuple[object, Level] = (None, self.level)
        self._maker = LevelMaker(self.level)

    @classmethod
    def live(cls, match: Match, *, memory: int = MEMORY, **options: Any) -> Timeline:
        """`options` are the `plugins`, `brains` and `mode` that were passed to `Match`, if any."""
        recorder = Recorder(match, memory=memory)
        recorder.catch_up()
        replayer = Replayer(match.arena.built, {}, options)
        replayer.trust(match.settings)
        return cls(recorder.recording, replayer, recorder)

    @classmethod
    def open(
        cls,
        path: str | Path,
        level: str | Path | None = None,
        *,
        allow: Mapping[str, Any] | None = None,
        progress: Callable[[str, float], None] | None = None,
        **options: Any,
    ) -> Timeline:
        """`allow` gives again the settings that name code, such as `{"plugins": ["mine.py"]}`."""
        recording = read_recording(path)
        allowed = named_code(Settings().with_values(allow or {}))
        settings, _ = harmless_settings(recording.chunks[0].summary.settings)
        imported = recording.level.find(Path(path), level, allowed.get("blender", ""))
        built = build_level(imported, settings.for_level(), progress=progress, needs_floor=False)
        return cls(recording, Replayer(built, allowed, options))

    @property
    def match(self) -> Match | None:
        """The live match, which stands at `last_tick`; None for a recording that has not been branched."""
        return self._recorder.match if self._recorder else None

    @property
    def first_tick(self) -> int:
        return self.recording.first_tick

    @property
    def last_tick(self) -> int:
        return self.recording.last_tick

    @property
    def time(self) -> float:
        return self.tick / self.tick_rate

    @property
    def is_live(self) -> bool:
        """Whether the next step simulates, rather than plays back."""
        return self._recorder is not None and self.tick == self.last_tick

    @property
    def marks(self) -> list[Mark]:
        return self.recording.marks + (self._recorder.edits if self._recorder else [])

    @property
    def settings(self) -> Settings:
        """At the cursor. A recording's have their defaults in place of any that name code."""
        if self.match and self.is_live:
            return self.match.settings
        return harmless_settings(self.recording.chunk_from(self.tick).summary.settings)[0]

    @property
    def player(self) -> int | None:
        frame = self.frame()
        return next(iter(frame.ids[frame.is_player].tolist()), None)

    @property
    def layers(self) -> dict[str, DebugLayer]:
        """For their names and legends; draw them with `draw`."""
        match = self.match or self.match_now()
        return dict(match.arena.layers) if match else {}

    def step(self, controls: Mapping[str, Any] | None = None) -> bool:
        """Move on one tick, with the player's `Controls` if live. False at the end of a recording."""
        if self._recorder and self.is_live:
            if controls and (player := self.player) is not None:
                self._recorder.match.arena.bots[player].drive(**controls)
            self._recorder.step()
            self.recording = self._recorder.recording
            self.tick = self.last_tick
            return True
        before = self.tick
        return self.seek(before + 1) > before

    def seek(self, tick: int) -> int:
        """Move the cursor within what has been played. It simulates nothing."""
        if self._recorder and tick < self.last_tick:
            self._recorder.catch_up()
        self.tick = self.recording.clamp(tick)
        return self.tick

    def frame(self, tick: int | None = None) -> Frame:
        tick = self.tick if tick is None else tick
        if self._recorder and tick >= self.last_tick:
            return self._recorder.current_frame()
        return self.recording.frame(tick)

    def events_between(self, after: int, until: int) -> list[RecordedEvent]:
        return self.recording.events_between(after, until)

    def level_now(self) -> Level:
        """With its props as they are at the cursor. A change takes a rebake of their surroundings."""
        if self.match and self.is_live:
            return self.match.level
        frame = self.frame()
        if (key := (frame.props, frame.copies, frame.moving)) != self._changed_level[0]:
            props = Props(placed=frame.props, copies=frame.copies, count=len(self.level.imported.scene.nodes))
            props.moving = dict.fromkeys(frame.moving, (0.0, 0.0))
            for node, placement in frame.props.items():
                props.bake(node, None if node in props.moving else placement, 0.0)
            props.covered = {node: frame.props.get(node, IN_PLACE) for node in props.moving}
            self._changed_level = key, self._maker.level(props, {}, self.level.locked)
        return self._changed_level[1]

    def match_now(self) -> Match | None:
        """The whole match at the cursor, only to be looked at; or None, and `notice` says why."""
        self.notice = ""
        if self.is_live:
            return self.match
        try:
            return self.replayer.match_at(self.recording, self.tick)
        except NotRecomputable as obstacle:
            self.notice = f"Only what was stored can be shown here. {obstacle}"
            return None

    def explain(self, bot: int, *, detail: bool = True) -> Explanation | None:
        """With `detail`, its last query has every candidate's verdict wherever `match_now` allows."""
        frame = self.frame()
        if (row := frame.row(bot)) is None:
            return None
        match = self.match_now() if detail or self.is_live else None
        if match is None or bot not in match.arena.bots:
            return self.recording.explain(bot, self.tick)
        held = match.arena.bots[bot]
        found = explain(frame, row, partial(topics_of, match.arena), tree_shapes(match.arena))
        if held.mind.query:
            return found.with_query(held.mind.query, held.mind.queried_at) if detail else found
        stored = self.recording.explain(bot, self.tick)  # a crowd's snapshots hold no queries
        return dataclasses.replace(found, query=stored.query) if stored and not self.is_live else found

    def nodes_run(self, bot: int) -> set[str]:
        """The nodes that succeeded or kept running in any of the bot's trees, for breakpoints."""
        found = self.explain(bot, detail=False)
        nodes = (node for tree in found.trees.values() for node in tree) if found else ()
        return {node.name for node in nodes if node.status not in (None, FAILURE)}

    def draw(self, layer: str, focus: int | None = None) -> DebugDraw:
        drawing = DebugDraw(focus)
        if (match := self.match_now()) and layer in match.arena.layers:
            match.arena.layers[layer].draw(drawing)
        return drawing

    def components(self, entity: int) -> dict[str, dict[str, Any]]:
        match = self.match_now()
        return editing.components_of(match, entity) if match else {}

    def edit(self, entity: int, component: str, field: str, value: Any) -> None:
        """Change one field. Like `take_over` and `add_player`, in the past it branches first."""
        if not self.is_live:  # tried on a copy first, so that a mistake does not cost the future
            editing.edit(self._rebuilt(), entity, component, field, value)
        recorder = self._present()
        editing.edit(recorder.match, entity, component, field, value)
        recorder.touch(f"{component}.{field} = {value}", entity)

    def take_over(self, bot: int | None) -> None:
        """Make that bot the player's, or with None leave all to their brains."""
        recorder = self._present()
        for other in recorder.match.bots:
            if other.soldier.player != (other.id == bot):
                recorder.match.take_over(other, other.id == bot)
                recorder.touch(
                    f"{other.name} is {'taken over' if other.id == bot else 'handed back'}", other.id
                )

    def add_player(self, team: str = TEAMS[0]) -> int:
        """Add a body for the player, and return its id."""
        bot = self._present().match.spawn(team)
        self.take_over(bot.id)
        return bot.id

    def branch(self, changes: Mapping[str, Any] | None = None, take_over: int | None = None) -> None:
        """Forget what follows the cursor, and play on from it with these settings and today's code.

        If that code cannot reach this moment again, the cursor goes back to the snapshot before it.
        """
        match = self.match if self.match and self.is_live else self._rebuilt()
        settings = match.settings.with_values(changes or {})
        _check_changes(match.settings, settings)
        # Restoring anew also picks up behaviours that have been reloaded.
        match = Match.restore(match.save(), self.level, changes, **self.replayer.options)
        self.replayer.trust(settings)
        self.tick = match.world.tick
        self.recording = self.recording.until(self.tick)
        memory = self._recorder.memory if self._recorder else MEMORY
        self._recorder = Recorder(match, memory=memory, earlier=self.recording)
        for key, value in (changes or {}).items():
            self._recorder.touch(f"{key} = {value}")
        if take_over is not None:
            self.take_over(take_over)
        self._recorder.catch_up()

    def save(self, path: str | Path) -> None:
        if self._recorder:
            self._recorder.catch_up()
        write_recording(self.recording, Path(path))

    def _present(self) -> Recorder:
        if not self.is_live:
            self.branch()
        assert self._recorder is not None
        return self._recorder

    def _rebuilt(self) -> Match:
        chunk = self.recording.chunk_from(self.tick)
        try:
            match = self.replayer.restore(self.recording, chunk)
            reached = self.replayer.advance(match, chunk, self.tick)
            return match if reached else self.replayer.restore(self.recording, chunk)
        except NotRecomputable as obstacle:
            raise InputError(f"The match cannot be played on from here. {obstacle}") from obstacle


def _check_changes(before: Settings, after: Settings) -> None:
    old, new = dict(flattened(before)), dict(flattened(after))
    fixed = [f'"{key}"' for key in _FIXED_SETTINGS if old[key] != new[key]]
    sizes = team_sizes(before)
    fixed += [f'"{team}.bots"' for team, size in team_sizes(after).items() if sizes.get(team) != size]
    if fixed or before.for_level() != after.for_level():
        subject = fixed[0] if fixed else "What the level is baked for"
        raise InputError(f"{subject} cannot change in the middle of a match. Start a new match with it.")
