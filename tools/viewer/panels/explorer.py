"""Finding one's way: overlays, the scene tree, the inspector and the level's problems."""

import itertools

from imgui_bundle import imgui

from defilade.engine.scene_tree import Node
from defilade.tools.viewer.overlays.catalogue import overlay_entries
from defilade.tools.viewer.overlays.probes import HOVERS
from defilade.tools.viewer.palette import ACCENT, BAD, FAINT, GOOD
from defilade.tools.viewer.panels.widgets import button, cell, edit_value, landmark, plain, table, text, tip
from defilade.tools.viewer.session import Session

__all__ = ["SceneTreePanel", "draw_inspector", "draw_overlays", "draw_problems"]

_MOST_LISTED = 300  # children of one node, or matches of a search
_OPEN_AT_FIRST = ("Health", "Transform", "Prop")
_UNLISTED = ("Name", "ChildOf")
_Flags = imgui.TreeNodeFlags_


def draw_overlays(session: Session) -> None:
    imgui.separator_text("Under the mouse")
    imgui.set_next_item_width(-1)
    kinds, titles = (
        [None, *HOVERS],
        ["Hover: nothing", *(f"Hover: {h.title.lower()}" for h in HOVERS.values())],
    )
    session.hover = kinds[imgui.combo("##hover", kinds.index(session.hover), titles)[1]]
    label = (
        "Lift the threat"
        if session.threat
        else "Now click the ground"
        if session.is_placing_threat
        else "Drop a threat"
    )
    hint = f"See which cover holds against an enemy there ({session.preferences.label('threat')})"
    if button(label, hint, lit=session.is_placing_threat, name="threat"):
        session.is_placing_threat = not session.is_placing_threat and not session.threat
        session.threat = None
    imgui.push_style_var(imgui.StyleVar_.frame_padding.value, imgui.ImVec2(7, 1))
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, imgui.ImVec2(6, 3))
    listed = overlay_entries(session.layers, has_playtest=session.has_playtest)
    for group, entries in itertools.groupby(listed, lambda entry: entry.group):
        imgui.separator_text(group)
        for entry in entries:
            if imgui.checkbox(f"{plain(entry.title)}###{entry.name}", entry.name in session.overlays)[0]:
                session.toggle_overlay(entry.name)
            landmark(f"overlay {entry.name}")
            tip("Of the selected bot. " * entry.needs_bot + f"--overlay {entry.name}")
    imgui.pop_style_var(2)


class SceneTreePanel:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._search = ""
        self._revealed: int | None = None

    def draw(self) -> None:
        session, match = self._session, self._session.match
        if match is None:
            text(session.timeline.notice or "Let go of the timeline to see the scene.", FAINT, wrap=True)
            return
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        if self._search:
            nodes = (node for root in match.tree.roots() for node in root.walk())
            found = (node for node in nodes if self._search.casefold() in node.name.casefold())
            for node in itertools.islice(found, _MOST_LISTED):
                self._draw_node(node, [], set())
            return
        lineage: set[int] = set()
        if session.selected != self._revealed:
            self._revealed = session.selected
            above = (
                match.tree.node(session.selected)
                if session.selected and match.world.exists(session.selected)
                else None
            )
            while above:
                lineage.add(above.entity)
                above = above.parent
        for root in match.tree.roots():
            self._draw_node(root, root.children, lineage)

    def _draw_node(self, node: Node, children: list[Node], lineage: set[int]) -> None:
        session = self._session
        is_selected = node.entity == session.selected
        flags = (
            _Flags.open_on_arrow.value | _Flags.span_avail_width.value | _Flags.selected.value * is_selected
        )
        flags |= (
            _Flags.default_open.value * (len(children) <= 12 and not node.parent)
            if children
            else _Flags.leaf.value
        )
        if node.entity in lineage and not is_selected:
            imgui.set_next_item_open(True)
        is_open = imgui.tree_node_ex(f"{plain(node.name)}###{node.entity}", flags)
        landmark(f"node {node.name}")
        if is_selected and lineage and not imgui.is_item_visible():
            imgui.set_scroll_here_y()
        if imgui.is_item_clicked() and not imgui.is_item_toggled_open():
            session.select(node.entity)
            if imgui.is_mouse_double_clicked(0):
                session.frame_selection()
        if is_open:
            for number, child in enumerate(children):
                if number < _MOST_LISTED or child.entity == session.selected:
                    self._draw_node(child, child.children, lineage)
            if len(children) > _MOST_LISTED:
                text(f"{len(children) - _MOST_LISTED} more: search", FAINT)
            imgui.tree_pop()


def draw_inspector(session: Session) -> None:
    entity, match = session.selected, session.match
    components = {} if entity is None or session.is_scrubbing else session.timeline.components(entity)
    if entity is None or match is None or not components or not match.world.exists(entity):
        text(session.timeline.notice or "There is nothing to show at this moment.", FAINT, wrap=True)
        return
    text(match.tree.node(entity).path, wrap=True)
    if button("Go to it", session.preferences.label("frame")):
        session.frame_selection()
    imgui.same_line()
    text(
        "Drag or double-click a value." if session.timeline.is_live else "An edit starts a new future here.",
        FAINT,
    )
    for component in sorted(
        components.keys() - set(_UNLISTED), key=lambda name: (name not in _OPEN_AT_FIRST, name)
    ):
        flags = _Flags.default_open.value * (component in _OPEN_AT_FIRST or len(components) < 8)
        if not imgui.tree_node_ex(
            plain(component), flags | _Flags.no_tree_push_on_open.value | _Flags.span_avail_width.value
        ):
            continue
        with table(component, "field", "value", headed=False) as is_seen:
            for field, value in components[component].items() if is_seen else ():
                imgui.table_next_column()
                imgui.align_text_to_frame_padding()
                text(field.replace("_", " "), FAINT)
                imgui.table_next_column()
                if (new := edit_value(f"{component}.{field}", value)) is not None:
                    session.edit(component, field, new)


def draw_problems(session: Session) -> None:
    problems, findings = session.find_problems(), session.review.findings
    if session.known_problems is None:
        text("Checking the level.", FAINT)
        return
    if not (problems or findings):
        text("No problems were found in this level.", GOOD, wrap=True)
        return
    text("Click one to fly to it.", FAINT)
    with table("problems", "problem", headed=False) as is_seen:
        for number, problem in enumerate(problems if is_seen else ()):
            cell(problem.severity.title(), BAD if problem.severity == "error" else ACCENT)
            if _is_clicked(f"problem {number}", problem.message):
                session.go_to_problem(problem)
        for number, finding in enumerate(findings if is_seen else (), 1):
            cell(session.review.label(number), ACCENT)
            if _is_clicked(f"finding {number}", str(finding)):
                session.overlays.add("findings")
                session.go_to_problem(finding)


def _is_clicked(name: str, paragraph: str) -> bool:
    top = imgui.get_cursor_pos()
    height = imgui.calc_text_size(paragraph, wrap_width=imgui.get_content_region_avail().x).y
    is_clicked = imgui.selectable(f"##{name}", False, 0, imgui.ImVec2(0, height))[0]
    landmark(name)
    imgui.set_cursor_pos(top)
    text(paragraph, wrap=True)
    return is_clicked
