"""What commands print when there is one of a thing, or none."""

import re
from pathlib import Path

import pytest

CLUMSY = re.compile(r"\bNone\b(?! of)|\bnan\b|(?<![\w.,:±-])1 (?!is|has|was|wins|says)[a-z]{2,}s\b")


@pytest.mark.parametrize(
    "command",
    [
        "playtest --matches 1 --seconds 0.1 --report out.html --markdown out.md",
        "playtest --matches 1 --mode retake --max-win-rate 0 --against-set blue.cover=no --report out.html",
        "playtest --matches 1 --set deathmatch_time=0.5 --report out.html --markdown out.md",
        "playtest --matches 1 --plugin failing.py --report out.html --markdown out.md",
        "run --set deathmatch_time=0.1",
        "check --no-explore",
    ],
)
def test_nothing_says_none_or_one_matches(defilade, yard, command):
    Path("failing.py").write_text("plugin = lambda match: match.add_system(lambda world: 1 / 0)")
    status, *said = defilade(*command.split(), yard, "--bots", "1v1")
    said += [re.sub(r"(?s)<pre.*?</pre>|<[^>]*>", " ", path.read_text()) for path in Path().glob("out.*")]
    text = re.sub(" +", " ", "\n".join(said))
    assert status < 2 and not [text[max(0, m.start() - 40) : m.end() + 20] for m in CLUMSY.finditer(text)]
