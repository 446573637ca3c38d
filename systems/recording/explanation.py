"""Why a bot is doing what it does, as plain values."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import QueryResult, Status
from defilade.engine.behaviour.blackboard import BUILT_IN
from defilade.engine.behaviour.position_query import Verdict
from defilade.engine.vectors import as_vec3
from defilade.systems.brains.membership import ROLE, SQUAD
from defilade.systems.recording.frame import Frame
from defilade.systems.recording.thoughts import BELIEF, BOARD, USERS, Topics, squad_name, topic_of


@dataclass(frozen=True, slots=True)
class NodeView:
    name: str
    depth: int
    kind: str  # its class: "Selector", "Condition", ...
    status: Status | None  # None if the last think did not reach it


@dataclass(frozen=True, slots=True)
class Belief:
    enemy: int  # NOBODY for a sound with no owner
    name: str
    source: str  # "sight", "sound", "hit" or "radio"
    age: float  # seconds since the evidence
    visible: bool
    is_target: bool
    position: Vec3  # where the bot takes the enemy's feet to be
    error: float  # metres that the bot allows for
    truth: Vec3 | None  # where they are; None if the enemy is dead

    @property
    def off_by(self) -> float | None:
        return self.truth and math.dist(self.position, self.truth)


@dataclass(frozen=True, slots=True)
class QueryView:
    name: str
    time: float  # when it was asked
    candidates: int
    chosen: int | None
    position: Vec3 | None
    score: float
    verdicts: list[Verdict] | None = None  # every candidate, the winner first; None unless recomputed
    earlier: "QueryView | None" = None  # the query that found nothing and fell back to this one

    @classmethod
    def of(cls, result: QueryResult, time: float) -> "QueryView":
        earlier = cls.of(result.earlier, time) if result.earlier else None
        chosen = (result.id, result.position, result.score)
        return cls(result.name, time, len(result.candidates), *chosen, result.explain(), earlier)


@dataclass(frozen=True, slots=True)
class Explanation:
    bot: int
    name: str
    team: str
    state: str
    reason: str
    decisions: list[tuple[float, str, str]]  # the last few, oldest first: time, state, reason
    trees: dict[str, list[NodeView]]  # "team", "squad", "priority" or "machine", "action"; parents first
    order: str | None  # "move", "search", "hold" and so on; its particulars are shown with the blackboard
    role: str | None
    blackboard: dict[str, Any]
    team_blackboard: dict[str, Any]  # with what its squad believes and plans
    beliefs: list[Belief]
    query: QueryView | None
    unaware_of: list[int] = field(default_factory=list)  # living enemies that it has no belief about

    def with_query(self, result: QueryResult, time: float) -> "Explanation":
        return dataclasses.replace(self, query=QueryView.of(result, time))


def explain(
    frame: Frame, row: int, noted: Callable[[int | str], Topics], shapes: dict[str, Any]
) -> Explanation:
    """`noted` gives the topics of a bot, a team or a squad."""
    side, own = frame.roster.sides[frame.roster.teams[row]], noted(frame.roster.ids[row])
    team = side.name
    trees = shapes.get(own.get("brain", team), {})
    squad, role = (own.get(topic_of(BOARD, key.name)) for key in (SQUAD, ROLE))
    groups = {"team": noted(team), "squad": noted(squad_name(team, squad))}
    beliefs = [
        _belief(frame, int(topic.removeprefix(BELIEF)), value, own.get("target"))
        for topic, value in own.items()
        if topic.startswith(BELIEF)
    ]
    enemies = frame.ids[frame.alive & np.isin(frame.team, side.enemies)].tolist()
    known = {belief.enemy for belief in beliefs}
    return Explanation(
        frame.roster.ids[row],
        frame.roster.names[row],
        team,
        frame.states[row],
        own.get("reason", ""),
        [(time, state, reason) for time, state, reason in own.get("decisions", ())],
        {name: _tree(name, shape, groups.get(name, own)) for name, shape in trees.items()},
        own.get("order"),
        role,
        _board(own),
        {f"squad's {key}": value for key, value in _board(groups["squad"]).items()} | _board(groups["team"]),
        sorted(beliefs, key=lambda belief: belief.enemy),
        _query(*own["query"]) if own.get("query") else None,
        [enemy for enemy in enemies if enemy not in known],
    )


def _tree(name: str, shape: list[list[Any]], topics: Topics) -> list[NodeView]:
    if name == "machine":
        statuses = {index: Status.RUNNING for index, node in enumerate(shape) if node[0] == topics.get(name)}
    else:
        statuses = {index: Status(status) for index, status in topics.get(name, ())}
    return [NodeView(node, depth, kind, statuses.get(i)) for i, (node, depth, kind) in enumerate(shape)]


def _board(topics: Topics) -> dict[str, Any]:
    """A built-in entry goes by its bare name, unless a user's entry has that."""
    built_in, users = _entries(topics, BOARD), _entries(topics, USERS)
    return {BUILT_IN + name if name in users else name: value for name, value in built_in.items()} | users


def _entries(topics: Topics, prefix: str) -> dict[str, Any]:
    entries = ((topic, value) for topic, value in sorted(topics.items()) if value is not None)
    return {topic.removeprefix(prefix): value for topic, value in entries if topic.startswith(prefix)}


def _belief(frame: Frame, enemy: int, noted: list[Any], target: int | None) -> Belief:
    source, x, y, z, error, time = noted
    row = frame.row(enemy)
    truth = as_vec3(frame.position[row]) if row is not None and frame.alive[row] else None
    age = 0.0 if time is None else max(frame.time - time, 0.0)
    name = frame.name(enemy) or "A noise"
    return Belief(enemy, name, source, age, time is None, enemy == target, (x, y, z), error, truth)


def _query(name: str, time: float, count: int, chosen: int | None, position: Any, score: float) -> QueryView:
    return QueryView(name, time, count, chosen, position and as_vec3(position), score)
