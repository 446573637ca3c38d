"""The manual's Python runs as it stands, and its links lead somewhere."""

import re
import sys
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(.*)\n([\s\S]*?)^ *```", re.M)
LINK = re.compile(r"""\]\(<?([^)\s>]+)|<(?:img|a) [^>]*(?:src|href)="([^"]+)""")


def program(page):
    """The page's Python blocks, on the lines where they stand, so that a traceback points into the page."""
    text = page.read_text(encoding="utf-8")
    lines = [""] * (text.count("\n") + 1)
    for block in FENCE.finditer(text):
        if block[2].strip() == "python":
            for number, line in enumerate(block[3].splitlines(), text.count("\n", 0, block.start(3))):
                lines[number] = line.removeprefix(block[1])
    return "\n".join(lines).rstrip()


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)], ids=lambda page: page.name)
def test_a_pages_python_runs(page, pytester, monkeypatch):
    code, name = program(page), f"page_{page.stem.replace('-', '_')}"
    if re.search(r"^def test_", code, re.M):
        file = pytester.path / f"test_{name}.py"
        file.write_text(code, encoding="utf-8")
        assert pytester.runpytest_inprocess(file, "--defilade-seeds=1").ret == pytest.ExitCode.OK
    else:
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        exec(compile(code, str(page), "exec"), vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    broken = []
    for link in map("".join, LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page)))):
        if not re.match(r"\w+:", link):
            file, _, anchor = unquote(link).partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
                broken.append(link)
    assert broken == []
