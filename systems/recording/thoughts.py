"""Notes what bots and teams decide and believe, as a log of changes that needs none of their code to read."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any, TypeAlias

from defilade.components import NEVER, NOBODY, Awareness
from defilade.components.orders import Order
from defilade.engine.behaviour import QueryResult, Tree
from defilade.engine.behaviour.blackboard import BUILT_IN
from defilade.engine.copying import Copier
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

# How the topics begin of a contact, of a built-in entry of a blackboard, and of a user's entry.
BELIEF, BOARD, USERS = "belief ", "board ", "user "
CROWD = 100  # bots; in a larger match, a bot is noted only when it turns to something else
_CROWD_PERIOD = 150  # ticks after which it is noted even so, in its turn
_SQUAD_FIELDS = ("members", "target", "plan", "sweep", "heading")
_SQUAD_KEYS = tuple(BUILT_IN + name for name in _SQUAD_FIELDS)
_UPSETTING = frozenset(("spawned", "died", "hurt"))  # these change a mind between two thinks
_squad_fields = attrgetter(*_SQUAD_FIELDS)


class _Page:
    """One bot's, team's or squad's topics. Only what differs from its last copy is made readable again."""

    def __init__(self, whose: int | str) -> None:
        self.whose = whose
        self.topics: Topics = {}
        self._seen: dict[str, dict[Any, Any]] = {}  # by prefix

    def follow(
        self, prefix: str, held: Mapping[Any, Any], show: Callable[[Any, Any], Any], notes: list[Note]
    ) -> None:
        """Add to `notes` what has changed in `held`. Its keys are topics, less their prefix."""
        seen = self._seen.setdefault(prefix, {})
        if _is_same(seen, held):
            return
        for key, value in held.items():
            if key not in seen or (seen[key] is not value and not _is_same(seen[key], value)):
                seen[key] = _copy(value)
                self._write(topic_of(prefix, key), None if value is None else show(key, value), notes)
        for key in [key for key in seen if key not in held] if len(seen) > len(held) else ():
            del seen[key]
            self._write(topic_of(prefix, key), None, notes)

    def _write(self, topic: str, shown: Any, notes: list[Note]) -> None:
        if self.topics.get(topic) != shown:
            notes.append((self.whose, topic, shown))
            self.topics[topic] = shown
            if shown is None:
                del self.topics[topic]


def topic_of(prefix: str, key: object) -> str:
    if prefix != BOARD:
        return f"{prefix}{key}"
    name = str(key)
    return BOARD + name.removeprefix(BUILT_IN) if name.startswith(BUILT_IN) else USERS + name


def _is_same(copy: Any, value: Any) -> bool:
    try:
        return (copy == value) is True
    except (ValueError, TypeError, RecursionError):  # as when it holds an array
        return False


def _copy(value: Any) -> Any:
    try:
        return Copier().copy(value)
    except RecursionError:
        return object()


class Notebook:
    """Remembers what it has noted, so as to note only what changes."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._pages: dict[int | str, _Page] = {}

    def note_everyone(self, *, afresh: bool) -> list[Note]:
        """Unless `afresh`, a crowd's bots are as they were last noted: reading them all is slow."""
        arena, pages = self._arena, self._pages
        teams = (name for side in arena.sides for name in (side.name, *_squads_of(side)))
        self._pages = {} if afresh else {each: pages[each] for each in (*arena.bots, *teams) if each in pages}
        is_crowd = len(arena.rows) > CROWD
        self._note([bot for bot in arena.rows if not (is_crowd and bot.id in self._pages)], arena.sides)
        return [(whose, *each) for whose, page in self._pages.items() for each in page.topics.items()]

    def topics_of(self, whose: int | str) -> Topics:
        """Of a bot, a team or a squad, as it is now."""
        if isinstance(whose, int):
            self._note_bot(self._arena.bots[whose], [])
        else:
            side = next(side for side in self._arena.sides if side.name == whose.partition(" ")[0])
            self._note_team(side, [], only=whose)
        return self._page(whose).topics

    def note_tick(self, frame: Frame, before: Frame) -> list[Note]:
        arena = self._arena
        if len(frame) > CROWD and before.roster is frame.roster:
            turned = zip(arena.rows, frame.states, before.states, strict=True)
            bots = [bot for bot, state, earlier in turned if state != earlier]
            bots += arena.rows[frame.tick % _CROWD_PERIOD :: _CROWD_PERIOD]
        else:
            bots = [*arena.due, *arena.world.service(Brains).acting_every_tick(arena.rows)]
            for event in frame.events:
                if event.name in _UPSETTING and event.fields.get("bot") in arena.bots:
                    bots.append(arena.bots[event.fields["bot"]])
        is_teams_turn = (frame.tick - 1) % (
            arena.world.tick_rate if len(frame) > CROWD else arena.settings.think_period
        ) == 0
        return self._note(bots, arena.sides if is_teams_turn else ())

    def _note(self, bots: Iterable[Bot], sides: Iterable[Side]) -> list[Note]:
        notes: list[Note] = []
        for bot in bots:
            self._note_bot(bot, notes)
        for side in sides:
            self._note_team(side, notes)
        return notes

    def _note_bot(self, bot: Bot, notes: list[Note]) -> None:
        page, mind, memory, orders = self._page(bot.id), bot.mind, bot.memory, bot.orders
        meter = None if bot.soldier.player else bot.get(Awareness)
        held = {
            "reason": (mind.reason, mind.manner),
            "decisions": mind.decisions,
            "priority": mind.priority.statuses,
            "action": mind.action.statuses,
            "machine": mind.machine.current,
            "target": memory.target,
            "query": mind.query and (mind.queried_at, id(mind.query)),
            "brain": (bot.has_mind, bot.soldier.kind),
            "order": orders.current and type(orders.current).__name__,
            "board order": orders.current,
            "board throw": orders.throw,
            "board awareness": meter and (meter.state, round(meter.level, 2), meter.cause),
        }
        page.follow("", held, partial(_show_mind, self._arena, bot), notes)
        page.follow(BOARD, mind.blackboard.values, _show_entry, notes)
        # A bot that is in sight is seen now, which need not be said again on every think.
        beliefs = {
            enemy: (
                contact.source,
                *contact.position,
                contact.error,
                None if contact.visible else contact.time,
            )
            for enemy, contact in memory.contacts.items()
        }
        page.follow(BELIEF, beliefs, _show_belief, notes)

    def _note_team(self, side: Side, notes: list[Note], only: str = "") -> None:
        page, board = self._page(side.name), side.blackboard
        page.follow("", {"team": side.state.tree.statuses}, _show_statuses, notes)
        page.follow(BOARD, board.values | {SQUADS.name: None}, _show_entry, notes)
        for name, state in _squads_of(side).items():
            if only in ("", name):
                page, own = self._page(name), dict(zip(_SQUAD_KEYS, _squad_fields(state), strict=True))
                page.follow("", {"squad": state.tree.statuses}, _show_statuses, notes)
                page.follow(BOARD, own | state.blackboard.values, _show_squad_entry, notes)

    def _page(self, whose: int | str) -> _Page:
        return self._pages.get(whose) or self._pages.setdefault(whose, _Page(whose))


def topics_of(arena: Arena, whose: int | str) -> Topics:
    """What would be noted of a bot, a team or a squad now."""
    return Notebook(arena).topics_of(whose)


def squad_name(team: str, squad: object) -> str:
    return f"{team} {squad}"


def _squads_of(side: Side) -> dict[str, SquadState]:
    squads = side.blackboard[SQUADS]
    return {squad_name(side.name, state.id): state for state in squads.by_id.values()} if squads else {}


def _show_mind(arena: Arena, bot: Bot, topic: str, held: Any) -> Any:
    match topic:
        case "reason":
            return bot.mind.explanation
        case "decisions":
            return tuple(held)
        case "priority" | "action":
            return _show_statuses(topic, held)
        case "target" if held == NOBODY:
            return None
        case "query":
            return bot.mind.query and _summary(bot.mind.query, bot.mind.queried_at)
        case "brain":
            return None if (name := _brain_name(arena, bot)) == bot.team else name
        case "order":
            return held.lower()
        case "board order" | "board throw":
            return _particulars(held)
        case "board awareness":
            return dict(zip(("state", "level", "cause"), held, strict=True))
    return held


def _show_statuses(_: str, statuses: dict[int, Any]) -> Any:
    return tuple(statuses.items())


def _show_entry(_: str, value: Any) -> Any:
    return readable(value, depth=1)


def _show_squad_entry(key: str, value: Any) -> Any:
    return readable(value, 1 if key in _SQUAD_KEYS else 2, depth=1)


def _show_belief(_: int, belief: tuple[Any, ...]) -> Any:
    source, x, y, z, error, time = belief
    return source, round(x, 1), round(y, 1), round(z, 1), round(error, 1), time and round(time, 1)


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


def _summary(query: QueryResult, time: float) -> tuple[Any, ...]:
    position = readable(query.position)
    return query.name, round(time, 3), len(query.candidates), query.id, position, round(query.score, 3)
