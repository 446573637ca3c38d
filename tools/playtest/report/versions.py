"""What a comparison opens with: the objects, the findings and the figures that changed."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from defilade.engine.arrays import Floats
from defilade.tools.playtest.comparing import Change, compare, compare_findings
from defilade.tools.playtest.level_changes import ChangedObject, changed_objects
from defilade.tools.playtest.report import maps
from defilade.tools.playtest.report.marks import Atlas, Marks, chip, key
from defilade.tools.playtest.report.markup import Html, beside, joined, note, table, tag
from defilade.tools.playtest.report.opening import draw_finding
from defilade.tools.playtest.report.wording import BY_CHANCE
from defilade.tools.playtest.results import Results

_MOST_LISTED, _MOST_DRAWN = 12, 200  # objects
_MARGIN = 3.0  # pixels round an outline, so that a marker or a thin wall shows
_FATES = {"went": ("Went", "−"), "came": ("Came", "+"), "stayed": ("Stayed", "=")}


def what_changed(first: Results, second: Results, names: Sequence[str], atlas: Atlas) -> Html:
    objects = changed_objects(first.variant.level.imported, second.variant.level.imported)
    fates = compare_findings(first, second)
    found = [
        (fate, f"{_FATES[fate][1]}{number}", finding)
        for fate, own in fates.items()
        for number, finding in enumerate(own, 1)
    ]
    places = [finding.position for *_, finding in found] + [_foot(each) for each in objects[:_MOST_DRAWN]]
    figures = []
    for marks in atlas.showing(places):
        _outline(marks, objects, numbered=True)
        for fate, sign, finding in found:
            draw_finding(marks, finding, sign, fate)
        legend = [key(f"finding that {fate}", fate) for fate, own in fates.items() if own]
        caption = f"On {names[1]}." + " An object is dashed as it was, and solid as it is." * bool(objects)
        figures.append(marks.figure("Changes", caption, legend))
    items = [
        tag(
            "li",
            tag("h4", chip(sign, fate), f"{_FATES[fate][0]}: {each.title.lower()}"),
            tag("p", each.message),
        )
        for fate, sign, each in found
    ]
    listed = tag("ol", items, class_="items") if items else tag("p", "Neither has any findings.")
    heat = maps.change_maps(first, second, names[1], atlas, lambda marks: _outline(marks, objects))
    return joined(
        [
            tag("h2", "What changed", tag("small", f" from {names[0]} to {names[1]}")),
            beside(figures, [listed, bool(items) and note(BY_CHANCE), _objects(objects)]),
            _measures(compare(first, second), names),
            tag("div", heat, class_="maps"),
        ]
    )


def _objects(objects: Sequence[ChangedObject]) -> Html:
    if not objects:
        return note("No object or marker differs.")
    rows = [
        [[chip(f"O{number}", "object"), each.path], str(each)]
        for number, each in enumerate(objects[:_MOST_LISTED], 1)
    ]
    rest = len(objects) - len(rows)
    return joined([table(["Object", "Change"], rows), rest > 0 and note(f"And {rest:,} smaller.")])


def _measures(changes: Sequence[Change], names: Sequence[str]) -> Html:
    rows = [
        [
            change.measure,
            change.before,
            change.after,
            f"{change.difference:+.1f}"
            + ("" if change.margin is None else f"\u00a0±\u00a0{change.margin:.1f}"),
            [
                tag("b" if change.significant else "span", change.verdict.capitalize()),
                tag("small", f" p\u00a0=\u00a0{change.p_value:.2g}"),
            ],
        ]
        for change in changes
    ]
    return joined(
        [
            tag("h3", "In play"),
            table(["Mean of", *names, "Change", "Verdict"], rows, wraps=True),
            note(
                "Both were played on the same seeds, and are compared seed by seed. The margin is a 95% "
                "interval. p comes from a paired permutation test, raised by Holm's method to allow for "
                "the number of measures. The matches that would settle a change are a rough guide: so many "
                "of each would show it four times in five, if it is as large as it looks."
            ),
        ]
    )


def _outline(marks: Marks, objects: Sequence[ChangedObject], numbered: bool = False) -> None:
    for number, each in enumerate(objects[:_MOST_DRAWN], 1):
        for points, kind in ((each.before, "before"), (each.after, "after")):
            if len(points) and points[:, 2].min() < marks.plan.high and points[:, 2].max() >= marks.plan.low:
                padded = marks.plan.pixels(points)[:, None] + _MARGIN * np.array(
                    [(1, 1), (1, -1), (-1, -1), (-1, 1)]
                )
                hull = ConvexHull(padded.reshape(-1, 2))
                corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in hull.points[hull.vertices].tolist())
                marks.add(tag("polygon", tag("title", f"{each.path}: {each}"), points=corners, class_=kind))
        if each.how == "reshaped":  # the outline alone would not show two edits far apart on one mesh
            marks.dots(np.concatenate([each.before, each.after])[:_MOST_DRAWN], "object", 7)
        if numbered and number <= _MOST_LISTED:
            marks.badge(_foot(each), f"O{number}", "object", f"{each.path}: {each}", beside=True)


def _foot(changed: ChangedObject) -> Floats:
    points = changed.after if len(changed.after) else changed.before
    return np.append(points[:, :2].mean(axis=0), points[:, 2].min())
