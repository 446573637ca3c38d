"""What one decision costs: our tree, the state machine, and py_trees running the same tree."""

import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from defilade.engine.behaviour import Action, Condition, Inverter, Node, Selector, Sequence, Status, TreeState
from defilade.systems import Bot, Match
from defilade.systems.brains.brain import Brains
from defilade.tools.bench.figure import Figure
from defilade.tools.bench.town import Sizes


def brains(sizes: Sizes) -> Iterator[Figure]:
    tree, machine = (_microseconds_a_think(sizes, brain) for brain in ("tree", "fsm"))
    name = "A think of the tree brain, with its queries"
    yield Figure(name, tree, "µs", "the state machine", machine)
    if find_spec("py_trees"):
        yield Figure(name, tree, "µs", "py_trees on the same tree", _microseconds_a_think(sizes, "py_trees"))
    else:
        yield Figure(name, tree, "µs", note="install the bench extra to compare with py_trees")


def _microseconds_a_think(sizes: Sizes, brain: str) -> float:
    """Squads are off, since the state machine takes no part in them."""
    team = {"brain": "fsm" if brain == "fsm" else "tree", "teamwork": False}
    match = Match(sizes.small.level, {**sizes.crowd(sizes.bots // 10), "red": team, "blue": team})
    taken: list[float] = []
    for side, compiled in zip(match.arena.sides, match.world.service(Brains).teams, strict=True):
        think = compiled.think
        if brain == "py_trees" and compiled.priority:
            think = _PyTreesBrain(compiled.priority.root, side.bots).think

        def timed(bot: Bot, now: float, think: Any = think) -> str:
            began = time.perf_counter()
            state: str = think(bot, now)
            taken.append(time.perf_counter() - began)
            return state

        compiled.think = timed  # type: ignore[method-assign]
    match.run(sizes.seconds)
    return sum(taken) / len(taken) * 1e6


class _PyTreesBrain:
    """py_trees keeps state in its nodes, so each bot has a copy of the tree."""

    def __init__(self, root: Node[Bot], bots: list[Bot]) -> None:
        self._roots = {bot.id: _translated(root, bot) for bot in bots}

    def think(self, bot: Bot, now: float) -> str:
        root = self._roots[bot.id]
        root.tick_once()
        return str(root.tip().name)


def _translated(node: Node[Bot], bot: Bot) -> Any:
    import py_trees

    children = [_translated(child, bot) for child in node.children]
    if isinstance(node, Sequence | Selector):
        kind = py_trees.composites.Sequence if isinstance(node, Sequence) else py_trees.composites.Selector
        return kind(node.name, memory=False, children=children)
    if isinstance(node, Inverter):
        return py_trees.decorators.Inverter(node.name, children[0])
    statuses = {status: py_trees.common.Status[status.name] for status in Status}
    if not isinstance(node, Action | Condition):
        state = TreeState()
        return _leaf(node.name, lambda: statuses[node.tick(bot, state)])
    run = node.run if isinstance(node, Action) else node.test
    done = isinstance(node, Action)

    def update() -> Any:
        result = run(bot)
        return statuses[
            result if isinstance(result, Status) else Status(bool(result) or (done and result is None))
        ]

    return _leaf(node.name, update)


def _leaf(name: str, update: Any) -> Any:
    import py_trees

    leaf: Any = py_trees.behaviours.Success(name)
    leaf.update = update
    return leaf
