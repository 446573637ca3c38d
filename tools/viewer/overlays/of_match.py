"""Overlays of what bots see, believe and weigh up, drawn from frames and explanations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Floats, Ints
from defilade.engine.debug_draw import GREEN, ORANGE, PURPLE, WHITE, YELLOW, Colour
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, directions, raised
from defilade.systems.match.overlays import VERDICT_COLOURS
from defilade.systems.recording.frame import TeamView
from defilade.tools.viewer.scene.shapes import Shapes, lifted
from defilade.tools.viewer.session import Session

__all__ = ["MATCH_OVERLAYS", "MatchOverlay", "name_tag", "verdict_colour"]

_MOST_BOTS = 40
_CONE_RAYS = 48
_LEVEL_GAZE = 5.0  # degrees up or down that still count as level
_GAZE_REACH = 25.0  # metres
_QUERY_SHOWN = 20.0  # seconds
_STALE = 0.5  # seconds after which a belief is labelled
_SCORES_SHOWN = 4


@dataclass(frozen=True, slots=True)
class MatchOverlay:
    name: str
    title: str
    draw: Callable[[Shapes, Session], None]
    legend: Mapping[str, Colour]
    needs_bot: bool = False
    team_verb: str = ""  # if set, the legend has a line for each team, such as "Red sees"

    def legend_for(self, sides: Sequence[TeamView]) -> dict[str, Colour]:
        teams = {f"{side.name.title()} {self.team_verb}": side.colour for side in sides if self.team_verb}
        return {**teams, **self.legend}


def verdict_colour(outcome: str) -> Colour:
    return VERDICT_COLOURS.get(outcome, VERDICT_COLOURS["rejected"])


def name_tag(shapes: Shapes, session: Session, row: int) -> None:
    moment = session.moment
    frame, top = moment.frame, moment.stances.take(np.array([row])).tops
    above = top[0] + session.camera.axes[2] * (0.12 + 22 * session.camera.pixel_sizes(top)[0])
    state = frame.states[row].replace("_", " ") if frame.alive[row] else "dead"
    text = frame.roster.names[row] + f": {state}" * bool(state)
    shapes.label(as_vec3(above), text, moment.text_colour(frame.roster.teams[row]))


def _shown_rows(session: Session) -> Ints:
    """The living that are nearest to where the camera looks."""
    stances, cut = session.moment.stances, session.viewpoint.cut
    rows = np.flatnonzero(stances.alive & (stances.position[:, 2] < (np.inf if cut is None else cut)))
    nearest: Ints = rows[np.linalg.norm(stances.position[rows] - session.camera.target, axis=1).argsort()]
    return nearest[:_MOST_BOTS]


def _sight_ends(session: Session, eyes: Floats, yaw: Floats, pitch: Floats, reach: Floats) -> Floats:
    spans = directions(yaw, pitch) * reach[:, None]
    physics = session.level.physics
    ends: Floats = eyes + spans * physics.cast(eyes, eyes + spans, Layer.SIGHT).fraction[:, None]
    return ends


def _names(shapes: Shapes, session: Session) -> None:
    for row in _shown_rows(session).tolist():
        name_tag(shapes, session, row)


def _vision(shapes: Shapes, session: Session) -> None:
    moment, selected = session.moment, session.row
    rows = _shown_rows(session)
    rows = rows if selected is None else rows[rows == selected]
    each = rows.repeat(_CONE_RAYS)
    yaw = moment.stances.yaw[each] + moment.frame.field_of_view[each] * np.tile(
        np.linspace(-0.5, 0.5, _CONE_RAYS), len(rows)
    )
    rims = _sight_ends(session, moment.eyes[each], yaw, 0 * yaw, moment.frame.sight_range[each])
    for row, rim in zip(rows.tolist(), rims.reshape(-1, _CONE_RAYS, 3), strict=True):
        fan, colour = np.vstack([moment.eyes[row], rim]), as_vec3(moment.stances.colour[row])
        far = np.linalg.norm(fan - fan[0], axis=1) / max(moment.frame.sight_range[row], 1e-6)
        alphas = np.maximum(0.36 - (0.25 if len(rows) == 1 else 0.8) * far, 0.02)
        shapes.polygons(fan[None], np.column_stack([np.tile(colour, (len(fan), 1)), alphas])[None])
        shapes.segments(fan[[0, 1, 0, -1]], colour, 0.7, width=1.0)


def _gaze(shapes: Shapes, session: Session) -> None:
    moment, rows = session.moment, _shown_rows(session)
    eyes, pitch = moment.eyes[rows], moment.stances.pitch[rows]
    ends = _sight_ends(session, eyes, moment.stances.yaw[rows], pitch, np.full(len(rows), _GAZE_REACH))
    for eye, end, angle in zip(eyes, ends, pitch.tolist(), strict=True):
        colour = WHITE if abs(angle) <= _LEVEL_GAZE else YELLOW if angle > 0 else PURPLE
        shapes.arrows(np.array([[eye, end]]), colour, head=0.7, width=1.5)
        if colour is not WHITE:
            shapes.label(as_vec3(end), f"{abs(angle):.0f}° {'up' if angle > 0 else 'down'}", colour)


def _truth(shapes: Shapes, session: Session) -> None:
    explanation, row = session.explanation, session.row
    for belief in explanation.beliefs if explanation and row is not None else ():
        believed = raised(belief.position, 0.12)
        shapes.ring(believed, max(belief.error, 0.7), ORANGE, width=3.0)
        shapes.line([as_vec3(session.moment.eyes[row]), raised(belief.position, 1.2)], ORANGE, 0.8, width=1.5)
        if belief.age >= _STALE:
            shapes.label(
                raised(believed, 0.5), f"{belief.name}? {belief.source}, {belief.age:.1f} s ago", ORANGE
            )
        if belief.truth and (belief.off_by or 0) > 1:
            shapes.arrows(np.array([[believed, raised(belief.truth, 0.12)]]), WHITE, head=0.5)


def _query(shapes: Shapes, session: Session) -> None:
    query = session.explanation.query if session.explanation else None
    if query is None or session.moment.time - query.time > _QUERY_SHOWN:
        return
    if verdicts := query.verdicts:
        colours = [verdict_colour(verdict.outcome) for verdict in reversed(verdicts)]
        radii = [0.26 if colour is YELLOW else 0.15 for colour in colours]
        shapes.discs(lifted([verdict.position for verdict in reversed(verdicts)], 0.14), radii, colours)
        below = session.camera.axes[2] * -(
            0.4 + 22 * session.camera.pixel_sizes(np.array([verdicts[0].position]))[0]
        )
        for verdict in verdicts[:_SCORES_SHOWN]:
            if verdict.outcome in ("chosen", "outscored"):
                text = f"{verdict.score or 0:.1f}" + (" chosen" if verdict.outcome == "chosen" else "")
                shapes.label(as_vec3(verdict.position + below), text, verdict_colour(verdict.outcome))
    if query.position:
        shapes.discs(lifted(query.position, 0.16), 0.4, GREEN, sides=20)


MATCH_OVERLAYS = (
    MatchOverlay("names", "Names and states", _names, {}),
    MatchOverlay("vision", "Vision cones", _vision, {}, team_verb="sees"),
    MatchOverlay("gaze", "Where each looks", _gaze, {"Level": WHITE, "Up": YELLOW, "Down": PURPLE}),
    MatchOverlay(
        "truth", "Belief against truth", _truth, {"Believed place": ORANGE, "To the true place": WHITE}, True
    ),
    MatchOverlay(
        "query", "Last position query", _query, {k.capitalize(): v for k, v in VERDICT_COLOURS.items()}, True
    ),
)
