"""Draws what the mode and the plugins have put on the HUD."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from defilade.engine.debug_draw import Colour
from defilade.engine.vectors import yaw_towards
from defilade.systems.world.hud import HudBar, HudItem, HudMarker, HudPointer, HudText
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.guides import MARGIN
from defilade.tools.viewer.palette import ACCENT, FAINT, INK, PANEL
from defilade.tools.viewer.session import Session

__all__ = ["draw_game_hud"]

# In pixels.
_SIZES = {"small": 12, "normal": 15, "large": 22, "title": 40}
_PADDING, _GAP = 10, 4
_BAR_WIDTH, _BAR_HEIGHT, _BAR_TEXT = 190, 7, 13
_WIDEST_AT_A_SIDE, _WIDEST = 320, 720
_ARC_THICKNESS, _PIN = 9, 8

_CENTRE_HEIGHT = 0.32  # of the way down, which leaves the crosshair clear
_ARC_RADIUS = 0.16  # of the window's height
_ARC_HALF = 17.0  # degrees
_TRACK = (0.3, 0.32, 0.36)


def draw_game_hud(
    canvas: Canvas, session: Session, area: Rect, tops: tuple[float, float, float], legends: Rect
) -> None:
    """`tops` are where the room begins at the left, in the middle and at the right."""
    beside_legends = replace(
        area, left=max(area.left, legends.right - MARGIN + _GAP * (legends.height > MARGIN))
    )
    items = [item for item in session.moment.frame.hud if item.bot in (None, session.selected)]
    stacks: dict[str, list[HudText | HudBar]] = {}
    pointers = [item for item in items if isinstance(item, HudPointer) and session.camera.mode == "eyes"]
    for pointer in sorted(pointers, key=lambda each: each.fill):  # the fullest on top
        _draw_pointer(canvas, session, pointer)
    for item in items:
        if isinstance(item, HudMarker):
            _draw_marker(canvas, session, item, area)
        elif isinstance(item, HudBar) or (isinstance(item, HudText) and (item.text or item.action)):
            stacks.setdefault(item.anchor, []).append(item)
    for anchor, stack in stacks.items():
        side = 0 if anchor.endswith("left") else 2 if anchor.endswith("right") else 1
        room = beside_legends if anchor == "bottom_left" else area
        _draw_stack(canvas, session, stack, anchor, side, room, tops[side])


def _colour(item: HudItem, otherwise: Colour) -> Colour:
    return item.colour if isinstance(item.colour, tuple) else otherwise


def _draw_stack(
    canvas: Canvas,
    session: Session,
    stack: Sequence[HudText | HudBar],
    anchor: str,
    side: int,
    area: Rect,
    top: float,
) -> None:
    """One card for all that share an anchor."""
    wrap = min(_WIDEST_AT_A_SIDE, area.width * 0.3)
    if side == 1:  # at the top, it leaves room for the corners
        room = area.width - 2 * (wrap + MARGIN + 3 * _PADDING) if anchor == "top" else area.width * 0.8
        wrap = min(_WIDEST, room)
    wrap = max(wrap, 80)
    padding = _PADDING * (2 if anchor == "centre" else 1)
    sizes = [_measure(canvas, session, item, wrap) for item in stack]
    width = max(width for width, _ in sizes)
    height = sum(height + _GAP for _, height in sizes) - _GAP + 1.4 * padding
    left = area.left + MARGIN + (area.width - 2 * MARGIN - width - 2 * padding) * side / 2
    if anchor == "centre":
        top = max(area.top + area.height * _CENTRE_HEIGHT - height / 2, top)
    elif anchor.startswith("bottom"):
        top = area.bottom - height
    canvas.card(left, top, width + 2 * padding, height, alpha=0.74)
    y = top + 0.7 * padding
    for item, (own_width, own_height) in zip(stack, sizes, strict=True):
        if isinstance(item, HudBar):
            _draw_bar(canvas, item, left + padding, y + own_height, width, wrap)
        else:
            _draw_text(canvas, session, item, left + padding + (width - own_width) * (side == 1) / 2, y, wrap)
        y += own_height + _GAP


def _style(item: HudText) -> tuple[int, bool]:
    return _SIZES[item.size], item.size in ("large", "title")


def _key_cap(canvas: Canvas, session: Session, item: HudText) -> tuple[str, float]:
    """The key's name, and the room that it takes before the text."""
    if not item.action:
        return "", 0.0
    key = session.preferences.game_label(item.action, session.moment.frame.default_keys.get(item.action, ""))
    return key, canvas.measure(key, _SIZES[item.size], True)[0] + 19


def _measure(canvas: Canvas, session: Session, item: HudText | HudBar, wrap: float) -> tuple[float, float]:
    if isinstance(item, HudBar):
        width, height = canvas.measure(item.text, _BAR_TEXT, True, wrap) if item.text else (0, 0)
        return max(width, min(_BAR_WIDTH, wrap)), height + _BAR_HEIGHT + 5
    width, height = canvas.measure(item.text, *_style(item), wrap)
    return width + _key_cap(canvas, session, item)[1], height + 2 * bool(item.action)


def _draw_text(canvas: Canvas, session: Session, item: HudText, x: float, y: float, wrap: float) -> None:
    (size, bold), (key, room) = _style(item), _key_cap(canvas, session, item)
    if key:
        canvas.card(x, y, room - 7, size * 1.2 + 2, _TRACK, 0.9)
        canvas.text(x + 6, y, key, size, ACCENT, bold=True)
    colour = _colour(item, FAINT if item.size == "small" and not key else INK)
    canvas.text(x + room, y, item.text, size, colour, bold=bold, wrap=wrap)


def _draw_bar(canvas: Canvas, bar: HudBar, x: float, bottom: float, width: float, wrap: float) -> None:
    y = bottom - _BAR_HEIGHT - 2
    if bar.text:
        top = y - 3 - canvas.measure(bar.text, _BAR_TEXT, True, wrap)[1]
        canvas.text(x, top, bar.text, _BAR_TEXT, bold=True, wrap=wrap)
    canvas.card(x, y, width, _BAR_HEIGHT, _TRACK, 1.0)
    canvas.card(x, y, width * bar.fill, _BAR_HEIGHT, _colour(bar, ACCENT), 1.0)


def _bearing(session: Session, item: HudPointer | HudMarker) -> float:
    """Degrees clockwise from straight ahead."""
    return session.camera.yaw - yaw_towards(session.camera.eye, item.position)


def _draw_pointer(canvas: Canvas, session: Session, pointer: HudPointer) -> None:
    """It fills from its middle outwards."""
    (width, height), bearing = session.camera.size, _bearing(session, pointer)
    radius, colour = height * _ARC_RADIUS, _colour(pointer, INK)

    def at(turn: float, out: float) -> tuple[float, float]:
        angle = math.radians(bearing + turn)
        return width / 2 + (radius + out) * math.sin(angle), height / 2 - (radius + out) * math.cos(angle)

    for half, edge, paint, alpha in (
        (_ARC_HALF + 0.8, 2, PANEL, 0.6),
        (_ARC_HALF * pointer.fill, 0, colour, 1.0),
    ):
        turns = np.linspace(-half, half, 9).tolist()
        inner, outer = -edge, _ARC_THICKNESS + edge
        for a, b in itertools.pairwise(turns):
            canvas.polygon([at(a, inner), at(b, inner), at(b, outer), at(a, outer)], paint, alpha)
    base = _ARC_THICKNESS + 2
    canvas.polygon([at(-4.5, base), at(4.5, base), at(0, base + 12)], PANEL, 0.6)
    canvas.polygon([at(-2.8, base + 1), at(2.8, base + 1), at(0, base + 9)], colour)


def _draw_marker(canvas: Canvas, session: Session, marker: HudMarker, area: Rect) -> None:
    camera, colour = session.camera, _colour(marker, ACCENT)
    x, y = camera.project(np.array([marker.position]))[0].tolist()
    room = Rect(area.left + 5 * MARGIN, area.top + 10 * MARGIN, area.right - 5 * MARGIN, area.bottom)
    text = marker.text
    if camera.mode == "eyes":
        text = f"{text}  {math.dist(camera.eye, marker.position):.0f} m".strip()
        if not math.isfinite(x + y):  # behind the camera
            x, y = math.copysign(math.inf, math.sin(math.radians(_bearing(session, marker)))), area.height / 2
        x, y = min(max(x, room.left), room.right), min(max(y, room.top), room.bottom)
    elif not (area.left < x < area.right and area.top < y < area.bottom):
        return
    for size, paint in ((_PIN + 2.5, PANEL), (_PIN, colour), (_PIN / 2.5, PANEL)):
        canvas.polygon([(x - size, y), (x, y - size), (x + size, y), (x, y + size)], paint, 0.95)
    if text:
        half = canvas.measure(text, 13, True)[0] / 2
        x = min(max(x, area.left + half + MARGIN), area.right - half - MARGIN)
        canvas.card(x - half - 6, y - _PIN - 26, 2 * half + 12, 20, alpha=0.6)
        canvas.text(x, y - _PIN - 24, text, 13, colour, align="centre", bold=True)
