"""`defilade dataset`: observations and actions, for a policy to imitate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from defilade.engine.cores import usable_cores
from defilade.engine.errors import InputError
from defilade.engine.settings import named
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, progress_bar, reserved_for_json, say
from defilade.tools.cli.options import (
    BotsOption,
    FirstSeedOption,
    JsonOption,
    MatchesOption,
    ModeOption,
    MovedLevelOption,
    PluginOption,
    RoundsOption,
    ScaleOption,
    SecondsOption,
    SetOption,
    SettingsOption,
    StartsOption,
    WorkersOption,
    build_settings,
    check_seconds,
    open_level,
)
from defilade.tools.cli.replay import allowed_code

if TYPE_CHECKING:
    from defilade.systems.policies.layout import Actions
    from defilade.systems.recording import Timeline
    from defilade.tools.learning.dataset import Rows


def dataset(
    source: Annotated[
        str, typer.Argument(metavar="LEVEL|RECORDING", help="A level for bots to play on, or a recording.")
    ],
    out: Annotated[Path, typer.Option(metavar="OUT.npz", help="The file to write.")],
    actions: Annotated[str, typer.Option(help="tactical or controls.")] = "tactical",
    of: Annotated[
        str | None,
        typer.Option(help="Teams or bots, as in red,blue_0. By default all, or a recording's person."),
    ] = None,
    matches: MatchesOption = 1,
    seconds: SecondsOption = None,
    rounds: RoundsOption = None,
    workers: WorkersOption = None,
    level: MovedLevelOption = None,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: FirstSeedOption = None,
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    plugins: PluginOption = None,
    starts: StartsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write what bots, or a recorded person, observed and did, for a policy to imitate."""
    from defilade.systems.policies.layout import ACTIONS
    from defilade.systems.recording import Timeline
    from defilade.systems.recording.file import is_a_recording
    from defilade.tools.learning.dataset import rows_of_matches, write_dataset

    check_seconds(seconds)
    kind = named(ACTIONS, actions, "--actions")
    with reserved_for_json(as_json):
        if is_a_recording(Path(source)):
            given: dict[str, object] = {
                "--matches": matches > 1,
                "--seconds": seconds is not None,
                "--rounds": rounds,
                "--bots": bots,
            }
            given |= {
                "--seed": seed is not None,
                "--scale": scale != 1,
                "--settings": settings_file,
                "--starts": starts,
            }
            for option in (option for option, value in given.items() if value):
                raise InputError(f"{option} is of no use with a recording, which plays as it was recorded.")
            allowed = allowed_code(plugins, mode, assignments)
            with progress_bar() as progress:
                timeline = Timeline.open(source, level, allow=allowed, progress=progress)
            rows, name = _replayed(timeline, kind, of), timeline.level.name
        elif level:
            raise InputError(f"--level says where a recording's level is, and {source} is no recording.")
        else:
            settings = build_settings(settings_file, assignments, mode, bots, seed, plugins, starts)
            built = open_level(source, settings, scale)
            with progress_bar() as progress:
                rows = rows_of_matches(
                    *(built, settings, kind, of or "all", seconds, rounds),
                    matches=matches,
                    workers=workers or usable_cores(),
                    progress=progress,
                )
            name = built.name
        if not (count := len(rows["actions"])):
            raise InputError(f"{source}: gave no samples. Give longer play, in which those bots are alive.")
        write_dataset(out, rows, kind, name)
    if as_json:
        print_json(
            {"samples": count, "of_a_person": int(rows["person"].sum()), "actions": kind, "level": name}
        )
    else:
        say(f"Wrote {counted(count, f'{kind} sample')} to {out}.")


def _replayed(timeline: "Timeline", kind: "Actions", of: str | None) -> "Rows":
    from defilade.tools.learning.dataset import rows_of_recording

    recording = timeline.recording
    if recording.cut_off:
        say(f"warning: {recording.source} is cut off or damaged. Only its start is used.", error=True)
    if of is None and not any(frame.is_player.any() for frame in recording.frames()):
        say(f"note: nobody played in {recording.source}, so the samples are of its bots.", error=True)
        of = "all"
    rows, lost = rows_of_recording(timeline, kind, of)
    if lost:
        cause = f"{lost:g} s of it turn out differently when played again"
        if not len(rows["actions"]):
            raise InputError(
                f"{recording.source}: {cause}. Use the code and the release that recorded it. "
                "An environment's episode with tactical actions can never be played again."
            )
        say(f"warning: {recording.source}: {cause}, as after a change of code, and are left out.", error=True)
    return rows
