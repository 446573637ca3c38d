"""Where the panels stand: a toolbar, the level on the left, the selection on the right, time below."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from imgui_bundle import imgui

from defilade.tools.viewer.camera import CAMERA_MODES
from defilade.tools.viewer.hud.canvas import Rect
from defilade.tools.viewer.panels import options, why
from defilade.tools.viewer.panels.explorer import SceneTreePanel, draw_inspector, draw_overlays, draw_problems
from defilade.tools.viewer.panels.host import ImGuiHost
from defilade.tools.viewer.panels.query_table import draw_query
from defilade.tools.viewer.panels.timeline_bar import TimelineBar
from defilade.tools.viewer.panels.widgets import button, landmark, landmarks, plain, tip
from defilade.tools.viewer.preferences import ACTIONS
from defilade.tools.viewer.session import Session
from defilade.tools.viewer.window import Window

__all__ = ["Panels"]

_TOOLBAR, _TIMELINE = 35, 72  # pixels high
_LEFT, _RIGHT = 226, 340  # pixels wide, where there is room
_ROOMY = 1000  # pixels; in a narrower window the toolbar drops its words
_FIXED = (
    imgui.WindowFlags_.no_title_bar.value
    | imgui.WindowFlags_.no_resize.value
    | imgui.WindowFlags_.no_move.value
    | imgui.WindowFlags_.no_saved_settings.value
)
_CAMERA_ICONS = dict(zip(CAMERA_MODES, "\uf2f1\uf072\uf279\uf03d\uf06e\uf554", strict=True))
_TOOL_ICONS = {"Settings": "\uf1de", "Monitors": "\uf201", "Keys": "\uf11c"}


class Panels:
    def __init__(self, window: Window, session: Session) -> None:
        self._window, self._session = window, session
        self.host = ImGuiHost(window, self._draw)
        self.tool: str | None = None  # shown on the right, in place of the selection
        self.raised_tab = ""  # comes to the front on the next frame
        self._tree, self._timeline = SceneTreePanel(session), TimelineBar(session)
        self._settings = options.SettingsPanel(session)
        self._last_selected: int | None = None
        self.free_area = self._room_left()  # as the panels were last drawn

    def _room_left(self) -> Rect:
        width, height = self._window.size
        if not self._are_shown:
            return Rect(0, 0, width, height)
        has_right = self.tool is not None or self._session.selected is not None
        right = min(_RIGHT, width * 2 // 5) * has_right
        return Rect(min(_LEFT, width // 3), _TOOLBAR, width - right, height - _TIMELINE)

    def close(self) -> None:
        self.host.close()

    @property
    def _are_shown(self) -> bool:
        session = self._session
        return session.shows_panels and not session.has_mouse and not session.shows_help

    def _draw(self) -> None:
        session = self._session
        landmarks.clear()
        session.candidate = None
        self.host.allow_mouse(not session.has_mouse)
        if session.selected != self._last_selected:
            self._last_selected, self.tool = session.selected, None
        self.free_area = self._room_left()
        if not self._are_shown:
            session.is_scrubbing = False
            return
        (width, height), free = self._window.size, self.free_area
        with _fixed("toolbar", Rect(0, 0, width, free.top), scrolls=False):
            self._draw_toolbar(width >= _ROOMY)
        with _fixed("timeline", Rect(0, free.bottom, width, height), scrolls=False):
            self._timeline.draw()
        with _fixed("level", Rect(0, free.top, free.left, free.bottom)):
            count = len(session.known_problems or ())
            problems = f"Problems{f' {count}' if count else ''}###Problems"
            self._tabs(
                "left",
                {"Overlays": draw_overlays, "Scene": lambda _: self._tree.draw(), problems: draw_problems},
            )
        if free.right < width:
            with _fixed("selection", Rect(free.right, free.top, width, free.bottom)):
                self._tabs("right", self._right_tabs())
        self.raised_tab = ""

    def _right_tabs(self) -> Mapping[str, Callable[[Session], object]]:
        tools: dict[str, Callable[[Session], object]] = {
            "Settings": lambda _: self._settings.draw(),
            "Monitors": options.draw_monitors,
            "Keys": options.draw_keys,
        }
        if self.tool:
            return {self.tool: tools[self.tool]}
        if self._session.row is None:
            return {"Inspector": draw_inspector}
        return {
            "Why": why.draw_why,
            "Beliefs": why.draw_beliefs,
            "Query": draw_query,
            "Inspector": draw_inspector,
        }

    def _tabs(self, name: str, pages: Mapping[str, Callable[[Session], object]]) -> None:
        if not imgui.begin_tab_bar(f"{name} {len(pages)}"):
            return
        for label, draw in pages.items():
            title = label.rpartition("#")[2]
            flags = imgui.TabItemFlags_.set_selected.value if title == self.raised_tab else 0
            is_front, _ = imgui.begin_tab_item(label, None, flags)
            landmark(title)
            if is_front:
                if imgui.begin_child(title):
                    draw(self._session)
                imgui.end_child()
                imgui.end_tab_item()
        imgui.end_tab_bar()

    def _draw_toolbar(self, roomy: bool) -> None:
        session, key = self._session, self._session.preferences.label
        choose = partial(_tool_button, roomy=roomy)
        for mode, icon in _CAMERA_ICONS.items():
            word = "Map" if mode == "top" else mode.title()
            if choose(icon, word, f"{ACTIONS[mode].title} ({key(mode)})", lit=session.camera.mode == mode):
                session.use_camera(mode)
        imgui.same_line(0, 18)
        self._draw_cut(roomy)
        imgui.same_line(0, 18)
        if button("\uf05b Play", "Fight in the first person, from this moment", name="Play"):
            imgui.open_popup("teams")
        if imgui.begin_popup("teams"):
            for side in session.moment.sides:
                if imgui.menu_item_simple(f"On {plain(side.name)}"):
                    session.play(side.name)
            imgui.end_popup()
        imgui.same_line(0, 18)
        for tool, icon in _TOOL_ICONS.items():
            if choose(icon, tool, tool, lit=self.tool == tool):
                self.tool = None if self.tool == tool else tool
        if choose("\uf128", "Help", f"Every key ({key('help')})", lit=False):
            session.shows_help = True

    def _draw_cut(self, roomy: bool) -> None:
        viewpoint = self._session.viewpoint
        _, viewpoint.is_cutting = imgui.checkbox("Cut away" if roomy else "Cut", viewpoint.is_cutting)
        tip("Hide everything above a height, to see indoors and on lower floors")
        imgui.same_line()
        imgui.set_next_item_width(110 if roomy else 70)
        low, high = viewpoint.level.bounds
        top = max(high[2] + 8, viewpoint.cut_height)
        moved, viewpoint.cut_height = imgui.slider_float("##cut", viewpoint.cut_height, low[2], top, "%.1f m")
        viewpoint.is_cutting |= moved


def _tool_button(icon: str, word: str, hint: str, *, lit: bool, roomy: bool) -> bool:
    pressed = button(f"{icon} {word}" if roomy else icon, hint, lit=lit, name=f"toolbar {word}")
    imgui.same_line(0, 3)
    return pressed


@contextmanager
def _fixed(name: str, area: Rect, scrolls: bool = True) -> Iterator[None]:
    imgui.set_next_window_pos(imgui.ImVec2(area.left, area.top))
    imgui.set_next_window_size(imgui.ImVec2(area.width, area.height))
    still = imgui.WindowFlags_.no_scrollbar.value | imgui.WindowFlags_.no_scroll_with_mouse.value
    imgui.begin(name, None, _FIXED | (0 if scrolls else still))
    yield
    imgui.end()
