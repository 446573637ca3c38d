"""`defilade run`: a match with no window."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from defilade.engine.collector import short_pauses
from defilade.engine.files import atomic_writer
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, progress_bar, reserved_for_json, say, warn
from defilade.tools.cli.options import (
    BotsOption,
    JsonOption,
    LevelArgument,
    ModeOption,
    PluginOption,
    RoundsOption,
    ScaleOption,
    SecondsOption,
    SeedOption,
    SetOption,
    SettingsOption,
    StartsOption,
    build_settings,
    check_seconds,
    open_level,
)


def run(
    level: LevelArgument,
    seconds: SecondsOption = None,
    rounds: RoundsOption = None,
    trace: Annotated[Path | None, typer.Option(metavar="OUT.jsonl", help="Write every tick's state.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a recording, to replay.")] = None,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: SeedOption = None,
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    plugins: PluginOption = None,
    starts: StartsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play a match with no window: one round, unless told otherwise."""
    from defilade.systems import Match
    from defilade.systems.match.trace import header, json_lines
    from defilade.systems.recording import Recorder

    check_seconds(seconds)
    with ExitStack() as stack:
        stack.enter_context(reserved_for_json(as_json))
        began = time.perf_counter()
        settings = build_settings(settings_file, assignments, mode, bots, seed, plugins, starts)
        match = Match(open_level(level, settings, scale), settings)
        warn(match.problems)
        loaded = time.perf_counter()
        if file := trace and stack.enter_context(atomic_writer(trace)):
            file.write(json_lines([header(match.arena)]))
        player = stack.enter_context(Recorder(match, record)) if record else match
        progress = stack.enter_context(progress_bar())
        stack.enter_context(short_pauses())
        for tick in player.play(seconds, rounds):
            if file:
                file.write(json_lines(match.records()))
            if tick % settings.tick_rate == 0:
                progress(
                    f"{match.time:.0f} s played",
                    match.time / (seconds or settings.deathmatch_time * (rounds or 1)),
                )
    played = time.perf_counter() - loaded
    result = match.result()
    if as_json:
        timing = {"load": loaded - began, "play": played, "systems": match.world.schedule.timings()}
        print_json(result | {"timing": timing})
    else:
        say(describe_result(result))


def describe_result(result: dict[str, Any]) -> str:
    kills = ", ".join(f"{team} {totals['kills']}" for team, totals in result["teams"].items())
    lines = [f"Kills: {kills}. {counted(result['shots'], 'shot')} in {result['seconds']:g} s."]
    for number, played in enumerate(result["rounds"], 1):
        winner = f"{played['winner']} wins" if played["winner"] else "a draw"
        lines.append(f"Round {number}: {winner} ({played['reason']}).")
    return "\n".join(lines)
