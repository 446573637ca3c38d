"""`defilade replay`: a recording, in the viewer or as a trace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from defilade.engine.errors import InputError
from defilade.tools.cli.console import print_json, progress_bar, reserved_for_json, say
from defilade.tools.cli.files import note_named_files
from defilade.tools.cli.options import JsonOption, MovedLevelOption, build_settings, check_seconds
from defilade.tools.cli.showing import (
    CameraOption,
    CutOption,
    LookAtOption,
    OverlayOption,
    PanelsOption,
    PlaytestOption,
    QualityOption,
    SelectOption,
    SizeOption,
    ViewOptions,
    show,
)

if TYPE_CHECKING:
    from defilade.systems.recording import Recording

_AGAIN = "that the match was played with. A recording never loads code unless you pass it again."


def replay(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A recording, from run --record or the viewer.")
    ],
    level: MovedLevelOption = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="OUT.jsonl", help="Write its trace, and open no window.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save a picture, and open no window.")
    ] = None,
    at: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Start at this moment.")] = None,
    plugins: Annotated[
        list[str] | None, typer.Option("--plugin", metavar="FILE.py", help=f"A plugin {_AGAIN}")
    ] = None,
    mode: Annotated[str | None, typer.Option(metavar="MODULE:NAME", help="Likewise, your own mode.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Likewise, your brain or tree.")
    ] = None,
    camera: CameraOption = None,
    overlays: OverlayOption = None,
    playtest: PlaytestOption = None,
    select: SelectOption = None,
    look_at: LookAtOption = None,
    cut: CutOption = None,
    size: SizeOption = ViewOptions.size,
    panels: PanelsOption = None,
    quality: QualityOption = ViewOptions.quality,
    as_json: JsonOption = False,
) -> None:
    """Play a recording back in the viewer, or write its trace."""
    from defilade.systems.recording import read_recording, write_trace
    from defilade.systems.recording.code import harmless_settings

    check_seconds(at, "--at")
    with reserved_for_json(as_json):
        allowed = allowed_code(plugins, mode, assignments)
    recording = read_recording(file)
    for chunk in recording.chunks[:1] + recording.chunks[-1:]:
        recorded, code = harmless_settings(chunk.summary.settings)
        note_named_files(recorded.with_values(code))
    seconds = recording.last_tick / recording.tick_rate
    if recording.cut_off:
        say(f"warning: {file} is cut off or damaged. It plays up to {seconds:g} s.", error=True)
    if at is not None and at > seconds + 1 / recording.tick_rate:
        say(f"warning: {file} ends at {seconds:g} s, before --at {at:g}. Its end is shown.", error=True)
    if trace:
        _check_level(recording, file, level, allowed.get("blender", ""))
        write_trace(recording, trace)
    if screenshot or not (trace or as_json):
        look = ViewOptions(camera, overlays, select, cut, size, panels, quality, look_at, playtest)
        with reserved_for_json(as_json):
            _show(file, level, allowed, screenshot, at, look)
    if as_json:
        print_json(
            {"level": recording.level.name, "seconds": round(seconds, 4), "cut_off": recording.cut_off}
        )


def allowed_code(
    plugins: list[str] | None, mode: str | None, assignments: list[str] | None
) -> dict[str, Any]:
    from defilade.systems.recording.code import defaults_for, named_code

    settings = build_settings(None, assignments, mode, plugins=plugins)
    allowed, defaults = named_code(settings), defaults_for(settings)
    changed = [key for key, value in settings.changes().items() if (key, value) not in defaults.items()]
    if others := [key for key in changed if key not in allowed]:
        raise InputError(
            f'"{others[0]}" cannot be set for a recording, which plays as it was recorded. '
            "Change it in the viewer, at the moment from which to play on."
        )
    return allowed


def _check_level(recording: "Recording", file: Path, level: str | None, blender: str) -> None:
    """A trace needs no level, but whoever judges it against one should know if that has changed."""
    try:
        recording.level.find(file, level, blender)
    except InputError as error:
        if level:
            raise
        say(f"warning: {error} The trace does not need it.", error=True)


def _show(
    file: Path,
    level: str | None,
    allowed: dict[str, Any],
    screenshot: Path | None,
    at: float | None,
    look: ViewOptions,
) -> None:
    from defilade.systems.recording import Timeline

    with progress_bar() as progress:
        timeline = Timeline.open(file, level, allow=allowed, progress=progress)
    timeline.seek(round((at or 0) * timeline.tick_rate))
    if timeline.match_now() is None:
        say(f"warning: {timeline.notice}", error=True)
    show(timeline, look, screenshot, paused=at is not None)
