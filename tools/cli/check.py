"""`defilade check`: what a level holds, and what is wrong with it."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from defilade.engine.errors import DefiladeError, InputError, Problem, UnplayableLevel
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, progress_bar, say, warn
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
    build_settings,
)

if TYPE_CHECKING:
    from defilade.engine.level.checks import LevelReport
    from defilade.systems import Settings
    from defilade.tools.playtest.findings import Finding


def check(
    level: LevelArgument,
    scale: ScaleOption = 1.0,
    mode: ModeOption = None,
    bots: BotsOption = None,
    seed: SeedOption = None,
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    plugins: PluginOption = None,
    as_json: JsonOption = False,
    explore: Annotated[
        bool, typer.Option(help="Explore the level as the player, and compare that with where bots can go.")
    ] = True,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 1 on any warning or finding too.")
    ] = False,
) -> None:
    """Import and bake a level, then report what it holds and what is wrong."""
    began = time.perf_counter()
    try:
        with redirect_stdout(sys.stderr):  # what a user's own code prints must not spoil the report
            settings = build_settings(settings_file, assignments, mode, bots, seed, plugins)
            report = _report(level, settings, scale, explore)
            findings = _findings(report, settings)
    except InputError as error:
        if as_json:
            print_json({"cover_spots": 0, "findings": [], "problems": [asdict(Problem("error", str(error)))]})
        raise
    errors = [problem for problem in report.problems if problem.severity == "error"]
    if as_json:
        told = report.as_json() | {"findings": [finding.as_json() for finding in findings]}
        print_json(told | {"timing": {"check": time.perf_counter() - began}})
    else:
        warned = {problem.message for problem in report.problems}
        say(describe_report(report, [finding for finding in findings if str(finding) not in warned]))
    warn(errors)
    if errors or (strict and (report.problems or findings)):
        raise typer.Exit(UnplayableLevel.exit_status)


def _report(name: str, settings: "Settings", scale: float, explore: bool) -> "LevelReport":
    """The level's own problems, and those of setting up a match on it."""
    from defilade.engine.level.checks import check_level
    from defilade.levels import find_level
    from defilade.systems import Match

    with progress_bar() as progress:
        report = check_level(
            find_level(name), settings.for_level(), scale, progress=progress, explore=explore
        )
    if report.level is None:
        return report
    try:
        problems = (*report.problems, *Match(report.level, settings).problems)
    except DefiladeError as error:
        problems = (Problem("error", str(error)), *report.problems)
    if any(kind.model for kind in settings.kinds.values()):
        from defilade.tools.viewer.characters.cast import model_problems

        problems += tuple(model_problems(settings, report.imported.sources))
    errors_first = sorted(dict.fromkeys(problems), key=lambda problem: problem.severity != "error")
    return replace(report, problems=tuple(errors_first))


def _findings(report: "LevelReport", settings: "Settings") -> list["Finding"]:
    """How a level plays is not judged while an error stops it being played."""
    from defilade.tools.playtest.findings import level_findings
    from defilade.tools.playtest.layout import Layout

    if report.level is None or any(problem.severity == "error" for problem in report.problems):
        return []
    return level_findings(Layout(report.level, settings), report.player_only)


def describe_report(report: "LevelReport", findings: Sequence["Finding"] = ()) -> str:
    """What was found, and the warnings. Errors go to standard error, as every command's do."""
    geometry, imported = report.geometry, report.imported
    size = " x ".join(f"{high - low:,.1f}" for low, high in zip(geometry.min, geometry.max, strict=True))
    markers = Counter(f"{m.team or ''} {m.kind}".strip().replace("_", " ") for m in imported.markers)
    rows = {
        "Geometry": f"{counted(geometry.triangles, 'triangle')}, {size} m",
        "Markers": ", ".join(f"{count} {kind}" for kind, count in markers.items()) or "none",
    }
    if level := report.level:
        rows["Play area"] = f"{report.play_area:,.0f} m², with {counted(len(level.navmesh.links), 'link')}"
        rows["Cover"] = counted(report.cover_spots, "spot")
        rows["Props"] = f"{len(level.props):,} breakable or movable"
    if (coverage := report.coverage) and coverage.player:
        rows["Reach"] = f"bots reach {coverage.share:.1%} of the player's {coverage.player:,.0f} m²"
        if not coverage.finished:
            rows["Reach"] += ", as far as it was explored before the work limit"
    lines = [imported.name, *(f"  {title:<10} {text}" for title, text in rows.items())]
    lines += [f"warning: {problem.message}" for problem in report.problems if problem.severity == "warning"]
    lines += [f"finding: {finding}" for finding in findings]
    return "\n".join(lines if report.problems or findings else [*lines, "No problems found."])
