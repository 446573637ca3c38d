import pytest

from defilade.engine.importing import Sketch


def sketch_yard():
    """Red starts in the south, facing blue. Stairs rise eastwards to a deck."""
    return (
        Sketch()
        .floor(30, 30)
        .box("Wall", (-7, 2, 0), (5, 0.6, 1.2))
        .box("Platform", (-9, 9, 0), (4, 4, 1))
        .box("Pillar", (-5, -5, 0), (2, 2, 3))
        .box("Crate", (3, -5, 0), (1.3, 1.3, 1.3), surface="crate")
        .stairs("Stairs", (9, 0, 0), (30, 4, 2), yaw=-90)
        .box("Deck", (13, 0, 0), (4, 30, 2))
        .box("Parapet", (14.8, 0, 2), (0.4, 30, 2))
        .marker("spawn_red", (0, -8, 0))
        .marker("spawn_blue", (0, 8, 0), yaw=180)
    )


@pytest.fixture
def yard():
    return sketch_yard()


@pytest.fixture(scope="session")
def yard_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("viewer") / "yard.glb"
    sketch_yard().save(path)
    return path


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    monkeypatch.setenv("DEFILADE_CONFIG", str(tmp_path / "config"))
