"""The situations that rounds open with, and the JSON that holds them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from defilade.engine.errors import InputError, suggestion
from defilade.engine.files import read_error, write_atomically
from defilade.engine.limits import Limits, Positive
from defilade.engine.overwriting import note_input
from defilade.engine.parsing import folded, is_version
from defilade.engine.settings import with_values
from defilade.engine.text import decode_text

STARTS_FORMAT = 1
_Metres = Annotated[float, Limits(-1e6, 1e6)]
_EXAMPLE = '{"format": 1, "starts": [{"bots": [{"team": "red", "pos": [9, 54, 0]}]}]}'
_MISSPELT = 0.75  # how like one of the format's keys another must be, to be taken for a mistake


@dataclass(frozen=True, slots=True)
class StartingBot:
    team: str
    pos: tuple[_Metres, _Metres, _Metres]  # of its feet
    yaw: float | None = None  # degrees; unset, along the longest view
    health: Positive | None = None  # unset, full


@dataclass(frozen=True, slots=True)
class Start:
    """One situation. It holds every team's places, so a brain is never handed it."""

    bots: tuple[StartingBot, ...]
    site: str | None = None
    bomb: tuple[_Metres, _Metres, _Metres] | None = None  # where it is planted

    def team(self, name: str) -> list[StartingBot]:
        return [bot for bot in self.bots if folded(bot.team) == folded(name)]

    def as_data(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})


@dataclass(frozen=True, slots=True)
class Starts:
    source: str  # for messages
    starts: tuple[Start, ...]
    sizes: dict[str, int]  # the most bots that each team has in any of them, by its folded name


def starts_text(setting: str) -> str:
    """The `starts` setting as settings keep it: the JSON itself, so that a saved match needs no file."""
    if not setting or setting.lstrip().startswith(("{", "[")):
        return setting
    path = Path(setting).expanduser()
    starts = _starts(_read(path), str(path))
    document = {"format": STARTS_FORMAT, "name": path.name, "starts": [each.as_data() for each in starts]}
    return json.dumps(document, separators=(",", ":"))


@lru_cache(maxsize=16)
def parse_starts(text: str) -> Starts:
    document = _document(text, "starts") if text else {}
    source = str(document.get("name", "starts"))
    starts = _starts(document, source) if text else ()
    teams = dict.fromkeys(folded(bot.team) for start in starts for bot in start.bots)
    return Starts(source, starts, {team: max(len(start.team(team)) for start in starts) for team in teams})


def append_start(path: Path, start: Start) -> int:
    """Add it to the file, which keeps all else that it holds. Return its number there."""
    note_input(path)
    document: dict[str, Any] = _read(path) if path.exists() else {"format": STARTS_FORMAT, "starts": []}
    starts = [*document.pop("starts"), start.as_data()]
    _starts({"starts": starts}, str(path))
    head = "".join(f"{json.dumps(key)}: {json.dumps(value)}, " for key, value in document.items())
    lines = ",\n".join(f"  {json.dumps(each)}" for each in starts)
    write_atomically(path, f'{{{head}"starts": [\n{lines}\n]}}\n')
    return len(starts)


def _read(path: Path) -> dict[str, Any]:
    note_input(path)
    try:
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"{path}: is not a file of starts. Check the path.")
        return _document(decode_text(path.read_bytes()), str(path))
    except OSError as error:
        raise read_error(path, error) from error


def _document(text: str, source: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: is not valid JSON: {error}. Write it as {_EXAMPLE}.") from None
    if isinstance(document, list):
        document = {"starts": document}
    document = {folded(key): value for key, value in document.items()} if isinstance(document, dict) else {}
    if not is_version(document.get("format", STARTS_FORMAT), STARTS_FORMAT):
        raise InputError(f"{source}: its format is not {STARTS_FORMAT}. Upgrade Defilade to read it.")
    if not isinstance(document.get("starts"), list):
        raise InputError(f'{source}: has no list of "starts". Write it as {_EXAMPLE}.')
    return document


def _starts(document: Mapping[str, Any], source: str) -> tuple[Start, ...]:
    if not document["starts"]:
        raise InputError(f'{source}: its list of "starts" is empty. Add one, as in {_EXAMPLE}.')
    return tuple(_start(each, f"{source}: start {n}") for n, each in enumerate(document["starts"], 1))


def _start(data: Any, where: str) -> Start:
    values = _fields(data, Start.__slots__, ("bots",), where)
    if not isinstance(values["bots"], list | tuple) or not values["bots"]:
        raise InputError(f'{where}: "bots" must be a list of one or more. Write it as in {_EXAMPLE}.')
    bots: list[StartingBot] = []
    for number, bot in enumerate(values["bots"], 1):
        at = f"{where}, bot {number}"
        given = _fields(bot, StartingBot.__slots__, ("team", "pos"), at)
        bots.append(with_values(StartingBot("", (0, 0, 0)), given, at))
    return with_values(Start(()), values | {"bots": bots}, where)


def _fields(data: Any, known: Sequence[str], needed: Sequence[str], where: str) -> dict[str, Any]:
    """The known keys that have a value. Others are the user's own notes, unless they look misspelt."""
    given = {folded(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    for key in given:
        if key not in known and (hint := suggestion(key, (k for k in known if k not in given), _MISSPELT)):
            raise InputError(f'{where}: there is no field "{key}".{hint}')
    values = {key: given[key] for key in known if given.get(key) not in (None, "")}
    for key in needed:
        if key not in values:
            raise InputError(f'{where}: has no "{key}". Write it as in {_EXAMPLE}.')
    return values
