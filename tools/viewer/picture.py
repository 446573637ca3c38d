"""Draws a session in the world. Each part is built again only when what it shows has changed."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import WHITE
from defilade.engine.level import Level
from defilade.engine.vectors import raised
from defilade.tools.viewer.characters.cast import Cast
from defilade.tools.viewer.hud.screen import Captions
from defilade.tools.viewer.notices import describe
from defilade.tools.viewer.overlays import markers, probes
from defilade.tools.viewer.overlays.catalogue import OverlayEntry, overlay_entries
from defilade.tools.viewer.overlays.of_level import LEVEL_OVERLAYS
from defilade.tools.viewer.overlays.of_match import MATCH_OVERLAYS, name_tag
from defilade.tools.viewer.overlays.of_review import REVIEW_OVERLAYS
from defilade.tools.viewer.palette import ACCENT
from defilade.tools.viewer.scene import effects, figures
from defilade.tools.viewer.scene.bullet_marks import BulletMarks
from defilade.tools.viewer.scene.scenery import Scenery, Shelf
from defilade.tools.viewer.scene.shapes import Label, Shapes, lifted
from defilade.tools.viewer.scene.smoke_and_fire import draw_smoke_and_fire
from defilade.tools.viewer.scene.view_model import view_model
from defilade.tools.viewer.session import Session
from defilade.tools.viewer.window import Window

__all__ = ["Picture"]

_OF_LEVEL = {overlay.name: overlay for overlay in LEVEL_OVERLAYS}
_OF_MATCH = {overlay.name: overlay for overlay in MATCH_OVERLAYS}
_OF_REVIEW = {overlay.name: overlay for overlay in REVIEW_OVERLAYS}
_LEAST_DOT_PIXELS = 2.4  # of radius
_LABEL_HEADROOM = 1.2  # metres above the cut; a higher label belongs to what has been cut away
_MARKS_SEEN_FROM = 25.0  # metres from the camera to its target, within which bullet marks are drawn
_Draw = Callable[[Shapes], object]


class Picture:
    def __init__(self, window: Window, session: Session) -> None:
        self._stage = Scenery(window)
        self._session = session
        self._level: Level | None = None
        self._bodies_key: object = None
        self._kept: dict[str, tuple[object, list[Label], bool]] = {}  # its key, its labels, and if it shows
        self._wanted: set[str] = set()
        self._second = 0  # of the match; moving props get new shadows once in each
        self._tooltip: list[str] = []
        self._muzzles: dict[int, Vec3] = {}  # by bot
        self._bullet_marks = BulletMarks()
        self._cast = Cast(session.notices.warn, session.timeline.level.imported.sources)

    def draw(self, pointed_at: Vec3 | None = None) -> Captions:
        """`pointed_at` is the place under the mouse, where that matters."""
        session, stage = self._session, self._stage
        if self._level is not session.timeline.level:
            self._level = level = session.timeline.level
            stage.show_level(
                level.imported.parts, level.props, level.physics.fixtures, np.array(level.bounds)
            )
        stage.set_cut(session.viewpoint.cut)
        second, self._second = self._second, int(session.timeline.time)
        same_second = second == self._second and not session.playback.paused
        stage.level.show_copies(session.moment.frame.copies, session.timeline.level.model.parts_for)
        stage.place_props(session.moment.props, hurried=session.is_scrubbing or same_second)
        stage.level.pose(session.moment.poses)
        if room := session.viewpoint.room:
            stage.confine(room.left, room.top, room.right, room.bottom)
        session.viewpoint.camera.size = stage.window.size
        stage.look_through(session.camera)
        camera, captions, self._wanted = session.camera, Captions(), set()
        view = (
            session.moment,
            session.state,
            camera.eye,
            camera.angles,
            camera.roll,
            camera.field_of_view,
            camera.distance,
            camera.size,
            stage.cut,
        )
        self._draw_bodies(view)
        self._keep("marks", (view, session.candidate), self._draw_marks, captions, "marks", 1)
        if camera.distance < _MARKS_SEEN_FROM:
            self._keep("bullet marks", session.state, self._draw_bullet_marks, captions, order=-1)
        if not (session.is_playing and session.has_mouse):
            self._draw_overlays(view, captions)
            self._draw_probes(pointed_at, captions)
        for name in self._kept.keys() - self._wanted:
            del self._kept[name]
            stage.put(name, None)
        return captions

    def _keep(
        self, name: str, key: object, draw: _Draw, captions: Captions, shelf: Shelf = "ground", order: int = 0
    ) -> bool:
        """Returns whether there is anything to see."""
        self._wanted.add(name)
        if name not in self._kept or self._kept[name][0] != key:
            shapes = Shapes()
            draw(shapes)
            node = shapes.node(through_walls=shelf == "ground" and not self._session.camera.is_first_person)
            self._stage.put(name, node, shelf, order)
            self._kept[name] = key, shapes.labels, bool(node.get_num_children() or shapes.labels)
        cut = self._stage.cut
        ceiling = np.inf if cut is None or name in ("marks", "overlay names") else cut + _LABEL_HEADROOM
        captions.labels += [label for label in self._kept[name][1] if label[0][2] < ceiling]
        return self._kept[name][2]

    def _draw_bodies(self, view: object) -> None:
        if view == self._bodies_key:
            return
        self._bodies_key = view
        session, stage = self._session, self._stage
        moment, camera, row = session.moment, session.camera, session.row
        shown = moment.stances.position[:, 2] < (np.inf if stage.cut is None else stage.cut)
        shown &= moment.present
        inside = row if camera.mode == "eyes" and row is not None and moment.stances.alive[row] else None
        if inside is not None:
            shown[inside] = False
        stances = figures.on_screen(moment.stances.take(shown), camera)
        characters, plain = self._cast.draw(stances, moment, camera, session.settings)
        stage.put("characters", characters, "lit")
        stage.put("bodies", figures.figure_bodies(plain, moment.time, camera), "lit")
        stage.put("things", effects.small_things(moment), "lit")
        weapon, self._muzzles = None, dict(self._cast.muzzles)
        if inside is not None and moment.stances.armed[inside]:
            weapon, muzzle = view_model(moment, inside, camera, session.settings)
            self._muzzles[moment.frame.roster.ids[inside]] = muzzle
        stage.put("weapon", weapon, "lit")
        living, marks, bars = stances.take(stances.alive), Shapes(), Shapes()
        if session.is_playing and row is not None:  # only friends are pointed out
            living = living.take(np.isin(living.team, moment.friends_of(moment.frame.roster.teams[row])))
        if not camera.is_first_person:
            figures.ground_marks(marks, living, camera, session.selected)
        if camera.mode != "scene":
            figures.health_bars(bars, living, camera)
        stage.put("pointers", marks.node(through_walls=True), "marks")
        stage.put("bars", bars.node(through_walls=False), "front")

    def _draw_marks(self, shapes: Shapes) -> None:
        session = self._session
        if session.row is not None and session.camera.mode not in ("eyes", "scene"):
            name_tag(shapes, session, session.row)
        effects.draw_effects(shapes, session.moment, session.camera, self._muzzles)
        draw_smoke_and_fire(shapes, session.moment, session.camera, session.level)
        if session.candidate:
            shapes.ring(lifted(session.candidate, 0.16), 0.6, WHITE, 4.0)
            shapes.line([session.candidate, raised(session.candidate, 3.0)], WHITE, width=3.0)

    def _draw_bullet_marks(self, shapes: Shapes) -> None:
        session = self._session
        self._bullet_marks.draw(shapes, session.timeline, session.level.physics.posed(session.moment.poses))

    def _draw_overlays(self, view: object, captions: Captions) -> None:
        session = self._session
        entries = overlay_entries(session.layers, session.moment.sides, has_playtest=session.has_playtest)
        for order, entry in reversed(list(enumerate(entries))):
            if entry.name in session.overlays and (session.row is not None or not entry.needs_bot):
                key, draw = self._overlay(entry, view)
                shows = self._keep(f"overlay {entry.name}", key, draw, captions, order=order)
                if entry.legend and (shows or not entry.needs_bot):
                    captions.legends.append((entry.title, entry.legend))

    def _overlay(self, entry: OverlayEntry, view: object) -> tuple[object, _Draw]:
        session = self._session
        if entry.name in session.layers:
            pixel = float(session.camera.pixel_sizes(np.array([session.camera.target]))[0])
            least = round(pixel * _LEAST_DOT_PIXELS, 2)
            return (session.state, least), partial(self._draw_layer, entry.name, least)
        if entry.name == markers.NAME:
            sides = session.moment.sides
            return (session.level, sides), partial(markers.draw_markers, level=session.level, sides=sides)
        if entry.name in _OF_LEVEL:
            return session.level, lambda shapes: _OF_LEVEL[entry.name].draw(shapes, session.level)
        if entry.name in _OF_REVIEW:
            return session.review, lambda shapes: _OF_REVIEW[entry.name].draw(shapes, session.review)
        return view, lambda shapes: _OF_MATCH[entry.name].draw(shapes, session)

    def _draw_layer(self, name: str, least_radius: float, shapes: Shapes) -> None:
        session = self._session
        if session.is_scrubbing:  # a layer needs the match itself, which a scrub does not wait for
            return
        try:
            focus = None if session.row is None else session.selected
            shapes.add_drawing(session.timeline.draw(name, focus), least_radius)
        except Exception as error:  # it may be the user's own
            session.overlays.discard(name)
            session.notices.fail(f'The overlay "{name}" failed, and is off. {describe(error)}')

    def _draw_probes(self, pointed_at: Vec3 | None, captions: Captions) -> None:
        session = self._session
        if (points := session.selection_points) is not None:
            padded = points[[0, -1]] + np.array([[-1], [1]]) * (0.05 if np.ptp(points, axis=0).any() else 0.5)
            corners = np.array(list(itertools.product(*padded.T)))
            self._keep(
                "selection",
                corners.tolist(),
                lambda shapes: shapes.box(corners, ACCENT, 2.5),
                captions,
                order=200,
            )
        if threat := session.threat:
            draw = partial(probes.draw_threat, level=session.level, feet=threat)
            self._keep("threat", (session.level, threat), draw, captions, order=100)
            captions.legends.append(("Cover against the threat", probes.THREAT_LEGEND))
        if kind := session.hover:
            captions.legends.append((probes.HOVERS[kind].title, probes.HOVERS[kind].legend))
            if pointed_at and (cell := probes.cell_under(session.level, pointed_at)) is not None:
                self._keep(
                    "hover", (session.level, cell, kind), partial(self._draw_hover, cell, kind), captions
                )
                captions.tooltip = self._tooltip

    def _draw_hover(self, cell: int, kind: str, shapes: Shapes) -> None:
        self._tooltip = probes.draw_hover(shapes, self._session.level, cell, kind)
