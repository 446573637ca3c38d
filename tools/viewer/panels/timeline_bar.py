"""The timeline: transport, marks, a scrubber, and breakpoints on signals."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial

from imgui_bundle import imgui

from defilade.engine.debug_draw import GREEN, PURPLE, YELLOW, Colour
from defilade.engine.wording import clock
from defilade.systems.recording import Mark
from defilade.systems.signals import Event
from defilade.tools.viewer.palette import ACCENT, FAINT, GOOD, INK
from defilade.tools.viewer.panels.widgets import button, landmark, packed, plain, text, tip
from defilade.tools.viewer.playback import SPEEDS
from defilade.tools.viewer.session import Session

__all__ = ["TimelineBar"]

_HEIGHT = 30.0  # pixels
_LEAST_SPAN = 30  # seconds that the track stands for, so that a young match does not race along it
_SNAP = 3.0  # pixels within which a click lands on a mark
# Each kind has its own height on the track as well as its own colour: its top and bottom, in pixels.
_KINDS: dict[str, tuple[str, Colour, float, float]] = {
    "kill": ("kills", FAINT, 2, 14),  # each is drawn in the colour of the killer's team
    "plan": ("squad plans", YELLOW, 15, 22),
    "claim": ("cover claims", GREEN, 24, 28),
    "round": ("rounds", INK, 0, _HEIGHT),
    "edit": ("edits", PURPLE, 0, _HEIGHT),
}


class TimelineBar:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._marks: list[Mark] = []
        self._ticks: list[int] = []
        self._placed: list[tuple[int, float, float, int]] = []  # x, top, bottom and colour
        self._key: object = None

    def draw(self) -> None:
        self._draw_transport()
        self._draw_track()

    def _draw_transport(self) -> None:
        session, playback, timeline = self._session, self._session.playback, self._session.timeline
        key = session.preferences.label
        for icon, name, hint, act in (
            ("\uf049", "previous", "To the kill or plan before", partial(self._jump, -1)),
            ("\uf048", "back", f"One tick back ({key('step_back')})", partial(session.step, -1)),
            (
                "\uf04b" if playback.paused else "\uf04c",
                "pause",
                f"Pause or play ({key('pause')})",
                session.toggle_pause,
            ),
            ("\uf051", "step", f"One tick on ({key('step')})", partial(session.step, 1)),
            ("\uf050", "next", "To the next kill or plan, or the end", partial(self._jump, 1)),
        ):
            if button(f" {icon} ", hint, name=name, lit=name == "pause" and playback.paused):
                act()
            imgui.same_line(0, 3)
        imgui.set_next_item_width(68)
        playback.speed = SPEEDS[
            imgui.combo("##speed", SPEEDS.index(playback.speed), [f"{s:g}x" for s in SPEEDS])[1]
        ]
        imgui.same_line(0, 10)
        text(f"{clock(timeline.time)}.{int(timeline.time * 100) % 100:02}")
        tip(f"Tick {timeline.tick}")
        imgui.same_line(335)
        text("live" if timeline.is_live else "replay", GOOD if timeline.is_live else ACCENT)
        imgui.same_line(385)
        self._draw_breakpoints()
        imgui.same_line()
        if button("\uf0c7 Save", "Save this match as a recording, in the current folder", name="Save"):
            session.save_recording()
        imgui.same_line()
        if button("\uf024", "Save this moment as a start, in the current folder", name="Save start"):
            session.save_start()
        if not timeline.is_live:
            imgui.same_line()
            if button(
                "\uf126 Play on from here",
                "Forget what follows, and simulate from this moment",
                name="branch",
            ):
                with session.notices.refusals():
                    session.branch()
                    playback.paused = False
        self._draw_key()

    def _draw_key(self) -> None:
        imgui.same_line()
        spare = imgui.get_content_region_avail().x - sum(
            imgui.calc_text_size(f"| {kind[0]}").x + 12 for kind in _KINDS.values()
        )
        if spare > 0:
            imgui.dummy(imgui.ImVec2(spare, 1))
            for title, colour, *_ in _KINDS.values():
                imgui.same_line(0, 11)
                text(f"| {title}", colour)
        else:
            imgui.new_line()

    def _draw_breakpoints(self) -> None:
        playback = self._session.playback
        count = len(playback.break_signals) + len(playback.break_nodes)
        if button(
            f"Pause on… {count or ''}".strip(),
            "Pause when a signal fires or a node runs",
            lit=count > 0,
            name="breakpoints",
        ):
            imgui.open_popup("breakpoints")
        if not imgui.begin_popup("breakpoints"):
            return
        imgui.separator_text("Signals")
        if imgui.begin_table("signals", 2):
            for name in sorted(
                {*_signal_names(Event), *self._session.moment.events, *playback.break_signals}
            ):
                imgui.table_next_column()
                if imgui.checkbox(plain(name), name in playback.break_signals)[0]:
                    playback.break_signals ^= {name}
                landmark(f"signal {name}")
            imgui.end_table()
        imgui.separator_text("Nodes")
        for bot, node in sorted(playback.break_nodes):
            if imgui.checkbox(plain(f"{self._session.moment.frame.name(bot)}: {node}"), True)[0]:
                playback.break_nodes.remove((bot, node))
        text("Select a bot, then click a node in its trees.", FAINT)
        imgui.end_popup()

    def _draw_track(self) -> None:
        session, timeline = self._session, self._session.timeline
        origin, width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1.0)
        imgui.invisible_button("track", imgui.ImVec2(width, _HEIGHT))
        landmark("track")
        first, span = timeline.first_tick, self._span()
        scale, paint = width / span, imgui.get_window_draw_list()

        def fill(left: float, top: float, right: float, bottom: float, colour: int) -> None:
            paint.add_rect_filled(
                (origin.x + left, origin.y + top), (origin.x + right, origin.y + bottom), colour
            )

        fill(0, 0, width, _HEIGHT, packed((0.11, 0.13, 0.17)))
        fill(0, 0, (timeline.last_tick - first) * scale, _HEIGHT, packed((0.19, 0.23, 0.3)))
        self._place_marks(scale)
        for x, top, bottom, colour in self._placed:
            fill(x - 1, top, x + 1, bottom, colour)
        cursor = (timeline.tick - first) * scale
        fill(cursor - 1.5, -2, cursor + 1.5, _HEIGHT + 2, packed(ACCENT))
        pointed = (
            first + round((imgui.get_mouse_pos().x - origin.x) / scale)
            if imgui.is_mouse_pos_valid()
            else first
        )
        near = self._marks[
            bisect_left(self._ticks, pointed - _SNAP / scale) : bisect_right(
                self._ticks, pointed + _SNAP / scale
            )
        ]
        session.is_scrubbing = imgui.is_item_active()
        if session.is_scrubbing:
            is_click = imgui.get_mouse_drag_delta().x == 0
            session.playback.paused = True
            session.seek(
                min(near, key=lambda mark: mark.kind == "claim").tick if near and is_click else pointed
            )
        elif imgui.is_item_hovered() and imgui.begin_tooltip():
            text(clock(pointed / timeline.tick_rate), FAINT)
            for mark in near[:8]:
                text(mark.text)
            imgui.end_tooltip()

    def _span(self) -> int:
        """Ticks. A live match's doubles as it fills, so that marks hold still under the mouse."""
        timeline = self._session.timeline
        played, span = timeline.last_tick - timeline.first_tick, _LEAST_SPAN * timeline.tick_rate
        while span < played:
            span *= 2
        return span if timeline.match else max(played, 1)

    def _place_marks(self, scale: float) -> None:
        session, timeline = self._session, self._session.timeline
        key = (
            timeline,
            timeline.first_tick,
            timeline.last_tick // 8,
            session.playback.paused and timeline.last_tick,
            session.edits,
            scale,
        )
        if key != self._key:
            self._key, self._marks = key, sorted(timeline.marks, key=lambda mark: mark.tick)
            self._ticks = [mark.tick for mark in self._marks]
            spots = {
                (round((m.tick - timeline.first_tick) * scale), m.kind): m.team
                for m in self._marks
                if m.kind in _KINDS
            }
            self._placed = []
            for (x, kind), team in spots.items():
                _, colour, top, bottom = _KINDS[kind]
                if kind == "kill" and team in range(len(session.moment.sides)):
                    colour = session.moment.text_colour(team)
                self._placed.append((x, top, bottom, packed(colour)))

    def _jump(self, way: int) -> None:
        session, timeline = self._session, self._session.timeline
        ahead = [
            mark
            for mark in self._marks[::way]
            if (mark.tick - timeline.tick) * way > 0 and mark.kind != "claim"
        ]
        session.playback.paused = True
        session.seek(ahead[0].tick if ahead else timeline.last_tick if way > 0 else timeline.first_tick)
        if ahead:
            session.notices.tell(ahead[0].text)


def _signal_names(kind: type[Event]) -> Iterator[str]:
    for subclass in kind.__subclasses__():
        if subclass.name != Event.name:
            yield subclass.name
        yield from _signal_names(subclass)
