"""The state of the match: score, clock, bomb, kill feed and subtitles."""

import itertools
import math
from typing import Any

from defilade.components import TEAMS
from defilade.engine.debug_draw import Colour
from defilade.engine.wording import clock
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.guides import MARGIN
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.objective import bomb_of
from defilade.tools.viewer.palette import ACCENT, FAINT, GOOD, INK

__all__ = ["draw_kill_feed", "draw_score", "draw_subtitles"]

_FEED_SECONDS, _FEED_LINES = 6.0, 5
_SUBTITLE_SECONDS, _SUBTITLE_LINES = 2.5, 2
_SAID_ALOUD, _EARSHOT = ("suspicious", "stand_down"), 25.0  # guards' remarks, and metres
_BANNER_SECONDS = 3.0
_MOST_PIPS = 10
_MOST_TEAMS = 11  # on the board; of more, the leaders are shown
_CELL_WIDTH, _CELL_HEIGHT = 84, 46  # pixels, for the clock or a team; a long name makes them wider
_FEED_WIDTH = 182  # pixels that the kill feed needs, to stand beside the board
_REASONS = {"defused": "the bomb is defused", "exploded": "the bomb went off", "timeout": "time is up"}


def draw_score(canvas: Canvas, moment: Moment, area: Rect, *, by_rounds: bool) -> Rect:
    """Returns what it covers."""
    frame, middle, top = moment.frame, area.middle, area.top + MARGIN
    bomb, scores = bomb_of(frame), frame.rounds_won if by_rounds else frame.score
    titles = _team_titles(moment, scores)
    width = max(_CELL_WIDTH, *(canvas.measure(title, 17, True)[0] + 14 for title in titles.values()))
    cells: list[int | None] = list(titles)
    cells.insert(1 if len(titles) == 2 else 0, None)  # the clock
    rows = math.ceil(len(cells) / max((area.width - 2 * MARGIN) // width, 3))
    in_a_row = math.ceil(len(cells) / rows)
    for first in range(0, len(cells), in_a_row):
        row = cells[first : first + in_a_row]
        canvas.card(middle - len(row) * width / 2 - 2, top, len(row) * width + 4, _CELL_HEIGHT)
        for number, team in enumerate(row):
            x = middle + (number - (len(row) - 1) / 2) * width
            if team is None:
                _draw_clock(canvas, moment, x, top, by_rounds=by_rounds)
            else:
                _draw_team(canvas, moment, team, titles[team], x, top)
        top += _CELL_HEIGHT + 4
    if bomb and 0 < bomb.defused < 1:
        canvas.card(middle - 128, top, 256, 22)
        canvas.card(middle - 126, top + 2, 252 * bomb.defused, 18, GOOD, 0.55)
        doing = f"{frame.name(bomb.defuser)} is defusing" if bomb.defuser else "Partly defused"
        canvas.text(middle, top + 3, doing, 13, align="centre", bold=True)
        top += 26
    half = in_a_row * width / 2 + 2
    return Rect(middle - half, area.top, middle + half, _draw_result(canvas, moment, middle, top))


def _team_titles(moment: Moment, scores: tuple[int, ...]) -> dict[int, str]:
    """By index, for the teams that have bots or a score. Red and blue make the number up to two."""
    teams = [team for team, score in enumerate(scores) if score or len(moment.members(team))]
    if len(teams) < len(TEAMS):
        teams = list(dict.fromkeys([*teams, *range(len(TEAMS))]))[: len(TEAMS)]
    teams = sorted(sorted(teams, key=lambda team: -scores[team])[:_MOST_TEAMS])
    titles = {team: f"{moment.sides[team].name.upper()}  {scores[team]}" for team in teams}
    if len(teams) == 2:  # they face each other across the clock
        titles[teams[1]] = f"{scores[teams[1]]}  {moment.sides[teams[1]].name.upper()}"
    return titles


def _draw_clock(canvas: Canvas, moment: Moment, x: float, top: float, *, by_rounds: bool) -> None:
    frame, bomb = moment.frame, bomb_of(moment.frame)
    left = frame.round_seconds_left if bomb is None else bomb.seconds_left
    text = clock(math.ceil((left or 0) - 1e-6))
    canvas.text(x, top + 5, text, 20, ACCENT if bomb else INK, align="centre", bold=True)
    caption = f"bomb {bomb.site}".strip() if bomb else f"round {frame.round_number}" if by_rounds else "kills"
    canvas.text(x, top + 28, caption, 11, FAINT, align="centre")


def _draw_team(canvas: Canvas, moment: Moment, team: int, title: str, x: float, top: float) -> None:
    canvas.text(x, top + 7, title, 17, moment.text_colour(team), align="centre", bold=True)
    alive = sorted(moment.frame.alive[moment.members(team)].tolist(), reverse=True)
    if len(alive) > _MOST_PIPS:
        canvas.text(x, top + 28, f"{sum(alive)} alive", 11, FAINT, align="centre")
        return
    pitch = min(72 / max(len(alive), 1), 14)
    for number, lives in enumerate(alive):
        colour = moment.text_colour(team) if lives else (0.3, 0.32, 0.36)
        canvas.rect(x + (number - len(alive) / 2) * pitch + 1, top + 33, pitch - 2, 5, colour)


def _draw_result(canvas: Canvas, moment: Moment, middle: float, top: float) -> float:
    for _, ended in itertools.islice(moment.recent("round_ended", _BANNER_SECONDS), 1):
        winner = ended["winner"]
        outcome = f"{winner.title()} wins" if winner else "A draw"
        text = f"{outcome}: {_REASONS.get(ended['reason'], ended['reason'])}"
        width = canvas.measure(text, 20, True)[0] + 32
        canvas.card(middle - width / 2, top, width, 38)
        colour = moment.text_colour(moment.team_named(winner))
        canvas.text(middle, top + 7, text, 20, colour, align="centre", bold=True)
        top += 42
    return top


def draw_kill_feed(canvas: Canvas, moment: Moment, area: Rect, player: int | None, score: Rect) -> float:
    """Returns where it ends."""
    top = area.top + MARGIN if area.right - score.right > _FEED_WIDTH else score.bottom
    for _, death in itertools.islice(moment.recent("died", _FEED_SECONDS), _FEED_LINES):
        killer, victim = death["killer"], death["bot"]
        words = [killer, "killed", victim] if killer not in (None, victim) else [victim, "died"]
        pieces = [(word, FAINT) if isinstance(word, str) else _named(moment, word, player) for word in words]
        width = sum(canvas.measure(text, 13, True)[0] + 6 for text, _ in pieces) + 10
        x, y = area.right - MARGIN - width, top
        canvas.card(x, y, width, 22)
        for text, colour in pieces:
            x += canvas.text(x + 8, y + 3, text, 13, colour, bold=True) + 6
        top += 25
    return top


def _named(moment: Moment, bot: int, player: int | None) -> tuple[str, Colour]:
    name = "You" if bot == player else moment.frame.name(bot) or "Someone"
    return name, moment.text_colour(moment.team_of(bot))


def _is_heard(moment: Moment, call: dict[str, Any], listener: int | None) -> bool:
    frame = moment.frame
    if moment.team_of(listener) in (None, moment.team_of(call["bot"])):
        return True
    here, there = frame.row(listener), frame.row(call["bot"])
    if here is None or there is None or call["kind"] not in _SAID_ALOUD:
        return False
    return math.dist(frame.position[here], frame.position[there]) < _EARSHOT


def draw_subtitles(canvas: Canvas, moment: Moment, area: Rect, listener: int | None) -> None:
    """What that bot's team calls out, and what guards near it say; with None, every team's calls."""
    calls = (call for _, call in moment.recent("called_out", _SUBTITLE_SECONDS))
    heard = (call for call in calls if _is_heard(moment, call, listener))
    for line, call in enumerate(itertools.islice(heard, _SUBTITLE_LINES)):
        speaker, text = f"{moment.frame.name(call['bot'])}:", str(call["text"])
        width = canvas.measure(speaker, 14, True)[0] + canvas.measure(text, 14)[0] + 6
        x, y = area.middle - width / 2, area.bottom - 28 - line * 25
        canvas.card(x - 8, y, width + 16, 23, alpha=0.72)
        x += canvas.text(x, y + 3, speaker, 14, moment.text_colour(moment.team_of(call["bot"])), bold=True)
        canvas.text(x + 6, y + 3, text, 14)
