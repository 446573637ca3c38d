"""`defilade bench`: each figure beside its limit or peer."""

import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from defilade.engine.settings import spelt
from defilade.tools.cli.console import print_json, say
from defilade.tools.cli.options import JsonOption, ScaleOption, build_settings, open_level

if TYPE_CHECKING:
    from defilade.tools.bench.figure import Figure

_NAMES = (
    "By default: tick, 5v5, bomb-tick, meshes, recording, restarts, barrels, rays, paths, visibility, "
    "start, bake, reload, brains and steps. On request: viewer, stalls, workers, crowd-tactics, reach; "
    "and on --level: cover, teamwork, difficulty, assault, retake, bomb, habits, policies."
)


def bench(
    names: Annotated[list[str] | None, typer.Argument(help=_NAMES)] = None,
    levels: Annotated[
        list[str] | None, typer.Option("--level", help="Where tactics are measured; repeatable.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds the tactics are measured over.")] = 20,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny towns: shows only that it all runs.")] = False,
    scale: ScaleOption = 1.0,
    as_json: JsonOption = False,
) -> None:
    """Measure speed, memory and tactics, each beside its limit or peer."""
    figures = []
    for figure in _measure(names, levels, range(1, seeds + 1), quick, scale):
        figures.append(dataclasses.asdict(figure) | {"measure": figure.measure, "holds": figure.holds})
        say(describe(figure), error=as_json)
    if as_json:
        print_json({"timing": {"figures": figures}})


def _measure(
    names: list[str] | None, levels: list[str] | None, seeds: range, quick: bool, scale: float
) -> Iterator["Figure"]:
    from defilade.levels import shipped_levels
    from defilade.tools.bench.suite import ON_REQUEST, SPEED, TACTICS
    from defilade.tools.bench.town import Sizes

    known = (*SPEED, *ON_REQUEST, *TACTICS)
    with tempfile.TemporaryDirectory() as folder:
        sizes = Sizes.of(Path(folder), quick)
        for name in [spelt(known, name, "benchmark") for name in names or SPEED]:
            if name not in TACTICS:
                yield from (SPEED | ON_REQUEST)[name](sizes)
                continue
            for level in levels or shipped_levels():
                yield from TACTICS[name](open_level(level, build_settings(), scale), seeds)


def describe(figure: "Figure") -> str:
    verdict = {True: "ok  ", False: "MISS", None: "    "}[figure.holds]
    text = f"{verdict} {figure.work}: {figure.value:.4g} {figure.unit}"
    if figure.peer:
        text += f", {figure.measure:.2f} × {figure.beside} ({figure.peer:.4g} {figure.unit})"
    limits = (("at least", figure.at_least), ("at most", figure.at_most))
    if target := ", ".join(f"{word} {limit:.4g}" for word, limit in limits if limit is not None):
        text += f"; target {target}"
    return f"{text}\n       {figure.note}" if figure.note else text
