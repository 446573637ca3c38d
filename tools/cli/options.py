"""The options that commands share, and what they build."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from defilade.engine.errors import InputError, suggestion
from defilade.engine.loading import is_a_model, load_object
from defilade.engine.settings import flattened, settable_fields
from defilade.engine.toml_text import toml_line
from defilade.tools.cli.console import progress_bar, say, warn
from defilade.tools.cli.files import note_named_files

if TYPE_CHECKING:
    from defilade.engine.importing import ImportedScene
    from defilade.engine.level import Level
    from defilade.systems import Settings

LevelArgument = Annotated[
    str,
    typer.Argument(metavar="LEVEL", help="A .glb, .gltf, .obj or .blend file, or a shipped level's name."),
]
ModeOption = Annotated[
    str | None,
    typer.Option(
        "--mode", help="deathmatch (the default), assault, retake, bomb, mission, or your module:name."
    ),
]
BotsOption = Annotated[
    str | None, typer.Option("--bots", metavar="5v5", help="Red, then blue; 3v3v3 adds green, and so on.")
]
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
StartsOption = Annotated[
    Path | None,
    typer.Option("--starts", metavar="FILE.json", help="Opens each round with its next situation."),
]
SecondsOption = Annotated[
    float | None, typer.Option("--seconds", min=0, help="Stop a match after this much simulated time.")
]
RoundsOption = Annotated[
    int | None, typer.Option("--rounds", min=1, help="Stop a match after this many rounds.")
]
MatchesOption = Annotated[
    int, typer.Option("--matches", min=1, max=1_000_000, help="How many, each with its own seed.")
]
FirstSeedOption = Annotated[
    int | None, typer.Option("--seed", help="The first match's; the rest count up from it.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, help="Processes; by default, one a core.")
]
MovedLevelOption = Annotated[
    str | None,
    typer.Option("--level", metavar="LEVEL", help="Where a recording's level is, if it has moved."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

_LONGEST = 1e12  # seconds


def build_settings(
    file: Path | None = None,
    assignments: Sequence[str] | None = None,
    mode: str | None = None,
    bots: str | None = None,
    seed: int | None = None,
    plugins: Sequence[str] | None = None,
    starts: Path | None = None,
) -> "Settings":
    """The defaults, then the file, then the named options, then each `--set`."""
    from defilade.systems import Settings
    from defilade.systems.modes.catalogue import find_mode

    values = parse_assignments(assignments)
    # The file may name the weapons and kinds of the rules that the command line chooses.
    rules = {key: value for key, value in values.items() if key.casefold() in ("mode", "rules")}
    preset = Settings(mode=mode or Settings().mode).with_values(rules, "--set")
    settings = from_file = preset.with_file(file) if file else preset
    chosen: dict[str, Any] = {"mode": mode, "seed": seed, "plugins": [*settings.plugins, *(plugins or ())]}
    if bots is not None:
        sizes = {f"{team}.bots": size for team, size in parse_bots(bots, settings).items()}
        settings = settings.with_values(sizes, "--bots")
    settings = settings.with_values({key: value for key, value in chosen.items() if value is not None})
    before, settings = settings, settings.with_values(values, "--set")
    for message in _misspelt_names(before, settings):
        raise InputError(f"--set: {message}")
    for message in _misspelt_names(Settings(rules=settings.rules), settings):
        say(f"warning: {file}: {message}", error=True)
    if starts:
        settings = settings.with_values({"starts": starts.absolute() if str(starts)[0] in "{[" else starts})
    if file:
        _announce_code(file, from_file, settings)
    note_named_files(settings)
    find_mode(settings.mode)  # so that a mistake is reported before a long bake
    if settings.plugin:
        kinds = declared_settings(settings)
        before.declaring(kinds, str(file or ""))
        settings = settings.declaring(kinds, "--set")
    return settings


def _announce_code(file: Path, from_file: "Settings", settings: "Settings") -> None:
    """Say what the file would run, less whatever the command line has replaced."""
    from defilade.systems.recording.code import listed, runnable

    in_use = runnable(settings)
    for key, value in runnable(from_file).items():
        if any(one in listed(in_use.get(key)) for one in listed(value)):
            what = "a program" if key == "blender" else "Python code"
            what = "a policy" if is_a_model(str(value)) else what
            say(f"note: {file} names {what} to run: {toml_line(key, value)}", error=True)


def declared_settings(settings: "Settings") -> dict[str, type]:
    """The groups of settings that the mode and the plugins declare."""
    from defilade.systems.modes.catalogue import find_mode
    from defilade.systems.settings.plugins import declared_by

    return declared_by(
        [find_mode(settings.mode), *(load_object(name, "plugin") for name in settings.plugins)]
    )


def parse_bots(bots: str, settings: "Settings") -> dict[str, str]:
    """Each team's size. Teams with bots and names of the user's own take their turn after red and blue."""
    from defilade.components.teams import TEAMS, USUAL_TEAMS

    sizes = re.split(r"\s*(?:vs?|x)\s*", bots.strip(), flags=re.IGNORECASE)
    if len(sizes) < len(TEAMS) or not all(size.isdecimal() for size in sizes):
        raise InputError(
            f'--bots cannot be "{bots}". Give red, then blue, then any others, as in --bots 5v5 or 3v3v3.'
        )
    own = [name for name, team in settings.teams.items() if team.bots and name.casefold() not in USUAL_TEAMS]
    teams = [*TEAMS, *own, *USUAL_TEAMS[len(TEAMS) :]]
    if len(sizes) > len(teams):
        raise InputError(
            f"--bots gives {len(sizes)} teams, and there are names for {len(teams)}: {', '.join(teams)}. "
            "Add others to a settings file, each as [teams.NAME]."
        )
    return dict(zip(teams, sizes, strict=False))


def _misspelt_names(before: "Settings", after: "Settings") -> Iterator[str]:
    """A new name adds a weapon or a kind, so "weapons.rifel.damage" would change nothing in silence."""
    values = (value if isinstance(value, tuple) else (value,) for _, value in flattened(after))
    used = {str(item).casefold() for items in values for item in items}
    for group, entries in settable_fields(after).items():
        known = getattr(before, group)
        is_checked = isinstance(entries, dict) and group not in ("teams", "plugin")  # a team plays anyway
        for name in entries if is_checked else ():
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
        value = value.strip()
        is_quoted = len(value) > 1 and value[0] == value[-1] == '"'  # then it is taken exactly
        values[key.strip()] = value[1:-1] if is_quoted else value.strip("\"'")
    return values


def check_seconds(seconds: float | None, option: str = "--seconds") -> None:
    if seconds is not None and not seconds < _LONGEST:
        raise InputError(f"{option} cannot be {seconds:g}. Give a number of simulated seconds.")


def open_level(name: str, settings: "Settings", scale: float = 1.0, *, needs_floor: bool = True) -> "Level":
    """Load a level, with its progress and its warnings on standard error."""
    return bake_level(read_level(name, settings, scale), settings, needs_floor=needs_floor)


def read_level(name: str, settings: "Settings", scale: float) -> "ImportedScene":
    from defilade.engine.importing import import_scene
    from defilade.levels import find_level

    with progress_bar() as progress:
        progress("Reading the level", 0.0)
        return import_scene(find_level(name), scale=scale, blender=settings.for_level().blender or None)


def bake_level(scene: "ImportedScene", settings: "Settings", *, needs_floor: bool = True) -> "Level":
    from defilade.engine.level import build_level

    with progress_bar() as progress:
        level = build_level(scene, settings.for_level(), progress=progress, needs_floor=needs_floor)
    warn(level.problems)
    return level
