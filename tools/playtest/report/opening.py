"""What the report opens with: the findings, and how far to trust them."""

from defilade.systems import Settings
from defilade.tools.playtest.examples import finding_command
from defilade.tools.playtest.findings import Finding
from defilade.tools.playtest.findings.finding import GRADES
from defilade.tools.playtest.likeness import likeness_under, trust
from defilade.tools.playtest.report.marks import Atlas, Marks, chip, key
from defilade.tools.playtest.report.markup import Html, beside, command, joined, note, table, tag
from defilade.tools.playtest.report.wording import nothing_found, precision, unexplored
from defilade.tools.playtest.results import Results

_MAP_KEY = "Maps have +Y up. Pale ground is walkable, diamonds are spawns, and black discs are sites."


def findings(results: Results, atlas: Atlas) -> Html:
    found, heading = results.findings, tag("h2", "What to change, worst first")
    if not found:
        return joined([heading, tag("p", nothing_found(results)), note(_MAP_KEY)])
    figures, grades = [], {finding.grade for finding in found}
    for marks in atlas.showing([finding.position for finding in found]):
        for number, finding in enumerate(found, 1):
            draw_finding(marks, finding, number, finding.grade)
        legend = [key(name, name) for name in GRADES if name in grades]
        figures.append(marks.figure("Findings", _MAP_KEY, legend))
    items = [
        tag(
            "li",
            tag("h4", chip(number, finding.grade), finding.title, tag("small", f" {finding.grade}")),
            tag("p", finding.message),
            tag("p", tag("b", "Try: "), finding.cure),
            note(
                "At {:.1f}, {:.1f}, {:.1f}".format(*finding.position),
                finding.node and [", next to ", tag("b", finding.node)],
                ". To see it:",
            ),
            command(finding_command(results.variant, finding)),
        )
        for number, finding in enumerate(found, 1)
    ]
    how = note(
        "Run a command in the folder that the playtest was run in. It plays that very match up to the "
        "moment, and opens the viewer paused, looking at the place."
    )
    return joined([heading, beside(figures, [tag("ol", items, class_="items"), how])])


def draw_finding(marks: Marks, finding: Finding, number: object, kind: str) -> None:
    spacing = marks.plan.level.tactical.cell_size * marks.plan.scale
    marks.dots(finding.area, f"area {kind}", max(1.5 * spacing, 4))
    marks.lines([finding.line], f"bold {kind}")
    marks.badge(finding.position, number, kind, finding.message)


def how_far_to_trust(results: Results) -> Html:
    points = [
        [
            tag("b", "Measured from the level: "),
            "sightlines, entrances and timing. No bot's play is in them. ",
            unexplored(results),
        ],
        [tag("b", "Played by bots: "), "wins, routes, holds, kills and unused lanes. ", precision(results)],
        [tag("b", "How like people the bots are: "), trust(results.variant.settings)],
        [
            tag("b", "Never compared with people: "),
            "who wins, which routes and holds are chosen, and where grenades land, on any level. Bots' "
            "results are evidence about a layout, not about human balance. Use them to decide where to "
            "look, then test with players.",
        ],
    ]
    listed = tag("ul", [tag("li", point) for point in points])
    return joined(
        [
            tag("h2", "How far to trust this"),
            tag("div", listed, _differences(results.variant.settings), class_="caveat"),
        ]
    )


def _differences(settings: Settings) -> Html | None:
    likeness = likeness_under(settings)
    return table(["Where bots differ", "Bots", "People"], likeness.differences) if likeness else None
