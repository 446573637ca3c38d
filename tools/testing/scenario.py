"""A match that a test sets up, steps and makes claims about."""

from __future__ import annotations

import copy
import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from defilade.components import Restraints
from defilade.components.orders import Order
from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError, suggestion
from defilade.engine.importing import Sketch
from defilade.engine.level import Level
from defilade.engine.scene_tree import Node
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3, raised, stepped, yaw_towards
from defilade.systems import Bot, Match, Settings
from defilade.systems.combat.aim_controller import aim_at
from defilade.systems.recording import Recorder
from defilade.systems.world.anatomy import CHEST, HEAD, HEIGHTS, KNEES
from defilade.tools.testing.forcing import force_order, force_role
from defilade.tools.testing.stage import stage

__all__ = ["Scenario", "Sketch"]

S = TypeVar("S")
Place: TypeAlias = str | Bot | Sequence[float]
Claim: TypeAlias = Callable[[], object]

SET_UP_NOTE = "This failed in the test's set-up, before its claim was tried."

_EMPTY = {"red.bots": 0, "blue.bots": 0}
_NO_RESPAWN = {"respawn_delay": 1e6}
_TRAIL_STEP = 3  # ticks
_SNAPSHOT_GAP = 5  # ticks; a test that steps in a tight loop is not saved whole on every turn


class Scenario:
    """It starts with no bots and nobody respawns, unless the settings say otherwise.

    `options` go to `Match`: plugins, brains and mode.
    """

    def __init__(
        self,
        level: Level | Sketch | str | Path,
        settings: Mapping[str, Any] | None = None,
        *,
        scale: float = 1.0,
        folders: Sequence[Path] = (),
        record: bool = True,
        **options: Any,
    ) -> None:
        chosen = Settings().with_values(_EMPTY | _NO_RESPAWN).with_values(settings or {})
        self.sketch = copy.deepcopy(level) if isinstance(level, Sketch) else None
        self.match = Match(stage(level, chosen.for_level(), scale, folders), chosen, **options)
        self.world = self.match.world
        self.seed = chosen.seed
        self.log: list[tuple[float, Any]] = []  # every signal so far, with its time
        self.trails: dict[int, list[Vec3]] = defaultdict(list)  # by bot
        self.recorder = Recorder(self.match) if record else None
        self.given_code = [name for name, value in options.items() if value]  # which no recording can name
        self._saved_at = 0
        self._places: dict[str, Node] = {}

    @property
    def time(self) -> float:
        return self.world.time

    @property
    def level(self) -> Level:
        return self.match.level

    def place(self, where: Place) -> Vec3:
        """The position of a named node or region, a bot, or two or three numbers."""
        if isinstance(where, Bot):
            return where.position
        if not isinstance(where, str):
            return as_vec3((*where, 0.0)[:3])
        if where in self._places and self.world.exists(self._places[where].entity):
            return self._places[where].global_position
        nodes = list(self.match.tree.get_node("Level").walk())[1:]
        for node in nodes:
            if f"/{node.path}".casefold().endswith(f"/{where.strip('/')}".casefold()):
                self._places[where] = node
                return node.global_position
        places = {region.name: as_vec3(region.centre) for region in self.level.tactical.regions}
        for name, centre in places.items():
            if name.casefold() == where.casefold().replace("_", " "):
                return centre
        hint = suggestion(where, [*places, *(node.name for node in nodes)])
        raise InputError(f'{self.level.name} has no place called "{where}".{hint} Add an Empty of that name.')

    def spawn(
        self,
        team: str,
        at: Place | None = None,
        *,
        facing: Place | float | None = None,
        health: float | None = None,
        kind: str | None = None,
        frozen: bool | str | Iterable[str] = False,
        invulnerable: bool = False,
        role: str | None = None,
        order: str | Order | None = None,
    ) -> Bot:
        """Add a bot. `facing` is a place or a yaw; see `freeze`, `force_role` and `force_order` too."""
        position = None if at is None else self.place(at)
        bot = self.match.spawn(team, position, kind=kind)
        if facing is not None:
            self.face(bot, facing)
        if health is not None:
            bot.health.current, bot.health.hurt_at = health, self.time
        bot.health.invulnerable = invulnerable
        if frozen:
            self.freeze(
                bot, *(() if frozen is True else frozen.split() if isinstance(frozen, str) else frozen)
            )
        if role:
            force_role(bot, role)
        if order:
            force_order(bot, order)
        return bot

    def face(self, bot: Bot, towards: Place | float) -> None:
        """Turn a bot at once."""
        yaw = towards if isinstance(towards, int | float) else yaw_towards(bot.position, self.place(towards))
        bot.transform.yaw, bot.controls.look, bot.aim.wanted = yaw, (yaw, 0.0), (yaw, 0.0)
        aim_at(bot, stepped(bot.eye, yaw, bot.vision.range or 1.0), bot.settings.aim.calm_haste)

    def freeze(self, bot: Bot, *parts: str, frozen: bool = True) -> None:
        """Stop its "movement", "aim", "trigger" or "mind"; with none named, all of them."""
        for part in parts or Restraints.columns:
            setattr(bot.restraints, named(Restraints.columns, part, "frozen").name, frozen)

    def unfreeze(self, bot: Bot, *parts: str) -> None:
        self.freeze(bot, *parts, frozen=False)

    def send(self, bot: Bot, to: Place, pace: float = 1.0) -> None:
        """Switch off its mind, and have it walk somewhere."""
        self.freeze(bot, "mind")
        self.unfreeze(bot, "movement")
        bot.walk_to(self.place(to), pace)

    def force_order(self, bot: Bot, order: str | Order) -> None:
        """An order such as `Move`, which its squad leaves alone; or in a retake, the name of a way in."""
        force_order(bot, order)

    def force_role(self, bot: Bot, role: str) -> None:
        """A squad's "flanker" or "holder", or a retake's "pusher" or "baiter"."""
        force_role(bot, role)

    def teleport(self, bot: Bot, to: Place) -> None:
        bot.stop()
        if bot.has_legs:
            self.match.mover.place(bot.id, self.place(to))
        else:
            bot.transform.position = self.place(to)

    def step(self) -> None:
        (self.recorder or self.match).step()
        self.log.extend((self.time, signal) for signal in self.world.signals.delivered)
        if self.world.tick % _TRAIL_STEP == 1:
            for bot in self.match.bots:
                if bot.alive:
                    self.trails[bot.id].append(bot.position)

    def run(self, seconds: float) -> None:
        for _ in self._ticks(seconds):
            self.step()

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Mark a block as set-up, which has to pass in the test's controls too."""
        __tracebackhide__ = True
        try:
            yield
        except BaseException as error:  # what pytest.fail raises is not an Exception
            if SET_UP_NOTE not in getattr(error, "__notes__", ()):
                error.add_note(SET_UP_NOTE)
            raise

    def eventually(self, claim: Claim, within: float) -> float:
        """Step until the claim holds, and return the time."""
        __tracebackhide__ = True
        for _ in self._ticks(within):
            if claim():
                return self.time
            self.step()
        if not claim():
            raise AssertionError(f"Not within {within:g} s: {_described(claim)}")
        return self.time

    def always(self, claim: Claim, seconds: float) -> None:
        __tracebackhide__ = True
        self._hold(claim, True, seconds)

    def never(self, claim: Claim, seconds: float) -> None:
        __tracebackhide__ = True
        self._hold(claim, False, seconds)

    def in_order(self, *claims: Claim, within: float) -> list[float]:
        """Each claim comes true, none before those ahead of it. Return their times."""
        __tracebackhide__ = True
        times: list[float] = []
        for tick in range(len(self._ticks(within)) + 1):
            if tick:
                self.step()
            while len(times) < len(claims) and claims[len(times)]():
                times.append(self.time)
            if len(times) == len(claims):
                return times
            if early := next((claim for claim in claims[len(times) + 1 :] if claim()), None):
                raise AssertionError(
                    f"At {self.time:.2f} s, {_described(early)} came before {_described(claims[len(times)])}"
                )
        raise AssertionError(
            f"Not within {within:g} s: claim {len(times) + 1}, {_described(claims[len(times)])}"
        )

    def events(self, kind: type[S], /, since: float = 0.0, **fields: object) -> list[S]:
        """The signals so far of that class and with those fields; a bot stands for its id."""
        return [signal for _, signal in self._matching(kind, since, fields)]

    def times(self, kind: type, /, since: float = 0.0, **fields: object) -> list[float]:
        """When each of `events` happened."""
        return [time for time, _ in self._matching(kind, since, fields)]

    def distance(self, a: Place, b: Place) -> float:
        return math.dist(self.place(a), self.place(b))

    def can_see(self, looker: Bot, target: Bot) -> bool:
        """Whether any line runs from the one's eyes to the other's body, whichever way it faces."""
        points = (
            raised(target.position, target.body.eye_height * share)
            for share in HEIGHTS[[HEAD, CHEST, KNEES]].tolist()
        )
        return any(self.match.arena.sight.sees(looker.eye, point) for point in points)

    def region_of(self, where: Place) -> str:
        tactical = self.level.tactical
        return tactical.regions[int(tactical.region_of[tactical.cell_at(self.place(where))])].name

    def _ticks(self, seconds: float) -> range:
        if not 0 <= seconds < math.inf:
            raise InputError(f"A scenario cannot run for {seconds} s. Give a number of simulated seconds.")
        # The test's own code has run since the last step, and may have changed anything.
        if self.recorder and self.world.tick - self._saved_at >= _SNAPSHOT_GAP:
            self.recorder.touch()
            self._saved_at = self.world.tick
        return range(round(seconds * self.world.tick_rate))

    def _hold(self, claim: Claim, expected: bool, seconds: float) -> None:
        __tracebackhide__ = True
        for tick in range(len(self._ticks(seconds)) + 1):
            if tick:
                self.step()
            if bool(claim()) != expected:
                raise AssertionError(f"At {self.time:.2f} s this was {not expected}: {_described(claim)}")

    def _matching(self, kind: type[S], since: float, fields: Mapping[str, object]) -> list[tuple[float, S]]:
        wanted = {name: value.id if isinstance(value, Bot) else value for name, value in fields.items()}
        return [
            (time, signal)
            for time, signal in self.log
            if isinstance(signal, kind)
            and time >= since
            and all(getattr(signal, name) == value for name, value in wanted.items())
        ]


def _described(claim: Claim) -> str:
    try:
        source = inspect.getsource(claim).strip()
    except (OSError, TypeError):
        return repr(claim)
    return source.splitlines()[0] if "lambda" in source else str(getattr(claim, "__name__", claim))
