"""The selected bot's last position query: every candidate, with its scores or why it was rejected."""

from collections import Counter
from collections.abc import Sequence

from imgui_bundle import imgui

from defilade.engine.behaviour.position_query import Verdict
from defilade.engine.wording import counted
from defilade.systems.recording import QueryView
from defilade.tools.viewer.overlays.of_match import verdict_colour
from defilade.tools.viewer.palette import FAINT, INK
from defilade.tools.viewer.panels.widgets import cell, plain, text, tip
from defilade.tools.viewer.session import Session

__all__ = ["draw_query"]

_Flags = imgui.TableFlags_
_TABLE = _Flags.row_bg.value | _Flags.scroll_x.value | _Flags.scroll_y.value | _Flags.sizing_fixed_fit.value
_LEAST_HEIGHT = 240  # pixels


def draw_query(session: Session) -> None:
    query = session.explanation.query if session.explanation else None
    if query is None:
        text(
            "It has not looked for a position in this life. It will once it is under fire.", FAINT, wrap=True
        )
    depth = 0
    while query:
        imgui.push_id(depth)
        if not depth or imgui.collapsing_header(plain(f"Tried first: {query.name.replace('_', ' ')}")):
            _draw_one(session, query)
        imgui.pop_id()
        query, depth = query.earlier, depth + 1


def _draw_one(session: Session, query: QueryView) -> None:
    age = max(session.moment.frame.time - query.time, 0)
    text(
        f"{query.name.replace('_', ' ').capitalize()}, {age:.1f} s ago: "
        f"{counted(query.candidates, 'candidate')}",
        wrap=True,
    )
    if query.verdicts is None:
        outcome = (
            "It found none." if query.chosen is None else f"It chose {query.chosen}, at {query.score:.2f}."
        )
        text(f"{outcome} {session.timeline.notice}", FAINT, wrap=True)
        return
    for outcome, count in Counter(verdict.outcome for verdict in query.verdicts).items():
        text(f"{count:4} {_worded(outcome)}", verdict_colour(outcome))
    _draw_table(session, query.verdicts, room=28 * bool(query.earlier))


def _draw_table(session: Session, verdicts: Sequence[Verdict], room: float) -> None:
    terms = list(dict.fromkeys(term for verdict in verdicts for term in verdict.terms))
    height = max(imgui.get_content_region_avail().y - room, _LEAST_HEIGHT)
    if not imgui.begin_table("candidates", 3 + len(terms), _TABLE, imgui.ImVec2(0, height)):
        return
    angled = imgui.TableColumnFlags_.angled_header.value | imgui.TableColumnFlags_.no_header_width.value
    for heading in ("spot", "score", *terms):
        imgui.table_setup_column(plain(heading.replace("_", " ")), angled)
    imgui.table_setup_column("verdict", angled)
    imgui.table_setup_scroll_freeze(2, 1)
    imgui.table_angled_headers_row()
    clipper = imgui.ListClipper()
    clipper.begin(len(verdicts))
    while clipper.step():
        for row in range(clipper.display_start, clipper.display_end):
            _draw_row(session, row, verdicts[row], terms)
    imgui.end_table()


def _draw_row(session: Session, row: int, verdict: Verdict, terms: Sequence[str]) -> None:
    colour = verdict_colour(verdict.outcome)
    imgui.table_next_column()
    imgui.selectable(f"{verdict.id}##{row}", False, imgui.SelectableFlags_.span_all_columns.value)
    if imgui.is_item_hovered():
        session.candidate = verdict.position
        tip(
            "\n".join(
                [
                    _worded(verdict.outcome),
                    *(f"{score:+.2f} {_worded(term)}" for term, score in verdict.terms.items()),
                ]
            )
        )
    cell("" if verdict.score is None else f"{verdict.score:.2f}", colour)
    for term in terms:
        cell(
            f"{verdict.terms[term]:z.1f}" if term in verdict.terms else "",
            INK if verdict.terms.get(term) else FAINT,
        )
    cell(_worded(verdict.outcome), colour)


def _worded(name: str) -> str:
    return name.replace("failed ", "failed: ").replace("_", " ")
