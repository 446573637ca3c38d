import unicodedata
from dataclasses import dataclass, field
from typing import Literal

import pytest

from defilade.engine import InputError
from defilade.engine.limits import Share
from defilade.engine.settings import flattened, read_toml, with_values
from defilade.engine.toml_text import toml_line


@dataclass(frozen=True)
class Gun:
    rounds: int = 30
    pause: tuple[float, float] = (0.1, 0.2)


@dataclass(frozen=True)
class Options:
    name: str = ""
    luck: Share = 0.5
    loud: bool | None = None
    style: Literal["calm", "wild"] = "calm"
    guns: dict[str, Gun] = field(default_factory=lambda: {"rifle": Gun()})


TEXT = (
    'name = "Zoé = 1,5 # x"\nluck = 0.25 # a note\nloud = true\nstyle = "wild"\n[guns."épée"]\nrounds = 1\n'
)
MEANT = Options("Zoé = 1,5 # x", 0.25, True, "wild", {"rifle": Gun(), "épée": Gun(1)})


def read(tmp_path, raw):
    (tmp_path / "a.toml").write_bytes(raw.encode() if isinstance(raw, str) else raw)
    return with_values(Options(), read_toml(tmp_path / "a.toml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same(tmp_path, encoding, line_end):
    assert read(tmp_path, TEXT.replace("\n", line_end).encode(encoding)) == MEANT


@pytest.mark.parametrize(
    ("strict", "typed"),
    [
        ("0.25", "0,25"), ("0.25", ".25"), ("0.25", '" 0,25 "'), ("true", "True"), ("true", "YES"),
        ('"wild"', "Wild"), ('"wild"', "“wild”"), ("luck =", "LUCK\u00a0="), ('"épée"', "épée"),
        ("é", unicodedata.normalize("NFD", "é")), ("rounds = 1", "Rounds = 1.0"),
    ],
)  # fmt: skip
def test_what_people_type_gives_the_same(tmp_path, strict, typed):
    assert read(tmp_path, TEXT.replace(strict, typed)) == MEANT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lcuk = 1", 'Did you mean "luck"'),
        ("rounds = 1", 'Did you mean "guns.rifle.rounds"'),
        ("luck = 2", "from 0 to 1"),
        ("luck = nan", "Use a number"),
        ("luck = true", "Use a number"),
        ("guns.rifle.rounds = 1.5", "whole number"),
        ("guns.rifle.rounds = 1,500", "Write 1500 or 1.500"),
        ("guns.rifle.pause = [0,1, 0,2]", "takes 2 values, not 4"),
        ("guns = 1", "group of settings"),
        ("style = 'wlid'", 'Did you mean "wild"'),
        ("loud = 2", "true or false"),
        (r'name = "C:\tools\blender"', "single quotes"),
        (r'name = "C:\Program Files"', "single quotes"),
        ("luck = 1\nluck = 0", "line 2.*only once"),
        ("\nluck: 1", "a.toml.*line 2"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text + "\n")


def test_text_from_a_command_line_changes_only_what_it_names():
    changed = with_values(MEANT, {"guns.ÉPÉE.pause": "0,5; 1", "guns.rifle.pause": "[1, 2]", "loud": "none"})
    assert changed.guns == {"rifle": Gun(30, (1, 2)), "épée": Gun(1, (0.5, 1))} and changed.loud is None
    assert MEANT.guns["rifle"] == Gun()


def test_written_settings_read_back(tmp_path):
    assert read(tmp_path, "\n".join(toml_line(*setting) for setting in flattened(MEANT))) == MEANT
