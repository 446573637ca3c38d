import sys

import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import Match, Settings
from defilade.tools.playtest import Variant


def sketch_yard(*, fair=True):
    """Mirrored from north to south; or else red has no cover, and starts with its back turned."""
    sketch = Sketch().floor(16, 24)
    for team, side in (("red", -1), ("blue", 1)):
        has_cover = fair or team == "blue"
        for number, x in enumerate((-3, 3)):
            sketch.marker(
                f"spawn_{team}.{number:03}", (x, 10 * side), yaw=90 + 90 * side if has_cover else 180
            )
        if has_cover:
            sketch.box(f"Wall {team}", (0, 8.5 * side), (10, 0.5, 1.15))
    return sketch


@pytest.fixture(scope="session")
def yard():
    return sketch_yard


@pytest.fixture
def variant(tmp_path, monkeypatch):
    """Makes a `Variant` whose level's file is gone; `code` is the text of a plugin and its neighbours."""
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def variant(sketch=None, settings=None, seconds=2, name="yard.glb", **code):
        for module, text in code.items():
            (tmp_path / f"{module}.py").write_text(text)
            loaded.append(module)
        plugins = [str(tmp_path / f"{module}.py") for module in list(code)[:1]]
        chosen = Settings().with_values(
            {"red.bots": 2, "blue.bots": 2, "plugins": plugins} | (settings or {})
        )
        file = (sketch or sketch_yard()).save(tmp_path / name)
        level = load_level(file, chosen.for_level())
        file.unlink()
        return Variant(level, chosen, seconds)

    loaded = []
    yield variant
    for module in loaded:
        sys.modules.pop(module, None)


@pytest.fixture(scope="session")
def plain_run():
    """What one match gives with no playtest about it."""

    def plain_run(variant, seed, **settings):
        match = Match(variant.level, variant.settings.with_values({"seed": seed, "plugins": []} | settings))
        return match.run(variant.seconds)

    return plain_run
