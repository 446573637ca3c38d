import sys

import pytest

from defilade.engine import InputError
from defilade.engine.loading import forget, load_object, source_file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def test_a_module_and_its_path_give_the_same_object(folder):
    (folder / "mine.py").write_text("thing = plugin = object()")
    assert load_object("mine.py:thing") is load_object("mine:thing") is load_object("mine.py", "plugin")


def test_files_of_one_name_do_not_stand_in_for_each_other_or_for_pythons(folder):
    for place in ("a", "b"):
        (folder / place).mkdir()
        for name in ("mine", "tabnanny"):
            (folder / place / f"{name}.py").write_text(f"place = {place!r}")
    assert [load_object(f"{place}/mine.py:place") for place in "aba"] == list("aba")
    assert load_object("a/tabnanny.py:place") == "a" and callable(load_object("tabnanny:check"))


@pytest.mark.parametrize("reference", ["mine.py:value", "mine:value"])
def test_a_file_is_read_again_even_after_a_bad_save(folder, reference):
    for text, value in [("value = 1", 1), ("value = x", None), ("value = 2", 2)]:
        (folder / "mine.py").write_text(text)
        forget(reference)
        if value:
            assert load_object(reference) == value
        else:
            with pytest.raises(InputError):
                load_object(reference)
        assert source_file(reference) == folder / "mine.py"


@pytest.mark.parametrize(
    ("reference", "text", "message"),
    [
        ("absent:x", "", 'no module "absent"'),
        ("absent.py:x", "", "no such file"),
        ("mine", "", "module:name"),
        (".mine:x", "", "module:name"),
        ("mine:brian", "brain = 1", 'Did you mean "brain"'),
        ("mine:x", "\ndef (", r"mine\.py, line 2"),
        ("mine:x", "import mi", r"No module named 'mi'.*mine\.py, line 1"),
        ("mine.py:x", "import json\n\njson.loads('')", r"mine\.py, line 3"),
    ],
)
def test_a_bad_reference_says_what_to_mend(folder, reference, text, message):
    (folder / "mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        load_object(reference)
