"""Runs Dear ImGui inside the viewer's window, and gives it the viewer's look."""

import importlib
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from imgui_bundle import imgui
from panda3d.core import ButtonThrower, NodePath

from defilade.tools.viewer import fonts
from defilade.tools.viewer.palette import ACCENT, FAINT, INK, PANEL, Rgba, with_alpha
from defilade.tools.viewer.window import Window

__all__ = ["ImGuiHost"]

FONT_SIZE = 15.0

_RAISED, _HOVERED, _CHOSEN = (0.16, 0.19, 0.24, 1), (0.23, 0.28, 0.35, 1), (0.17, 0.28, 0.42, 1)
_COLOURS: dict[Rgba, tuple[str, ...]] = {
    with_alpha(INK): ("text",),
    with_alpha(FAINT): ("text_disabled",),
    with_alpha(PANEL): ("window_bg", "popup_bg", "title_bg", "title_bg_active", "tab"),
    with_alpha(ACCENT): ("check_mark", "tab_selected_overline"),
    (0.27, 0.5, 0.75, 1): ("plot_histogram", "slider_grab", "slider_grab_active"),
    (0, 0, 0, 0): ("scrollbar_bg",),
    (1, 1, 1, 0.03): ("table_row_bg_alt",),
    _RAISED: ("frame_bg", "button", "tab_selected", "table_header_bg", "separator", "border"),
    _HOVERED: ("frame_bg_hovered", "button_hovered", "header_hovered", "tab_hovered"),
    _CHOSEN: ("frame_bg_active", "button_active", "header", "header_active"),
}


class ImGuiHost:
    def __init__(self, window: Window, draw: Callable[[], object]) -> None:
        base = window.base
        self._window, self._draw_panels = window, draw
        if not window.visible:  # the backend expects a keyboard and a pointer
            base.buttonThrowers = [NodePath(ButtonThrower("no keys"))]
        scaled = SimpleNamespace(
            getXSize=lambda: window.size[0],
            getYSize=lambda: window.size[1],
            getPointer=lambda _: _pointer_data(window.pointer),
        )
        self._backend = _backend_class()(scaled, window.overlay)
        self._tasks = base.taskMgr
        self._io = imgui.get_io()
        self._io.set_ini_filename("")
        self._use_fonts()
        _use_style()
        self._backend.accept("imgui-new-frame", self._draw)

    @property
    def wants_mouse(self) -> bool:
        return bool(self._io.want_capture_mouse)

    @property
    def wants_keys(self) -> bool:
        return bool(self._io.want_text_input)

    def allow_mouse(self, allowed: bool) -> None:
        self._io.config_flags = 0 if allowed else imgui.ConfigFlags_.no_mouse.value

    def close(self) -> None:
        for task in ("imgui-new-frame", "imgui-render-frame"):  # they would outlive their context
            self._tasks.remove(task)
        self._backend.ignoreAll()
        self._backend.cleanup()

    def _draw(self) -> None:
        """The backend clips wrongly at any scale but 1, so the scale is set only while glyphs are made."""
        self._io.display_framebuffer_scale = imgui.ImVec2(self._window.scale, self._window.scale)
        self._draw_panels()
        self._io.display_framebuffer_scale = imgui.ImVec2(1, 1)
        self._io.display_size = imgui.ImVec2(*self._window.size)

    def _use_fonts(self) -> None:
        if text := fonts.font_file(fonts.REGULAR):
            self._io.font_default = self._io.fonts.add_font_from_file_ttf(str(text), FONT_SIZE)
        merged = imgui.ImFontConfig()
        merged.merge_mode = True
        if icons := fonts.font_file(fonts.ICONS):
            self._io.fonts.add_font_from_file_ttf(str(icons), FONT_SIZE - 3, merged)
        for file in fonts.system_fonts():
            self._io.fonts.add_font_from_file_ttf(str(file), FONT_SIZE, merged)
        imgui.get_style().font_size_base = FONT_SIZE


def _pointer_data(pointer: tuple[float, float] | None) -> SimpleNamespace:
    x, y = pointer or (0, 0)
    return SimpleNamespace(getInWindow=lambda: pointer is not None, getX=lambda: x, getY=lambda: y)


def _backend_class() -> Any:
    # The backend prefers any top-level module called "shaders" to its own.
    theirs = sys.modules.get("shaders")
    sys.modules["shaders"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("p3dimgui.backend").ImGuiBackend
    finally:
        del sys.modules["shaders"]
        if theirs:
            sys.modules["shaders"] = theirs


def _use_style() -> None:
    style = imgui.get_style()
    style.window_border_size = 0
    style.frame_rounding = style.grab_rounding = style.tab_rounding = style.popup_rounding = 4
    style.window_padding = imgui.ImVec2(10, 7)
    style.frame_padding = imgui.ImVec2(7, 3)
    style.item_spacing = imgui.ImVec2(6, 5)
    style.indent_spacing = 14
    style.scrollbar_size = 10
    style.separator_text_border_size = 1
    style.separator_text_padding = imgui.ImVec2(0, 4)
    for colour, names in _COLOURS.items():
        for name in names:
            style.set_color_(getattr(imgui.Col_, name).value, imgui.ImVec4(*colour))
