"""Puts the report together."""

from collections.abc import Sequence
from importlib import resources

from defilade.tools.playtest.comparing import labels
from defilade.tools.playtest.report import fights, maps, opening, sections, shape, sites, versions, wording
from defilade.tools.playtest.report.marks import Atlas
from defilade.tools.playtest.report.markup import Html, joined, tag
from defilade.tools.playtest.results import Results

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_html(results: Sequence[Results], breaches: Sequence[str] = ()) -> str:
    """The report on one variant, or on two that were played on the same seeds."""
    names, title = labels(list(results)), wording.title(list(results))
    corners = [corner for each in results for corner in each.variant.level.bounds]  # so that what went shows
    atlases = [Atlas(each.layout, corners) for each in results]
    body: list[object] = [tag("h1", title)]
    if breaches:
        listed = tag("ul", [tag("li", breach) for breach in breaches])
        body.append(tag("div", tag("b", "Thresholds were not met"), listed, class_="alarm"))
    if len(results) == 2:
        body.append(versions.what_changed(results[0], results[1], names, atlases[1]))
    for name, each, atlas in zip(names, results, atlases, strict=True):
        heading, parts = len(results) > 1 and tag("h1", name, class_="variant"), _variant(each, atlas)
        if atlas is not atlases[-1] and not each.failures:  # the later is the one to work on
            parts = tag("details", tag("summary", "Show its own report"), parts)
        body.append(tag("section", heading, parts))
    style = Html(resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}{tag('style', style)}</head>{tag('body', tag('main', body))}</html>\n"
    )


def _variant(results: Results, atlas: Atlas) -> Html:
    return joined(
        [
            tag("p", wording.conditions(results), class_="conditions"),
            sections.failures(results),
            opening.findings(results, atlas),
            opening.how_far_to_trust(results),
            sections.win_rates(results),
            sites.why_sites_hold(results, atlas),
            fights.kills(results, atlas),
            fights.grenades(results, atlas),
            shape.timing(results.layout, atlas),
            shape.sightlines(results.layout, atlas),
            maps.floor_by_floor(results, atlas),
            sections.cover(results),
            sections.stuck(results),
        ]
    )
