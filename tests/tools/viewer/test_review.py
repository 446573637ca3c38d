"""Findings and heat maps in the viewer."""

import json

import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.level import load_level
from defilade.systems import Match, Settings
from defilade.systems.recording import Timeline
from defilade.tools.playtest import Results, Variant
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.saved import read_playtest
from defilade.tools.viewer.app import Viewer


@pytest.fixture(scope="module")
def results(yard_file):
    level, settings = load_level(yard_file), Settings().with_values({"red.bots": 2, "blue.bots": 2})
    return Results(Variant(level, settings, 3), True, {0: observe(Match(level, settings), 3, None)}, [])


def test_a_saved_playtest_reads_back_however_the_shell_wrote_it(results, tmp_path):
    path = tmp_path / "playtest.json"
    path.write_text(
        json.dumps(results.to_json() | {"level": "old.glb", "against": results.to_json()}), "utf-16"
    )
    saved = read_playtest(path, "yard.glb")
    assert saved.level == "yard.glb" and read_playtest(path, "other.glb").level == "old.glb"
    assert [(f.kind, f.position, f.line) for f in saved.findings] == [
        (f.kind, f.position, f.line) for f in results.findings
    ]
    assert saved.heat["presence"][:, 3].sum() == pytest.approx(4 * 3, abs=1)  # bots, for so many seconds
    assert saved.heat["contacts"][:, 3].sum() == 2


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": 2}, "Upgrade"),
        ({"heat": {"presence": [[1, 2]]}}, "does not hold"),
        ({"findings": None}, "does not hold"),
        ({"findings": [{"kind": "x"}]}, "does not hold"),
    ],
)
def test_another_file_is_refused_by_name(results, tmp_path, change, said):
    (tmp_path / "odd.json").write_text(json.dumps(results.to_json() | change))
    with pytest.raises(InputError, match=f"odd.json: .*{said}"):
        read_playtest(tmp_path / "odd.json", "yard.glb")


def test_findings_need_no_file_and_heat_maps_come_with_one(results, tmp_path):
    (tmp_path / "playtest.json").write_text(json.dumps(results.to_json()))
    with Viewer(Timeline.live(Match(results.variant.level)), size=(480, 320), visible=False) as viewer:
        session = viewer.session

        def shows(name):
            """Away from the legend, which is on the left."""
            session.overlays = {name}
            return np.abs(viewer.pixels()[:, 180:].astype(int) - plain).max(axis=2).astype(bool).sum() > 40

        plain = viewer.pixels()[:, 180:]
        assert shows("findings") and shows("timing") and not shows("heat_presence")
        title = session.review.label(1)
        session.open_playtest(read_playtest(tmp_path / "playtest.json", "yard.glb"))
        assert shows("heat_presence") and shows("findings") and not session.notices.error
        finding = session.review.findings[0]
        assert (title, session.review.label(1)) == (finding.title, f"1. {finding.title}")
        session.go_to_problem(finding)
        assert session.match.tree.node(session.selected).name == finding.node
