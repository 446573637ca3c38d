"""The state of the match: score, clock, bomb, kill feed and subtitles."""

import itertools
import math

from defilade.components import TEAMS
from defilade.tools.viewer.hud.canvas import Area, Canvas
from defilade.tools.viewer.hud.guides import MARGIN
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.objective import bomb_of
from defilade.tools.viewer.palette import ACCENT, FAINT, GOOD, INK, TEAM_COLOURS, TEAM_TEXT

__all__ = ["clock", "draw_kill_feed", "draw_score", "draw_subtitles"]

_FEED_SECONDS, _FEED_LINES = 6.0, 5
_SUBTITLE_SECONDS, _SUBTITLE_LINES = 2.5, 2
_BANNER_SECONDS = 3.0
_MOST_PIPS = 10
_REASONS = {"defused": "the bomb is defused", "exploded": "the bomb went off", "timeout": "time is up"}


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def draw_score(canvas: Canvas, moment: Moment, area: Area, *, by_rounds: bool) -> float:
    """Returns the height at which there is room again."""
    frame, middle, top = moment.frame, area.middle, area.top + MARGIN
    bomb = bomb_of(frame)
    left = frame.round_seconds_left if bomb is None else bomb.seconds_left
    canvas.card(middle - 128, top, 256, 46)
    canvas.text(
        middle,
        top + 5,
        clock(math.ceil((left or 0) - 1e-6)),
        20,
        ACCENT if bomb else INK,
        align="centre",
        bold=True,
    )
    caption = f"bomb {bomb.site}".strip() if bomb else f"round {frame.round_number}" if by_rounds else "kills"
    canvas.text(middle, top + 28, caption, 11, FAINT, align="centre")
    for team, (side, score) in enumerate(
        zip((-1, 1), frame.rounds_won if by_rounds else frame.score, strict=True)
    ):
        x = middle + side * 84
        text = f"{TEAMS[team].upper()}  {score}" if side < 0 else f"{score}  {TEAMS[team].upper()}"
        canvas.text(x, top + 7, text, 17, TEAM_TEXT[team], align="centre", bold=True)
        alive = sorted(frame.alive[frame.team == team].tolist(), reverse=True)
        if len(alive) > _MOST_PIPS:
            canvas.text(x, top + 28, f"{sum(alive)} alive", 11, FAINT, align="centre")
            continue
        pitch = min(72 / max(len(alive), 1), 14)
        for number, lives in enumerate(alive):
            colour = TEAM_COLOURS[team] if lives else (0.3, 0.32, 0.36)
            canvas.rect(x + (number - len(alive) / 2) * pitch + 1, top + 33, pitch - 2, 5, colour)
    top += 50
    if bomb and 0 < bomb.defused < 1:
        canvas.card(middle - 128, top, 256, 22)
        canvas.card(middle - 126, top + 2, 252 * bomb.defused, 18, GOOD, 0.55)
        doing = f"{frame.name(bomb.defuser)} is defusing" if bomb.defuser else "Partly defused"
        canvas.text(middle, top + 3, doing, 13, align="centre", bold=True)
        top += 26
    return _draw_result(canvas, moment, middle, top)


def _draw_result(canvas: Canvas, moment: Moment, middle: float, top: float) -> float:
    for _, ended in itertools.islice(moment.recent("round_ended", _BANNER_SECONDS), 1):
        winner = ended["winner"]
        outcome = f"{winner.title()} wins" if winner else "A draw"
        text = f"{outcome}: {_REASONS.get(ended['reason'], ended['reason'])}"
        width = canvas.measure(text, 20, True)[0] + 32
        canvas.card(middle - width / 2, top, width, 38)
        colour = TEAM_TEXT[TEAMS.index(winner)] if winner in TEAMS else INK
        canvas.text(middle, top + 7, text, 20, colour, align="centre", bold=True)
        top += 42
    return top


def draw_kill_feed(canvas: Canvas, moment: Moment, area: Area, player: int | None) -> None:
    top = area.top + MARGIN + (0 if area.width > 620 else 52)
    for line, (_, death) in enumerate(itertools.islice(moment.recent("died", _FEED_SECONDS), _FEED_LINES)):
        killer, victim = death["killer"], death["bot"]
        words = [killer, "killed", victim] if killer not in (None, victim) else [victim, "died"]
        pieces = [
            (word, FAINT)
            if isinstance(word, str)
            else ("You" if word == player else moment.frame.name(word), TEAM_TEXT[moment.team_of(word) or 0])
            for word in words
        ]
        width = sum(canvas.measure(text, 13, True)[0] + 6 for text, _ in pieces) + 10
        x, y = area.right - MARGIN - width, top + line * 25
        canvas.card(x, y, width, 22)
        for text, colour in pieces:
            x += canvas.text(x + 8, y + 3, text, 13, colour, bold=True) + 6


def draw_subtitles(canvas: Canvas, moment: Moment, area: Area, team: int | None) -> None:
    """What bots call out: one team's, or with None both."""
    calls = (call for _, call in moment.recent("called_out", _SUBTITLE_SECONDS))
    heard = (call for call in calls if team in (None, moment.team_of(call["bot"])))
    for line, call in enumerate(itertools.islice(heard, _SUBTITLE_LINES)):
        speaker, text = f"{moment.frame.name(call['bot'])}:", str(call["text"])
        width = canvas.measure(speaker, 14, True)[0] + canvas.measure(text, 14)[0] + 6
        x, y = area.middle - width / 2, area.bottom - 28 - line * 25
        canvas.card(x - 8, y, width + 16, 23, alpha=0.72)
        x += canvas.text(x, y + 3, speaker, 14, TEAM_TEXT[moment.team_of(call["bot"]) or 0], bold=True)
        canvas.text(x + 6, y + 3, text, 14)
