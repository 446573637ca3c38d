"""`defilade playtest`: many matches, and a report."""

import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.engine.parsing import ParseError, decimal
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, say, warn
from defilade.tools.cli.files import note_named_files
from defilade.tools.cli.options import (
    BotsOption,
    FirstSeedOption,
    JsonOption,
    LevelArgument,
    MatchesOption,
    ModeOption,
    PluginOption,
    RoundsOption,
    ScaleOption,
    SecondsOption,
    SetOption,
    SettingsOption,
    StartsOption,
    WorkersOption,
    bake_level,
    build_settings,
    check_seconds,
    parse_assignments,
    read_level,
)

if TYPE_CHECKING:
    from defilade.systems import Settings
    from defilade.tools.playtest import Results, Thresholds

_COMPARING, _THRESHOLDS = "Comparing", "Thresholds: exit with status 1 if one is not met"
_MOST_FAILURES_SAID = 10
_JUDGING = "Looking for findings"


def _share(text: str) -> float:
    try:
        number = decimal(text.strip().removesuffix("%"))
    except ParseError:
        number = math.nan
    share = number / 100 if "%" in text or number > 1 else number
    if not 0 <= share <= 1:
        raise typer.BadParameter(f'"{text}" is not a share. Write it as 0.65 or 65%.')
    return share


def _limit(help: str, **options: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=_THRESHOLDS, **options)


def playtest(
    level: LevelArgument,
    matches: MatchesOption = 100,
    workers: WorkersOption = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on a Dask scheduler.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write the report.")] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="OUT.md", help="Write a short summary, for a pull request.")
    ] = None,
    seconds: SecondsOption = None,
    rounds: RoundsOption = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Wall-clock limit of a match; by default, its length and 60 s."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not resume an interrupted run.")] = False,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: FirstSeedOption = None,
    scale: ScaleOption = 1.0,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    plugins: PluginOption = None,
    starts: StartsOption = None,
    as_json: JsonOption = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="Another version of the level.", rich_help_panel=_COMPARING),
    ] = None,
    against_set: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Another setting or brain.", rich_help_panel=_COMPARING),
    ] = None,
    max_win_rate: Annotated[float | None, _limit("For any team.", parser=_share, metavar="65%")] = None,
    max_stuck: Annotated[int | None, _limit("Stuck bots in all the matches; 0 for none.", min=0)] = None,
    min_cover_used: Annotated[float | None, _limit("Of the spots.", parser=_share, metavar="30%")] = None,
    min_first_contact: Annotated[float | None, _limit("The median.", min=0, metavar="SECONDS")] = None,
) -> None:
    """Play many matches on all cores, and report what they show about the level."""
    from defilade.systems.modes.starts import start_problems
    from defilade.tools.playtest import Thresholds, Variant
    from defilade.tools.playtest import playtest as play
    from defilade.tools.playtest.report import console_summary

    check_seconds(seconds)
    thresholds = Thresholds(max_win_rate, max_stuck, min_cover_used, min_first_contact)
    began = time.perf_counter()
    with redirect_stdout(sys.stderr):  # for what a user's own code prints
        settings = build_settings(settings_file, assignments, mode, bots, seed, plugins, starts)
        starts_file = str(starts or _starts_file(assignments))
        theirs = _rival_settings(settings, against_set)
        is_rebaked = theirs.for_level() != settings.for_level()
        scenes = [read_level(level, settings, scale)]  # both are read before either takes long to bake
        scenes += [read_level(against, theirs, scale)] if against else scenes * is_rebaked
        levels = [bake_level(*each) for each in zip(scenes, (settings, theirs), strict=False)]
        named = [("--mode", mode), ("--bots", bots), ("--starts", starts)]
        named += [("--plugin", plugin) for plugin in plugins or ()]
        options = _as_given(settings_file, named, assignments)
        variants = [Variant(levels[0], settings, seconds, rounds, starts_file, options)]
        warn(start_problems(levels[0], settings))
        if against or against_set:
            starts_file = starts_file if theirs.starts == settings.starts else _starts_file(against_set)
            # These three are not simply laid over the others, so the same words would give other settings.
            is_plain = all(
                getattr(theirs, key) == getattr(settings, key) for key in ("mode", "rules", "starts")
            )
            options = _as_given(settings_file, named, [*(assignments or ()), *(against_set or ())]) * is_plain
            variants.append(Variant(levels[-1], theirs, seconds, rounds, starts_file, options))
        seeds, finish = range(settings.seed, settings.seed + matches), _reporter(report, markdown, thresholds)
        with _counter() as progress:
            results = play(
                variants,
                seeds,
                workers=workers,
                cluster=cluster,
                resume=not fresh,
                timeout=timeout,
                explore=True,
                progress=progress,
                finish=finish,
            )
    breaches = _labelled(results, thresholds.breaches)
    if as_json:
        print_json(_as_json(results, breaches) | {"timing": {"total": time.perf_counter() - began}})
    else:
        say(console_summary(results))
        say(f"The report is {report}." if report else "For maps, add --report OUT.html.")
    failures = _labelled(results, lambda each: [f"Seed {f.seed} failed: {f.error}" for f in each.failures])
    if len(failures) > _MOST_FAILURES_SAID:
        failures[_MOST_FAILURES_SAID:] = [f"And {len(failures) - _MOST_FAILURES_SAID} more failed."]
    if failures or breaches:
        say("\n".join([*failures, *breaches]), error=True)
        raise typer.Exit(1)


def _rival_settings(first: "Settings", assignments: list[str] | None) -> "Settings":
    settings = first.with_values(parse_assignments(assignments), "--against-set")
    note_named_files(settings)
    if settings.seed != first.seed:
        raise InputError("--against-set cannot change the seed: both are played on the same ones.")
    return settings


def _as_given(
    file: Path | None, named: Sequence[tuple[str, object]], assignments: list[str] | None
) -> tuple[str, ...]:
    """The options that made the settings, less the seed; or none, if there is no settings file."""
    others = [each for each in assignments or () if each.partition("=")[0].strip().casefold() != "seed"]
    pairs = [("--settings", file), *named, *(("--set", each) for each in others)]
    return tuple(str(word) for pair in pairs if file and pair[1] is not None for word in pair)


def _starts_file(assignments: list[str] | None) -> str:
    value = parse_assignments(assignments).get("starts", "")
    return str(Path(value).expanduser()) if value and value[0] not in "{[" else ""


def _reporter(
    page: Path | None, markdown: Path | None, thresholds: "Thresholds"
) -> Callable[[list["Results"]], None]:
    from defilade.tools.playtest.report import report_html, report_markdown

    def write(results: list["Results"]) -> None:
        for path, render in ((page, report_html), (markdown, report_markdown)):
            if path:
                text = render(results, _labelled(results, thresholds.breaches))
                write_atomically(path, text.encode(errors="replace"))

    return write


@contextmanager
def _counter() -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and elsewhere a line for each tenth."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    counts: list[int] = []

    def show(done: int, total: int) -> None:
        if done and not counts:
            say(f"Resuming: {done} of {counted(total, 'match')} played before.", error=True)
        elif counts and not console.is_terminal and 10 * done // total > 10 * counts[-1] // total:
            say(f"{done} of {counted(total, 'match')} played.", error=True)
        counts[:] = [done]
        bar.update(task, completed=done, total=total)
        if done == total and console.is_terminal:
            bar.update(task, description=_JUDGING)
        elif done == total:
            say(f"{_JUDGING}.", error=True)

    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Playing")
        try:
            yield show
        except KeyboardInterrupt:
            say("Interrupted. The same command carries on from here.", error=True)
            raise


def _labelled(results: list["Results"], lines: Callable[["Results"], list[str]]) -> list[str]:
    from defilade.tools.playtest.comparing import labels

    prefixes = [f"{name}: " for name in labels(results)] if len(results) > 1 else [""]
    return [prefix + line for prefix, each in zip(prefixes, results, strict=True) for line in lines(each)]


def _as_json(results: list["Results"], breaches: list[str]) -> dict[str, Any]:
    from defilade.tools.playtest.comparing import compare, compare_findings, labels
    from defilade.tools.playtest.level_changes import changed_objects

    first, *others = results
    told = first.to_json() | {"breaches": breaches}
    for other in others:
        told |= {"against": other.to_json(), "changes": list(map(dataclasses.asdict, compare(first, other)))}
        objects = changed_objects(first.variant.level.imported, other.variant.level.imported)
        told["versions"] = labels(results)
        told["changed_objects"] = [{"node": each.path, "how": each.how} for each in objects]
        for fate, findings in compare_findings(first, other).items():
            told[f"findings_that_{fate}"] = [finding.as_json() for finding in findings]
    return told
