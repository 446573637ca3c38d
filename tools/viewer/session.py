"""What the user is looking at, and everything that they can ask for. It draws nothing."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.debug_draw import DebugLayer
from defilade.engine.errors import InputError, Problem
from defilade.engine.level import Level, build_level
from defilade.engine.level.checks import level_problems
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3
from defilade.systems import Match, Settings
from defilade.systems.recording import Explanation, Timeline
from defilade.systems.settings.starts import Start, StartingBot, append_start
from defilade.systems.world.prop_state import Props
from defilade.tools.playtest.findings import Finding
from defilade.tools.playtest.saved import SavedPlaytest
from defilade.tools.viewer.camera import Camera, CameraMode
from defilade.tools.viewer.moment import Moment, Moments
from defilade.tools.viewer.notices import Notices
from defilade.tools.viewer.objective import bomb_of
from defilade.tools.viewer.playback import Playback
from defilade.tools.viewer.preferences import Preferences
from defilade.tools.viewer.review import Review
from defilade.tools.viewer.scene.view_model import magnification
from defilade.tools.viewer.viewpoint import Viewpoint

__all__ = ["Session", "unused_path"]

_LEVEL_ROOT = "Level/"
_FIRST_OVERLAYS = ("truth", "query")  # they show nothing until a bot is selected


class Session:
    def __init__(
        self, timeline: Timeline, size: tuple[int, int], preferences: Preferences | None = None
    ) -> None:
        self.playback = Playback(timeline)
        self.viewpoint = Viewpoint(timeline.level, size)
        self.preferences = preferences or Preferences()
        self.notices = Notices()
        self.layers: dict[str, DebugLayer] = timeline.layers
        self.overlays = set(_FIRST_OVERLAYS)
        self.selected: int | None = None  # an entity
        self.selection_points: Floats | None = None  # round a selected thing that is not a bot
        self.candidate: Vec3 | None = None  # the row of a query's table that the mouse is on
        self.hover: str | None = None  # what to show of the cell under the mouse
        self.threat: Vec3 | None = None
        self.is_placing_threat = False
        self.known_problems: list[Problem] | None = None  # until they have been looked for
        self._checks: Future[tuple[Problem, ...]] | None = None
        self.review = Review(timeline.level, timeline.settings)
        self.shows_whole_trees = False
        self.is_scrubbing = False
        self.has_mouse = False  # the mouse turns the head, and shows no pointer
        self.shows_help = False
        self.shows_panels = True
        self.rebinding: str | None = None  # the action that the next key will be bound to
        self.edits = 0  # counts changes to the match that are not ticks
        self._moments = Moments()
        self._explained: tuple[object, Explanation | None] = (None, None)
        self._order: tuple[object, Mapping[str, Any]] = (None, {})
        self._settings: tuple[object, Settings] = (None, timeline.settings)
        self._level_now = timeline.level

    @property
    def timeline(self) -> Timeline:
        return self.playback.timeline

    @property
    def camera(self) -> Camera:
        """The one that is looked through: the match's current `Camera3D`, or else the user's."""
        return self.viewpoint.scene_camera or self.viewpoint.camera

    @property
    def moment(self) -> Moment:
        return self._moments.at(self.timeline, self.playback.blend, self.edits)

    @property
    def state(self) -> object:
        """Equal for as long as everything that is known of the match and the selection is."""
        return self.timeline, self.timeline.tick, self.edits, self.selected, self.is_scrubbing

    @property
    def level(self) -> Level:
        """With its props as they are now; that takes a rebake, which a scrub does not wait for."""
        if not self.is_scrubbing:
            self._level_now = self.timeline.level_now()
        return self._level_now

    @property
    def match(self) -> Match | None:
        """Some moment of the match, for its scene tree."""
        return self.timeline.match or (None if self.is_scrubbing else self.timeline.match_now())

    @property
    def row(self) -> int | None:
        """The selected bot's, in the frame."""
        return self.moment.frame.row(self.selected)

    @property
    def has_selected_extra(self) -> bool:
        return self.selected in self.moment.frame.roster.extras

    @property
    def is_playing(self) -> bool:
        row = self.row
        return row is not None and self.timeline.is_live and bool(self.moment.frame.is_player[row])

    @property
    def explanation(self) -> Explanation | None:
        if self._explained[0] != self.state:
            bot = self.selected
            self._explained = (
                self.state,
                None if bot is None else self.timeline.explain(bot, detail=not self.is_scrubbing),
            )
        return self._explained[1]

    @property
    def settings(self) -> Settings:
        """At the cursor. Reading a recording's is slow, and they change only with an edit."""
        timeline = self.timeline
        edited = max(
            (mark.tick for mark in timeline.marks if mark.kind == "edit" and mark.tick <= timeline.tick),
            default=-1,
        )
        if self._settings[0] != (key := (timeline, timeline.is_live, edited, self.edits)):
            self._settings = key, timeline.settings
        return self._settings[1]

    def last_order(self) -> Mapping[str, Any]:
        """The fields of the last `order_given` to the selected bot, for one that has a task."""
        timeline, task = self.timeline, self.explanation.blackboard.get("task") if self.explanation else None
        if not isinstance(task, dict):
            return {}
        key = (timeline, self.edits, self.selected, self.moment.frame.round_number, task.get("order"))
        if self._order[0] != key:
            ends = range(timeline.tick, timeline.first_tick - 1, -timeline.tick_rate)
            events = (
                e for end in ends for e in reversed(timeline.events_between(end - timeline.tick_rate, end))
            )
            given = (e.fields for e in events if e.name == "order_given" and e.fields["bot"] == self.selected)
            self._order = key, {name: value for name, value in next(given, {}).items() if name != "bot"}
        return self._order[1]

    def find_problems(self) -> list[Problem]:
        """There are none while the level is being checked in the background."""
        if self.known_problems is None:
            if self._checks and not self._checks.done():
                return []
            from_level = self._checks.result() if self._checks else level_problems(self.timeline.level)
            from_match = self.timeline.match.problems if self.timeline.match else []
            self.known_problems = [*from_level, *from_match]
        return self.known_problems

    @property
    def has_playtest(self) -> bool:
        return self.review.playtest is not None

    def open_playtest(self, playtest: SavedPlaytest) -> None:
        self.review = Review(self.timeline.level, self.timeline.settings, playtest)
        if playtest.level != self.timeline.level.name:
            self.notices.warn(f"The playtest is of {playtest.level}, not of {self.timeline.level.name}.")

    def replace(self, timeline: Timeline, checks: Future[tuple[Problem, ...]] | None = None) -> None:
        """Show another match from where the camera is. `checks` will give its level's problems."""
        team = self.moment.team_of(self.selected) if self.is_playing else None
        played = None if team is None else self.moment.sides[team].name
        self.playback.timeline, self.layers = timeline, timeline.layers
        self.viewpoint.level = self._level_now = timeline.level
        self.known_problems, self._checks = None, checks
        self.review = Review(timeline.level, timeline.settings, self.review.playtest)
        if self.row is None:
            self.select(None)
        if played and self.moment.team_named(played) is not None:
            self.play(played)

    def select(self, entity: int | None) -> None:
        if self.is_playing and entity != self.selected:
            self.hand_back()
        self.selected, self.selection_points = entity, None
        if entity is not None and self.row is None and (match := self.match):
            self.selection_points = self._points_of(match, entity)

    def select_mesh(self, node: int) -> None:
        """Select the node that a part of the level belongs to."""
        if match := self.match:
            self.select(match.world.resource(Props).entity_of(node))

    def select_path(self, path: str) -> None:
        """Select a node of the level."""
        with self.notices.refusals():
            if match := self.match:
                self.select(match.tree.get_node(_LEVEL_ROOT + path).entity)

    def select_next_bot(self) -> None:
        rows, row = np.flatnonzero(self.moment.present).tolist(), self.row
        if rows:
            later = (each for each in rows if row is not None and each > row)
            self.select(self.moment.frame.roster.ids[next(later, rows[0])])

    def frame_selection(self) -> None:
        self.viewpoint.leave_scene(self.moment.camera)
        if (row := self.row) is not None:
            self.viewpoint.fly_to(self.moment.eyes[[row]])
        elif self.selection_points is not None:
            self.viewpoint.fly_to(self.selection_points)
        else:
            self.viewpoint.frame_level()

    def look_at(self, places: ArrayLike) -> None:
        self.viewpoint.leave_scene(self.moment.camera)
        self.viewpoint.look_at(np.array(places, float))

    def go_to_problem(self, problem: Problem | Finding) -> None:
        self.select(None)
        if problem.node:
            self.select_path(problem.node)
        if problem.position:
            self.selection_points = np.array([problem.position])
        self.frame_selection()

    def use_camera(self, mode: CameraMode) -> None:
        self.viewpoint.leave_scene(self.moment.camera)
        if self.is_playing and mode != "eyes":
            self.hand_back()
        if mode == "walk" and not self.timeline.level.has_floor:
            self.notices.tell("There is no floor to walk on.")
            return
        if mode in ("follow", "eyes") and self.row is None:
            self.select_next_bot()
            if self.row is None:
                self.notices.tell("There is no bot to follow. Add some with --bots.")
                return
        if (mode == "top") != self.camera.is_map:  # a map cannot show by itself who looks up or down
            self.overlays = self.overlays | {"gaze"} if mode == "top" else self.overlays - {"gaze"}
        row = self.row
        self.viewpoint.switch(mode, None if row is None else float(self.moment.stances.yaw[row]))
        self.has_mouse = mode == "walk"

    def toggle_overlay(self, name: str) -> None:
        self.overlays ^= {name}

    def seek(self, tick: int) -> None:
        self.timeline.seek(tick)

    def settle(self) -> None:
        """Leave no body without a driver, and no mouse captured for nothing."""
        mode = self.viewpoint.camera.mode
        is_driven = self.is_playing and mode == "eyes"
        if self.timeline.is_live and self.moment.frame.is_player.any() and not is_driven:
            self.timeline.take_over(None)
            self.edits += 1
        self.has_mouse &= self.is_playing or mode == "walk"

    def magnify(self) -> None:
        """Zoom in with the sights of the body whose eyes the camera has."""
        camera, row = self.viewpoint.camera, self.row
        camera.magnification = 1.0
        if camera.mode == "eyes" and row is not None:
            camera.magnification = magnification(self.moment, row, self.settings)

    def step(self, ticks: int) -> None:
        """Pause, and go one tick on or back."""
        self.playback.paused = True
        if ticks < 0:
            self.seek(self.timeline.tick - 1)
        else:
            self.playback.steps_asked += 1

    def toggle_pause(self) -> None:
        timeline = self.timeline
        if self.playback.paused and timeline.match is None and timeline.tick == timeline.last_tick:
            self.seek(timeline.first_tick)
        self.playback.paused = not self.playback.paused

    def play(self, team: str) -> None:
        """Take the place of one of a team's bots, or join a team that has none."""
        frame, teams = self.moment.frame, {side.name: index for index, side in enumerate(self.moment.sides)}
        members = self.moment.members(named(teams, team, "team"))
        if len(members):
            self.select(int(frame.ids[members[frame.alive[members].argmax()]]))
        else:
            with self.notices.refusals():
                self.selected = self.timeline.add_player(team)
            self.edits += 1
        self.take_over()

    def take_over(self) -> None:
        """Play as the selected bot from this moment on."""
        if self.row is None:
            self.notices.tell("Select a bot first: click on one.")
            return
        if self.has_selected_extra:
            self.notices.tell(
                f"{self.moment.frame.name(self.selected)} is an extra. Only a bot can be played."
            )
            return
        with self.notices.refusals():
            self.timeline.take_over(self.selected)
            self.edits += 1
            self.viewpoint.switch("eyes")
            self.has_mouse, self.playback.paused, self.playback.speed = True, False, 1.0

    def hand_back(self) -> None:
        self.timeline.take_over(None)
        self.edits += 1
        self.has_mouse = False
        self.viewpoint.switch("follow")

    def toggle_playing(self) -> None:
        if self.is_playing:
            self.hand_back()
        else:
            self.take_over()

    def restart(self, changes: Mapping[str, Any]) -> None:
        settings, level = self.settings.with_values(changes), self.timeline.level
        if settings.for_level() != level.settings:
            level = build_level(level.imported, settings.for_level(), needs_floor=level.has_floor)
        self.replace(
            Timeline.live(
                Match(level, settings, **self.timeline.replayer.options), **self.timeline.replayer.options
            )
        )

    def branch(self, changes: Mapping[str, Any] | None = None) -> None:
        """Forget what follows this moment, and simulate on from it."""
        self.timeline.branch(changes)
        self.edits += 1
        self.layers = self.timeline.layers

    def edit(self, component: str, field: str, value: Any) -> None:
        with self.notices.refusals():
            if self.selected is None:
                raise InputError("Nothing is selected. Click on a bot or an object.")
            self.timeline.edit(self.selected, component, field, value)
        self.edits += 1

    def save_recording(self) -> None:
        with self.notices.refusals():
            self.timeline.save(path := unused_path(Path(self.timeline.level.name).stem, ".dfr"))
            self.notices.tell(f"Saved {path.resolve()}. Open it with: defilade replay {path}")

    def save_start(self) -> None:
        """Add the living bots and any planted bomb to the level's file of starts."""
        frame, bomb = self.moment.frame, bomb_of(self.moment.frame)
        bots = tuple(
            StartingBot(
                side.name,
                as_vec3(frame.position[row].round(3)),
                round(float(frame.yaw[row]) % 360, 1),
                math.ceil(frame.health[row]),
            )
            for team, side in enumerate(self.moment.sides)
            for row in self.moment.members(team).tolist()
            if frame.alive[row]
        )
        path = Path(f"{Path(self.timeline.level.name).stem}-starts.json")
        with self.notices.refusals():
            if not bots:
                raise InputError("Nobody is alive at this moment. Choose another to save as a start.")
            number = append_start(
                path, Start(bots, bomb.site or None, bomb.position) if bomb else Start(bots)
            )
            self.notices.tell(f"Saved start {number} of {path.resolve()}. Play it with --starts.")

    def _points_of(self, match: Match, entity: int) -> Floats:
        nodes = map(match.world.resource(Props).node_of, match.tree.with_descendants([entity]))
        points = np.concatenate([self.level.physics.points_of(node) for node in nodes])
        points = points if len(points) else np.array([match.tree.node(entity).global_position])
        return np.array([points.min(0), points.max(0)])


def unused_path(stem: str, suffix: str) -> Path:
    """A name in the current folder that overwrites nothing."""
    number = 1
    while (path := Path(f"{stem}-{number}{suffix}")).exists():
        number += 1
    return path
