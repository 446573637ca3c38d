"""Why the selected bot does what it does: its orders, its trees and its beliefs."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from imgui_bundle import imgui

from defilade.engine.behaviour import Status
from defilade.engine.debug_draw import Colour
from defilade.systems.recording import Explanation, NodeView
from defilade.tools.viewer.palette import ACCENT, BAD, FAINT, GOOD, INK
from defilade.tools.viewer.panels.widgets import (
    button,
    cell,
    landmark,
    packed,
    plain,
    shown,
    table,
    text,
    tip,
)
from defilade.tools.viewer.session import Session

__all__ = ["draw_beliefs", "draw_why"]

_DIM: Colour = (0.47, 0.51, 0.58)
# An icon as well as a colour, so that no status depends on colour alone.
_STATUSES: dict[Status | None, tuple[str, Colour, str]] = {
    Status.RUNNING: ("\uf04b", ACCENT, "running"),
    Status.SUCCESS: ("\uf00c", GOOD, "succeeded"),
    Status.FAILURE: ("\uf00d", FAINT, "failed"),
    None: ("\uf068", _DIM, "not reached"),
}
_KINDS = {"Selector": "first that works", "Sequence": "in order", "Parallel": "together"}
_HEADLINES = ("order", "role", "personality")
_DECISION = {"name", "time", "chosen", "choices"}  # the fields of a policy's note
_TREE_ORDER = ("priority", "machine", "action", "team")
_INDENT = 11  # pixels a level
_OPEN = imgui.TreeNodeFlags_.default_open.value


def draw_why(session: Session) -> None:
    explanation = session.explanation
    if explanation is None:
        text("Nothing was stored about it at this moment.", FAINT, wrap=True)
        return
    _draw_headline(session, explanation)
    _, session.shows_whole_trees = imgui.checkbox("Show every node", session.shows_whole_trees)
    imgui.same_line()
    text("Click a node to pause on it.", FAINT)
    for name in sorted(explanation.trees, key=lambda name: (*_TREE_ORDER, name).index(name)):
        title = "State machine" if name == "machine" else f"{name.title()} tree"
        if imgui.collapsing_header(title, _OPEN):
            _draw_tree(session, explanation.bot, name, explanation.trees[name])
    if imgui.collapsing_header("Recent decisions", _OPEN):
        with table("decisions", "time", "decision", headed=False) as is_seen:
            for time, state, reason in reversed(explanation.decisions if is_seen else []):
                cell(f"{time:.1f} s", FAINT)
                cell(_spaced(state) + f": {reason}" * bool(reason), wrap=True)
    for title, board in (
        ("Its notes", explanation.blackboard),
        ("The team's notes", explanation.team_blackboard),
    ):
        if imgui.collapsing_header(title):
            _draw_pairs(title, board)


def draw_beliefs(session: Session) -> None:
    explanation, frame = session.explanation, session.moment.frame
    if explanation is None:
        return
    text("Where it believes each enemy is, against the truth.", FAINT, wrap=True)
    with table("beliefs", "Enemy", "Known by", "When", "Wrong by") as is_seen:
        for belief in explanation.beliefs if is_seen else ():
            cell(belief.name + " \uf05b" * belief.is_target, ACCENT if belief.is_target else INK)
            tip("Its target" * belief.is_target)
            cell(belief.source)
            cell("now" if belief.visible else f"{belief.age:.1f} s ago")
            if belief.off_by is None:
                cell("is dead" if frame.row(belief.enemy) is not None else "", FAINT)
            else:
                cell(f"{belief.off_by:.1f} m", BAD if belief.off_by > max(belief.error, 1) else GOOD)
    if not explanation.beliefs:
        text("It knows of no enemy.", FAINT)
    if unknown := explanation.unaware_of:
        imgui.separator_text(f"Unaware of {len(unknown)}")
        text(", ".join(map(frame.name, unknown[:20])) + ", …" * (len(unknown) > 20), wrap=True)


def _draw_headline(session: Session, explanation: Explanation) -> None:
    frame, row = session.moment.frame, session.row
    imgui.push_font(None, 20)
    text(explanation.name, session.moment.text_colour(session.moment.team_named(explanation.team)))
    imgui.same_line()
    text(_spaced(explanation.state) if row is not None and frame.alive[row] else "dead")
    imgui.pop_font()
    if explanation.reason:
        text(f"Why: {explanation.reason}", ACCENT, wrap=True)
    if row is not None:
        kind = f"an extra of {explanation.team}" if session.has_selected_extra else frame.roster.kinds[row]
        weapon = frame.weapons[row]
        arms = f"{_spaced(weapon)} {frame.loaded[row]} / {frame.reserve[row]}" if weapon else "unarmed"
        text(f"{kind}, {frame.health[row]:.0f} health, {arms}", FAINT, wrap=True)
    board = explanation.blackboard
    if isinstance(meter := board.get("awareness"), dict) and {"state", "level", "cause"} <= meter.keys():
        caption = f"{meter['state']}, {meter['level']:.0%}" + f", by {meter['cause']}" * bool(meter["level"])
        imgui.progress_bar(meter["level"], imgui.ImVec2(-1, 0), plain(caption))
    if isinstance(decision := board.get("policy"), dict) and decision.keys() >= _DECISION:
        age = frame.time - decision["time"]
        title = f"Policy: {decision['name']}" + f", {age:.0f} s ago" * (age >= 1)
        _draw_policy(title, decision["chosen"], decision["choices"])
    orders = {key: _gist(board[key]) for key in board if any(word in key for word in _HEADLINES)}
    _draw_pairs("orders", {**session.last_order(), **orders})
    if button("Follow", session.preferences.label("follow")):
        session.use_camera("follow")
    imgui.same_line()
    if button("Its eyes", session.preferences.label("eyes")):
        session.use_camera("eyes")
    if session.has_selected_extra:
        return
    imgui.same_line()
    if button(
        "Hand back" if session.is_playing else "Take over",
        "Play as it, from this moment on",
        name="Take over",
    ):
        session.toggle_playing()


def _draw_policy(title: str, chosen: Sequence[str], choices: Mapping[str, float]) -> None:
    """A tactical policy's likeliest choices, or the controls that another gave."""
    imgui.separator_text(plain(title))
    with table("policy", "choice", "probability", headed=False) as is_seen:
        for choice, value in choices.items() if is_seen else ():
            cell(_spaced(choice) + " \uf00c" * (choice in chosen), ACCENT if choice in chosen else INK)
            landmark(f"policy {choice}")
            imgui.table_next_column()
            share, caption = (value, f"{value:.0%}") if chosen else ((value + 1) / 2, f"{value:+.2f}")
            imgui.progress_bar(share, imgui.ImVec2(-1, imgui.get_text_line_height()), caption)


def _draw_tree(session: Session, bot: int, tree: str, nodes: Sequence[NodeView]) -> None:
    stops = session.playback.break_nodes
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, imgui.ImVec2(5, 2))
    for number, node in enumerate(nodes) if session.shows_whole_trees else _reached(nodes):
        icon, colour, status = _STATUSES[node.status]
        left = imgui.get_cursor_pos_x()
        if imgui.selectable(f"##{tree} {number}", (bot, node.name) in stops)[0]:
            stops ^= {(bot, node.name)}
        landmark(f"tree {node.name}")
        tip(f"{node.kind}: {status}. Click to pause whenever it starts to run.")
        if (bot, node.name) in stops:
            corner = imgui.get_item_rect_max()
            imgui.get_window_draw_list().add_circle_filled(
                imgui.ImVec2(corner.x - 12, corner.y - 9), 5, packed(BAD)
            )
        imgui.same_line(left + 2 + node.depth * _INDENT)
        text(icon, colour)
        imgui.same_line(left + 19 + node.depth * _INDENT)
        is_named = node.name != node.kind
        words = (
            _spaced(node.name) + "?" * (node.kind == "Condition")
            if is_named
            else _KINDS.get(node.kind, node.kind.lower())
        )
        text(words, colour)
        if node.status is Status.FAILURE and not session.shows_whole_trees:
            imgui.same_line(0, 10)
            text(_culprit(nodes, number), _DIM)
    imgui.pop_style_var()


def _reached(nodes: Sequence[NodeView]) -> Iterator[tuple[int, NodeView]]:
    """Leaves out what is inside a branch that failed or was not reached."""
    above: list[NodeView] = []
    for number, node in enumerate(nodes):
        above[node.depth :] = [node]
        if all(parent.status not in (None, Status.FAILURE) for parent in above[:-1]):
            yield number, node


def _culprit(nodes: Sequence[NodeView], number: int) -> str:
    """The last node to fail inside a failed branch."""
    inside = itertools.takewhile(lambda node: node.depth > nodes[number].depth, nodes[number + 1 :])
    failed = [node for node in inside if node.status is Status.FAILURE]
    if not failed:
        return ""
    return _spaced(failed[-1].name) + ("? No" if failed[-1].kind == "Condition" else " failed")


def _draw_pairs(name: str, pairs: Mapping[str, Any]) -> None:
    if pairs:
        with table(plain(name), "name", "value", headed=False) as is_seen:
            for key, value in pairs.items() if is_seen else ():
                cell(_spaced(key), FAINT)
                cell(shown(value)[:300], wrap=True)


def _gist(value: Any) -> Any:
    """The rest of it is among the bot's notes."""
    return value.get("reason") or value.get("name") or value if isinstance(value, dict) else value


def _spaced(name: str) -> str:
    return name.replace("_", " ")
