"""Small pieces that the panels share. Text from a user's files is never read as ImGui's markup."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from imgui_bundle import imgui

from defilade.engine.debug_draw import Colour
from defilade.tools.viewer.palette import FAINT, INK

__all__ = [
    "button",
    "cell",
    "edit_value",
    "landmark",
    "landmarks",
    "packed",
    "plain",
    "shown",
    "table",
    "text",
    "tip",
]

# Where named controls were last drawn (left, top, right, bottom), for scripts that drive the window.
landmarks: dict[str, tuple[float, float, float, float]] = {}

_LIT = imgui.ImVec4(0.19, 0.42, 0.66, 1)
_ON_ENTER = imgui.InputTextFlags_.enter_returns_true.value
_TABLE = imgui.TableFlags_.row_bg.value | imgui.TableFlags_.sizing_fixed_fit.value


def landmark(name: str) -> None:
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    landmarks[name] = low.x, low.y, high.x, high.y


def plain(label: str) -> str:
    return label.replace("##", "# #").replace("\0", " ")


def packed(colour: Colour, alpha: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(imgui.ImVec4(*colour, alpha))


def text(words: str, colour: Colour = INK, *, wrap: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text.value, packed(colour))
    imgui.push_text_wrap_pos(0.0 if wrap else -1.0)
    imgui.text_unformatted(words)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def tip(words: str) -> None:
    if words and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(360)
        imgui.text_unformatted(words)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def button(label: str, hint: str = "", *, lit: bool = False, name: str = "") -> bool:
    if lit:
        imgui.push_style_color(imgui.Col_.button.value, _LIT)
        imgui.push_style_color(imgui.Col_.button_hovered.value, _LIT)
    pressed = imgui.button(f"{label}###{name or label}")
    imgui.pop_style_color(2 * lit)
    landmark(name or label)
    tip(hint)
    return pressed


@contextmanager
def table(name: str, *columns: str, stretch: int = -1, headed: bool = True) -> Iterator[bool]:
    """Yields whether it can be seen. One column takes the room that is left."""
    is_open = imgui.begin_table(name, len(columns), _TABLE)
    if is_open:
        for number, column in enumerate(columns):
            wide = number == stretch % len(columns)
            imgui.table_setup_column(column, imgui.TableColumnFlags_.width_stretch.value if wide else 0)
        if headed:
            imgui.table_headers_row()
    yield is_open
    if is_open:
        imgui.end_table()


def cell(words: str, colour: Colour = INK, *, wrap: bool = False) -> None:
    imgui.table_next_column()
    text(words, colour, wrap=wrap)


def shown(value: Any) -> str:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if item is not None}
        return ", ".join(f"{key.replace('_', ' ')}: {shown(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return f"({', '.join(map(shown, value))})" if value else "none"
    if isinstance(value, float):
        return "never" if value <= -1e8 else f"{value:.4g}"
    return "none" if value is None else str(value)


def edit_value(name: str, value: Any) -> Any | None:
    """A control that suits the value. Returns the new value once the user has given one."""
    label, changed = f"##{name}", False
    imgui.set_next_item_width(-1)
    if isinstance(value, bool):
        changed, value = imgui.checkbox(label, value)
    elif isinstance(value, int):
        changed, value = imgui.drag_int(label, max(min(value, 2**31 - 1), -(2**31)), 0.2)
    elif isinstance(value, float) and value > -1e8:
        changed, value = imgui.drag_float(label, value, max(abs(value) / 200, 0.01), format="%.4g")
    elif isinstance(value, str):
        changed, value = imgui.input_text(label, value, _ON_ENTER)
    elif isinstance(value, list) and len(value) in (2, 3) and all(type(item) is float for item in value):
        drag = imgui.drag_float2 if len(value) == 2 else imgui.drag_float3
        changed, value = drag(label, value, 0.05, format="%.2f")
    else:
        words = shown(value)
        text(words[:200] + "…" * (len(words) > 200), FAINT, wrap=True)
    landmark(name)
    return value if changed else None
