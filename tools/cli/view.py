"""`defilade view`, and `defilade` on its own."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from defilade import __version__
from defilade.engine.errors import InputError
from defilade.engine.settings import spelt
from defilade.tools.cli.console import print_json, progress_bar, reserved_for_json, say, warn
from defilade.tools.cli.options import (
    BotsOption,
    JsonOption,
    LevelArgument,
    ModeOption,
    PluginOption,
    ScaleOption,
    SeedOption,
    SetOption,
    SettingsOption,
    StartsOption,
    build_settings,
    check_seconds,
    open_level,
)
from defilade.tools.cli.run import describe_result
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
    from defilade.systems import Settings
    from defilade.systems.recording import Timeline

_FIRST_PICTURE = Path("defilade.png")


def view(
    level: LevelArgument = "courtyard",
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save a picture; needs no display.")
    ] = None,
    at: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Play to this moment first.")
    ] = None,
    play: Annotated[
        bool | None,
        typer.Option("--play/--no-play", help="Fight in the first person; the default in a mission."),
    ] = None,
    team: Annotated[
        str | None, typer.Option(metavar="NAME", help="Yours, with --play; by default, red.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Reload the level, settings and behaviours on each save.")
    ] = False,
    record: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Save a recording when the window closes.")
    ] = None,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: SeedOption = None,
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    plugins: PluginOption = None,
    starts: StartsOption = None,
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
    """Open the viewer on a match, or save a picture of one."""
    from defilade.levels import find_level
    from defilade.systems import Match, Mission
    from defilade.systems.recording import Timeline
    from defilade.tools.viewer.reloading import Sources
    from defilade.tools.viewer.window import NoDisplay, has_display

    check_seconds(at, "--at")
    look = ViewOptions(camera, overlays, select, cut, size, panels, quality, look_at, playtest)
    look.pixels()
    look.places()
    read_settings = partial(build_settings, settings_file, assignments, mode, bots, seed, plugins, starts)
    with reserved_for_json(as_json):
        settings, path = read_settings(), find_level(level)
        teams = settings.team_names
        team = teams[0] if team is None else spelt(teams, team, "--team")
        match = Match(open_level(level, settings, scale, needs_floor=False), settings)
        warn(match.problems)
        if not screenshot and not has_display():
            raise NoDisplay
        if play is None:
            play = isinstance(match.mode, Mission) and not (camera or select or look_at)
        timeline = Timeline.live(match)
        _play_to(timeline, at or 0.0)
        sources = Sources(path, scale, settings_file, read_settings) if watch else None
        timeline = show(
            timeline,
            look,
            screenshot,
            paused=bool(at),
            player=team if play else None,
            sources=sources,
            record=record,
        )
    if as_json and timeline.match:
        print_json(timeline.match.result())


def first_run(
    context: typer.Context,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: SeedOption = None,
    assignments: SetOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        say(f"defilade {__version__}")
        raise typer.Exit
    command = context.invoked_subcommand
    if command is None:
        _show_default_level(build_settings(None, assignments, mode, bots, seed))
    elif assignments or (mode, bots, seed) != (None, None, None):
        raise InputError(f'Options go after the command. Start with "defilade {command}".')


def _show_default_level(settings: "Settings") -> None:
    from defilade.levels import DEFAULT_LEVEL
    from defilade.systems import Match
    from defilade.systems.recording import Timeline
    from defilade.tools.viewer.window import NoDisplay

    match = Match(open_level(DEFAULT_LEVEL, settings), settings)
    timeline = Timeline.live(match)
    try:
        show(timeline, ViewOptions())
    except NoDisplay:
        say(f"There is no display, so a match on {DEFAULT_LEVEL} is played without a window.")
        _play_to(timeline, match.settings.deathmatch_time)
        say(describe_result(match.result()))
        timeline.seek(next((mark.tick for mark in timeline.marks if mark.kind == "kill"), timeline.tick))
        show(timeline, ViewOptions(overlays=["names"]), _FIRST_PICTURE)
        say(f"A picture of it: {_FIRST_PICTURE.resolve()}")


def _play_to(timeline: "Timeline", seconds: float) -> None:
    ticks = round(seconds * timeline.tick_rate)
    with progress_bar() as progress:
        while timeline.tick < ticks:
            timeline.step()
            if timeline.tick % timeline.tick_rate == 0:
                progress(f"{timeline.time:.0f} s played", timeline.tick / ticks)
