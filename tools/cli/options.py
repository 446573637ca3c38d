"""The options that commands share, and what they build."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from defilade.engine.errors import InputError, Problem, suggestion
from defilade.engine.files import write_error
from defilade.engine.settings import flattened, settable_fields

if TYPE_CHECKING:
    from defilade.engine.level import Level
    from defilade.systems import Settings

LevelArgument = Annotated[
    str,
    typer.Argument(metavar="LEVEL", help="A .glb, .gltf, .obj or .blend file, or a shipped level's name."),
]
ModeOption = Annotated[
    str | None, typer.Option("--mode", help="deathmatch (the default), assault, retake, or your module:name.")
]
BotsOption = Annotated[str | None, typer.Option("--bots", metavar="5v5", help="Red, then blue.")]
SeedOption = Annotated[int | None, typer.Option("--seed", help="The same seed gives the same match.")]
ScaleOption = Annotated[float, typer.Option("--scale", help="Multiplies the level's size.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Changes one setting; repeatable.")
]
SettingsOption = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE.toml", help="Reads settings from a file.")
]
PluginOption = Annotated[
    list[str] | None, typer.Option("--plugin", metavar="FILE.py", help="Calls its plugin(match); repeatable.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

_LONGEST = 1e12  # seconds
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def build_settings(
    file: Path | None = None,
    assignments: Sequence[str] | None = None,
    mode: str | None = None,
    bots: str | None = None,
    seed: int | None = None,
    plugins: Sequence[str] | None = None,
) -> "Settings":
    """The defaults, then the file, then the named options, then each `--set`."""
    from defilade.systems import Settings
    from defilade.systems.modes.catalogue import find_mode

    settings = Settings().with_file(file) if file else Settings()
    chosen: dict[str, Any] = {"mode": mode, "seed": seed, "plugins": [*settings.plugins, *(plugins or ())]}
    if bots is not None:
        sizes = re.fullmatch(r"\s*(\d+)\s*(?:v|vs|x)\s*(\d+)\s*", bots, re.IGNORECASE)
        if sizes is None:
            raise InputError(f'--bots cannot be "{bots}". Give red, then blue, as in --bots 5v5.')
        settings = settings.with_values({"red.bots": sizes[1], "blue.bots": sizes[2]}, "--bots")
    settings = settings.with_values({key: value for key, value in chosen.items() if value is not None})
    before, settings = settings, settings.with_values(parse_assignments(assignments), "--set")
    for message in _misspelt_names(before, settings):
        raise InputError(f"--set: {message}")
    for message in _misspelt_names(Settings(), settings):
        say(f"warning: {file}: {message}", error=True)
    find_mode(settings.mode)  # so that a mistake is reported before a long bake
    return settings


def _misspelt_names(before: "Settings", after: "Settings") -> Iterator[str]:
    """A new name adds a weapon or a kind, so "weapons.rifel.damage" would change nothing in silence."""
    values = (value if isinstance(value, tuple) else (value,) for _, value in flattened(after))
    used = {str(item).casefold() for items in values for item in items}
    for group, entries in settable_fields(after).items():
        known = getattr(before, group)
        for name in entries if isinstance(entries, dict) else ():
            if name not in known and name.casefold() not in used and (hint := suggestion(name, known, 0.75)):
                yield f'"{group}.{name}" is new, and no setting uses it.{hint}'


def parse_assignments(assignments: Sequence[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(
                f'--set "{assignment}" is not KEY=VALUE. Write it as in --set red.difficulty=hard.'
            )
        values[key.strip()] = value.strip().strip("\"'")
    return values


def check_seconds(seconds: float | None, option: str = "--seconds") -> None:
    if seconds is not None and not seconds < _LONGEST:
        raise InputError(f"{option} cannot be {seconds:g}. Give a number of simulated seconds.")


def refuse_overwriting(files: dict[str, Path | None]) -> None:
    """Raise if one file is given for two purposes."""
    purposes: dict[str, str] = {}
    for purpose, path in files.items():
        if path and (other := purposes.setdefault(os.path.realpath(path), purpose)) != purpose:
            raise InputError(f"{path} is given as both {other} and {purpose}. Give {purpose} another name.")


def open_level(name: str, settings: "Settings", scale: float = 1.0) -> "Level":
    """Load a level, with its progress and its warnings on standard error."""
    from defilade.engine.level import load_level
    from defilade.levels import find_level

    with progress_bar() as progress:
        level = load_level(find_level(name), settings.for_level(), scale=scale, progress=progress)
    warn(level.problems)
    return level


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function of a stage's name and the share done. Away from a terminal, it shows nothing."""
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console  # slow to import, for a script that runs many matches
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


def say(text: str, *, error: bool = False) -> None:
    """Print text that may come from a user's file: it cannot steer the terminal, nor fail to encode."""
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(_CONTROL_CHARACTERS.sub("?", text).encode(encoding, "replace").decode(encoding), file=stream)
        stream.flush()
    except BrokenPipeError:
        raise
    except OSError as failure:
        # Otherwise Python would try again on its way out, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not error:
            raise write_error(Path("standard output"), failure) from failure


def warn(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(f"{problem.severity}: {problem.message}", error=True)


def reserved_for_json(as_json: bool) -> AbstractContextManager[object]:
    """With `--json`, whatever a user's own code prints meanwhile goes to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_json(result: dict[str, Any]) -> None:
    say(json.dumps(result, allow_nan=False))
