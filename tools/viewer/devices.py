"""The keyboard and mouse, as a queue of events that is read once a frame."""

import time
from dataclasses import dataclass
from typing import Any

from panda3d.core import ModifierButtons, WindowProperties

from defilade.tools.viewer.window import Window

__all__ = ["Devices", "Press"]

_SIDED = {f"{side}{key}" for side in "lr" for key in ("shift", "control", "alt", "meta")}
_Pixel = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Press:
    key: str
    down: bool


class Devices:
    """A hidden buffer has neither, and reports nothing."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._presses: list[Press] = []
        self._last: _Pixel | None = None
        self._warping = 0
        self.pointer: _Pixel | None = None  # None outside the window
        self.captured = False
        self.used_at = time.perf_counter()
        if window.visible:
            base: Any = window.base
            thrower = base.buttonThrowers[0].node()
            thrower.set_modifier_buttons(ModifierButtons())
            base.mouseWatcherNode.set_modifier_buttons(ModifierButtons())
            # ImGui's backend listens for events of these very names.
            thrower.set_button_down_event("buttonDown")
            thrower.set_button_up_event("buttonUp")
            base.accept("buttonDown", self._note, [True])
            base.accept("buttonUp", self._note, [False])

    def presses(self) -> list[Press]:
        presses, self._presses = self._presses, []
        return presses

    def motion(self) -> _Pixel:
        """How far the mouse has gone since the last call, which also brings `pointer` up to date."""
        if not self._window.visible:
            return 0.0, 0.0
        now = self.pointer = self._window.pointer
        last, self._last = self._last, now
        if now != last:
            self.used_at = time.perf_counter()
        if self._warping:  # the jump to the middle is no movement of the user's, and may arrive late
            self._warping -= 1
            if now and last and _gap(now, self._middle) < _gap(now, last):
                last, self._warping = self._middle, 0
        if now and self.captured and not self._warping and _gap(now, self._middle) > min(self._middle) / 3:
            self._recentre()
        return (now[0] - last[0], now[1] - last[1]) if now and last else (0.0, 0.0)

    def capture(self, captured: bool) -> None:
        """Hide the pointer and keep it inside. Relative mode would be simpler, but Windows lacks it."""
        if captured == self.captured or not self._window.visible:
            return
        self.captured = captured
        wanted = WindowProperties()
        wanted.set_cursor_hidden(captured)
        wanted.set_mouse_mode(WindowProperties.M_confined if captured else WindowProperties.M_absolute)
        self._window.base.win.request_properties(wanted)
        if captured:
            self._recentre()

    @property
    def _middle(self) -> _Pixel:
        (width, height), scale = self._window.base.win.get_size(), self._window.scale
        return width // 2 / scale, height // 2 / scale

    def _recentre(self) -> None:
        if self._window.move_pointer(*self._middle):
            self._warping = 3

    def _note(self, down: bool, key: str) -> None:
        self.used_at = time.perf_counter()
        if key not in _SIDED:
            self._presses.append(Press(key, down))


def _gap(a: _Pixel, b: _Pixel) -> float:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))
