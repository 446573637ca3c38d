"""What explains the picture: legends, labels, tooltips, notices and help."""

from collections.abc import Mapping, Sequence

import numpy as np

from defilade.engine.debug_draw import Colour
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.palette import ACCENT, BAD, FAINT, INK
from defilade.tools.viewer.preferences import GAME, Preferences
from defilade.tools.viewer.scene.shapes import Label

__all__ = [
    "MARGIN",
    "Legend",
    "draw_help",
    "draw_hints",
    "draw_labels",
    "draw_legends",
    "draw_notice",
    "draw_tooltip",
]

Legend = tuple[str, Mapping[str, Colour]]

MARGIN = 10  # pixels
_ROW = 18
_SCORE_ROOM = 74  # pixels at the top that are kept for the score
_MOST_LABELS = 60
_MOUSE_HELP = (
    ("Click", "Select a bot or an object"),
    ("Drag", "Orbit"),
    ("Right drag", "Look round"),
    ("Middle drag", "Pan (or Shift and drag)"),
    ("Wheel", "Zoom"),
)


def draw_labels(canvas: Canvas, labels: Sequence[Label], camera: Camera, area: Rect, covered: Rect) -> None:
    """Earlier labels win where two would overlap."""
    taken: list[tuple[float, float, float]] = []
    pixels = camera.project(np.array([label[0] for label in labels]).reshape(-1, 3))
    inside = ((pixels > (area.left, area.top + _SCORE_ROOM)) & (pixels < (area.right, area.bottom))).all(1)
    for row in np.flatnonzero(inside)[: 4 * _MOST_LABELS].tolist():
        (x, y), (_, text, colour) = pixels[row].round().tolist(), labels[row]
        width, height = canvas.measure(text, 12)
        if any(abs(x - a) < (width + wide) / 2 + 8 and abs(y - b) < _ROW for a, b, wide in taken):
            continue
        if x - width / 2 < covered.right and y > covered.top:
            continue
        canvas.card(x - width / 2 - 4, y - height - 2, width + 8, height + 3)
        light = ((colour[0] + 1) / 2, (colour[1] + 1) / 2, (colour[2] + 1) / 2)
        canvas.text(x, y - height - 1, text, 12, light, align="centre")
        taken.append((x, y, width))
        if len(taken) == _MOST_LABELS:
            return


def draw_legends(canvas: Canvas, legends: Sequence[Legend], area: Rect) -> Rect:
    """Stacked up from the bottom left, in as many columns as they need. Returns what they cover."""
    x, bottom, column = area.left + MARGIN, area.bottom - MARGIN, 0.0
    for title, entries in legends:
        width = (
            max([canvas.measure(title, 13, True)[0], *(canvas.measure(e, 13)[0] + _ROW for e in entries)])
            + 20
        )
        height = _ROW * (len(entries) + 1) + 12
        if bottom - height < area.top + _SCORE_ROOM and column:
            x, bottom, column = x + column + 4, area.bottom - MARGIN, 0.0
        top = bottom - height
        canvas.card(x, top, width, height)
        canvas.text(x + 10, top + 6, title, 13, bold=True)
        for row, (meaning, colour) in enumerate(entries.items(), 1):
            canvas.rect(x + 10, top + 9 + row * _ROW, 11, 11, colour)
            canvas.text(x + 10 + _ROW, top + 6 + row * _ROW, meaning, 13)
        bottom, column = top - 4, max(column, width)
    return Rect(area.left, bottom if x == area.left + MARGIN else area.top, x + column, area.bottom)


def draw_tooltip(canvas: Canvas, lines: Sequence[str], at: tuple[float, float], area: Rect) -> None:
    width = max(canvas.measure(line, 13, row == 0)[0] for row, line in enumerate(lines)) + 16
    height = _ROW * len(lines) + 10
    x, y = min(at[0] + 20, area.right - width), min(at[1] + 20, area.bottom - height)
    canvas.card(x, y, width, height, alpha=0.9)
    for row, line in enumerate(lines):
        canvas.text(x + 8, y + 5 + row * _ROW, line, 13, bold=row == 0)


def draw_notice(canvas: Canvas, text: str, top: float, area: Rect, *, is_error: bool = False) -> float:
    """Returns where the next can go."""
    wrap = max(min(area.width - 60, 620), 100)
    width, height = canvas.measure(text, 14, wrap=wrap)
    left = area.middle - width / 2
    canvas.card(left - 16, top, width + 30, height + 14, alpha=0.92)
    canvas.rect(left - 10, top + 6, 3, height + 2, BAD if is_error else ACCENT)
    canvas.text(left, top + 7, text, 14, wrap=wrap)
    return top + height + 18


def draw_hints(canvas: Canvas, hints: Sequence[tuple[str, str]], area: Rect) -> float:
    """A strip of keys along the bottom, dropping the last where room is short. Returns its top."""
    widths = [canvas.measure(key, 12, True)[0] + canvas.measure(what, 12)[0] + 19 for key, what in hints]
    fitting = int((np.cumsum(widths) < area.width - 3 * MARGIN).sum())
    x, top = area.middle - sum(widths[:fitting]) / 2, area.bottom - 30
    canvas.card(x - 4, top, sum(widths[:fitting]) + 8, 23, alpha=0.72)
    for (key, what), width in zip(hints[:fitting], widths, strict=False):
        canvas.text(x + 12 + canvas.text(x + 7, top + 4, key, 12, ACCENT, bold=True), top + 4, what, 12)
        x += width
    return top


def draw_help(canvas: Canvas, preferences: Preferences, area: Rect) -> None:
    groups: dict[str, list[tuple[str, str]]] = {"Mouse": list(_MOUSE_HELP)}
    for name, action in preferences.actions.items():
        groups.setdefault(action.group, []).append((preferences.label(name), action.title))
    columns = (("Mouse", "Move", "Window", *[GAME] * (GAME in groups)), ("Look",), ("Time", "Play"))
    size = 14 if area.width > 900 else 11
    row, width = size + 6, size * 20
    height = row * max(sum(len(groups[group]) + 2 for group in column) for column in columns) + row
    left, top = area.middle - width * 1.5, area.top + max((area.height - height) / 2, 0)
    canvas.card(left - 12, top, width * 3 + 24, height, alpha=0.95)
    for number, column in enumerate(columns):
        x, y = left + number * width + size * 6, top + row
        for group in column:
            canvas.text(x + 10, y, group.upper(), size - 1, FAINT, bold=True)
            for key, what in groups[group]:
                y += row
                canvas.text(x, y, key, size, ACCENT, align="right", bold=True)
                canvas.text(x + 10, y, what, size, INK)
            y += 2 * row
