import sys

import pytest

from defilade.engine.importing import Sketch
from defilade.tools.cli import main


@pytest.fixture
def defilade(monkeypatch, capsys, tmp_path):
    def defilade(*arguments):
        monkeypatch.setattr(sys, "argv", ["defilade", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return defilade


@pytest.fixture
def yard(tmp_path):
    return Sketch().floor(24, 24).box("Wall", (0, 0), (6, 0.5, 2)).save(tmp_path / "yard.glb")
