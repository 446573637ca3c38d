import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from defilade.systems import Match
from defilade.tools.playtest import Failure, Results, Thresholds
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.report import report_html

HOSTILE = "\"'><img src=x onerror=document.title=1><script>document.write(1)"
OFFLINE = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def results(variant, yard):
    sketch = yard().box(f"Crate {HOSTILE}", (4, 0), (2, 2, 1.2)).marker(f"site_{HOSTILE}", (-4, 0))
    made = variant(sketch.marker(f"region_{HOSTILE}", (0, 0), size=(16, 24, 4)), seconds=5)
    seen = observe(Match(made.level, made.settings), made.seconds, None)
    seen.rounds = [
        {"winner": "red", "reason": HOSTILE, "site": site, "seconds": 5} for site in ("A", HOSTILE)
    ]
    seen.stuck = [{"bot": HOSTILE, "time": 1.0, "position": [0, 3, 0], "goal": [0, 9, 0]}]
    return Results(made, True, {1: seen}, [Failure(2, HOSTILE, HOSTILE)])


def test_it_has_every_part_and_names_stay_text(results):
    page = Page(report_html([results], Thresholds(max_win_rate=0.65, max_stuck=0).breaches(results)))
    for part in (
        "not about human balance", "Red won 100.0% of 2 rounds", "Site A", "Presence", "First contact",
        "Kills", "Deaths", "never used", "Exposure", "Longest sightlines", "blue spawn", "Heading for",
        "Seed 2:", f"Crate {HOSTILE}",
    ):  # fmt: skip
        assert part in page.text
    assert page.tags.isdisjoint({"img", "script", "link", "iframe", "a"})
    assert not [name for name, _ in page.attributes if name.startswith("on") or name == "src"]
    assert all(value.startswith("data:image/png") for name, value in page.attributes if name == "href")


def test_a_report_of_nothing_but_failures(results):
    empty = Results(results.variant, False, {}, results.failures)
    html = report_html([empty, empty])
    assert "1 of 1 match failed" in html and not re.search(r"\bnan\b", re.sub(r"base64,[^\"]*", "", html))


def test_a_browser_draws_it(results, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("there is no Chromium on the PATH")
    page, picture = tmp_path / "report.html", tmp_path / "report.png"
    only_presence = "<style>section > :not(:has([aria-label=Presence])) { display: none !important }</style>"
    page.write_text(report_html([results]) + only_presence, encoding="utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [
        f"--user-data-dir={tmp_path / 'profile'}",
        "--window-size=1200,1700",
        f"--screenshot={picture}",
    ]
    command = [browser, *OFFLINE.split(), *as_root, *options, "--dump-dom", page.as_uri()]
    built = Page(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode())
    assert built.tags.isdisjoint({"img", "script"}) and "Playtest of yard.glb" in built.text

    pixels = np.asarray(Image.open(picture).convert("RGB"), int)[:750, :600]  # the map of presence
    heights = [np.nonzero(abs(pixels - side).max(axis=2) < 25)[0] for side in ((237, 84, 33), (33, 143, 245))]
    assert min(map(len, heights)) > 200 and np.median(heights[0]) > np.median(heights[1]) + 200
