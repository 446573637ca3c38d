"""Notes what bots and teams decide and believe, as a log of changes that needs none of their code to read."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from defilade.components import NEVER, NOBODY, Awareness, Contact
from defilade.components.orders import Order
from defilade.engine.behaviour import Blackboard, QueryResult, Tree
from defilade.engine.plain_data import fields_of
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brains, CompiledBrain
from defilade.systems.recording.frame import Frame
from defilade.systems.recording.readable import readable
from defilade.systems.side import Side
from defilade.systems.squad.state import SQUADS, SquadState
from defilade.systems.squad.team import SquadCommand

# Whose (a bot's id, or a team's or a squad's name), about what, and the new value; None takes the topic away.
Note: TypeAlias = tuple[int | str, str, Any]
Topics: TypeAlias = dict[str, Any]

BELIEF, BOARD = "belief ", "board "  # how the topics of a contact and of a blackboard's entry begin
CROWD = 100  # bots; in a larger match, a bot is noted only when it turns to something else
_CROWD_PERIOD = 150  # ticks after which it is noted even so, in its turn
_SQUAD_FIELDS = ("members", "target", "plan", "sweep", "heading")
_UPSETTING = frozenset(("spawned", "died", "hurt"))  # these change a mind between two thinks


class Notebook:
    """Remembers what it has noted, so as to note only what changes."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._known: dict[int | str, Topics] = {}

    def note_everyone(self, *, afresh: bool) -> list[Note]:
        """Unless `afresh`, a crowd's bots are as they were last noted: reading them all is slow."""
        arena = self._arena
        kept = {} if afresh or len(arena.rows) <= CROWD else self._known
        self._known = {bot.id: kept[bot.id] for bot in arena.rows if bot.id in kept}
        notes = [(bot, *each) for bot, topics in self._known.items() for each in topics.items()]
        return notes + self._note([bot for bot in arena.rows if bot.id not in kept], arena.sides)

    def note_tick(self, frame: Frame, before: Frame) -> list[Note]:
        arena = self._arena
        if len(frame) > CROWD and before.roster is frame.roster:
            turned = zip(arena.rows, frame.states, before.states, strict=True)
            bots = {bot.id: bot for bot, state, earlier in turned if state != earlier}
            bots |= {bot.id: bot for bot in arena.rows[frame.tick % _CROWD_PERIOD :: _CROWD_PERIOD]}
        else:
            restless = arena.world.service(Brains).acting_every_tick(arena.rows)
            upset = [event.fields.get("bot") for event in frame.events if event.name in _UPSETTING]
            chosen = (*arena.due, *restless, *(arena.bots[bot] for bot in upset if bot in arena.bots))
            bots = {bot.id: bot for bot in chosen}
        is_teams_turn = (frame.tick - 1) % (
            arena.world.tick_rate if len(frame) > CROWD else arena.settings.think_period
        ) == 0
        return self._note(bots.values(), arena.sides if is_teams_turn else ())

    def _note(self, bots: Iterable[Bot], sides: Iterable[Side]) -> list[Note]:
        notes = [note for bot in bots for note in self._changes(bot.id, _bot_topics(self._arena, bot))]
        groups = {name: topics for side in sides for name, topics in _group_topics(side).items()}
        return notes + [note for name, topics in groups.items() for note in self._changes(name, topics)]

    def _changes(self, whose: int | str, topics: Topics) -> Iterator[Note]:
        known, self._known[whose] = self._known.get(whose, {}), topics
        yield from ((whose, topic, value) for topic, value in topics.items() if known.get(topic) != value)
        yield from ((whose, topic, None) for topic in known if topic not in topics)


def topics_of(arena: Arena, whose: int | str) -> Topics:
    """What would be noted of a bot, a team or a squad now."""
    if isinstance(whose, int):
        return _bot_topics(arena, arena.bots[whose])
    side = next(side for side in arena.sides if side.name == whose.partition(" ")[0])
    return _group_topics(side, only=whose).get(whose, {})


def squad_name(team: str, squad: object) -> str:
    return f"{team} {squad}"


def _bot_topics(arena: Arena, bot: Bot) -> Topics:
    mind, memory = bot.mind, bot.memory
    topics: Topics = {
        "reason": mind.explanation,
        "decisions": tuple(mind.decisions),
        "priority": tuple(mind.priority.statuses.items()),
        "action": tuple(mind.action.statuses.items()),
        "machine": mind.machine.current,
        "target": None if memory.target == NOBODY else memory.target,
        "query": mind.query and _summary(mind.query, mind.queried_at),
    }
    for enemy, contact in memory.contacts.items():
        topics[f"{BELIEF}{enemy}"] = _belief(contact)
    if order := bot.order:
        topics["order"], topics[f"{BOARD}order"] = type(order).__name__.lower(), _particulars(order)
    if (meter := bot.get(Awareness)) and not bot.soldier.player:
        topics[f"{BOARD}awareness"] = {
            "state": meter.state,
            "level": round(meter.level, 2),
            "cause": meter.cause,
        }
    if bot.orders.throw:
        topics[f"{BOARD}throw"] = _particulars(bot.orders.throw)
    if (brain := _brain_name(arena, bot)) != bot.team:
        topics["brain"] = brain
    return topics | _board(mind.blackboard)


def _particulars(order: Order) -> Any:
    """Those of its fields that are set."""
    return readable(
        {name: value for name, value in fields_of(order).items() if value and value != NEVER}, depth=1
    )


def _brain_name(arena: Arena, bot: Bot) -> str:
    """Its team's name, unless it has a brain of its own or none."""
    brains = arena.world.service(Brains)
    if not bot.has_mind:
        return ""
    if brains.of(bot) is brains.teams[bot.side.index]:
        return bot.team
    return f"{bot.team}/{bot.soldier.kind}{'' if bot.soldier.enlisted else '/extra'}"


def _group_topics(side: Side, only: str = "") -> dict[str, Topics]:
    groups: dict[str, Topics] = {
        side.name: {"team": tuple(side.state.tree.statuses.items()), **_board(side.blackboard)}
    }
    squads = side.blackboard[SQUADS]
    for state in squads.by_id.values() if squads else ():
        if only in ("", name := squad_name(side.name, state.id)):
            groups[name] = _squad_topics(state)
    return groups


def _squad_topics(state: SquadState) -> Topics:
    told = {BOARD + name: readable(getattr(state, name), 1, depth=1) for name in _SQUAD_FIELDS}
    return {"squad": tuple(state.tree.statuses.items()), **told, **_board(state.blackboard)}


def _board(board: Blackboard) -> Topics:
    return {
        BOARD + key: readable(value, depth=1) for key, value in board.values.items() if key != SQUADS.name
    }


def tree_shapes(arena: Arena) -> dict[str, dict[str, list[list[Any]]]]:
    """By brain and tree, each node's name, depth and class. A state machine is a flat list of states."""
    brains = arena.world.service(Brains)
    shapes = {
        side.name: _brain_shape(brain, brain) for side, brain in zip(arena.sides, brains.teams, strict=True)
    }
    for bot in arena.rows:
        if (name := _brain_name(arena, bot)) and name not in shapes:
            own = brains.of(bot)
            shapes[name] = _brain_shape(brains.teams[bot.side.index] if bot.soldier.enlisted else own, own)
    return shapes


def _brain_shape(teams: CompiledBrain, own: CompiledBrain) -> dict[str, list[list[Any]]]:
    nodes = teams.team.nodes if teams.team else ()
    tactics = next((node.tactics for node in nodes if isinstance(node, SquadCommand)), None)
    trees: dict[str, Tree[Any] | None] = {"team": teams.team, "squad": tactics, "priority": own.priority}
    shape = {name: _shape(tree) for name, tree in trees.items() if tree}
    if own.machine:
        shape["machine"] = [[name, 0, "State"] for name in own.machine.states]
    return shape | {"action": _shape(own.action)}


def _shape(tree: Tree[Any]) -> list[list[Any]]:
    return [[n.name, depth, type(n).__name__] for n, depth in zip(tree.nodes, tree.depths, strict=True)]


def _belief(contact: Contact) -> tuple[Any, ...]:
    x, y, z = contact.position
    # A bot that is in sight is seen now, which need not be said again on every think.
    time = None if contact.visible else round(contact.time, 1)
    return contact.source, round(x, 1), round(y, 1), round(z, 1), round(contact.error, 1), time


def _summary(query: QueryResult, time: float) -> tuple[Any, ...]:
    position = readable(query.position)
    return query.name, round(time, 3), len(query.candidates), query.id, position, round(query.score, 3)
