"""What the level's shape gives, whoever plays it: timing and sightlines."""

import numpy as np

from defilade.tools.playtest.layout import Layout, exposure
from defilade.tools.playtest.report.maps import ramp
from defilade.tools.playtest.report.marks import Atlas, Marks, chip
from defilade.tools.playtest.report.markup import Html, beside, joined, note, table, tag
from defilade.tools.playtest.report.sections import located

_MOST_CHOKES = 10  # on the map; the rest are folded away
_MOST_FRONTS = 8
_MOST_DESTINATIONS = 6
_EXPOSURE = np.array([(255, 250, 215), (247, 200, 100), (222, 110, 80), (140, 45, 110), (60, 20, 90)])


def timing(layout: Layout, atlas: Atlas) -> Html:
    places = [each.position for each in layout.arrivals[:_MOST_CHOKES]]
    places += [each.position for each in layout.fronts[:_MOST_FRONTS]]
    figures = [_timing_map(layout, marks) for marks in atlas.showing(places)]
    explanation = note(
        f"Seconds by the shortest path at {layout.level.settings.body.run_speed:g} m/s, unopposed.",
        not layout.sites and " The level has no sites; mark them with Empties such as site_A.",
    )
    tables = [_travel(layout), _fronts(layout), _chokes(layout)]
    return joined([tag("h2", "Timing"), explanation, beside(figures, tables)])


def sightlines(layout: Layout, atlas: Atlas) -> Html:
    lines, seen_by, figures = layout.sightlines, exposure(layout.level), []
    most = max(float(seen_by[layout.level.tactical.usable].max()), 1.0)
    for marks in atlas.by_floor():
        for number, line in enumerate(lines, 1):
            for kind in ("halo", "sight"):
                marks.lines([(line.start, line.end)], kind)
            start, end = (line.start, line.end)[:: 1 if marks.plan.holds(line.start) else -1]
            x, y, _ = np.add(start, np.subtract(end, start) * 0.3).tolist()
            marks.badge((x, y, start[2]), f"S{number}", "sight", f"{line.length:.0f} m")
        legend = [tag("span", "0", tag("i", class_="ramp"), f"{most:,.0f} m²")]
        colours, caption = (
            ramp(marks.plan.by_cell(seen_by / most), _EXPOSURE),
            "How much ground sees each place.",
        )
        figures.append(marks.figure("Exposure and sightlines", caption, legend, colours, 1))
    rows = [
        [
            [chip(f"S{number}", "sight"), line.lane],
            f"{line.length:.0f}\u00a0m",
            *map(located, line.between, (line.start, line.end)),
        ]
        for number, line in enumerate(lines, 1)
    ]
    parts = [
        table(["Lane", "Length", "From", "To"], rows),
        note("Eye to eye, and only the longest in each lane."),
    ]
    return joined(
        [
            tag("h2", "Longest sightlines"),
            tag("div", figures[0], tag("div", parts), figures[1:], class_="maps"),
        ]
    )


def _timing_map(layout: Layout, marks: Marks) -> Html:
    fronts = layout.fronts[:_MOST_FRONTS]
    marks.lines([front.line * (1 + (len(front.line) == 1)) for front in layout.fronts], "front")
    for number, arrival in enumerate(layout.arrivals[:_MOST_CHOKES], 1):
        first, _ = _first(arrival.seconds)
        style = marks.team(first) if first else ""
        marks.badge(arrival.position, f"C{number}", "team" if first else "minor", arrival.name, style)
    for front in fronts:
        marks.keep_clear(front.line or [front.position], 4)
        if marks.plan.holds(front.position):
            marks.label(front.position, f"{front.seconds:.1f} s", "figure", aside=True)
    caption = "The teams can first meet on the purple line. A choke has the colour of whoever is there first."
    return marks.figure("Meeting line and chokes", caption)


def _travel(layout: Layout) -> Html | None:
    if not layout.travel:
        return None
    seconds = {(each.start, each.end): _seconds(each.seconds) for each in layout.travel}
    names = {base.name: base.name for base in layout.bases} | {s.name: f"Site {s.name}" for s in layout.sites}
    ends = [place.name for place in layout.sites]
    ends += [base.name for base in layout.bases[: max(_MOST_DESTINATIONS - len(ends), 0)]]
    rows = [[name, *(seconds.get((start, end), "") for end in ends)] for start, name in names.items()]
    heading = "Spawns, and rotations between sites" if len(layout.sites) > 1 else "From spawns"
    return joined([tag("h4", heading), table(["From, to", *(names[end] for end in ends)], rows)])


def _fronts(layout: Layout) -> Html | None:
    rows = [
        [located(front.region, front.position), " and ".join(front.teams), _seconds(front.seconds)]
        for front in layout.fronts[:_MOST_FRONTS]
    ]
    return (
        joined([tag("h4", "Where they can first meet"), table(["In", "Who", "After"], rows)])
        if rows
        else None
    )


def _chokes(layout: Layout) -> Html | None:
    rows = []
    for number, arrival in enumerate(layout.arrivals, 1):
        first, lead = _first(arrival.seconds)
        name = [tag("b", f"C{number} "), arrival.name] if number <= _MOST_CHOKES else arrival.name
        rows.append([name, *map(_seconds, arrival.seconds.values()), f"{first} {lead}" if first else lead])
    if not rows:
        return None
    headings, rest = ["Choke", *(team.title() for team in layout.starts), "First"], rows[_MOST_CHOKES:]
    return joined(
        [
            tag("h4", "Arrival at each choke, the closest races first"),
            table(headings, rows[:_MOST_CHOKES]),
            bool(rest) and tag("details", tag("summary", f"{len(rest)} more"), table(headings, rest)),
        ]
    )


def _first(seconds: dict[str, float | None]) -> tuple[str, str]:
    """The team that is there first, if one is, and by how much."""
    times = sorted((round(time, 1), team) for team, time in seconds.items() if time is not None)
    if len(times) < 2:
        return (times[0][1], "alone") if times else ("", "nobody")
    lead = round(times[1][0] - times[0][0], 1)
    return (times[0][1], f"by\u00a0{_seconds(lead)}") if lead else ("", "a tie")


def _seconds(seconds: float | None) -> str:
    return "no way" if seconds is None else f"{seconds:.1f}\u00a0s"
