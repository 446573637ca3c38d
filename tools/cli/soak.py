"""`defilade soak`: hours of matches in every mode, checked on every tick."""

import math
from collections import Counter
from contextlib import closing
from typing import Annotated

import typer

from defilade.engine.cores import usable_cores
from defilade.engine.wording import counted
from defilade.tools.cli.console import print_json, progress_bar, say
from defilade.tools.cli.options import BotsOption, JsonOption, WorkersOption, build_settings, open_level
from defilade.tools.soak.growth import ENOUGH_BOUTS, MOST_GROWTH, growth

_BOUT = 300.0  # simulated seconds


def soak(
    levels: Annotated[
        list[str] | None,
        typer.Argument(help="By default, the shipped levels, the starter mission and generated ones."),
    ] = None,
    hours: Annotated[float, typer.Option(min=0.001, max=10_000, help="Simulated hours.")] = 10.0,
    first: Annotated[int, typer.Option(min=0, help="The first bout's number, which is its seed.")] = 0,
    workers: WorkersOption = None,
    bots: BotsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play every mode for hours while cover is broken and moved. Exits with 1 on any fault."""
    from defilade.levels import shipped_levels
    from defilade.systems.modes.catalogue import MODES
    from defilade.systems.world.spawn_areas import team_sizes
    from defilade.tools.soak.bouts import GENERATED, RULES, plan_bout, play_bouts
    from defilade.tools.soak.coverage import COUNTED
    from defilade.tools.starter.project import MISSION_LEVEL

    sizes = None if bots is None else team_sizes(build_settings(bots=bots))
    levels = levels or [*shipped_levels(), str(MISSION_LEVEL), GENERATED]
    for name in levels:
        if name != GENERATED:
            open_level(name, build_settings())
    count = math.ceil(round(hours * 3600 / _BOUT, 3))
    bouts = [plan_bout(first + number, levels, hours * 3600 / count, sizes) for number in range(count)]
    outcomes, faults = [], []
    with closing(play_bouts(bouts, workers or usable_cores())) as ended, progress_bar() as progress:
        for bout, outcome in ended:
            outcomes.append(outcome)
            progress(f"Bout {bout.number}", len(outcomes) / count)
            for fault in outcome.faults:
                faults.append(f"Bout {bout.number}, {bout.settings['mode']} on {bout.level}, {fault}")
                say(faults[-1], error=True)
    objects, megabytes = growth([o.objects for o in outcomes]), growth([o.megabytes for o in outcomes])
    if count >= ENOUGH_BOUTS and max(objects, megabytes) > MOST_GROWTH:
        faults.append(
            f"Memory is growing: objects by {objects - 1:.0%}, and the peak by {megabytes - 1:.0%}."
        )
        say(faults[-1], error=True)
    played, peak = sum(o.seconds for o in outcomes) / 3600, max(o.megabytes for o in outcomes)
    counts = sum((outcome.exercised for outcome in outcomes), Counter[str]())
    events = {name: counts.pop(name, 0) for name in COUNTED.values()}
    kinds = {name: counts.pop(name, 0) for name in (*MODES, *RULES)} | dict(sorted(counts.items()))
    if as_json:
        memory = {"peak_megabytes": peak, "object_growth": objects, "peak_growth": megabytes}
        exercised = {"bouts": kinds, "events": events}
        print_json(
            {"hours": played, "bouts": count, "faults": faults, "exercised": exercised, "timing": memory}
        )
    else:
        say(f"{played:.2f} hours in {counted(count, 'bout')}: {counted(len(faults), 'fault')}.")
        for title, tally in (("Bouts", kinds), ("Events", events)):
            say(f"{title}: {', '.join(f'{name} {number:,}' for name, number in tally.items())}.")
        say(f"Peak memory {peak:.0f} MB; from the middle third to the last it grew {megabytes - 1:.1%}.")
    raise typer.Exit(1 if faults else 0)
