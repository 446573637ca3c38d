import re
from pathlib import Path

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import Settings
from defilade.tools.playtest import Results, Variant
from defilade.tools.playtest.comparing import compare_findings, labels, matches_needed, paired_p_value
from defilade.tools.playtest.level_changes import changed_objects
from defilade.tools.playtest.likeness import LIKENESS, trust
from defilade.tools.playtest.report import console_summary, report_html, report_markdown


def hall(screen=None):
    sketch = Sketch().floor(12, 30).marker("spawn_red", (0, -13)).marker("spawn_blue", (0, 13))
    if screen:
        sketch.box(screen, (-2, -2), (8, 0.5, 3)).box("Other screen", (2, 2), (8, 0.5, 3))
    return sketch


def unplayed(variant):
    return Results(variant, True, {}, [])


def test_it_tells_how_each_object_changed(variant):
    def level(x, height, renamed, only, spawn):
        sketch = Sketch().floor(20, 20).box("Crate", (x, 0), (1, 1, 1)).box("Wall", (5, 5), (3, 1, height))
        sketch.box(renamed, (-5, 5), (1, 1, 1)).box(only, (-5, x - 5), (1, 1, 1))
        return variant(sketch.marker("spawn_red", (spawn, -8))).level.imported

    before, after = level(0, 1, "Old name", "Gone", 0), level(2, 3, "New name", "Come", 3)
    assert {each.path: str(each) for each in changed_objects(before, after)} == {
        "Crate": "moved 2 m", "Wall": "reshaped", "Gone": "removed", "Come": "added",
        "spawn_red": "moved 3 m",
    }  # fmt: skip
    assert not changed_objects(before, before)


def test_a_comparison_shows_the_finding_that_went_under_the_files_names(variant):
    first, second = (
        unplayed(variant(hall(), name="open.glb")),
        unplayed(variant(hall("Screen"), name="shut.glb")),
    )
    assert [finding.kind for finding in compare_findings(first, second)["went"]] == ["spawn_sightline"]
    assert [finding.kind for finding in compare_findings(second, first)["came"]] == ["spawn_sightline"]
    assert compare_findings(first, first) == {"went": [], "came": [], "stayed": first.findings}
    page = report_html([first, second])
    assert "Went: spawn sightline" in page and "from open.glb to shut.glb" in page
    assert page.count("<title>Screen: added</title>") > 1
    said = console_summary([first, second])
    assert said.splitlines()[3].endswith("--look-at 0,-13,0 --look-at 0,13,0 --overlay findings")
    assert (
        said.splitlines()[1].startswith("  1. Red and blue can shoot")
        and "From open.glb to shut.glb:" in said
    )


def test_a_wing_that_was_removed_is_still_on_the_map(variant):
    old = unplayed(variant(Sketch().floor(12, 12).floor(30, 4, (21, 0), "Wing"), name="old.glb"))
    page = report_html([old, unplayed(variant(Sketch().floor(12, 12), name="new.glb"))])
    width = int(re.search(r'viewBox="0 0 (\d+)', page)[1])
    outline = re.search(r'points="([^"]+)" class="before"', page)[1]
    assert all(0 <= int(corner.split(",")[0]) <= width for corner in outline.split())


def test_two_files_of_one_name_go_by_their_folders(tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
    levels = [load_level(hall().save(tmp_path / folder / "hall.glb")) for folder in ("old", "new")]
    old, new = (unplayed(Variant(level, Settings())) for level in levels)
    assert labels([old, new]) == ["old/hall.glb", "new/hall.glb"]
    assert labels([old, old]) == ["hall.glb", "hall.glb (second)"]


def test_as_many_matches_as_it_asks_for_do_settle_a_change():
    random = np.random.default_rng(0)
    seen = random.normal(0, 1, 10)
    needed = matches_needed((seen - seen.mean()) / seen.std(ddof=1) + 0.5, 10, 1)
    assert needed == 34  # as tables of the paired t-test give
    assert sum(paired_p_value(random.normal(0.5, 1, needed)) < 0.05 for _ in range(20)) >= 13
    assert matches_needed(np.array([1.0, -1.0]), 2, 1) is None


def test_names_stay_text_in_markdown(variant):
    name = "<img src=x> [a](http:b) *c* `d` | @all #1 www.x.org :tada:"
    odd = unplayed(variant(hall(name), name="``` x.glb"))
    text = report_markdown([odd, unplayed(variant(hall(), name="_b_ ````.glb"))])
    prose, fences = re.subn(r"(?ms)^   (`{5})sh\n.*?\n   \1$", "", text)
    prose = re.sub(r"(?m)^#+ |\*\*[\w ]+\.\*\*|&#8288;", "\u2060", prose)
    assert fences == 1 and "img src=x" in prose
    assert not re.search(r"[<\[*`_#]|@\w|www\.|:\w", re.sub(r"\\.", "", prose))


@pytest.mark.parametrize(
    ("values", "said", "unsaid"),
    [
        ({"mode": "bomb", "seed": 4, "bomb.site": "A"}, "of 27 measures", "never"),
        ({"mode": "retake", "rules": "competitive"}, "of 14 measures", "never"),
        ({"mode": "retake"}, "never been compared", "measures"),
        ({"rules": "competitive"}, "never been compared", "measures"),
        ({"mode": "bomb", "red.difficulty": "hard"}, "changes red.difficulty", "arcade"),
    ],
)
def test_it_claims_likeness_to_people_only_where_that_was_measured(values, said, unsaid):
    told = trust(Settings().with_values(values))
    assert said in told and unsaid not in told


def test_the_manual_gives_the_same_figures():
    manual = (Path(__file__).parents[3] / "docs" / "performance.md").read_text(encoding="utf-8")
    for likeness in LIKENESS.values():
        counts = [f"{within} of {likeness.measures}" for within in likeness.within]
        for row in (counts, *likeness.differences):
            assert f"| {' | '.join(row)} |" in manual
