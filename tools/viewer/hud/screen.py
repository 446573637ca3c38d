"""Lays the whole HUD out in the part of the window that the panels leave free."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from defilade.engine.wording import clock
from defilade.tools.viewer.hud import guides
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.first_person import draw_crosshair, draw_first_person, draw_kit, draw_veil
from defilade.tools.viewer.hud.game import draw_game_hud
from defilade.tools.viewer.hud.minimap import draw_minimap
from defilade.tools.viewer.hud.scope import draw_scope
from defilade.tools.viewer.hud.score import draw_kill_feed, draw_score, draw_subtitles
from defilade.tools.viewer.objective import mission_ending
from defilade.tools.viewer.palette import ACCENT, INK, PANEL
from defilade.tools.viewer.scene.shapes import Label
from defilade.tools.viewer.scene.view_model import is_scoped
from defilade.tools.viewer.session import Session

__all__ = ["Captions", "draw_hud"]

_VITALS_HEIGHT, _SUBTITLE_WIDTH, _SUBTITLES_HEIGHT, _STATUS_HEIGHT = 60, 250, 58, 26  # pixels
_END_SCREEN_SHADE = 0.55


@dataclass(slots=True)
class Captions:
    """The words that go with what is drawn in the world."""

    labels: list[Label] = field(default_factory=list)
    legends: list[guides.Legend] = field(default_factory=list)
    tooltip: list[str] = field(default_factory=list)


def draw_hud(
    canvas: Canvas,
    session: Session,
    captions: Captions,
    area: Rect,
    pointer: tuple[float, float] | None,
    *,
    hints: bool,
) -> None:
    moment, camera, row = session.moment, session.camera, session.row
    if session.shows_help:
        guides.draw_help(canvas, session.preferences, Rect(0, 0, *camera.size))
        return
    ending = mission_ending(moment.frame)
    if camera.mode == "eyes" and row is not None:
        draw_veil(canvas, session, row)
        if is_scoped(moment, row, session.settings):
            draw_scope(canvas, camera.size)
        if ending:
            canvas.rect(0, 0, *camera.size, PANEL, _END_SCREEN_SHADE)
            row = None
    player = session.selected if session.is_playing else None
    score = Rect(area.middle, area.top, area.middle, area.top + guides.MARGIN)
    has_bots = len(moment.frame.roster.ids) > len(moment.frame.roster.extras)
    if ending is None and has_bots:  # a mission has no score, and the number of its enemies is a secret
        score = draw_score(canvas, moment, area, by_rounds=session.settings.mode != "deathmatch")
    feed = draw_kill_feed(canvas, moment, area, player, score)
    floor = guides.draw_hints(canvas, _hints(session), area) if hints else area.bottom
    above_hints = dataclasses.replace(area, bottom=floor)
    if camera.mode == "eyes" and row is not None:
        vitals = dataclasses.replace(
            area, bottom=floor + guides.MARGIN / 2 if area.width < 1000 else area.bottom
        )
        draw_first_person(canvas, session, row, vitals)
        floor = vitals.bottom - _VITALS_HEIGHT
    elif camera.mode == "walk":
        draw_crosshair(canvas, camera)
    beside = dataclasses.replace(area, bottom=floor + guides.MARGIN / 2)
    covered = guides.draw_legends(canvas, captions.legends, beside)
    guides.draw_labels(canvas, captions.labels, camera, above_hints, covered)
    if covered.right > area.middle - _SUBTITLE_WIDTH / 2:
        above_hints = dataclasses.replace(above_hints, left=covered.right)
    if above_hints.width >= _SUBTITLE_WIDTH:
        draw_subtitles(canvas, moment, above_hints, session.selected)
    left = _draw_status(canvas, session, area, score, hints) if area.top == 0 else area.top + guides.MARGIN
    inset = 0.0
    if camera.mode == "eyes" and row is not None:
        if moment.frame.alive[row] and (kit := moment.frame.players.get(session.selected or 0)):
            floor = draw_kit(canvas, session, row, kit, dataclasses.replace(area, bottom=floor - 4))
        plan = draw_minimap(canvas, session, row, dataclasses.replace(area, top=left - guides.MARGIN))
        left, inset = plan.bottom, plan.width
    top = score.bottom
    for text, is_error in ((session.notices.error, True), (session.notices.news, False)):
        if text:
            clear = dataclasses.replace(area, left=area.left + inset, right=area.right - inset)
            top = guides.draw_notice(canvas, text, top, clear, is_error=is_error)
    bottom = min(floor - guides.MARGIN, above_hints.bottom - _SUBTITLES_HEIGHT)
    draw_game_hud(canvas, session, dataclasses.replace(area, bottom=bottom), (left, top, feed), covered)
    if captions.tooltip and pointer:
        guides.draw_tooltip(canvas, captions.tooltip, pointer, area)


def _draw_status(canvas: Canvas, session: Session, area: Rect, score: Rect, interactive: bool) -> float:
    """What a toolbar would say. Returns where it ends."""
    timeline, playback = session.timeline, session.playback
    words = [timeline.level.name, clock(timeline.time)]
    if interactive:
        words += ["paused"] * playback.paused + [f"{playback.speed:g}x"] * (playback.speed != 1)
        words += ["replay"] * (not timeline.is_live)
    if not (session.has_mouse and session.is_playing and not playback.paused):
        text = "   ".join(words)
        width = canvas.measure(text, 13)[0] + 16
        top = area.top + guides.MARGIN if area.left + width + 2 * guides.MARGIN < score.left else score.bottom
        canvas.card(area.left + guides.MARGIN, top, width, 22)
        canvas.text(
            area.left + guides.MARGIN + 8,
            top + 3,
            text,
            13,
            ACCENT if interactive and playback.paused else INK,
        )
        return top + _STATUS_HEIGHT
    return area.top + guides.MARGIN


def _hints(session: Session) -> Sequence[tuple[str, str]]:
    key = session.preferences.label
    move = "".join(key(action) for action in ("forward", "left", "back", "right"))
    helping = (key("help"), "help")
    if session.camera.mode == "scene" and not session.is_playing:
        return [helping, (key("orbit"), "leave the scene's camera"), (key("pause"), "pause")]
    if session.is_playing and session.has_mouse:
        return [
            helping,
            (key("release"), "pause"),
            (move, "move"),
            (key("sights"), "aim"),
            (key("reload"), "reload"),
            (key("throw"), "grenade"),
        ]
    if session.is_playing:
        return [("Click", "play on"), (key("take_over"), "hand back to the bot"), helping]
    if session.camera.mode == "walk":
        mouse = (key("release"), "free the mouse") if session.has_mouse else ("Click", "look round")
        return [
            mouse,
            (move, "walk"),
            (key("jump"), "jump"),
            (key("crouch"), "crouch"),
            (key("orbit"), "leave"),
        ]
    if session.row is not None:
        return [
            helping,
            (key("follow"), "follow"),
            *[(key("take_over"), "play as it")] * (not session.has_selected_extra),
            (key("release"), "deselect"),
        ]
    drag = {"top": "pan", "fly": "look"}.get(session.camera.mode, "orbit")
    return [
        helping,
        ("Click a bot", "ask why"),
        ("Drag", drag),
        ("Wheel", "zoom"),
        (move, "move"),
        (key("pause"), "pause"),
    ]
