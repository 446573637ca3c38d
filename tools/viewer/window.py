"""Opens a window, or a hidden buffer where there is no display, on the best renderer that works."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d.core import (
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    NodePath,
    Texture,
    WindowProperties,
    load_prc_file_data,
)
from PIL import Image

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically

__all__ = ["NoDisplay", "Quality", "Window", "has_display", "save_picture"]

Quality: TypeAlias = Literal["auto", "full", "fast", "plain"]

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "gdi generic", "basic render")
_MOST_OF_SCREEN = 0.9
_CONFIG = """
window-type none
print-pipe-types false
notify-level fatal
default-directnotify-level error
model-cache-dir
textures-power-2 none
text-minfilter linear
gl-ignore-no-source true
"""


class NoDisplay(InputError):
    def __init__(self) -> None:
        super().__init__(
            "There is no display to open a window on. "
            "Save a picture with --screenshot OUT.png, or run this on a desktop."
        )


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


@dataclass(frozen=True, slots=True)
class _Driver:
    pipe: GraphicsPipe
    is_software: bool
    has_shaders: bool


class Window:
    """One at a time in a process, because Panda3D keeps its `base` in the builtins.

    Sizes and places are in scaled pixels, each of which is `scale` of the screen's.
    """

    def __init__(
        self,
        size: tuple[int, int],
        *,
        visible: bool,
        quality: Quality = "auto",
        title: str = "Defilade",
        sound: bool = False,
    ) -> None:
        load_prc_file_data("defilade", f"{_CONFIG}audio-library-name {'p3openal_audio' if sound else 'null'}")
        driver = _find_driver(visible)
        if not driver.has_shaders:
            quality = "plain"
        elif quality == "auto":
            quality = "fast" if visible and driver.is_software else "full"
        self.scale = self._display_scale = max(driver.pipe.get_display_zoom(), 1.0) if visible else 1.0
        size = _on_screen(size, self.scale, driver.pipe)
        self.quality: Quality = quality
        self.visible = visible
        self.has_shaders = driver.has_shaders
        self.is_software = driver.is_software
        self._copy: Texture | None = None
        with _hushed():  # OpenAL and ALSA complain at length where there is no audio device
            self.base: Any = ShowBase(windowType="none")
        self.base.pipe = driver.pipe
        self.base.windowType = "onscreen" if visible else "offscreen"
        if not (self._open(size, title, 4 if quality == "full" else 0) or self._open(size, title, 0)):
            self.close()
            raise InputError(f"A {size[0]}x{size[1]} picture could not be made. Try a smaller --size.")
        self.base.disableMouse()
        self.base.pixel2d.set_scale(2 / self.base.win.get_x_size(), 1, 2 / self.base.win.get_y_size())
        self.overlay: NodePath = self.base.pixel2d.attach_new_node("scaled")  # for the HUD and the panels
        self.set_scale(0)

    @property
    def size(self) -> tuple[int, int]:
        width, height = (max(round(side / self.scale), 1) for side in self.base.win.get_size())
        return width, height

    @property
    def pointer(self) -> tuple[float, float] | None:
        """None outside the window, or where there is no mouse."""
        if not self.visible or not (mouse := self.base.win.get_pointer(0)).get_in_window():
            return None
        return mouse.get_x() / self.scale, mouse.get_y() / self.scale

    def move_pointer(self, x: float, y: float) -> bool:
        return bool(self.base.win.move_pointer(0, round(x * self.scale), round(y * self.scale)))

    def set_scale(self, scale: float) -> None:
        """0 is the display's."""
        self.scale = scale or self._display_scale
        self.overlay.set_scale(self.scale)

    def render(self) -> None:
        self.base.graphicsEngine.render_frame()

    def pixels(self) -> NDArray[np.uint8]:
        """The last frame, as rows of opaque RGB from the top."""
        texture = self._copy or self.base.win.get_screenshot()
        rows = np.frombuffer(texture.get_ram_image_as("RGB").get_data(), np.uint8)
        return rows.reshape(texture.get_y_size(), texture.get_x_size(), 3)[::-1].copy()

    def close(self) -> None:
        self.base.destroy()

    def _open(self, size: tuple[int, int], title: str, samples: int) -> bool:
        properties = WindowProperties(WindowProperties.get_default())
        properties.set_size(*size)
        properties.set_title(title)
        wanted, host = _buffer_properties(samples), None
        if samples and not self.visible:  # only a buffer that lives inside another can smooth its edges
            host = _small_output(self.base.pipe, GraphicsPipe.BF_refuse_window)
        opened = self.base.openMainWindow(props=properties, fbprops=wanted, host=host, requireWindow=False)
        if opened and host is not None:
            self._copy = Texture("picture")
            self.base.win.add_render_texture(self._copy, GraphicsOutput.RTM_copy_ram)
        return bool(opened)


def save_picture(pixels: NDArray[np.uint8], path: Path) -> None:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG")
    write_atomically(path, encoded.getvalue())


@contextmanager
def _hushed() -> Iterator[None]:
    """Drop what native libraries write to standard error."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _on_screen(size: tuple[int, int], scale: float, pipe: GraphicsPipe) -> tuple[int, int]:
    """In the screen's pixels. A window grows with the scale only as far as the screen has room."""
    room = min(pipe.get_display_width() / size[0], pipe.get_display_height() / size[1]) * _MOST_OF_SCREEN
    growth = min(scale, max(room, 1.0))
    return round(size[0] * growth), round(size[1] * growth)


def _buffer_properties(samples: int) -> FrameBufferProperties:
    properties = FrameBufferProperties()
    properties.set_rgba_bits(8, 8, 8, 0)
    properties.set_rgb_color(True)
    properties.set_depth_bits(24)
    properties.set_back_buffers(1)
    properties.set_multisamples(samples)
    return properties


def _find_driver(visible: bool) -> _Driver:
    """OpenGL on the display, then OpenGL through EGL, then Panda3D's own rasteriser."""
    if visible and not has_display():
        raise NoDisplay
    modules = ["pandagl"] if has_display() else []
    if not visible and sys.platform == "linux":
        modules.append("p3headlessgl")
    selection = GraphicsPipeSelection.get_global_ptr()
    for module in modules:
        pipe = selection.make_module_pipe(module)
        if pipe and pipe.is_valid() and (driver := _probe(pipe)):
            return driver
    if visible:
        pipe = selection.make_module_pipe("p3tinydisplay")
    else:
        pipe = selection.make_pipe("TinyOffscreenGraphicsPipe", "p3tinydisplay")
    if not pipe or not pipe.is_valid():
        raise NoDisplay
    return _Driver(pipe, is_software=True, has_shaders=False)


def _small_output(pipe: GraphicsPipe, flags: int) -> GraphicsOutput | None:
    engine = GraphicsEngine.get_global_ptr()
    output = engine.make_output(
        pipe, "small", -20, _buffer_properties(0), WindowProperties(size=(16, 16)), flags
    )
    engine.open_windows()
    return output


def _probe(pipe: GraphicsPipe) -> _Driver | None:
    engine = GraphicsEngine.get_global_ptr()
    for flags in (GraphicsPipe.BF_refuse_window, GraphicsPipe.BF_require_window):
        buffer = _small_output(pipe, flags)
        if buffer is None:
            continue
        device = buffer.get_gsg()
        works = buffer.is_valid() and device is not None
        renderer = device.get_driver_renderer().lower() if works else ""
        has_shaders = works and device.get_supports_glsl() and device.get_supports_shadow_filter()
        engine.remove_window(buffer)
        if works:
            return _Driver(pipe, any(name in renderer for name in _SOFTWARE_RENDERERS), has_shaders)
    return None
